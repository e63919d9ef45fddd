package workload

import (
	"slices"
	"strings"
	"time"
)

// readStatus keeps the phase, the conditions and the observed generation.
func (g *Generic) readStatus(status map[string]any) {
	g.HasStatus = len(status) > 0
	g.Phase = firstStringAt(status, "phase", "state", "status", "updateStatus", "clusterStatus", "PostgresClusterStatus")
	g.Message = firstStringAt(status, "message", "phaseReason", "errorMessage", "failureMessage", "error", "reason")
	g.ObservedGeneration = generationIn(status)
	hasOwnGeneration := g.ObservedGeneration > 0
	conditions, _ := status["conditions"].([]any)
	for _, item := range conditions {
		fields, _ := item.(map[string]any)
		c := conditionIn(fields)
		if c.Type == "" {
			continue
		}
		g.noteTime(c.Since)
		// Some operators append to their conditions. The last of a type is the one that holds.
		g.Conditions = slices.DeleteFunc(g.Conditions, func(earlier Condition) bool { return earlier.Type == c.Type })
		g.Conditions = append(g.Conditions, c)
		if !hasOwnGeneration {
			g.ObservedGeneration = max(g.ObservedGeneration, generationIn(fields))
		}
	}
}

// generationIn returns the observedGeneration of a status or a condition, or 0.
func generationIn(fields map[string]any) int64 {
	generation, _ := fields["observedGeneration"].(float64)
	return int64(generation)
}

func conditionIn(fields map[string]any) Condition {
	// A time that does not parse is zero.
	since, _ := time.Parse(time.RFC3339, firstStringAt(fields, "lastTransitionTime", "lastUpdateTime"))
	return Condition{
		Type:            firstStringAt(fields, "type", "name"),
		Status:          stringAt(fields, "status"),
		Reason:          firstStringAt(fields, "reason", "state"),
		Message:         strings.TrimSpace(stringAt(fields, "message")),
		IsInformational: stringAt(fields, "severity") == "Info",
		Since:           since,
	}
}

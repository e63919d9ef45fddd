package past

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// addCauses gives each scale by a ServiceScale the intent that came just before it. The entries are those of
// one workload, oldest first. serviceScale, which may be nil, stands in for Intent entries that are missing.
func addCauses(entries []*history.Entry, serviceScale *workload.ServiceScale) {
	// cause is the latest Intent since the last scale.
	var cause *history.Entry
	for _, e := range entries {
		// The steady of an adoption, or of a count that was followed, changes nothing.
		if isIntent(e) && !intent.IsRecorded(e.Intent.Intent) {
			cause = e
		}
		if e.Type != history.TypeScaled {
			continue
		}
		if e.Writer.Manager == v1alpha1.FieldManager {
			if cause != nil && followsSoon(e, cause.Time.Time) {
				e.Action = cause.Action
				e.Intent = asWrittenBy(cause.Writer.Manager, *cause.Intent)
			} else if serviceScale != nil {
				addCauseFromSpec(e, serviceScale, entries)
			}
		}
		cause = nil
	}
}

// addCauseFromSpec gives a scale the intent of the ServiceScale's present spec that expired just before
// the scale, or that was written just before it and has no Intent entry among others.
func addCauseFromSpec(scale *history.Entry, serviceScale *workload.ServiceScale, others []*history.Entry) {
	for _, name := range slices.Sorted(maps.Keys(serviceScale.Spec.Intents)) {
		current := history.Intent{Name: name, Intent: serviceScale.Spec.Intents[name]}
		owner := serviceScale.Writers[name]
		hasJustExpired := current.ExpiresAt != nil && followsSoon(scale, current.ExpiresAt.Time)
		wasJustSet := followsSoon(scale, owner.Time) && !intent.IsRecorded(current.Intent)
		switch {
		case hasJustExpired:
			scale.Action = history.ActionExpired
			scale.Intent = new(current)
		case wasJustSet && !hasIntentEntry(others, name):
			scale.Action = history.ActionSet
			scale.Intent = asWrittenBy(owner.Manager, current)
		}
	}
}

// followsSoon reports whether a scale came soon enough after a time to have been caused then.
func followsSoon(scale *history.Entry, t time.Time) bool {
	const soon = 30 * time.Second
	delay := scale.Time.Sub(t)
	return -skew <= delay && delay <= soon
}

func hasIntentEntry(entries []*history.Entry, name string) bool {
	return slices.ContainsFunc(entries, func(e *history.Entry) bool { return isIntent(e) && e.Intent.Name == name })
}

// asWrittenBy returns an intent without its author if another tool wrote it last. Such a tool leaves the old author in place.
func asWrittenBy(manager string, in history.Intent) *history.Intent {
	if !strings.HasPrefix(manager, v1alpha1.FieldManager) {
		in.Author = ""
	}
	return &in
}

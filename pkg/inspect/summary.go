package inspect

import (
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/drift"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/writer"
)

func (e *examination) summary() string {
	w := e.workload
	switch {
	case w == nil && e.inv.IsKnownMissing(e.ref):
		return e.ref.String() + " does not exist."
	case w == nil:
		return e.ref.String() + " was not read, so its size is unknown."
	}
	size := fmt.Sprintf("%s is set to %s", e.ref, text.Count(w.Replicas, "replica"))
	if !w.ReadinessUnknown && w.Ready != w.Replicas {
		size += fmt.Sprintf(" (%d ready)", w.Ready)
	}
	sentence := size + e.cause()
	if w.Deleting {
		sentence += ", and is being deleted"
	} else if e.diagnosis.Verdict == drift.Stuck {
		sentence += ", and its rollout is stuck"
	}
	return sentence + "."
}

func (e *examination) cause() string {
	w, desired := e.workload, e.desired()
	switch {
	case desired != nil && *desired == w.Replicas:
		return " by its intents: " + e.appliedIntents()
	case desired != nil:
		return fmt.Sprintf(" by %s, but its intents give %d", e.lastWriter.Describe(), *desired)
	case len(e.autoscalers) == 1 && e.autoscalers[0].AtMax && e.autoscalers[0].Max == w.Replicas:
		return ", the most that " + e.autoscalers[0].Title() + " allows"
	case e.lastWriter.Basis == writer.Recorded:
		return " by " + e.lastWriter.Name
	case e.lastWriter.Basis == writer.Inferred:
		return ", probably by " + e.lastWriter.Name
	case w.Controller != nil:
		return ", under the control of " + w.Controller.String()
	}
	return " by an unknown writer"
}

func (e *examination) appliedIntents() string {
	var applied []string
	var last int32
	for _, step := range e.resolution.Steps {
		if step.Result != nil {
			applied, last = append(applied, step.Name+" "+intent.Describe(step.Intent)), *step.Result
		}
	}
	switch count := e.resolution.Count; {
	case count > last:
		applied = append(applied, fmt.Sprintf("minReplicas %d", count))
	case count < last:
		applied = append(applied, fmt.Sprintf("maxReplicas %d", count))
	}
	return strings.Join(applied, ", ")
}

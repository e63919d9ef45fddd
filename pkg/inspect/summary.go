package inspect

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/autoscaling"
	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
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
	return sentence + cmp.Or(e.whyShort(), e.whyNotAutoscaled()) + e.aboutUpdate() + "."
}

func (e *examination) whyShort() string {
	s := e.shortfall
	_, _, hasRoom := e.refusal.Room(e.inv, e.ref.Namespace)
	switch {
	case s != nil && len(s.Problems()) > 0:
		return "; " + s.Groups[0].Headline()
	case hasRoom:
		return "; a quota refused a pod, and its controller has not tried again"
	case e.refusal.IsByQuota():
		return "; a quota refuses its pods"
	case e.refusal != "":
		return "; its pods are rejected"
	case s != nil && len(s.Groups) > 0:
		return "; " + s.Groups[0].Headline()
	case s != nil && s.IsProblem():
		return "; " + s.Why()
	}
	return ""
}

func (e *examination) whyNotAutoscaled() string {
	for _, a := range e.autoscalers {
		switch {
		case a.KEDA.IsPaused():
			return "; " + a.Title() + " is paused"
		case a.KEDA.IsFailing():
			return "; " + a.Title() + " is failing"
		}
	}
	return ""
}

func (e *examination) cause() string {
	w, desired, cleared := e.workload, e.desired(), nextapply.Clearing(e.manifests)
	if s := e.decision.BoundsPlan; s != nil && desired != nil && *desired == w.Replicas {
		switch {
		case !s.Moves() || !s.HasBounds():
			desired = nil
		case s.Wanted.Min < s.Wanted.Max:
			return fmt.Sprintf(", within the bounds %s that its intents give %s: %s", s.Wanted, s.Autoscaler.Title(), e.appliedIntents())
		}
	}
	if e.decision.AtRest {
		// The count is its owners', and the recorded steady only follows it.
		desired = nil
	}
	switch {
	case desired != nil && *desired == w.Replicas:
		return " by its intents: " + e.appliedIntents()
	case desired != nil:
		return fmt.Sprintf(" by %s, but its intents give %d", e.lastWriter.Describe(), *desired)
	case len(e.autoscalers) == 1 && autoscaling.IsAtLimit(e.autoscalers[0]) && e.autoscalers[0].Max == w.Replicas:
		return ", the most that " + e.autoscalers[0].Title() + " allows"
	case cleared != nil:
		return fmt.Sprintf(", the default, since revision %d of %s took replicas out", cleared.Release.Revision, cleared.Name)
	case w.IsManifest && e.lastWriter.Basis == writer.Unknown:
		return " by a manifest with no status"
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
	switch count, spec := e.resolution.Count, e.serviceScale.Spec; {
	case e.decision.BoundsPlan != nil:
		if spec.MinReplicas != nil {
			applied = append(applied, fmt.Sprintf("minReplicas %d", *spec.MinReplicas))
		}
		if spec.MaxReplicas != nil {
			applied = append(applied, fmt.Sprintf("maxReplicas %d", *spec.MaxReplicas))
		}
	case count > last:
		applied = append(applied, fmt.Sprintf("minReplicas %d", count))
	case count < last:
		applied = append(applied, fmt.Sprintf("maxReplicas %d", count))
	}
	return strings.Join(applied, ", ")
}

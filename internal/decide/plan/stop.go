package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// A workload's counters reach 0 as soon as its pods are told to end, and those may run for minutes more.
// So a count of 0 is Succeeded only once a list of pods shows that none is left.

// noPodLeft is the message of a Succeeded that rests on a list of pods.
const noPodLeft = "no pod is left"

// RestsOnPods reports whether the progress is that of a count of 0, and only a list of pods can bring it up to date.
func (p Progress) RestsOnPods() bool {
	return p.Reason == ReasonPodsRemaining || p.Message == noPodLeft
}

// SetPods gives the plan the pods that the target's selector matches. They must have been listed after the target was read.
func (p *Plan) SetPods(pods []*workload.Pod) {
	p.hasListedPods = true
	p.podsLeft = nil
	for _, pod := range pods {
		if !pod.HasFinished() && p.isOfTarget(pod) {
			p.podsLeft = append(p.podsLeft, pod)
		}
	}
}

// isOfTarget reports whether a pod is the target's. It goes by names and not by uids,
// since the pods of an earlier workload of the same name use the same data.
func (p *Plan) isOfTarget(pod *workload.Pod) bool {
	if pod.Controller == nil {
		return false
	}
	owner := pod.Controller.Ref
	if !p.Target.HasReplicaSets() || !workload.ReplicaSet.Matches(owner) {
		return owner == p.Target.Ref
	}
	if replicaSet := p.View.Workload(owner); replicaSet != nil {
		return replicaSet.Controller != nil && replicaSet.Controller.Ref == p.Target.Ref
	}
	// An old ReplicaSet may be deleted while its pods still terminate.
	return pod.Deleting || strings.HasPrefix(owner.Name, p.Target.Name+"-")
}

// DescribePodsLeft names the target's pods among those of SetPods. It is empty if there are none.
func (p *Plan) DescribePodsLeft() string {
	if len(p.podsLeft) == 0 {
		return ""
	}
	var names []string
	for _, pod := range p.podsLeft {
		name := pod.Name
		if pod.Deleting {
			name += " (terminating)"
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return "it still has " + text.Count(len(names), "pod") + ": " + text.Several(names)
}

// progressOfStop judges a target whose counters are at 0. Without a list of pods, what an earlier list showed stands.
func (p *Plan) progressOfStop() Progress {
	switch {
	case len(p.podsLeft) > 0:
		return Progressing(ReasonPodsRemaining, p.DescribePodsLeft())
	case p.hasListedPods:
		return Progress{Workflow: v1alpha1.WorkflowSucceeded, Reason: ReasonReady, Message: noPodLeft}
	case p.ServiceScale == nil:
		return StopUnconfirmed()
	}
	if stored := p.StoredProgress(); stored.RestsOnPods() {
		return stored
	}
	return StopUnconfirmed()
}

// StopUnconfirmed returns the progress of a count of 0 for which no pods have been listed.
func StopUnconfirmed() Progress {
	return Progressing(ReasonPodsRemaining, "it is set to 0, and no list of pods has shown yet that they are gone")
}

// stoppedFromToReport returns the size from before a stop, for the status. An autoscaler that
// is replaced loses its record, and a repointed one has none and may lower its intent during the stop.
func (p *Plan) stoppedFromToReport() *int32 {
	stored := p.ServiceScale.Status.StoppedFrom
	switch {
	case p.Blocker != nil, p.Target == nil, p.Unread != nil:
		return stored
	case p.Count() > 0 && p.Target.Replicas > 0, p.AtRest:
		return nil
	case p.BoundsPlan != nil:
		return p.BoundsPlan.StoppedFrom()
	}
	asked := p.ServiceScale.Spec.Intents[v1alpha1.IntentAutoscaler].Replicas
	isAskedToRun := p.Repointed != nil && asked != nil && *asked > 0
	if isAskedToRun {
		return cmp.Or(stored, asked)
	}
	return stored
}

package plan

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// rolloutProgress judges an Argo Rollout by the ReplicaSets that take its traffic.
// Its own counters lag: the first status after a scale still has the old ones.
func (p *Plan) rolloutProgress(family drift.RolloutFamily) Progress {
	serving := family.Serving()
	if !serving.Sized {
		return p.unsizedRolloutProgress(family, serving)
	}
	lacksPods := serving.Ready < int64(p.Target.Replicas)
	switch {
	case lacksPods && hasMissedDeadline(p.Target, family, serving):
		return p.deadlineExceeded(serving.Ready)
	case lacksPods || !serving.Settled:
		return p.podsPending(serving.Ready, serving.Pods)
	}
	return p.podsReady()
}

// unsizedRolloutProgress says why a Rollout's ReplicaSets do not have the sizes that its count gives.
func (p *Plan) unsizedRolloutProgress(family drift.RolloutFamily, serving drift.Serving) Progress {
	w := p.Target
	count := int64(w.Replicas)
	switch {
	case p.Diagnosis.Verdict == drift.Stuck:
		return p.rolloutStuck()
	case family.WhyStaysHalted() != "":
		message := fmt.Sprintf("it has %s for a count of %d: %s", text.Count(serving.Pods, "pod"), count, w.WhyHalted())
		return Failed(ReasonScalingHalted, message)
	case serving.Ready >= count && serving.Pods == count:
		return Progressing(ReasonPodsPending, "Argo Rollouts has not resized all its ReplicaSets yet")
	}
	return p.podsPending(serving.Ready, serving.Pods)
}

// hasMissedDeadline reports whether a Rollout's ProgressDeadlineExceeded is about the pods that it lacks.
func hasMissedDeadline(w *workload.Workload, family drift.RolloutFamily, serving drift.Serving) bool {
	if w.DeadlineExceeded == "" {
		return false
	}
	if serving.OnlyUpdateLags {
		return true
	}
	isFullyPromoted := family.New == family.Stable
	return isFullyPromoted && deadlineFollowsScale(w, serving)
}

// deadlineFollowsScale reports whether the deadline passed after the last scale. An earlier
// deadline is one that Argo has yet to clear, and says nothing of the new pods.
func deadlineFollowsScale(w *workload.Workload, serving drift.Serving) bool {
	if owner, _ := w.LastOwner(); !owner.Time.IsZero() {
		return w.DeadlineExceededAt.After(owner.Time)
	}
	// A write through the scale subresource has no time. Argo judges the deadline in the sync that renews its counters.
	hasRenewedCounters := int64(w.Current) == serving.Pods
	return serving.Settled && hasRenewedCounters
}

// lacksRolloutReplicaSets reports whether the target is a Rollout whose ReplicaSets the user may not list.
func (p *Plan) lacksRolloutReplicaSets() bool {
	return p.Target.Rollout != nil && p.View.Origin().Live && !p.View.WasListed(workload.ReplicaSet)
}

// rolloutProgressByStatus judges a Rollout by HPAReplicas and availableReplicas, the two counters that
// never freeze. They leave out a preview, but cannot tell a routed canary's pods from the stable ones.
func (p *Plan) rolloutProgressByStatus() Progress {
	w := p.Target
	pods := w.ScaleStatus().Replicas
	isUpdating := w.Rollout.Current != w.Rollout.Stable
	hasPods := pods == w.Replicas && w.Available == w.Replicas
	mayCountCanaryPods := w.Rollout.Routed && isUpdating && pods != 0
	if hasPods && !mayCountCanaryPods {
		return p.podsReady()
	}
	if w.Available < w.Replicas && hasMissedDeadlineOfUpdate(w) {
		return p.deadlineExceeded(int64(w.Available))
	}
	progress := p.podsPending(int64(w.Available), int64(pods))
	if isUpdating {
		progress.Message += ". To judge it in mid-update takes the right to list replicasets"
	}
	return progress
}

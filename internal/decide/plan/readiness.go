package plan

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// showsOwnWrite is the guardrail. A view from before the write looks finished,
// at its old count, and pipelines take irreversible steps on Succeeded.
func (p *Plan) showsOwnWrite() bool {
	if p.BoundsPlan != nil {
		return p.HasWrittenBounds()
	}
	isAnnotated := p.AtRest || p.Target.AppliedAnnotations() == p.Annotations()
	return p.Target.Replicas == p.Count() && isAnnotated
}

// Progress is how far the target has come, by a view that may be stale.
func (p *Plan) Progress() Progress {
	switch {
	case p.Blocker != nil:
		return *p.Blocker
	case !p.showsOwnWrite():
		return Progressing(ReasonResizing, fmt.Sprintf("%s does not show generation %d yet", p.Target.Ref, p.ServiceScale.Generation))
	}
	return p.podProgress()
}

// LiveProgress is for a view that was read after the ServiceScale, so that the
// count alone shows whether the intents are in force.
func (p *Plan) LiveProgress() Progress {
	switch {
	case p.Blocker != nil:
		return *p.Blocker
	case p.Unread != nil:
		return p.StoredProgress()
	case p.InitialAutoscalerCount != nil:
		return Progressing(ReasonOutOfSync, p.Repointed[0].Title()+" has no intent to start from; without a controller it takes apply").withFix(p.command("apply"))
	case p.IsOutOfSync(p.Target):
		if message, rejected := p.ServiceScale.Rejection(p.Count()); rejected {
			return Failed(ReasonWriteRefused, message)
		}
		return Progressing(ReasonOutOfSync, p.DescribeDifference(p.Target)+"; without a controller it takes apply").withFix(p.command("apply"))
	}
	return p.podProgress()
}

// podProgress holds the target's pods to its own spec.
func (p *Plan) podProgress() Progress {
	w := p.Target
	switch {
	case !w.Observed:
		return Progressing(ReasonNotObserved, "the "+w.Kind+" controller has not seen the latest change yet")
	case workload.MayDrift(w.Ref) && (!tools.IsKarmadaTemplate(w) || len(p.View.ReplicaSets(w)) > 0):
		if p.lacksRolloutReplicaSets() {
			return p.rolloutStatusProgress()
		} else if w.Rollout != nil {
			return p.rolloutProgress(drift.NewRolloutFamily(w, p.View.ReplicaSets(w)))
		}
		return p.replicaSetProgress(drift.NewFamily(w, p.View.ReplicaSets(w)))
	case w.Ready < w.Replicas && w.Updating && w.DeadlineExceeded != "":
		return p.deadlineExceeded(int64(w.Ready))
	case w.Current != w.Replicas || w.Ready != w.Replicas:
		return p.podsPending(int64(w.Ready), int64(w.Current))
	}
	return p.succeeded()
}

// replicaSetProgress does not trust a Deployment's own counters: mid-rollout they
// can show 8 of 8 ready while its ReplicaSets are on their way down to 6.
func (p *Plan) replicaSetProgress(family drift.Family) Progress {
	count, current := p.Target.Replicas, family.New()
	var pods, ready int64
	var oldPodsWanted, oldPodsStarting, settling bool
	for _, rs := range family.All {
		pods, ready = pods+int64(rs.Current), ready+int64(min(rs.Ready, rs.Replicas))
		settling = settling || !rs.Observed || rs.Current != rs.Replicas || len(family.Active) > 1 && family.IsStale(rs)
		if rs != current {
			oldPodsWanted, oldPodsStarting = oldPodsWanted || rs.Replicas > 0, oldPodsStarting || rs.Ready < rs.Replicas
		}
	}
	rolling := oldPodsWanted && !p.Target.Paused && !p.Diagnosis.Blocked
	switch {
	case p.Diagnosis.Verdict == drift.Stuck && len(family.Active) > 1:
		return Failed(ReasonRolloutStuck, p.Diagnosis.Why).withFix(p.command("heal"))
	case settling, len(family.Active) <= 1 && family.TotalSize() != int64(count):
		return p.podsPending(ready, pods)
	case ready < int64(count) && p.Target.DeadlineExceeded != "" && oldPodsWanted && !oldPodsStarting:
		return p.deadlineExceeded(ready)
	case ready < int64(count):
		return p.podsPending(ready, pods)
	case rolling && family.MayGoUnavailable() && !family.IsSaturated():
		return Progressing(ReasonPodsPending, fmt.Sprintf("%d pods are ready, but the rollout under way may take it below %d", ready, count))
	}
	return p.succeeded()
}

// rolloutProgress does not trust a Rollout's counters either: the first status after a scale has the old ones.
func (p *Plan) rolloutProgress(family drift.RolloutFamily) Progress {
	w, s := p.Target, family.Serving()
	lacksPods := s.Ready < int64(w.Replicas)
	switch {
	case !s.Sized && p.Diagnosis.Verdict == drift.Stuck:
		return Failed(ReasonRolloutStuck, p.Diagnosis.Why).withFix(p.command("heal"))
	case !s.Sized && family.WhyStaysHalted() != "":
		return Failed(ReasonScalingHalted, fmt.Sprintf("it has %s for a count of %d: %s", text.Count(s.Pods, "pod"), w.Replicas, w.WhyHalted()))
	case !s.Sized && !lacksPods && s.Pods == int64(w.Replicas):
		return Progressing(ReasonPodsPending, "Argo Rollouts has not resized all its ReplicaSets yet")
	case s.Sized && lacksPods && w.DeadlineExceeded != "" && (s.OnlyUpdateLags || family.New == family.Stable && deadlineFollowsScale(w, s)):
		return p.deadlineExceeded(s.Ready)
	case !s.Sized || !s.Settled || lacksPods:
		return p.podsPending(s.Ready, s.Pods)
	}
	return p.succeeded()
}

// lacksRolloutReplicaSets is true for a user who may scale a Rollout, but not see its ReplicaSets.
func (p *Plan) lacksRolloutReplicaSets() bool {
	return p.Target.Rollout != nil && p.View.Origin().Live && !p.View.WasListed(workload.ReplicaSet)
}

// rolloutStatusProgress goes by the two counters that never freeze. They leave out a
// preview, but cannot tell a routed canary's pods from the stable ones.
func (p *Plan) rolloutStatusProgress() Progress {
	w, r := p.Target, p.Target.Rollout
	pods, isUpdating := w.ScaleStatus().Replicas, r.Current != r.Stable
	if pods == w.Replicas && w.Available == w.Replicas && (!r.Routed || !isUpdating || pods == 0) {
		return p.succeeded()
	}
	if w.Available < w.Replicas && w.Updating && w.DeadlineExceeded != "" {
		return p.deadlineExceeded(int64(w.Available))
	}
	progress := p.podsPending(int64(w.Available), int64(pods))
	if isUpdating {
		progress.Message += "; to judge it in mid-update takes the right to list replicasets"
	}
	return progress
}

// deadlineFollowsScale tells a deadline that these pods missed from one that Argo has yet to clear after a scale.
func deadlineFollowsScale(w *workload.Workload, s drift.Serving) bool {
	if owner, _ := w.LastOwner(); !owner.Time.IsZero() {
		return w.DeadlineExceededAt.After(owner.Time)
	}
	// A write through the scale subresource has no time. Argo judges the deadline in the sync that renews its counters.
	return s.Settled && int64(w.Current) == s.Pods
}

func (p *Plan) deadlineExceeded(ready int64) Progress {
	return Failed(ReasonDeadlineExceeded, fmt.Sprintf("its rollout has stopped with %d of %d pods ready: %s", ready, p.Target.Replicas, p.Target.DeadlineExceeded))
}

func (p *Plan) podsPending(ready, pods int64) Progress {
	count := int64(p.Target.Replicas)
	message := fmt.Sprintf("%d of %d pods are ready", min(ready, count), count)
	if pods > count {
		message += fmt.Sprintf(", and it still has %d", pods)
	}
	if failure := p.Target.StandingCreateFailure(p.View.Now()); failure != "" {
		message += ", and new ones are rejected: " + failure
	} else if why := p.Target.WhyPaced(); why != "" {
		message += "; " + why
	}
	return Progressing(ReasonPodsPending, message)
}

func (p *Plan) succeeded() Progress {
	if progress, isAwaited := p.autoscalerProgress(); isAwaited {
		return progress
	}
	return Progress{Workflow: v1alpha1.WorkflowSucceeded, Reason: ReasonReady, Message: text.Count(p.Target.Replicas, "pod") + " ready"}
}

// StoredProgress is for someone who may not read the target, and relies on what a
// reconciler reported for this generation and count.
func (p *Plan) StoredProgress() Progress {
	status := p.ServiceScale.Status
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	// An expiry changes the count and not the generation. At rest, the count is not the intents' to give.
	hasOtherCount := p.Resolution.Err == nil && !p.ServiceScale.HasStatusFor(p.Count()) && !p.ServiceScale.WasAtRest()
	if ready == nil || status.ObservedGeneration != p.ServiceScale.Generation || hasOtherCount {
		return Progressing(ReasonNotObserved, fmt.Sprintf("no controller has reconciled generation %d yet", p.ServiceScale.Generation))
	}
	return Progress{Workflow: status.WorkflowStatus, Reason: ready.Reason, Message: ready.Message}
}

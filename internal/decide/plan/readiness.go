package plan

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Progress returns how far the target has come, by a view that may be stale.
// A target that could not be read is NotObserved, since nothing shows that it has the count.
func (p *Plan) Progress() Progress {
	switch {
	case p.Blocker != nil:
		return *p.Blocker
	case p.Target == nil:
		return Progressing(ReasonNotObserved, p.ServiceScale.Target().String()+" could not be read")
	case !p.showsOwnWrite():
		return Progressing(ReasonResizing, fmt.Sprintf("%s does not show generation %d yet", p.Target.Ref, p.ServiceScale.Generation))
	}
	return p.podProgress()
}

// showsOwnWrite reports whether the view shows what this plan writes. A view from before the write
// looks finished, at its old count, and pipelines take irreversible steps on Succeeded.
func (p *Plan) showsOwnWrite() bool {
	if p.BoundsPlan != nil {
		return p.HasWrittenBounds()
	}
	hasCount := p.Target.Replicas == p.Count()
	return hasCount && (p.AtRest || p.isTargetAnnotated())
}

// LiveProgress returns how far the target has come, by a view that was read after the ServiceScale.
// In such a view the count alone shows whether the intents have taken effect, so no annotation is needed.
// If the target or its autoscaler could not be read, it goes by the ServiceScale's status.
func (p *Plan) LiveProgress() Progress {
	switch {
	case p.Blocker != nil:
		return *p.Blocker
	case p.Target == nil || p.Unread != nil:
		return p.StoredProgress()
	case p.InitialAutoscalerCount != nil:
		return p.outOfSync(p.Repointed[0].Title() + " has yet to be given a count to start from")
	case p.IsOutOfSync(p.Target):
		if message, wasRejected := p.ServiceScale.Rejection(p.Count()); wasRejected {
			return Failed(ReasonWriteRefused, message)
		}
		return p.outOfSync(p.DescribeDifference(p.Target))
	}
	return p.podProgress()
}

func (p *Plan) outOfSync(difference string) Progress {
	return Progressing(ReasonOutOfSync, difference+". Without a controller, run apply").withFix(p.command("apply"))
}

// StoredProgress returns what a reconciler last reported in the status, provided that was for this
// generation and count. Someone who may not read the target has to rely on that.
func (p *Plan) StoredProgress() Progress {
	serviceScale := p.ServiceScale
	ready := meta.FindStatusCondition(serviceScale.Status.Conditions, v1alpha1.ConditionReady)
	isOfThisGeneration := ready != nil && serviceScale.Status.ObservedGeneration == serviceScale.Generation
	// An expiry changes the count and not the generation. At rest, the count is not the intents' to give.
	hasOtherCount := p.Resolution.Err == nil && !serviceScale.HasStatusFor(p.Count()) && !serviceScale.WasAtRest()
	if !isOfThisGeneration || hasOtherCount {
		return Progressing(ReasonNotObserved, fmt.Sprintf("no controller has reconciled generation %d yet", serviceScale.Generation))
	}
	stored := Progress{Workflow: serviceScale.Status.WorkflowStatus, Reason: ready.Reason, Message: ready.Message}
	claimsStop := stored.Workflow == v1alpha1.WorkflowSucceeded && serviceScale.HasStatusFor(0)
	if claimsStop && !stored.RestsOnPods() {
		return StopUnconfirmed()
	}
	return stored
}

// podProgress says whether the target has the ready pods that its own spec asks for.
func (p *Plan) podProgress() Progress {
	w := p.Target
	if !w.Observed {
		return Progressing(ReasonNotObserved, "the "+w.Kind+" controller has not seen the latest change yet")
	}
	if !p.isJudgedByReplicaSets() {
		return p.progressByCounters()
	}
	switch {
	case p.lacksRolloutReplicaSets():
		return p.rolloutProgressByStatus()
	case w.Rollout != nil:
		return p.rolloutProgress(drift.NewRolloutFamily(w, p.View.ReplicaSets(w)))
	}
	return p.deploymentProgress(drift.NewFamily(w, p.View.ReplicaSets(w)))
}

// isJudgedByReplicaSets reports whether the target runs its pods through ReplicaSets in this cluster.
// A Karmada template has its ReplicaSets in other clusters.
func (p *Plan) isJudgedByReplicaSets() bool {
	if !workload.MayDrift(p.Target.Ref) {
		return false
	}
	return !tools.IsKarmadaTemplate(p.Target) || len(p.View.ReplicaSets(p.Target)) > 0
}

// progressByCounters judges the target by the pod counts in its own status.
func (p *Plan) progressByCounters() Progress {
	w := p.Target
	switch {
	case w.Ready < w.Replicas && hasMissedDeadlineOfUpdate(w):
		return p.deadlineExceeded(int64(w.Ready))
	case w.Current != w.Replicas || w.Ready != w.Replicas:
		return p.podsPending(int64(w.Ready), int64(w.Current))
	}
	return p.podsReady()
}

func hasMissedDeadlineOfUpdate(w *workload.Workload) bool {
	return w.Updating && w.DeadlineExceeded != ""
}

// deploymentProgress judges a Deployment by its ReplicaSets. Mid-rollout, its own counters
// can show 8 of 8 ready while its ReplicaSets are on their way down to 6.
func (p *Plan) deploymentProgress(family drift.Family) Progress {
	if p.Diagnosis.Verdict == drift.Stuck && len(family.Active) > 1 {
		return p.rolloutStuck()
	}
	count := int64(p.Target.Replicas)
	sum := sumReplicaSets(family)
	awaitsResize := len(family.Active) <= 1 && family.TotalSize() != count
	if sum.isSettling || awaitsResize {
		return p.podsPending(sum.ready, sum.pods)
	}
	if sum.ready < count {
		// Old pods that are still starting may yet make up the count, whatever became of the rollout.
		onlyNewPodsLag := sum.wantsOldPods && !sum.hasUnreadyOldPods
		if onlyNewPodsLag && p.Target.DeadlineExceeded != "" {
			return p.deadlineExceeded(sum.ready)
		}
		return p.podsPending(sum.ready, sum.pods)
	}
	isRolling := sum.wantsOldPods && !p.Target.Paused && !p.Diagnosis.Blocked
	if isRolling && family.MayGoUnavailable() && !family.IsSaturated() {
		message := fmt.Sprintf("%d pods are ready, but the rollout under way may take it below %d", sum.ready, count)
		return Progressing(ReasonPodsPending, message)
	}
	return p.podsReady()
}

// replicaSetSum is what a Deployment's ReplicaSets show together.
type replicaSetSum struct {
	pods int64
	// ready leaves out the pods that a ReplicaSet is about to remove.
	ready int64
	// isSettling reports a ReplicaSet that has yet to get its new size, or to reach it.
	isSettling bool
	// wantsOldPods and hasUnreadyOldPods speak of the ReplicaSets of earlier templates.
	wantsOldPods, hasUnreadyOldPods bool
}

func sumReplicaSets(family drift.Family) replicaSetSum {
	var sum replicaSetSum
	newest := family.New()
	for _, rs := range family.All {
		sum.pods += int64(rs.Current)
		sum.ready += int64(min(rs.Ready, rs.Replicas))
		hasReachedSize := rs.Observed && rs.Current == rs.Replicas
		isSizedForOtherCount := len(family.Active) > 1 && family.IsStale(rs)
		if !hasReachedSize || isSizedForOtherCount {
			sum.isSettling = true
		}
		if rs == newest {
			continue
		}
		if rs.Replicas > 0 {
			sum.wantsOldPods = true
		}
		if rs.Ready < rs.Replicas {
			sum.hasUnreadyOldPods = true
		}
	}
	return sum
}

func (p *Plan) rolloutStuck() Progress {
	return Failed(ReasonRolloutStuck, p.Diagnosis.Why).withFix(p.command("heal"))
}

func (p *Plan) deadlineExceeded(ready int64) Progress {
	message := fmt.Sprintf("its rollout has stopped with %d of %d pods ready: %s", ready, p.Target.Replicas, p.Target.DeadlineExceeded)
	return Failed(ReasonDeadlineExceeded, message)
}

// podsPending returns the progress of a target whose pods are missing, unready or
// surplus, with the cause if that is known.
func (p *Plan) podsPending(ready, pods int64) Progress {
	count := int64(p.Target.Replicas)
	message := fmt.Sprintf("%d of %d pods are ready", min(ready, count), count)
	switch {
	case count == 0:
		message = "it still has " + text.Count(pods, "pod")
	case pods > count:
		message += fmt.Sprintf(", and it still has %d", pods)
	}
	if failure := p.Target.StandingCreateFailure(p.View.Now()); failure != "" {
		message += ", and new ones are rejected: " + failure
	} else if why := p.Target.WhyPaced(); why != "" {
		message = text.Sentences(message, why)
	}
	return Progressing(ReasonPodsPending, message)
}

// podsReady returns Succeeded for a target that has its pods. It returns Progressing instead
// while KEDA has yet to pass the bounds on, or a repointed autoscaler cannot read the ServiceScale.
func (p *Plan) podsReady() Progress {
	if awaited := cmp.Or(p.progressOfKEDA(), p.progressOfRepointed()); awaited != nil {
		return *awaited
	}
	// The pods of a Karmada template are in other clusters.
	if p.Target.Replicas == 0 && !tools.IsKarmadaTemplate(p.Target) {
		return p.progressOfStop()
	}
	return Progress{Workflow: v1alpha1.WorkflowSucceeded, Reason: ReasonReady, Message: text.Count(p.Target.Replicas, "pod") + " ready"}
}

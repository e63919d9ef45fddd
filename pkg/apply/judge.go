package apply

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/drift"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// verdict is how far the target has come.
type verdict struct {
	status          v1alpha1.WorkflowStatus
	reason, message string
}

func progressing(reason, message string) verdict {
	return verdict{v1alpha1.WorkflowProgressing, reason, message}
}

func failed(reason, message string) verdict {
	return verdict{v1alpha1.WorkflowFailed, reason, message}
}

// showsOwnWrite is the guardrail. A view from before the write looks finished,
// at its old count, and pipelines take irreversible steps on Succeeded.
func (p *plan) showsOwnWrite() bool {
	return p.target.Replicas == p.count() && p.target.Stamp() == p.scale.StampFor(p.count())
}

// judge is the reconciler's verdict, from a view that may be stale.
func (p *plan) judge() verdict {
	switch {
	case p.obstacle != nil:
		return failed(p.obstacle.reason, p.obstacle.message)
	case !p.showsOwnWrite():
		return progressing(reasonResizing, fmt.Sprintf("%s does not show generation %d yet", p.target.Ref, p.scale.Generation))
	}
	return p.judgePods()
}

// judgeLive is for a view that was read after the ServiceScale, so that the
// count alone shows whether the intents are in force.
func (p *plan) judgeLive() verdict {
	switch {
	case p.obstacle != nil:
		return failed(p.obstacle.reason, p.obstacle.message)
	case p.resizes():
		if message, rejected := p.scale.Rejection(p.count()); rejected {
			return failed(reasonWriteRefused, message)
		}
		return progressing(reasonOutOfSync, fmt.Sprintf("it is set to %d and its intents give %d; without a controller it takes apply; to preview that, run: %s",
			p.target.Replicas, p.count(), p.command("apply")))
	}
	return p.judgePods()
}

// judgePods holds the target's pods to its own spec.
func (p *plan) judgePods() verdict {
	w := p.target
	switch {
	case !w.Observed:
		return progressing(reasonNotObserved, "the "+w.Kind+" controller has not seen the latest change yet")
	case w.Is(workload.Deployment):
		return p.judgeReplicaSets(drift.NewFamily(w, p.view.ReplicaSets(w)))
	case w.Current != w.Replicas || w.Ready != w.Replicas:
		return p.podsPending(int64(w.Ready), int64(w.Current))
	}
	return p.succeeded()
}

// judgeReplicaSets does not trust a Deployment's own counters: mid-rollout they
// can show 8 of 8 ready while its ReplicaSets are on their way down to 6.
func (p *plan) judgeReplicaSets(family drift.Family) verdict {
	count, current := p.target.Replicas, family.New()
	var pods, ready int64
	var oldPodsWanted, oldPodsStarting, settling bool
	for _, rs := range family.All {
		pods, ready = pods+int64(rs.Current), ready+int64(min(rs.Ready, rs.Replicas))
		settling = settling || !rs.Observed || rs.Current != rs.Replicas || len(family.Active) > 1 && family.IsStale(rs)
		if rs != current {
			oldPodsWanted, oldPodsStarting = oldPodsWanted || rs.Replicas > 0, oldPodsStarting || rs.Ready < rs.Replicas
		}
	}
	rolling := oldPodsWanted && !p.target.Paused && !p.diagnosis.Blocked
	switch {
	case p.diagnosis.Verdict == drift.Stuck && len(family.Active) > 1:
		return failed(reasonRolloutStuck, p.diagnosis.Why+"; see: "+p.command("heal"))
	case settling, len(family.Active) <= 1 && family.TotalSize() != int64(count):
		return p.podsPending(ready, pods)
	case ready < int64(count) && p.target.DeadlineExceeded != "" && oldPodsWanted && !oldPodsStarting:
		return failed(reasonDeadlineExceeded, fmt.Sprintf("its rollout has stopped with %d of %d pods ready: %s", ready, count, p.target.DeadlineExceeded))
	case ready < int64(count):
		return p.podsPending(ready, pods)
	case rolling && family.MayGoUnavailable() && !family.IsSaturated():
		return progressing(reasonPodsPending, fmt.Sprintf("%d pods are ready, but the rollout under way may take it below %d", ready, count))
	}
	return p.succeeded()
}

func (p *plan) podsPending(ready, pods int64) verdict {
	count := int64(p.target.Replicas)
	message := fmt.Sprintf("%d of %d pods are ready", min(ready, count), count)
	if pods > count {
		message += fmt.Sprintf(", and it still has %d", pods)
	}
	if refusal := p.target.CreateFailure; refusal != "" {
		message += ", and new ones are refused: " + refusal
	}
	return progressing(reasonPodsPending, message)
}

func (p *plan) succeeded() verdict {
	return verdict{v1alpha1.WorkflowSucceeded, reasonReady, text.Count(p.target.Replicas, "pod") + " ready"}
}

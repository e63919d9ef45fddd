package inspect

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/decide/evidence"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// checkPodCreation reports pods that a quota or admission refuses.
func checkPodCreation(e *examination) {
	if e.refusal == "" {
		return
	}
	w := e.workload
	harm := fmt.Sprintf("holds %s at %d of %d pods", w.Ref, w.Active(), w.Replicas)
	if w.Active() >= w.Replicas {
		harm = "keeps " + w.String() + " from starting the pods of its rollout"
	}
	quota, usage, hasRoom := e.refusal.Room(e.inv, w.Namespace)
	switch {
	case hasRoom:
		e.add(CodeQuotaBlocked, SeverityWarning, e.kubectl("describe", "resourcequota", quota),
			"quota %s refused a pod earlier and has room now (%s), so nothing needs raising. "+
				"The controller's back-off of up to 17 minutes %s",
			quota, usage, harm)
	case e.refusal.IsByQuota():
		e.add(CodeQuotaBlocked, SeverityError, e.kubectl("describe", "resourcequota"), "a quota %s: %s", harm, e.refusal)
	default:
		e.add(CodePodCreationFailed, SeverityError, e.kubectl("get", "events", "--field-selector", "reason=FailedCreate"),
			"a rejected pod %s: %s", harm, text.Sentences(string(e.refusal), evidence.LimitsBehind(e.inv, w.Namespace, string(e.refusal))))
	}
}

// checkPods reports pods that are missing or not ready, unless they are known to be only starting.
func checkPods(e *examination) {
	w, shortfall := e.workload, e.shortfall
	if shortfall == nil || e.isShortOnlyByHaltOrRefusal() || e.isShortOnlyInOwnedWorkloads() {
		return
	}
	severity := SeverityWarning
	if shortfall.Ready == 0 {
		severity = SeverityError
	}
	ready := fmt.Sprintf("%d of %d pods are ready", shortfall.Ready, max(w.Replicas, w.Active()))
	podsAreUnread := shortfall.PodsUnread && w.Ready < w.Replicas
	switch {
	case shortfall.MustBeDeleted() != nil, len(shortfall.Problems()) > 0:
		// The pods say what is wrong.
	case shortfall.IsDown:
		ready += ", and it has been unavailable since " + w.UnavailableSince.UTC().Format(time.RFC3339)
	case shortfall.IsProblem():
		if w.DeadlineExceeded == "" {
			ready += " after more than " + duration.HumanDuration(shortfall.Allowed)
		}
	case shortfall.MayBeProblem():
		severity = SeverityInfo
		ready += ", and the dump does not show for how long, so they may be stuck"
	case podsAreUnread:
		severity = SeverityInfo
		ready += ", and the rest may only be starting"
	default:
		return
	}
	e.add(CodePodsNotReady, severity, e.commandForUnreadyPods(), "%s: %s", ready, shortfall.Why())
}

// isShortOnlyByHaltOrRefusal reports whether another finding has the whole cause: every pod that exists is ready,
// and no more are created.
func (e *examination) isShortOnlyByHaltOrRefusal() bool {
	w := e.workload
	if w.Ready != w.Active() {
		return false
	}
	isOnlyRefused := e.refusal != "" && len(e.shortfall.Problems()) == 0
	return isOnlyRefused || w.WhyHalted() != "" || w.ReplicaSetFailure != ""
}

// isShortOnlyInOwnedWorkloads reports whether the unready pods are all those of workloads that have findings of their own.
func (e *examination) isShortOnlyInOwnedWorkloads() bool {
	return len(e.shortfall.Groups) == 0 && slices.ContainsFunc(e.ownedWorkloads(), (*workload.Workload).IsShort)
}

// commandForUnreadyPods returns the command that shows the most about the first pod with a problem, or else about all pods.
func (e *examination) commandForUnreadyPods() string {
	if stuck := e.shortfall.MustBeDeleted(); stuck != nil {
		return e.kubectl("delete", "pod", stuck.Name, "--dry-run=server")
	}
	if problems := e.shortfall.Problems(); len(problems) > 0 {
		pod, crashedContainer := problems[0].Pods[0].Name, problems[0].Crashed
		if crashedContainer != "" {
			return e.kubectl("logs", pod, "-c", crashedContainer, "--previous")
		}
		return e.kubectl("describe", "pod", pod)
	}
	if selector := e.workload.Selector().String(); selector != "" {
		return e.kubectl("get", "pods", "-l", selector)
	}
	return e.commandToDescribe(e.ref)
}

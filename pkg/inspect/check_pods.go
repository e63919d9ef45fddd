package inspect

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func checkPodCreation(e *examination) {
	w := e.workload
	harm := fmt.Sprintf("holds %s at %d of %d pods", w.Ref, w.Active(), w.Replicas)
	if w.Active() >= w.Replicas {
		harm = "keeps " + w.String() + " from starting the pods of its rollout"
	}
	switch quota, usage, hasRoom := e.refusal.Room(e.inv, w.Namespace); {
	case e.refusal == "":
	case hasRoom:
		e.add(CodeQuotaBlocked, SeverityWarning, e.kubectl("describe", "resourcequota", quota),
			"quota %s refused a pod earlier and has room now (%s), so nothing needs raising; the controller's back-off of up to 17 minutes %s", quota, usage, harm)
	case e.refusal.IsByQuota():
		e.add(CodeQuotaBlocked, SeverityError, e.kubectl("describe", "resourcequota"), "a quota %s: %s", harm, e.refusal)
	default:
		e.add(CodePodCreationFailed, SeverityError, e.kubectl("get", "events", "--field-selector", "reason=FailedCreate"),
			"a rejected pod %s: %s", harm, e.refusal)
	}
}

func checkPods(e *examination) {
	w, s := e.workload, e.shortfall
	// A refusal or a halt is the whole cause while every pod that exists is ready.
	if s == nil || w.WhyHalted() != "" && w.Ready == w.Active() || e.refusal != "" && w.Ready == w.Active() && len(s.Problems()) == 0 {
		return
	}
	severity, fix := SeverityWarning, e.kubectl("get", "pods", "-l", w.Selector().String())
	if w.Selector().String() == "" {
		fix = e.kubectl("describe", workload.Arg(w.Ref))
	}
	if s.Ready == 0 {
		severity = SeverityError
	}
	ready := fmt.Sprintf("%d of %d pods are ready", s.Ready, max(w.Replicas, w.Active()))
	switch problems := s.Problems(); {
	case s.MustBeDeleted() != nil:
		fix = e.kubectl("delete", "pod", s.MustBeDeleted().Name, "--dry-run=server")
	case len(problems) > 0 && problems[0].Crashed != "":
		fix = e.kubectl("logs", problems[0].Pods[0].Name, "-c", problems[0].Crashed, "--previous")
	case len(problems) > 0:
		fix = e.kubectl("describe", "pod", problems[0].Pods[0].Name)
	case s.IsDown:
		ready += ", and it has been unavailable since " + w.UnavailableSince.UTC().Format(time.RFC3339)
	case s.IsProblem() && w.DeadlineExceeded == "":
		ready += " after more than " + duration.HumanDuration(s.Allowed)
	case s.IsProblem():
	case s.PodsUnread && w.Ready < w.Replicas, s.Undated && len(s.Groups) == 0:
		severity, ready = SeverityInfo, ready+", and the rest may only be starting"
	default:
		return
	}
	e.add(CodePodsNotReady, severity, fix, "%s: %s", ready, s.Why())
}

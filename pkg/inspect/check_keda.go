package inspect

import (
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

func checkScaledObjects(e *examination) {
	for _, a := range e.autoscalers {
		describe := e.kubectl("describe", workload.Arg(workload.ScaledObjectKind.Ref(a.Namespace, a.ScaledObject)))
		if a.KEDA.IsFailing() {
			e.add(CodeAutoscalerNotReady, SeverityWarning, describe, "%s %s", a.Title(), e.describeFailure(a))
		}
		pause := describePause(&a.KEDA)
		switch k, count := &a.KEDA, e.workload.Replicas; {
		case pause == "":
		case k.PausedAt != nil && e.decision.BoundsPlan != nil && e.decision.BoundsPlan.PausedByOther() == nil:
			e.add(CodeAutoscalerPaused, SeverityInfo, describe, "%s is paused at 0, until a reconcile finds that the intents allow pods", a.Title())
		case k.PausedAt == nil && (k.Paused || k.ScaleOutPaused) && count < a.Min && a.Target == e.ref && e.hold == nil:
			e.add(CodeAutoscalerPaused, SeverityWarning, describe, "%s is %s, which leaves it at %d, below its minimum of %d", a.Title(), pause, count, a.Min)
		case k.IsPaused():
			e.add(CodeAutoscalerPaused, SeverityInfo, describe, "%s is %s, so it does not follow load until the annotation is removed", a.Title(), pause)
		default:
			e.add(CodeAutoscalerPaused, SeverityInfo, describe, "%s is %s, until the annotation is removed", a.Title(), pause)
		}
	}
}

func (e *examination) describeFailure(a *workload.Autoscaler) string {
	var parts []string
	k := &a.KEDA
	if len(k.FailingTriggers) > 0 {
		parts = append(parts, "has a failing trigger ("+text.Few(k.FailingTriggers)+"), so it cannot see that work; fix the metric's source")
	} else if k.SomeTriggersFail {
		parts = append(parts, "has a failing trigger, so it cannot see that work; its events say which")
	}
	switch count := e.workload.Replicas; {
	case k.Fallback != nil && count < *k.Fallback:
		parts = append(parts, fmt.Sprintf("is on its fallback of %d, which has not been applied", *k.Fallback))
	case k.Fallback != nil:
		parts = append(parts, fmt.Sprintf("is on its fallback of %d", *k.Fallback))
	}
	switch _, hpasUnread := e.inv.WhyUnread(workload.HPAKind); {
	case k.NotReady != "" && a.Is(workload.ScaledObjectKind) && !hpasUnread:
		parts = append(parts, "is not Ready and has no HPA, so nothing autoscales the workload: "+k.NotReady)
	case k.NotReady != "":
		parts = append(parts, "is not Ready: "+k.NotReady)
	}
	return strings.Join(parts, ". It ")
}

// describePause is empty if there is none.
func describePause(k *workload.KEDA) string {
	switch {
	case k.PausedAt != nil:
		return fmt.Sprintf("paused at %d by %s", *k.PausedAt, workload.PausedReplicasAnnotation)
	case k.Paused:
		return "paused by " + workload.PausedAnnotation
	case k.ScaleInPaused && k.ScaleOutPaused:
		return "paused for scaling in and for scaling out"
	case k.ScaleInPaused:
		return "paused for scaling in, so it only grows"
	case k.ScaleOutPaused:
		return "paused for scaling out, so it only shrinks"
	}
	return ""
}

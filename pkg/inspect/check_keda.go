package inspect

import (
	"fmt"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/autoscaling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// checkScaledObjects reports the ScaledObjects that are failing or paused.
func checkScaledObjects(e *examination) {
	for _, a := range e.autoscalers {
		if a.KEDA.IsFailing() {
			e.add(CodeAutoscalerNotReady, SeverityWarning, e.commandToDescribeScaledObject(a), "%s %s", a.Title(), e.kedaFailure(a))
		}
		if pause := describePause(&a.KEDA); pause != "" {
			e.addPaused(a, pause)
		}
	}
}

// commandToDescribeScaledObject returns the command "kubectl describe" for the ScaledObject that an autoscaler is, or belongs to.
func (e *examination) commandToDescribeScaledObject(a *workload.Autoscaler) string {
	return e.commandToDescribe(workload.ScaledObjectKind.Ref(a.Namespace, a.ScaledObject))
}

// addPaused reports a pause. It is a Warning only if it leaves the workload below its minimum, at no count that anyone chose.
func (e *examination) addPaused(a *workload.Autoscaler, pause string) {
	keda := &a.KEDA
	count := e.workload.Replicas
	boundsPlan := e.decision.BoundsPlan
	isStopByIntents := keda.PausedAt != nil && boundsPlan != nil && boundsPlan.PausedByOther() == nil
	cannotGrow := keda.PausedAt == nil && (keda.Paused || keda.ScaleOutPaused)
	isStranded := cannotGrow && count < a.Min && !e.targetsServiceScale(a) && e.hold == nil

	fix := e.commandToDescribeScaledObject(a)
	switch {
	case isStopByIntents:
		e.add(CodeAutoscalerPaused, SeverityInfo, fix,
			"%s is paused at 0 by its intents. The first reconcile after they end starts it", a.Title())
	case isStranded:
		e.add(CodeAutoscalerPaused, SeverityWarning, fix,
			"%s is %s, which leaves it at %d, below its minimum of %d", a.Title(), pause, count, a.Min)
	case keda.IsPaused():
		e.add(CodeAutoscalerPaused, SeverityInfo, fix,
			"%s is %s, so it does not follow load until the annotation is removed", a.Title(), pause)
	default:
		e.add(CodeAutoscalerPaused, SeverityInfo, fix, "%s is %s, until the annotation is removed", a.Title(), pause)
	}
}

// kedaFailure completes a sentence that starts with a failing ScaledObject: its triggers, its fallback and its readiness.
func (e *examination) kedaFailure(a *workload.Autoscaler) string {
	var parts []string
	keda := &a.KEDA
	if len(keda.FailingTriggers) > 0 {
		triggers := text.Few(keda.FailingTriggers)
		parts = append(parts, "has a failing trigger ("+triggers+"), so it cannot see that work. Fix the metric's source")
	} else if keda.SomeTriggersFail {
		parts = append(parts, "has a failing trigger, so it cannot see that work. Its events say which")
	}
	if keda.Fallback != nil {
		parts = append(parts, e.describeFallback(a))
	}
	if keda.NotReady != "" {
		// A ScaledObject that has an HPA has been merged into it.
		_, hpasAreUnread := e.inv.WhyUnread(workload.HPAKind)
		if a.Is(workload.ScaledObjectKind) && !hpasAreUnread {
			parts = append(parts, "is not Ready and has no HPA, so nothing autoscales the workload: "+keda.NotReady)
		} else {
			parts = append(parts, "is not Ready: "+keda.NotReady)
		}
	}
	return strings.Join(parts, ". It ")
}

// describeFallback completes a sentence that starts with a ScaledObject that is falling back.
func (e *examination) describeFallback(a *workload.Autoscaler) string {
	count := ptr.Deref(e.countSeenBy(a), e.workload.Replicas)
	wanted := autoscaling.FallbackCount(a, count)
	if wanted == nil {
		return "is on its fallback, which leaves the count to the formula of its scalingModifiers"
	}
	description := fmt.Sprintf("is on its fallback of %d", *wanted)
	switch stated := *a.KEDA.Fallback; {
	case count < *wanted:
		return description + ", which has not been applied"
	case *wanted == stated:
		return description
	case stated > a.Max && *wanted == a.Max, stated < a.Min && *wanted == a.Min:
		return description + ", as far as its bounds allow"
	}
	return description + ", the count that it had, since fallback.behavior is " + a.KEDA.FallbackBehavior
}

// describePause completes "it is", for a ScaledObject. It is empty if there is no pause.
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

package inspect

import (
	"fmt"
	"strconv"

	"github.com/servicescale/kubectl-servicescale/internal/decide/autoscaling"
	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func checkMultipleAutoscalers(e *examination) {
	if len(e.autoscalers) < 2 {
		return
	}
	var names []string
	for _, a := range e.autoscalers {
		names = append(names, fmt.Sprintf("%s (%d to %d)", a.Title(), a.Min, a.Max))
	}
	e.add(CodeMultipleAutoscalers, SeverityError, e.kubectl("get", "hpa"),
		"%s each size it, so they undo each other or halt. Keep one", text.Few(names))
}

// checkAutoscalers reports each autoscaler that cannot follow load, and why.
func checkAutoscalers(e *examination) {
	for _, a := range e.autoscalers {
		whyUnable := tools.WhyUnableToScale(a)
		obstacle, hasObstacle := e.obstacleOf(a)
		switch {
		case e.targetsServiceScale(a) && e.decision.InitialAutoscalerCount != nil:
			e.add(CodeAutoscalerNotReady, SeverityWarning, e.plugin("apply"),
				"%s targets ServiceScale %s, but has no count to start from, so it does not follow load. "+
					"The next reconcile gives it one",
				a.Title(), e.serviceScale.Name)
		case e.targetsServiceScale(a) && whyUnable != "" && a.Is(workload.HPAKind):
			e.add(CodeAutoscalerNotReady, SeverityWarning, e.commandToDescribeAutoscaler(a),
				"%s cannot read ServiceScale %s, so it does not follow load: %s", a.Title(), e.serviceScale.Name, whyUnable)
		case e.isSwitchedOff(a):
			e.addSwitchedOff(a)
		case hasObstacle && !obstacle.MayPass:
			e.addObstacle(a, obstacle)
		case hasObstacle:
			e.addObstacle(a, obstacle)
			e.addFromConditions(a)
		default:
			e.addFromConditions(a)
		}
	}
}

// addFromConditions reports an autoscaler that its metrics, its maximum or its policies keep from following load.
func (e *examination) addFromConditions(a *workload.Autoscaler) {
	if e.workload.Replicas == 0 && !a.ScaledToZero {
		// With no pods, its conditions say nothing new.
		return
	}
	e.addIfMetricsFail(a)
	e.addIfAtLimit(a)
	e.addIfDisabled(a)
}

// obstacleOf returns what keeps an autoscaler from acting, other than its metrics and its triggers.
func (e *examination) obstacleOf(a *workload.Autoscaler) (autoscaling.Obstacle, bool) {
	if e.workload == nil {
		return autoscaling.Obstacle{}, false
	}
	return autoscaling.FindObstacle(e.inv, a, e.workload)
}

// addObstacle reports an autoscaler that cannot act. The finding is only Info if that may pass by itself.
func (e *examination) addObstacle(a *workload.Autoscaler, obstacle autoscaling.Obstacle) {
	// The finding MultipleAutoscalers says the same, and names them.
	isAmongSeveral := a.Obstacle.Reason == workload.AmbiguousSelector && len(e.autoscalers) > 1
	if obstacle.Message == "" || isAmongSeveral {
		return
	}
	severity := SeverityWarning
	if obstacle.MayPass {
		severity = SeverityInfo
	}
	fix := e.commandToDescribeAutoscaler(a)
	if obstacle.IsOfKEDA {
		fix = e.commandToDescribeScaledObject(a)
	}
	e.add(CodeAutoscalerNotReady, severity, fix, "%s %s", a.Title(), obstacle.Message)
}

// addIfDisabled reports an HPA whose metrics ask for a change that its selectPolicy forbids. A stop, and
// KEDA's pause of one direction, work through that policy and have findings of their own.
func (e *examination) addIfDisabled(a *workload.Autoscaler) {
	switch {
	case autoscaling.IsGrowthDisabled(a) && !a.KEDA.ScaleOutPaused && e.workload.Replicas > 0:
		e.add(CodeAutoscalerPaused, SeverityWarning, e.commandToDescribeAutoscaler(a),
			"%s has scaleUp.selectPolicy: Disabled and its metrics ask for more, so it cannot follow load", a.Title())
	case autoscaling.IsShrinkingDisabled(a) && !a.KEDA.ScaleInPaused:
		e.add(CodeAutoscalerPaused, SeverityInfo, e.commandToDescribeAutoscaler(a),
			"%s has scaleDown.selectPolicy: Disabled, so it keeps %d although its metrics ask for fewer", a.Title(), a.Desired)
	}
}

// checkFlapping reports an autoscaler whose Events show it going up and down.
func checkFlapping(e *examination) {
	for _, a := range e.autoscalers {
		flapping, isFlapping := autoscaling.FindFlapping(a, e.inv.Events(&a.Meta), e.inv.AsOf())
		if !isFlapping {
			continue
		}
		e.add(CodeAutoscalerFlapping, SeverityInfo, e.plugin("history"),
			"%s has reversed itself about %d times in the last hour, between %d and %d pods. "+
				"Lengthen its stabilization window for scaleDown, which is %s",
			a.Title(), flapping.Reversals, flapping.Lowest, flapping.Highest, flapping.Window)
	}
}

// targetsServiceScale reports whether one of the workload's autoscalers sizes it through its ServiceScale. Each of
// e.autoscalers targets the workload or that ServiceScale, so e.serviceScale is set if this is true.
func (e *examination) targetsServiceScale(a *workload.Autoscaler) bool {
	return a.Target != e.ref
}

// commandToDescribeAutoscaler returns the command "kubectl describe" for an autoscaler.
func (e *examination) commandToDescribeAutoscaler(a *workload.Autoscaler) string {
	return e.kubectl("describe", autoscaling.KubectlArg(a))
}

// addIfAtLimit reports an autoscaler whose metrics ask for more than its maximum. The finding is only Info if intents
// set that maximum.
func (e *examination) addIfAtLimit(a *workload.Autoscaler) {
	if !autoscaling.IsAtLimit(a) {
		return
	}
	boundsPlan := e.decision.BoundsPlan
	isCappedByIntents := boundsPlan != nil && boundsPlan.Wanted.Max == a.Max && a.Max < boundsPlan.Own.Max
	if isCappedByIntents {
		e.add(CodeAutoscalerAtLimit, SeverityInfo, e.commandToDescribeAutoscaler(a),
			"intents hold %s at a maximum of %d, in place of its own %d, and its metrics ask for more",
			a.Title(), a.Max, boundsPlan.Own.Max)
		return
	}
	e.add(CodeAutoscalerAtLimit, SeverityWarning, e.commandToDescribeAutoscaler(a),
		"%s is at its maximum of %d and its metrics ask for more, so it cannot follow load", a.Title(), a.Max)
}

// addIfMetricsFail reports an autoscaler that cannot get some or all of its metrics.
func (e *examination) addIfMetricsFail(a *workload.Autoscaler) {
	if a.KEDA.IsFailing() {
		// The finding on the ScaledObject says the same, and why.
		return
	}
	var because string
	if a.MetricsFailure != "" {
		because = ". " + text.Sentences("It reports: "+a.MetricsFailure, autoscaling.CureForMetrics(a, &e.workload.Template))
	}
	failing, working := autoscaling.MetricNames(a)
	switch {
	case len(failing) > 0 && len(working) > 0:
		e.add(CodeAutoscalerMetricsUnavailable, e.severityOfMissingMetrics(a), e.commandToDescribeAutoscaler(a),
			"%s cannot get %s, so it will not scale down. It still scales up on %s. Fix or remove that metric%s",
			a.Title(), text.List(failing), text.List(working), because)
	case a.MetricsFailure != "":
		e.add(CodeAutoscalerMetricsUnavailable, e.severityOfMissingMetrics(a), e.commandToDescribeAutoscaler(a),
			"%s cannot get its metrics, so it will not follow load%s", a.Title(), because)
	}
}

// severityOfMissingMetrics is Info where the cause may be new pods, which have no metrics for their first minutes.
func (e *examination) severityOfMissingMetrics(a *workload.Autoscaler) Severity {
	if !autoscaling.AwaitsPods(a) {
		return SeverityWarning
	}
	isStarting := e.shortfall != nil && !e.shortfall.IsProblem()
	hasJustFailed := e.inv.Origin().Live && autoscaling.HasJustFailed(a, e.inv.Now())
	if isStarting || hasJustFailed {
		return SeverityInfo
	}
	return SeverityWarning
}

// isSwitchedOff reports whether an autoscaler sees a count of 0 and will not raise it. A plain HPA stops at 0.
func (e *examination) isSwitchedOff(a *workload.Autoscaler) bool {
	// An HPA with a minimum of 0 wakes only what it took to 0 itself.
	hpaWakesIt := a.Min == 0 && (!a.Disabled || a.ScaledToZero)
	if hpaWakesIt || tools.WakesFromZero(a) {
		return false
	}
	if !e.targetsServiceScale(a) {
		return e.workload != nil && e.workload.Replicas == 0
	}
	seen := e.serviceScale.Spec.Intents[v1alpha1.IntentAutoscaler].Replicas
	return seen == nil || *seen == 0
}

// addSwitchedOff reports an autoscaler that is off at 0. The finding is only Info if intents or a tool will start the
// workload again.
func (e *examination) addSwitchedOff(a *workload.Autoscaler) {
	if boundsPlan := e.decision.BoundsPlan; boundsPlan != nil && !boundsPlan.IsStoppedByOther() {
		e.add(CodeAutoscalerDisabledAtZero, SeverityInfo, e.plugin("explain"),
			"%s is switched off while intents hold it at 0. The first reconcile after they end starts it", a.Title())
		return
	}
	if e.hold != nil {
		e.add(CodeAutoscalerDisabledAtZero, SeverityInfo, e.commandToDescribe(e.ref),
			"%s is switched off at 0, until %s", a.Title(), e.hold.Until)
		return
	}
	why := fmt.Sprintf("despite its minimum of %d", a.Min)
	if a.Min == 0 {
		why = "since it wakes only what it scaled to 0 itself"
	}
	e.add(CodeAutoscalerDisabledAtZero, SeverityWarning, e.commandToRestart(a),
		"%s is switched off at 0 and will not bring it back, %s", a.Title(), why)
}

// commandToRestart returns the command that raises a count of 0 to an autoscaler's minimum. Where no such command is
// safe, it returns "kubectl describe" for the autoscaler.
func (e *examination) commandToRestart(a *workload.Autoscaler) string {
	minimum := strconv.Itoa(int(max(a.Min, 1)))
	if e.targetsServiceScale(a) {
		return e.plugin("set", "--intent", v1alpha1.IntentAutoscaler, "--replicas", minimum)
	}
	boundsPlan := e.decision.BoundsPlan
	intentsAllowPods := boundsPlan != nil && !boundsPlan.Stops()
	mayScale := e.serviceScale == nil || intentsAllowPods
	version := e.workload.ResourceVersion
	if !mayScale || version == "" || tools.WhyForbidden(e.inv, e.workload) != "" {
		return e.commandToDescribeAutoscaler(a)
	}
	// A condition on the count alone would also hold once it has been started and stopped again.
	return e.kubectl("scale", workload.Arg(e.ref), "--replicas="+minimum, "--current-replicas=0", "--resource-version="+version)
}

// checkLeftoverBounds reports the bounds of a ServiceScale that was deleted while no controller ran.
func checkLeftoverBounds(e *examination) {
	leftovers := bounds.ObjectsWithRecord(e.inv, e.autoscalers)
	if len(leftovers) == 0 || e.mayHaveServiceScale() {
		return
	}
	for _, autoscaler := range leftovers {
		e.add(CodeOutOfSync, SeverityWarning, e.plugin("release"),
			"a deleted ServiceScale had changed %s. No controller has restored its own bounds of %s",
			autoscaler.Title(), bounds.OwnRange(e.inv, autoscaler))
	}
}

// checkAutoscalerTargets reports an autoscaler whose missing target has the workload's name, and so may be a slip for it.
func checkAutoscalerTargets(e *examination) {
	for _, a := range e.inv.AutoscalersOfName(e.ref) {
		missing, isMissing := autoscaling.FindMissingTarget(e.inv, a)
		if !isMissing {
			continue
		}
		wrongField := "kind"
		if a.Target.Kind == e.ref.Kind {
			wrongField = "apiVersion"
		}
		e.add(CodeAutoscalerTargetMissing, SeverityWarning, missing.Fix,
			"%s. If %s is meant, correct scaleTargetRef.%s", missing.Message, workload.QualifiedName(e.ref), wrongField)
	}
}

package inspect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/autoscaling"
	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

func checkAutoscalers(e *examination) {
	w := e.workload
	if len(e.autoscalers) > 1 {
		var rivals []string
		for _, a := range e.autoscalers {
			rivals = append(rivals, fmt.Sprintf("%s (%d to %d)", a.Title(), a.Min, a.Max))
		}
		e.add(CodeMultipleAutoscalers, SeverityError, e.kubectl("get", "hpa"),
			"%s each size it, so they undo each other or halt; keep one", text.Few(rivals))
	}
	for _, a := range e.autoscalers {
		describe := e.kubectl("describe", autoscalerArg(a))
		switch why := tools.WhyUnableToScale(a); {
		case a.Target != e.ref && e.decision.InitialAutoscalerCount != nil:
			e.add(CodeAutoscalerNotReady, SeverityWarning, e.plugin("apply"),
				"%s targets ServiceScale %s and has no autoscaler intent to start from, so it does not follow load; the next reconcile seeds that", a.Title(), e.serviceScale.Name)
		case a.Target != e.ref && why != "" && a.Is(workload.HPAKind):
			e.add(CodeAutoscalerNotReady, SeverityWarning, describe, "%s cannot read ServiceScale %s, so it does not follow load: %s", a.Title(), e.serviceScale.Name, why)
		case e.isSwitchedOff(a):
			e.addSwitchedOff(a)
		case w.Replicas == 0 && !a.ScaledToZero:
			// With no pods, its conditions say nothing new.
		default:
			e.addIfMetricsFail(a, describe)
			e.addIfAtLimit(a, describe)
		}
	}
}

func (e *examination) addIfAtLimit(a *workload.Autoscaler, describe string) {
	switch s := e.decision.BoundsPlan; {
	case !autoscaling.IsAtLimit(a):
	case s != nil && s.Wanted.Max == a.Max && a.Max < s.Own.Max:
		e.add(CodeAutoscalerAtLimit, SeverityInfo, describe, "intents hold %s at a maximum of %d, in place of its own %d, and its metrics ask for more", a.Title(), a.Max, s.Own.Max)
	default:
		e.add(CodeAutoscalerAtLimit, SeverityWarning, describe, "%s is at its maximum of %d and its metrics ask for more, so it cannot follow load", a.Title(), a.Max)
	}
}

// checkLeftoverBounds is for a ServiceScale that was deleted while no controller ran.
func checkLeftoverBounds(e *examination) {
	for _, holder := range bounds.Recorded(e.inv, e.autoscalers) {
		if e.mayHaveServiceScale() {
			return
		}
		e.add(CodeOutOfSync, SeverityWarning, e.plugin("release"),
			"%s is as a ServiceScale that no longer exists left it, and no controller has given it its own bounds of %s back", holder.Title(), bounds.OwnRange(holder))
	}
}

func (e *examination) addIfMetricsFail(a *workload.Autoscaler, describe string) {
	failing, working := autoscaling.MetricNames(a)
	switch because := strings.TrimSuffix(": "+a.MetricsFailure, ": "); {
	case a.KEDA.IsFailing():
		// The ScaledObject says the same, and why.
	case len(failing) > 0 && len(working) > 0:
		e.add(CodeAutoscalerMetricsUnavailable, e.severityOfMetrics(a), describe,
			"%s cannot get %s, so it will not scale down, though it still scales up on %s; fix or remove that metric%s", a.Title(), text.List(failing), text.List(working), because)
	case a.MetricsFailure != "":
		e.add(CodeAutoscalerMetricsUnavailable, e.severityOfMetrics(a), describe, "%s cannot get its metrics, so it will not follow load%s", a.Title(), because)
	}
}

// severityOfMetrics allows for new pods, which have no metrics for their first minutes.
func (e *examination) severityOfMetrics(a *workload.Autoscaler) Severity {
	isStarting := e.shortfall != nil && !e.shortfall.IsProblem()
	if autoscaling.AwaitsPods(a) && (isStarting || e.inv.Origin().Live && autoscaling.HasJustFailed(a, e.inv.Now())) {
		return SeverityInfo
	}
	return SeverityWarning
}

func autoscalerArg(a *workload.Autoscaler) string {
	if a.Is(workload.HPAKind) {
		return "hpa/" + a.Name
	}
	return workload.Arg(a.Ref)
}

// isSwitchedOff reports whether a plain HPA sees a count of 0, where it stops.
func (e *examination) isSwitchedOff(a *workload.Autoscaler) bool {
	// One with a minimum of 0 wakes only what it took there itself.
	if tools.WakesFromZero(a) || a.Min == 0 && (!a.Disabled || a.ScaledToZero) {
		return false
	}
	if a.Target == e.ref {
		return e.workload != nil && e.workload.Replicas == 0
	}
	seen := e.serviceScale.Spec.Intents[v1alpha1.IntentAutoscaler].Replicas
	return seen == nil || *seen == 0
}

func (e *examination) addSwitchedOff(a *workload.Autoscaler) {
	if s := e.decision.BoundsPlan; s != nil && !s.IsStoppedByOther() {
		e.add(CodeAutoscalerDisabledAtZero, SeverityInfo, e.plugin("explain"), "%s is switched off at 0, until a reconcile finds that the intents allow pods", a.Title())
		return
	}
	if e.hold != nil {
		e.add(CodeAutoscalerDisabledAtZero, SeverityInfo, e.kubectl("describe", workload.Arg(e.ref)), "%s is switched off at 0, until %s", a.Title(), e.hold.Until)
		return
	}
	minimum, version := strconv.Itoa(int(max(a.Min, 1))), e.workload.ResourceVersion
	restart := e.kubectl("describe", autoscalerArg(a))
	switch {
	case a.Target != e.ref:
		restart = e.plugin("set", "--intent", v1alpha1.IntentAutoscaler, "--replicas", minimum)
	case (e.serviceScale == nil || e.decision.BoundsPlan != nil && !e.decision.BoundsPlan.Stops()) && version != "" && tools.WhyForbidden(e.inv, e.workload) == "":
		// The count alone would also hold once it has been started and stopped again.
		restart = e.kubectl("scale", workload.Arg(e.ref), "--replicas="+minimum, "--current-replicas=0", "--resource-version="+version)
	}
	why := fmt.Sprintf("despite its minimum of %d", a.Min)
	if a.Min == 0 {
		why = "since it wakes only what it scaled to 0 itself"
	}
	e.add(CodeAutoscalerDisabledAtZero, SeverityWarning, restart, "%s is switched off at 0 and will not bring it back, %s", a.Title(), why)
}

func checkAutoscalerTargets(e *examination) {
	for _, a := range e.inv.AutoscalersOfName(e.ref) {
		if finding, ok := missingTarget(e.inv, a); ok {
			field := "kind"
			if a.Target.Kind == e.ref.Kind {
				field = "apiVersion"
			}
			finding.Message += "; if " + workload.QualifiedName(e.ref) + " is meant, correct scaleTargetRef." + field
			e.found = append(e.found, finding)
		}
	}
}

func missingTarget(inv *inventory.Inventory, a *workload.Autoscaler) (Finding, bool) {
	saysSo := strings.Contains(a.TargetFailure, "not found") || strings.Contains(a.TargetFailure, "no matches for kind")
	if inv.Get(a.Target) != nil || !saysSo && !inv.IsKnownMissing(a.Target) {
		return Finding{}, false
	}
	return Finding{
		Code: CodeAutoscalerTargetMissing, Severity: SeverityWarning,
		Message: fmt.Sprintf("%s targets %s, which does not exist, so it scales nothing", a.Title(), workload.QualifiedName(a.Target)),
		Fix:     inv.Origin().Command(a.Namespace, "describe", autoscalerArg(a)),
	}, true
}

// Strays returns the findings that belong to no workload: autoscalers whose
// target is missing, where no workload has the target's name.
func Strays(s *snapshot.Snapshot) []Finding {
	inv := s
	var strays []Finding
	for _, a := range inventory.All[*workload.Autoscaler](inv) {
		finding, ok := missingTarget(inv, a)
		if ok && !slices.ContainsFunc(workload.Kinds(), func(kind *workload.Kind) bool {
			return inv.Workload(kind.Ref(a.Namespace, a.Target.Name)) != nil
		}) {
			finding.Message = "in namespace " + a.Namespace + ", " + finding.Message
			strays = append(strays, finding)
		}
	}
	return strays
}

// Package autoscaling says why an HPA asks for its number: what each metric wants, and what restrains it.
package autoscaling

import (
	"fmt"
	"math"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// defaultTolerance is the controller manager's, which a cluster may change and no object shows.
const defaultTolerance = 0.1

// Asks returns the count that one metric gives, if it has a reading.
func Asks(a *workload.Autoscaler, m *workload.Metric) (count int32, ok bool) {
	switch {
	case m.Current == "" || a.Current == 0:
		return 0, false
	case math.Abs(m.Ratio-1) <= tolerance(a, m.Ratio < 1):
		return a.Current, true
	}
	// A ratio such as 40/60 is a hair too large in binary.
	const hair = 1e-9
	exact := float64(a.Current) * m.Ratio
	if exact-math.Floor(exact) < float64(a.Current)*m.Rounding {
		exact = math.Floor(exact)
	}
	return int32(min(math.Ceil(exact-hair), math.MaxInt32)), true
}

// Deciding returns the metric that asks for most; nil if none has a reading.
func Deciding(a *workload.Autoscaler) (deciding *workload.Metric, count int32) {
	for i := range a.Metrics {
		m := &a.Metrics[i]
		if asks, ok := Asks(a, m); ok && (deciding == nil || asks > count || asks == count && m.Ratio > deciding.Ratio) {
			deciding, count = m, asks
		}
	}
	return deciding, count
}

// IsAtLimit reports that the load, and not the memory of it, asks for more than the maximum.
func IsAtLimit(a *workload.Autoscaler) bool {
	_, count := Deciding(a)
	return a.Limited == workload.TooManyReplicas && a.MetricsFailure == "" && (a.Stabilized != workload.ScaleDownStabilized || count > a.Max)
}

// MetricNames parts the metrics that fail from those that have a reading.
func MetricNames(a *workload.Autoscaler) (failing, working []string) {
	for _, m := range a.Metrics {
		if m.Failing {
			failing = append(failing, m.Name)
		} else if m.Current != "" {
			working = append(working, m.Name)
		}
	}
	return failing, working
}

// IsHeldByFailure reports that its readings ask for fewer pods, and a metric that fails might not.
func IsHeldByFailure(a *workload.Autoscaler) bool {
	m, count := Deciding(a)
	failing, _ := MetricNames(a)
	return m != nil && len(failing) > 0 && count < a.Current
}

// AwaitsPods reports a failure that only says that pods have no metrics yet.
func AwaitsPods(a *workload.Autoscaler) bool {
	return strings.Contains(a.MetricsFailure, "did not receive metrics") || strings.Contains(a.MetricsFailure, "no metrics returned from resource metrics API")
}

// HasJustFailed allows for the first scrapes of a new pod.
func HasJustFailed(a *workload.Autoscaler, now time.Time) bool {
	return now.Sub(a.FailingSince) < 3*time.Minute
}

// Arithmetic shows how the deciding metric gives its count; empty without a reading.
func Arithmetic(a *workload.Autoscaler) string {
	m, count := Deciding(a)
	if m == nil {
		return ""
	}
	line := fmt.Sprintf("%s is %s for a target of %s", m.Name, m.Current, m.Target)
	exact := float64(a.Current) * m.Ratio
	switch within := tolerance(a, m.Ratio < 1); {
	case math.Abs(m.Ratio-1) <= within:
		line += fmt.Sprintf(", within the %.3g%% tolerance", 100*within)
	case float64(count)-exact < 0.005:
		line += fmt.Sprintf(": %s × %s / %s = %d", text.Count(a.Current, "pod"), m.Current, m.Target, count)
	default:
		line += fmt.Sprintf(": %s × %s / %s = %.2f, rounded up to %d", text.Count(a.Current, "pod"), m.Current, m.Target, exact, count)
	}
	if count == a.Current && count > max(a.Min, 1) && m.Utilization > 0 {
		// It must leave the tolerance, and round down by a whole pod.
		outside := int32(math.Ceil(float64(m.Utilization)*(1-tolerance(a, true)))) - 1
		line += fmt.Sprintf("; it shrinks at %d%% or less", min(outside, int32(int64(m.Utilization)*int64(count-1)/int64(count))))
	}
	return line
}

// Restraint says in a few words what keeps the HPA from the count that its metrics give; empty if nothing does.
func Restraint(a *workload.Autoscaler) string {
	m, count := Deciding(a)
	failing, _ := MetricNames(a)
	switch {
	case IsHeldByFailure(a):
		return "it will not scale down while " + text.List(failing) + " fails"
	case a.MetricsFailure != "":
		return "it has no metrics"
	case IsAtLimit(a):
		return "its metrics ask for more"
	case a.Limited == workload.ScaleDownLimit:
		return describePolicies(rules(a, true), "down")
	case a.Limited == workload.ScaleUpLimit:
		return describePolicies(rules(a, false), "up")
	case a.Limited == workload.TooFewReplicas, m != nil && count < a.Min && a.Desired == a.Min:
		return "held at its minimum"
	case a.Stabilized == workload.ScaleDownStabilized && (m == nil || count < a.Desired):
		return "it shrinks after its stabilization window of " + window(rules(a, true), "5m by default")
	case a.Stabilized == workload.ScaleUpStabilized:
		return "it grows after its stabilization window of " + window(rules(a, false), "0s")
	case m != nil && count != a.Desired && a.Desired > 0 && a.Limited == "":
		return "it allows for pods that are unready or have no metrics"
	}
	return ""
}

func rules(a *workload.Autoscaler, down bool) autoscalingv2.HPAScalingRules {
	behavior := ptr.Deref(a.Behavior, autoscalingv2.HorizontalPodAutoscalerBehavior{})
	if down {
		return ptr.Deref(behavior.ScaleDown, autoscalingv2.HPAScalingRules{})
	}
	return ptr.Deref(behavior.ScaleUp, autoscalingv2.HPAScalingRules{})
}

func tolerance(a *workload.Autoscaler, down bool) float64 {
	if own := rules(a, down).Tolerance; own != nil {
		return own.AsApproximateFloat64()
	}
	return defaultTolerance
}

func window(r autoscalingv2.HPAScalingRules, otherwise string) string {
	if r.StabilizationWindowSeconds == nil {
		return otherwise
	}
	return seconds(*r.StabilizationWindowSeconds)
}

func describePolicies(r autoscalingv2.HPAScalingRules, direction string) string {
	selected := ptr.Deref(r.SelectPolicy, autoscalingv2.MaxChangePolicySelect)
	switch {
	case selected == autoscalingv2.DisabledPolicySelect:
		return "its behavior disables scaling " + direction
	case len(r.Policies) == 0:
		return "it at most doubles in one step"
	}
	var limits []string
	for _, policy := range r.Policies {
		amount := text.Count(policy.Value, "pod")
		if policy.Type == autoscalingv2.PercentScalingPolicy {
			amount = fmt.Sprintf("%d%%", policy.Value)
		}
		limits = append(limits, amount+" every "+seconds(policy.PeriodSeconds))
	}
	limit := strings.Join(limits, " or ")
	if len(limits) > 1 {
		limit += map[bool]string{true: ", whichever is more", false: ", whichever is less"}[selected == autoscalingv2.MaxChangePolicySelect]
	}
	return "its behavior limits scaling " + direction + " to " + limit
}

func seconds(n int32) string { return duration.HumanDuration(time.Duration(n) * time.Second) }

// Package autoscaling says why an HPA asks for its number: what each metric wants, and what restrains the HPA.
package autoscaling

import (
	"cmp"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// IsAtLimit reports whether the present load asks for more than the HPA's maximum.
func IsAtLimit(hpa *workload.Autoscaler) bool {
	if hpa.Limited != workload.TooManyReplicas || !hasFreshDesired(hpa) {
		return false
	}
	if hpa.Stabilized != workload.ScaleDownStabilized {
		return true
	}
	// During the stabilization window the condition may be about a load that has passed.
	likely := estimate(hpa)
	return likely != nil && likely.Count > hpa.Max
}

// DesiredCount returns the count that an HPA wants, or nil if its status has none that is up to date.
func DesiredCount(hpa *workload.Autoscaler) *int32 {
	if hpa.Desired == 0 || !hasFreshDesired(hpa) {
		return nil
	}
	return new(hpa.Desired)
}

// MetricNames returns the names of the metrics that fail, and of those that have a reading.
func MetricNames(hpa *workload.Autoscaler) (failing, working []string) {
	for _, metric := range hpa.Metrics {
		switch {
		case metric.Failing:
			failing = append(failing, metric.Name)
		case metric.Current != "":
			working = append(working, metric.Name)
		}
	}
	return failing, working
}

// IsHeldByFailure reports whether the working metrics ask for fewer pods while another metric fails.
// An HPA does not scale down then, since the failing metric might ask for more.
func IsHeldByFailure(hpa *workload.Autoscaler) bool {
	likely := estimate(hpa)
	failing, _ := MetricNames(hpa)
	return likely != nil && len(failing) > 0 && likely.Count < hpa.Current
}

// AwaitsPods reports whether the HPA's failure says only that the pods have no metrics yet.
func AwaitsPods(hpa *workload.Autoscaler) bool {
	return saysPodsLackMetrics(hpa.MetricsFailure)
}

func saysPodsLackMetrics(message string) bool {
	return strings.Contains(message, "did not receive metrics") ||
		strings.Contains(message, "no metrics returned from resource metrics API")
}

// HasJustFailed reports whether the metrics have failed for no longer than the first scrapes of a new pod take.
func HasJustFailed(hpa *workload.Autoscaler, now time.Time) bool {
	const firstScrapes = 3 * time.Minute
	return now.Sub(hpa.FailingSince) < firstScrapes
}

// Restraint says in a few words what keeps the HPA from the count that its metrics ask for. It is empty if nothing does.
func Restraint(hpa *workload.Autoscaler, sum Sum) string {
	proposal := cmp.Or(sum.Deciding, estimate(hpa))
	asksBelowMinimum := proposal != nil && proposal.Count < hpa.Min && hpa.Desired == hpa.Min
	mayAskForFewer := proposal == nil || proposal.Count < hpa.Desired
	isUnexplained := sum.Deciding == nil && proposal != nil && proposal.Metric.IsOfEachPod() && givesItsSum(hpa)
	differsWithoutLimit := isUnexplained && proposal.Count != hpa.Desired && hpa.Desired > 0 && hpa.Desired == hpa.Current
	switch {
	case IsHeldByFailure(hpa):
		failing, _ := MetricNames(hpa)
		return "it will not scale down while " + text.List(failing) + " fails"
	case hpa.MetricsFailure != "":
		return "it has no metrics"
	case IsAtLimit(hpa):
		return "its metrics ask for more"
	case hpa.Min == hpa.Max:
		return "held at its minimum, which is also its maximum"
	case hpa.Limited == workload.ScaleDownLimit:
		return describePolicies(hpa, down)
	case hpa.Limited == workload.ScaleUpLimit:
		return describePolicies(hpa, up)
	case hpa.Limited == workload.TooFewReplicas, asksBelowMinimum:
		return "held at its minimum"
	case hpa.Stabilized == workload.ScaleDownStabilized && mayAskForFewer:
		return "it shrinks after its stabilization window of " + describeWindow(hpa, down)
	case hpa.Stabilized == workload.ScaleUpStabilized:
		return "it grows after its stabilization window of " + describeWindow(hpa, up)
	case differsWithoutLimit:
		return "it allows for pods that are unready or have no metrics"
	}
	return ""
}

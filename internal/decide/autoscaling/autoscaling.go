// Package autoscaling says why an HPA asks for its number: what each metric wants, and what restrains the HPA.
package autoscaling

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// CountAskedBy returns the count that one metric asks for. ok is false if the metric has no reading, or the HPA saw no pods.
func CountAskedBy(hpa *workload.Autoscaler, metric *workload.Metric) (count int32, ok bool) {
	if metric.Current == "" || hpa.Current == 0 {
		return 0, false
	}
	if isWithinTolerance(hpa, metric) {
		return hpa.Current, true
	}
	exact := exactCount(hpa, metric)
	// The HPA rounds the reading up for its status, so a small fraction may be only that.
	fraction := exact - math.Floor(exact)
	if fraction < float64(hpa.Current)*metric.Rounding {
		exact = math.Floor(exact)
	}
	// A ratio such as 40/60 is slightly too large in binary, which must not add a pod.
	const binaryError = 1e-9
	return int32(min(math.Ceil(exact-binaryError), math.MaxInt32)), true
}

// exactCount returns the count that would bring a metric to its target, before rounding.
func exactCount(hpa *workload.Autoscaler, metric *workload.Metric) float64 {
	return float64(hpa.Current) * metric.Ratio
}

// isWithinTolerance reports whether a metric is so near its target that the HPA keeps the count.
func isWithinTolerance(hpa *workload.Autoscaler, metric *workload.Metric) bool {
	return math.Abs(metric.Ratio-1) <= tolerance(hpa, directionOf(metric))
}

// DecidingMetric returns the metric that asks for the most pods, and that count. Between equal
// counts it prefers the higher ratio. The metric is nil if none has a reading.
func DecidingMetric(hpa *workload.Autoscaler) (deciding *workload.Metric, count int32) {
	for i := range hpa.Metrics {
		metric := &hpa.Metrics[i]
		asked, ok := CountAskedBy(hpa, metric)
		if !ok {
			continue
		}
		winsTie := deciding != nil && asked == count && metric.Ratio > deciding.Ratio
		if deciding == nil || asked > count || winsTie {
			deciding, count = metric, asked
		}
	}
	return deciding, count
}

// IsAtLimit reports whether the present load asks for more than the HPA's maximum.
func IsAtLimit(hpa *workload.Autoscaler) bool {
	if hpa.Limited != workload.TooManyReplicas || hpa.MetricsFailure != "" {
		return false
	}
	if hpa.Stabilized != workload.ScaleDownStabilized {
		return true
	}
	// During the stabilization window the condition may be about a load that has passed.
	_, count := DecidingMetric(hpa)
	return count > hpa.Max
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
	deciding, count := DecidingMetric(hpa)
	failing, _ := MetricNames(hpa)
	return deciding != nil && len(failing) > 0 && count < hpa.Current
}

// AwaitsPods reports whether the HPA's failure says only that the pods have no metrics yet.
func AwaitsPods(hpa *workload.Autoscaler) bool {
	return strings.Contains(hpa.MetricsFailure, "did not receive metrics") ||
		strings.Contains(hpa.MetricsFailure, "no metrics returned from resource metrics API")
}

// HasJustFailed reports whether the metrics have failed for no longer than the first scrapes of a new pod take.
func HasJustFailed(hpa *workload.Autoscaler, now time.Time) bool {
	const firstScrapes = 3 * time.Minute
	return now.Sub(hpa.FailingSince) < firstScrapes
}

// Arithmetic shows how the deciding metric gives its count. It is empty if no metric has a reading.
func Arithmetic(hpa *workload.Autoscaler) string {
	metric, count := DecidingMetric(hpa)
	if metric == nil {
		return ""
	}
	line := fmt.Sprintf("%s is %s for a target of %s", metric.Name, metric.Current, metric.Target)
	if isWithinTolerance(hpa, metric) {
		line += fmt.Sprintf(", within the %.3g%% tolerance", 100*tolerance(hpa, directionOf(metric)))
	} else {
		line += ": " + formula(hpa, metric, count)
	}
	mayShrinkLater := count == hpa.Current && count > max(hpa.Min, 1)
	if mayShrinkLater && metric.Utilization > 0 {
		line += fmt.Sprintf("; it shrinks at %d%% or less", shrinkingUtilization(hpa, metric.Utilization))
	}
	return line
}

// formula returns a calculation such as "4 pods × 70% / 60% = 4.67, rounded up to 5".
func formula(hpa *workload.Autoscaler, metric *workload.Metric, count int32) string {
	calculation := fmt.Sprintf("%s × %s / %s", text.Count(hpa.Current, "pod"), metric.Current, metric.Target)
	exact := exactCount(hpa, metric)
	// Anything nearer would read as "5.00, rounded up to 5".
	if float64(count)-exact < 0.005 {
		return fmt.Sprintf("%s = %d", calculation, count)
	}
	return fmt.Sprintf("%s = %.2f, rounded up to %d", calculation, exact, count)
}

// shrinkingUtilization returns the highest utilization, in percent, at which the HPA would remove a pod.
// The utilization must be outside the tolerance, and low enough for one pod fewer to meet the target.
func shrinkingUtilization(hpa *workload.Autoscaler, target int32) int32 {
	lowestTolerated := int32(math.Ceil(float64(target) * (1 - tolerance(hpa, down))))
	pods := int64(hpa.Current)
	fitsOneFewer := int32(int64(target) * (pods - 1) / pods)
	return min(lowestTolerated-1, fitsOneFewer)
}

// Restraint says in a few words what keeps the HPA from the count that its metrics ask for. It is empty if nothing does.
func Restraint(hpa *workload.Autoscaler) string {
	metric, asked := DecidingMetric(hpa)
	hasReading := metric != nil
	asksBelowMinimum := hasReading && asked < hpa.Min && hpa.Desired == hpa.Min
	mayAskForFewer := !hasReading || asked < hpa.Desired
	differsWithoutLimit := hasReading && asked != hpa.Desired && hpa.Desired > 0 && hpa.Limited == ""
	switch {
	case IsHeldByFailure(hpa):
		failing, _ := MetricNames(hpa)
		return "it will not scale down while " + text.List(failing) + " fails"
	case hpa.MetricsFailure != "":
		return "it has no metrics"
	case IsAtLimit(hpa):
		return "its metrics ask for more"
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

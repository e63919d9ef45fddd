package autoscaling

import (
	"fmt"
	"math"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Arithmetic shows how the deciding metric gives its count. Where that could not be reproduced, it
// gives the reading that weighs most, and what the HPA does with it. It is empty if no metric has a reading.
func Arithmetic(hpa *workload.Autoscaler, pods *Pods, sum Sum) string {
	deciding := sum.Deciding
	if deciding == nil {
		return readingAlone(hpa, pods)
	}
	line := describeReading(deciding.Metric)
	switch deciding.rule {
	case byTolerance:
		line += fmt.Sprintf(", within the %.3g%% tolerance", 100*tolerance(hpa, directionOf(deciding.Metric)))
		if deciding.Count != hpa.Current {
			line += fmt.Sprintf(", so it asks for the %s that there are, a rollout's surge included", text.Count(deciding.Count, "pod"))
		}
	case byIdlePods:
		return line + fmt.Sprintf(", but it counts %s as idle, and so does not grow", text.Count(deciding.setAside, "unready pod"))
	case byRatio:
		line += ": " + formula(hpa, deciding)
	}
	mayShrinkLater := deciding.Count == hpa.Current && deciding.Count > max(hpa.Min, 1)
	if mayShrinkLater && deciding.Metric.Form == workload.Utilization && deciding.pods == hpa.Current {
		line += fmt.Sprintf("; it shrinks at %d%% or less", shrinkingUtilization(hpa, deciding.Metric))
	}
	return line
}

func describeReading(metric *workload.Metric) string {
	return fmt.Sprintf("%s is %s for a target of %s", metric.Name, metric.Current, metric.Target)
}

// readingAlone gives a reading with no sum, and why the plain one may not hold.
func readingAlone(hpa *workload.Autoscaler, pods *Pods) string {
	likely := estimate(hpa)
	if likely == nil || !hasFreshReadings(hpa) {
		return ""
	}
	line := describeReading(likely.Metric)
	hasMoved := pods.Spec != hpa.Current
	if !likely.Metric.IsOfEachPod() || hasMoved {
		return line
	}
	effect := "count as idle, which slows its growth"
	if directionOf(likely.Metric) == down {
		effect = "count as busy, which slows its shrinking"
	}
	switch {
	case pods.Unready > 0:
		return fmt.Sprintf("%s, with %s. Pods without metrics %s", line, text.Count(pods.Unready, "unready pod"), effect)
	case givesItsSum(hpa) && likely.Count != hpa.Desired:
		return fmt.Sprintf("%s, which alone does not give %d. Pods without metrics %s; or the cluster has another tolerance",
			line, hpa.Desired, effect)
	}
	return line
}

// formula returns a calculation such as "4 pods × 70% / 60% = 4.67, rounded up to 5".
func formula(hpa *workload.Autoscaler, proposal *Proposal) string {
	metric := proposal.Metric
	pods := text.Count(proposal.pods, "pod")
	switch {
	case metric.Form == workload.Total, proposal.setAside > 0:
		pods = text.Count(proposal.pods, "ready pod")
	case proposal.pods > hpa.Current:
		pods += fmt.Sprintf(" (%d more than its count)", proposal.pods-hpa.Current)
	}
	calculation := fmt.Sprintf("%s × %s / %s", pods, metric.Current, metric.Target)
	// Anything nearer to a whole number would read as "5.00, rounded up to 5", or "to 6".
	const visible = 0.005
	shortBy := float64(proposal.Count) - proposal.exact
	switch {
	case shortBy < visible:
		return fmt.Sprintf("%s = %d", calculation, proposal.Count)
	case shortBy > 1-visible && proposal.Count > 0:
		return fmt.Sprintf("%s = just over %d, rounded up to %d", calculation, proposal.Count-1, proposal.Count)
	}
	return fmt.Sprintf("%s = %.2f, rounded up to %d", calculation, proposal.exact, proposal.Count)
}

// shrinkingUtilization returns the highest utilization, in percent, at which the HPA would remove a pod.
// The utilization must be outside the tolerance, and low enough for one pod fewer to meet the target.
func shrinkingUtilization(hpa *workload.Autoscaler, metric *workload.Metric) int64 {
	pods := int64(hpa.Current)
	lowestTolerated := int64(math.Ceil(float64(metric.Goal) * (1 - tolerance(hpa, down))))
	lower := *metric
	lower.Reading = min(lowestTolerated, metric.Goal*(pods-1)/pods)
	// Floating point decides at both edges, so the controller's own rule has the last word.
	for lower.Reading > 0 && proposeByRatio(hpa, &lower, hpa.Current).Count >= hpa.Current {
		lower.Reading--
	}
	return lower.Reading
}

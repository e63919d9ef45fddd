package autoscaling

import (
	"math"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Proposal is the count that one metric asks for, before any bound or policy.
type Proposal struct {
	Metric *workload.Metric
	Count  int32
	// IsCertain is false if the count rests on a guess about something that no object shows.
	IsCertain bool

	rule rule
	// pods is what the ratio is multiplied by, and exact is that product.
	pods  int32
	exact float64
	// setAside counts the pods that the reading leaves out.
	setAside int32
}

// rule is the step of the controller's calculation that gives a count.
type rule int

const (
	// byRatio multiplies the pods by the reading over the target, and rounds up.
	byRatio rule = iota
	// byTolerance keeps the count, since the reading is near its target.
	byTolerance
	// byIdlePods keeps the count, since the reading is not above its target once unready pods count as idle.
	byIdlePods
)

// propose calculates as the controller does, in the same floating point, so that it also rounds alike. Whether an
// unready pod has metrics cannot be seen, so countsUnready chooses.
func propose(hpa *workload.Autoscaler, metric *workload.Metric, pods *Pods, countsUnready bool) Proposal {
	switch {
	case metric.Form == workload.TotalPerPod:
		return proposeForShare(hpa, metric, pods.Replicas)
	case metric.Form == workload.Total:
		return proposeByRatio(hpa, metric, pods.Ready+pods.Leaving)
	case pods.Unready > 0 && !countsUnready:
		return proposeWithoutUnready(hpa, metric, pods)
	}
	proposal := proposeByRatio(hpa, metric, pods.Ready+pods.Unready)
	proposal.IsCertain = pods.Unready == 0 && pods.Fresh == 0 && len(pods.Strangers) == 0
	return proposal
}

func proposeByRatio(hpa *workload.Autoscaler, metric *workload.Metric, pods int32) Proposal {
	proposal := Proposal{Metric: metric, IsCertain: true, pods: pods, exact: metric.Ratio() * float64(pods)}
	proposal.Count = roundUp(proposal.exact)
	if isTolerated(hpa, metric.Ratio()) {
		proposal.rule = byTolerance
		proposal.Count = hpa.Current
	}
	return proposal
}

// proposeWithoutUnready takes the reading to be of the ready pods alone. Before it grows, the controller counts the others as idle.
func proposeWithoutUnready(hpa *workload.Autoscaler, metric *workload.Metric, pods *Pods) Proposal {
	proposal := proposeByRatio(hpa, metric, pods.Ready)
	proposal.IsCertain = false
	proposal.setAside = pods.Unready
	if metric.Ratio() <= 1 || proposal.rule == byTolerance {
		return proposal
	}
	ratioOfAll := proposal.exact / float64(pods.Ready+pods.Unready)
	if ratioOfAll < 1 || isTolerated(hpa, ratioOfAll) || proposal.Count < hpa.Current {
		proposal.rule = byIdlePods
		proposal.Count = hpa.Current
	}
	return proposal
}

// proposeForShare is for a total that the status gives only as each pod's share, rounded up to a thousandth.
// Of the totals that have that share, it takes a whole number if there is one, as most such metrics are counts.
func proposeForShare(hpa *workload.Autoscaler, metric *workload.Metric, replicas int32) Proposal {
	const one = 1000
	highest := float64(metric.Reading) * float64(replicas)
	lowest := highest - float64(replicas-1)
	if whole := math.Floor(highest/one) * one; whole >= lowest {
		return proposeForTotal(hpa, metric, replicas, whole)
	}
	proposal := proposeForTotal(hpa, metric, replicas, highest)
	proposal.IsCertain = proposal.Count == proposeForTotal(hpa, metric, replicas, lowest).Count
	return proposal
}

func proposeForTotal(hpa *workload.Autoscaler, metric *workload.Metric, replicas int32, total float64) Proposal {
	goal := float64(metric.Goal)
	proposal := Proposal{Metric: metric, IsCertain: true, pods: replicas, exact: total / goal}
	proposal.Count = roundUp(proposal.exact)
	if isTolerated(hpa, total/(goal*float64(replicas))) {
		// Only for this form does it keep status.replicas, which in a rollout includes the surge.
		proposal.rule = byTolerance
		proposal.Count = replicas
	}
	return proposal
}

// isTolerated reports whether a ratio is so near 1 that the HPA keeps the count. The edges are within.
func isTolerated(hpa *workload.Autoscaler, ratio float64) bool {
	return 1-tolerance(hpa, down) <= ratio && ratio <= 1+tolerance(hpa, up)
}

func roundUp(count float64) int32 {
	return int32(min(max(math.Ceil(count), 0), math.MaxInt32))
}

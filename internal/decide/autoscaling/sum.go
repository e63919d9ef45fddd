package autoscaling

import (
	"cmp"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Sum is what an HPA's metrics ask for. Its counts are the controller's own, as far as the HPA's status can show.
type Sum struct {
	// Proposals has one for each metric whose count is known.
	Proposals []Proposal
	// Deciding asks for the most pods. It is nil if the controller's count could not be reproduced.
	Deciding *Proposal
}

// Add works out what each metric asks for, and keeps only what agrees with the HPA's status.
// The status lacks what the controller saw of each pod, so several accounts of the pods are tried.
func Add(hpa *workload.Autoscaler, pods *Pods) Sum {
	if !hasFreshReadings(hpa) {
		return Sum{}
	}
	isAsHPASawIt := pods.Spec == hpa.Current && pods.Replicas > 0
	if !isAsHPASawIt {
		// The count has changed since the status was written, or the pods are not known.
		earlier := allReady(hpa.Current)
		return sumOf(hpa, &earlier, true).ifItGives(hpa)
	}
	if !givesItsSum(hpa) {
		return sumOf(hpa, pods, true).ifCertain(hpa)
	}
	if sum := sumOf(hpa, pods, false).ifItGives(hpa); sum.Deciding != nil {
		return sum
	}
	return sumOf(hpa, pods, true).ifItGives(hpa)
}

// CountAskedBy returns the count that one metric asks for, or nil if that is not known.
func (s Sum) CountAskedBy(metric *workload.Metric) *int32 {
	for _, proposal := range s.Proposals {
		if proposal.Metric == metric {
			return new(proposal.Count)
		}
	}
	return nil
}

// sumOf calculates for one account of the pods. Between equal counts, the higher ratio decides.
func sumOf(hpa *workload.Autoscaler, pods *Pods, countsUnready bool) Sum {
	var sum Sum
	for i := range hpa.Metrics {
		if metric := &hpa.Metrics[i]; metric.Current != "" {
			sum.Proposals = append(sum.Proposals, propose(hpa, metric, pods, countsUnready))
		}
	}
	if len(sum.Proposals) > 0 {
		sum.Deciding = new(slices.MaxFunc(sum.Proposals, func(a, b Proposal) int {
			return cmp.Or(cmp.Compare(a.Count, b.Count), cmp.Compare(a.Metric.Ratio(), b.Metric.Ratio()))
		}))
	}
	return sum
}

// estimate calculates as if all pods were ready. It needs no pods, so every command gets the same from it.
func estimate(hpa *workload.Autoscaler) *Proposal {
	if hpa.Current == 0 {
		return nil
	}
	pods := allReady(hpa.Current)
	return sumOf(hpa, &pods, true).Deciding
}

// ifItGives returns the sum if its count is the HPA's desired one, less the other metrics' guesses. Otherwise it is empty.
func (s Sum) ifItGives(hpa *workload.Autoscaler) Sum {
	if s.Deciding == nil || !givesItsSum(hpa) || s.Deciding.Count != hpa.Desired {
		return Sum{}
	}
	s.Proposals = slices.DeleteFunc(s.Proposals, func(p Proposal) bool { return !p.IsCertain && p.Metric != s.Deciding.Metric })
	return s
}

// ifCertain is for an HPA whose desired count is not its sum. It returns the sum if no part is a
// guess, and the count lies on the side that the conditions say. Otherwise it is empty.
func (s Sum) ifCertain(hpa *workload.Autoscaler) Sum {
	hasGuess := slices.ContainsFunc(s.Proposals, func(p Proposal) bool { return !p.IsCertain })
	if s.Deciding == nil || hasGuess || !fitsConditions(hpa, s.Deciding.Count) {
		return Sum{}
	}
	return s
}

// hasFreshReadings reports whether the controller got as far as reading metrics, for the present spec and for some pods.
func hasFreshReadings(hpa *workload.Autoscaler) bool {
	stoppedEarly := hpa.Obstacle != workload.Obstacle{} && hpa.Obstacle.Reason != workload.FailedUpdateScale
	return hpa.Current > 0 && !stoppedEarly && !hpa.IsUnobserved
}

// hasFreshDesired reports whether the controller's last sync got as far as writing desiredReplicas.
func hasFreshDesired(hpa *workload.Autoscaler) bool {
	return hpa.MetricsFailure == "" && hpa.Obstacle == workload.Obstacle{} && !hpa.IsUnobserved
}

// givesItsSum reports whether desiredReplicas is just what the metrics ask for.
func givesItsSum(hpa *workload.Autoscaler) bool {
	return hasFreshDesired(hpa) && hpa.Limited == "" && hpa.Stabilized == ""
}

// fitsConditions reports whether the metrics can have asked for a count, given what the HPA says restrains it.
func fitsConditions(hpa *workload.Autoscaler, asked int32) bool {
	switch {
	case hpa.MetricsFailure != "":
		// A failure of some metrics stops the controller only on its way down.
		return asked < hpa.Current
	case hpa.Obstacle.Reason == workload.FailedUpdateScale:
		return asked != hpa.Current
	case hpa.Stabilized != "" && hpa.Limited != "":
		// The limit was applied to an earlier sum.
		return true
	case hpa.Stabilized == workload.ScaleDownStabilized, hpa.Limited == workload.ScaleDownLimit, hpa.Limited == workload.TooFewReplicas:
		return asked < hpa.Desired
	}
	return asked > hpa.Desired
}

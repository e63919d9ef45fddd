// Package fit says whether the pods of resized workloads will find nodes, what is in their way, and what would help.
// It also divides pods among clusters by the room that each has. Package placement does the scheduler's part.
package fit

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/decide/forecast"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Verdict says whether pods will find nodes.
type Verdict string

// The values of Verdict.
const (
	Fits             Verdict = "Fits"
	FitsByPreempting Verdict = "FitsByPreempting"
	// NeedsNodes means that some pods find no node now, and that a node autoscaler may add enough.
	NeedsNodes Verdict = "NeedsNodes"
	Unknown    Verdict = "Unknown"
	DoesNotFit Verdict = "DoesNotFit"
)

// IsYes reports whether every pod finds a node among those that are there.
func (v Verdict) IsYes() bool { return v == Fits || v == FitsByPreempting }

// IsShort reports whether some pod is known to find no node among those that are there.
func (v Verdict) IsShort() bool { return v == NeedsNodes || v == DoesNotFit }

// worse returns the verdict that promises less.
func worse(a, b Verdict) Verdict {
	bestFirst := []Verdict{Fits, FitsByPreempting, NeedsNodes, Unknown, DoesNotFit}
	return bestFirst[max(slices.Index(bestFirst, a), slices.Index(bestFirst, b))]
}

// Fit is the forecast for one workload. Its JSON names are those that users see.
type Fit struct {
	// Replicas is the number of pods that are asked for. It includes a preview or a canary that runs on top of the count.
	Replicas int32 `json:"replicas"`
	// Fits counts the pods that will be on a node, those that are there now included.
	Fits int32 `json:"fits"`
	// Preempts counts the other pods that the scheduler will evict for them.
	Preempts int32   `json:"preempts"`
	Verdict  Verdict `json:"verdict"`
	// Message says what runs out, where, what would help, and where the pod's requests were taken from.
	Message string `json:"message"`
	// NotChecked names what bears on these pods and is not modelled.
	NotChecked []string `json:"notChecked"`

	// Brief is the Message without the source of the pod.
	Brief string `json:"-"`
}

// Question is what to forecast in one cluster.
type Question struct {
	Resizes []Resize
	// WithoutNodes selects nodes to suppose gone, before any resize. It may be nil.
	WithoutNodes labels.Selector
}

// NeedsNodes reports whether the answer depends on the nodes: something grows, or nodes are supposed gone.
func (q *Question) NeedsNodes() bool {
	return q.WithoutNodes != nil || slices.ContainsFunc(q.Resizes, func(resize Resize) bool { return !resize.Shrinks })
}

// Resize is one workload's part in a Question. Those that shrink go first, and then those that grow, tier by tier.
type Resize struct {
	forecast.Resize
	// Shrinks says that the workload's surplus pods are gone before anything grows, those that are terminating included.
	Shrinks bool
	// Tier orders the growth, the lowest first. The workloads of one tier grow at the same time.
	Tier int
}

// Answer is the forecast for one cluster.
type Answer struct {
	// Workloads has each that does not shrink and, if nodes are supposed gone, the others too.
	Workloads map[workload.Ref]*Fit
	// Requests has what each resize adds. It is negative for one that frees.
	Requests map[workload.Ref]Requests

	// Verdict, Message and NotChecked are for all the workloads together. Message is empty if nothing grows.
	Verdict    Verdict
	Message    string
	NotChecked []string
	// IsOnlySums reports that no pod could be placed, for a reason that the Message gives.
	IsOnlySums bool
}

// Requests are in millicores and bytes. They are floats, which cannot overflow, and are only ever shown rounded.
type Requests struct{ MilliCPU, Memory float64 }

// Forecast answers a question about the workloads of an inventory, which run in the given cluster.
func Forecast(inv *inventory.Inventory, cluster *scheduling.Cluster, question Question) *Answer {
	s := newScenario(inv, cluster, question)
	answer := &Answer{Workloads: map[workload.Ref]*Fit{}, Requests: map[workload.Ref]Requests{}}
	for _, m := range s.members {
		answer.Requests[m.Ref] = m.addedRequests()
	}
	if !question.NeedsNodes() {
		answer.Verdict = Fits
		return answer
	}
	if why := s.whyUnknown(); why != "" {
		s.answerBySums(answer, why)
		return answer
	}
	s.answerByPlacing(answer)
	return answer
}

// inTierOrder returns the resizes with the lowest tier first.
func inTierOrder(resizes []Resize) []Resize {
	return slices.SortedStableFunc(slices.Values(resizes), func(a, b Resize) int { return cmp.Compare(a.Tier, b.Tier) })
}

package removal

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// rule is a ground for removing one pod before another. The rules are listed
// strongest first, in the order of ActivePodsWithRanks in
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/controller/controller_utils.go
type rule int

const (
	unscheduled rule = iota
	earlierPhase
	notReady
	lowerCost
	crowded
	readyLater
	moreRestarts
	newer
	// byUID is the controller's stand-in for chance, between similar times.
	byUID
	indistinguishable
)

// ranking orders pods as the ReplicaSet controller does when it scales down.
type ranking struct {
	podsOnNode map[string]int
	now        time.Time
}

// newRanking returns a ranking in which the related pods are those that crowd a node.
func newRanking(related []*workload.Pod, now time.Time) ranking {
	podsOnNode := map[string]int{}
	for _, pod := range related {
		podsOnNode[pod.Node]++
	}
	return ranking{podsOnNode: podsOnNode, now: now}
}

// sortAndPick sorts pods in place, first to go first, and returns the removals that leave the given number of them.
func (r ranking) sortAndPick(pods []*workload.Pod, stay int32) []Removal {
	// Sorting by name first makes the choice between equal pods the same in every run.
	slices.SortFunc(pods, func(a, b *workload.Pod) int { return cmp.Compare(a.Name, b.Name) })
	r.sort(pods)
	going := surplusOf(pods, stay)
	staying := pods[len(going):]
	var removals []Removal
	for _, pod := range going {
		removals = append(removals, r.explain(pod, staying))
	}
	return removals
}

// sort sorts pods in place, first to go first. Those that rank the same keep their order.
func (r ranking) sort(pods []*workload.Pod) {
	slices.SortStableFunc(pods, func(a, b *workload.Pod) int {
		order, _ := r.compare(a, b)
		return order
	})
}

// explain returns a pod's removal, with the weakest ground on which it goes before the pods that stay.
// It compares the pod with each of them, because the controller's order is not transitive.
func (r ranking) explain(pod *workload.Pod, staying []*workload.Pod) Removal {
	if len(staying) == 0 {
		return Removal{Pod: pod.Name, Reason: "every pod of its ReplicaSet goes"}
	}
	weakest := unscheduled
	for _, other := range staying {
		order, ground := r.compare(pod, other)
		if order >= 0 {
			ground = indistinguishable
		}
		weakest = max(weakest, ground)
		if weakest.isTie() {
			break
		}
	}
	return Removal{Pod: pod.Name, Reason: r.reason(pod, weakest), Tie: weakest.isTie()}
}

// isTie reports whether the rule leaves the choice to chance.
func (r rule) isTie() bool { return r >= byUID }

// compare returns a negative order if a goes before b, and the rule that decides.
func (r ranking) compare(a, b *workload.Pod) (order int, ground rule) {
	if order := falseFirst(a.Node != "", b.Node != ""); order != 0 {
		return order, unscheduled
	}
	if order := cmp.Compare(phaseOrder(a.Phase), phaseOrder(b.Phase)); order != 0 {
		return order, earlierPhase
	}
	if order := falseFirst(a.Ready, b.Ready); order != 0 {
		return order, notReady
	}
	if order := cmp.Compare(a.DeletionCost, b.DeletionCost); order != 0 {
		return order, lowerCost
	}
	if order := cmp.Compare(r.podsOnNode[b.Node], r.podsOnNode[a.Node]); order != 0 {
		return order, crowded
	}
	if a.Ready && !a.ReadySince.Equal(b.ReadySince) {
		if order := r.youngerFirst(a.ReadySince, b.ReadySince); order != 0 {
			return order, readyLater
		}
		return cmp.Compare(a.UID, b.UID), byUID
	}
	if order := cmp.Compare(b.Restarts, a.Restarts); order != 0 {
		return order, moreRestarts
	}
	if order := cmp.Compare(b.SidecarRestarts, a.SidecarRestarts); order != 0 {
		return order, moreRestarts
	}
	if !a.Created.Equal(b.Created) {
		if order := r.youngerFirst(a.Created, b.Created); order != 0 {
			return order, newer
		}
		return cmp.Compare(a.UID, b.UID), byUID
	}
	return 0, indistinguishable
}

// youngerFirst compares the ages of two times by their power of two, so that similar ages are equal.
// A missing time comes before any other.
func (r ranking) youngerFirst(a, b time.Time) int {
	if a.IsZero() || b.IsZero() {
		return falseFirst(!a.IsZero(), !b.IsZero())
	}
	return cmp.Compare(bits.Len64(uint64(r.age(a))), bits.Len64(uint64(r.age(b))))
}

// age returns the time since t, or 0 if t is in the future.
func (r ranking) age(t time.Time) time.Duration { return max(r.now.Sub(t), 0) }

// falseFirst compares two booleans, with false before true.
func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// phaseOrder puts Pending before Unknown, and Unknown before Running.
func phaseOrder(phase corev1.PodPhase) int {
	switch phase {
	case corev1.PodUnknown:
		return 1
	case corev1.PodRunning:
		return 2
	default:
		return 0
	}
}

// reason words the ground on which a pod goes.
func (r ranking) reason(pod *workload.Pod, ground rule) string {
	switch ground {
	case unscheduled:
		return "not scheduled"
	case earlierPhase:
		return "phase " + strings.ToLower(string(cmp.Or(pod.Phase, corev1.PodPending)))
	case notReady:
		return "not ready"
	case lowerCost:
		return fmt.Sprintf("lower deletion cost (%d)", pod.DeletionCost)
	case crowded:
		return fmt.Sprintf("crowded node (%s on %s)", text.Count(r.podsOnNode[pod.Node], "pod"), pod.Node)
	case readyLater:
		return "ready for less time (" + duration.HumanDuration(r.age(pod.ReadySince)) + ")"
	case moreRestarts:
		return fmt.Sprintf("more restarts (%d)", cmp.Or(pod.Restarts, pod.SidecarRestarts))
	case newer:
		return "newer (" + duration.HumanDuration(r.age(pod.Created)) + " old)"
	case byUID:
		return "tie: about as old as a pod that stays, and first by uid"
	default:
		return "tie: ranks the same as a pod that stays"
	}
}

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

// rule is the test that put one pod before another. The order is that of
// ActivePodsWithRanks in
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

type ranking struct {
	podsOnNode map[string]int
	now        time.Time
}

// rank lists the pods beyond keep. related are the pods that crowd a node.
func rank(pods, related []*workload.Pod, keep int32, now time.Time) Preview {
	r := ranking{podsOnNode: map[string]int{}, now: now}
	for _, pod := range related {
		r.podsOnNode[pod.Node]++
	}
	slices.SortFunc(pods, func(a, b *workload.Pod) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(pods, func(a, b *workload.Pod) int {
		order, _ := r.compare(a, b)
		return order
	})
	cut := max(len(pods)-int(keep), 0)
	var preview Preview
	for _, pod := range pods[:cut] {
		preview.Removals = append(preview.Removals, r.explain(pod, pods[cut:]))
	}
	return preview
}

// explain gives the weakest ground on which a pod goes before those that stay.
// It looks at them all, because the controller's order is not transitive.
func (r ranking) explain(pod *workload.Pod, kept []*workload.Pod) Removal {
	if len(kept) == 0 {
		return Removal{Pod: pod.Name, Reason: "every pod of its ReplicaSet goes"}
	}
	weakest := unscheduled
	for _, other := range kept {
		order, by := r.compare(pod, other)
		if order >= 0 {
			by = indistinguishable
		}
		if weakest = max(weakest, by); weakest >= byUID {
			break
		}
	}
	return Removal{Pod: pod.Name, Reason: r.reason(pod, weakest), Tie: weakest >= byUID}
}

// compare is negative if a goes before b.
func (r ranking) compare(a, b *workload.Pod) (int, rule) {
	for by, order := range [...]int{
		unscheduled:  falseFirst(a.Node != "", b.Node != ""),
		earlierPhase: cmp.Compare(phaseOrder(a.Phase), phaseOrder(b.Phase)),
		notReady:     falseFirst(a.Ready, b.Ready),
		lowerCost:    cmp.Compare(a.DeletionCost, b.DeletionCost),
		crowded:      cmp.Compare(r.podsOnNode[b.Node], r.podsOnNode[a.Node]),
	} {
		if order != 0 {
			return order, rule(by)
		}
	}
	if a.Ready && !a.ReadySince.Equal(b.ReadySince) {
		return r.laterFirst(a, b, a.ReadySince, b.ReadySince, readyLater)
	}
	if order := cmp.Or(cmp.Compare(b.Restarts, a.Restarts), cmp.Compare(b.SidecarRestarts, a.SidecarRestarts)); order != 0 {
		return order, moreRestarts
	}
	if !a.Created.Equal(b.Created) {
		return r.laterFirst(a, b, a.Created, b.Created, newer)
	}
	return 0, indistinguishable
}

// laterFirst compares ages by their power of two, and like ones by uid.
func (r ranking) laterFirst(a, b *workload.Pod, aTime, bTime time.Time, by rule) (int, rule) {
	if aTime.IsZero() || bTime.IsZero() {
		return falseFirst(!aTime.IsZero(), !bTime.IsZero()), by
	}
	magnitude := func(t time.Time) int { return bits.Len64(uint64(max(r.now.Sub(t), 0))) }
	if order := cmp.Compare(magnitude(aTime), magnitude(bTime)); order != 0 {
		return order, by
	}
	return cmp.Compare(a.UID, b.UID), byUID
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func phaseOrder(phase corev1.PodPhase) int {
	return slices.Index([]corev1.PodPhase{corev1.PodUnknown, corev1.PodRunning}, phase)
}

func (r ranking) reason(pod *workload.Pod, by rule) string {
	age := func(t time.Time) string { return duration.HumanDuration(max(r.now.Sub(t), 0)) }
	switch by {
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
		return "ready for less time (" + age(pod.ReadySince) + ")"
	case moreRestarts:
		return fmt.Sprintf("more restarts (%d)", cmp.Or(pod.Restarts, pod.SidecarRestarts))
	case newer:
		return "newer (" + age(pod.Created) + " old)"
	case byUID:
		return "tie: about as old as a pod that stays, and first by uid"
	default:
		return "tie: ranks the same as a pod that stays"
	}
}

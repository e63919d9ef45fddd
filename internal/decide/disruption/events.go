package disruption

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// takesEffectWithin is how long a pod may go on running after a tool has said that it takes the pod away.
const takesEffectWithin = 2 * time.Minute

// inEventsOfPods returns the disruptions that Events about a workload's pods report.
func inEventsOfPods(inv *inventory.Inventory, w *workload.Workload) []Disruption {
	var found []Disruption
	later := retractions{}
	hasAllPods := sync.OnceValue(func() bool { return showsAllPods(inv, w) })
	for _, event := range slices.Backward(inv.EventsOfPods(w)) {
		action := actionOnPod(event.Reason, event.Message)
		if action == "" {
			later.note(event)
			continue
		}
		wasCalledOff := later.cancels(event) && !hasTakenEffect(inv, event, hasAllPods())
		if wasCalledOff || later.hasFailed(event) || wasOutlived(inv, event) {
			continue
		}
		d := fromEvent(event, action)
		d.Pod = event.About.Name
		d.PodUID = event.AboutUID
		found = append(found, d)
	}
	slices.Reverse(found)
	return found
}

// reporter is one component that reports on one pod.
type reporter struct {
	pod    workload.Ref
	podUID types.UID
	source string
}

func reporterOf(event *workload.Event) reporter {
	return reporter{pod: event.About, podUID: event.AboutUID, source: event.Source}
}

// retraction is how one reporter has taken attempts back.
type retraction struct {
	// failures are the distinct reasons that tell of a failure.
	failures []string
	// cancelled is the earliest time at which it called an attempt off.
	cancelled time.Time
}

// retractions indexes the Events that take an earlier attempt back. It is given them newest first.
type retractions map[reporter]retraction

func (r retractions) note(event *workload.Event) {
	key := reporterOf(event)
	entry := r[key]
	switch {
	case isFailure(event.Reason) && !slices.Contains(entry.failures, event.Reason):
		entry.failures = append(entry.failures, event.Reason)
	case isCancellation(event.Message):
		entry.cancelled = event.Time
	default:
		return
	}
	r[key] = entry
}

// hasFailed reports whether an attempt's reason comes again with a word for failure, as in ScaleDown and ScaleDownFailed.
func (r retractions) hasFailed(attempt *workload.Event) bool {
	failures := r[reporterOf(attempt)].failures
	return slices.ContainsFunc(failures, func(reason string) bool { return strings.Contains(reason, attempt.Reason) })
}

// cancels reports whether an attempt was called off in time. A later cancellation may be about a successor of the same name.
func (r retractions) cancels(attempt *workload.Event) bool {
	cancelled := r[reporterOf(attempt)].cancelled
	return !cancelled.IsZero() && cancelled.Sub(attempt.Time) <= takesEffectWithin
}

// hasTakenEffect reports whether the pod of an Event is seen to be gone, terminating or replaced.
// The taint controller may also cancel its timer for a pod that it has deleted.
func hasTakenEffect(inv *inventory.Inventory, event *workload.Event, hasAllPods bool) bool {
	pod, isThere := inv.Get(event.About).(*workload.Pod)
	if !isThere {
		return hasAllPods
	}
	return pod.Deleting || isSuccessor(pod, event)
}

// showsAllPods reports whether an inventory has as many of a workload's pods as its status counts, and at least one.
func showsAllPods(inv *inventory.Inventory, w *workload.Workload) bool {
	var count int32
	for pod := range inv.EachPodOf(w) {
		if pod.IsActive() {
			count++
		}
	}
	return count >= max(w.Current, 1)
}

// isSuccessor reports whether a pod only has the name of the one that an Event is about.
func isSuccessor(pod *workload.Pod, event *workload.Event) bool {
	hasOtherUID := event.AboutUID != "" && event.AboutUID != pod.UID
	return hasOtherUID || !pod.Created.Before(event.Time)
}

// wasOutlived reports whether the pod of an Event still runs well after it, so that nothing came of it.
func wasOutlived(inv *inventory.Inventory, event *workload.Event) bool {
	pod, isThere := inv.Get(event.About).(*workload.Pod)
	if !isThere || !pod.IsActive() {
		return false
	}
	return !isSuccessor(pod, event) && inv.AsOf().Sub(event.Time) > takesEffectWithin
}

// inEventsOfControllers returns the disruptions that tools report on a workload or its ReplicaSets, and not on the pod.
func inEventsOfControllers(inv *inventory.Inventory, w *workload.Workload) []Disruption {
	events := inv.Events(&w.Meta)
	for _, replicaSet := range inv.ReplicaSets(w) {
		events = append(events, inv.Events(&replicaSet.Meta)...)
	}
	var found []Disruption
	for _, event := range events {
		action := actionOnPodOfWorkload(event.Reason, event.Message)
		// An operator has its own words for a scale-down.
		mayBeOwnDeletion := action == Deleted && workload.KindOf(w.Ref) == nil
		if action == "" || mayBeOwnDeletion {
			continue
		}
		d := fromEvent(event, action)
		d.Pod = podNamedIn(event.Message, w)
		found = append(found, d)
	}
	return found
}

// objectName matches what may be the name of an object in a message.
var objectName = regexp.MustCompile(`[a-z0-9][a-z0-9.-]*[a-z0-9]`)

// podNamedIn returns the first name in a message that begins as those of a workload's pods do, or "".
func podNamedIn(message string, w *workload.Workload) string {
	for _, name := range objectName.FindAllString(message, -1) {
		if strings.HasPrefix(name, w.Name+"-") {
			return name
		}
	}
	return ""
}

func fromEvent(event *workload.Event, action Action) Disruption {
	by := event.Source
	if by == "" {
		by = actorInReason(event.Reason)
	}
	return Disruption{Time: event.Time, Action: action, By: by, Reason: event.Reason, Message: event.Message, IsFromEvent: true}
}

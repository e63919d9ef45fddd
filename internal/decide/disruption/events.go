package disruption

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// takesEffectWithin is how long a pod may go on running after a tool has said that it takes the pod away.
const takesEffectWithin = 2 * time.Minute

// inEventsOfPods returns the disruptions that Events about a workload's pods report.
func inEventsOfPods(inv *inventory.Inventory, w *workload.Workload) []Disruption {
	var found []Disruption
	events := inv.EventsOfPods(w)
	for i, event := range events {
		action := actionOnPod(event.Reason, event.Message)
		if action == "" || hasFailed(event, events[i+1:]) || wasOutlived(inv, event) {
			continue
		}
		d := fromEvent(event, action)
		d.Pod = event.About.Name
		d.PodUID = event.AboutUID
		found = append(found, d)
	}
	return found
}

// hasFailed reports whether a later Event takes an attempt back, as ScaleDownFailed does with ScaleDown.
func hasFailed(attempt *workload.Event, later []*workload.Event) bool {
	return slices.ContainsFunc(later, func(event *workload.Event) bool {
		isOfSamePod := event.About == attempt.About && event.AboutUID == attempt.AboutUID
		return isOfSamePod && event.Source == attempt.Source && isFailureOf(attempt.Reason, event.Reason)
	})
}

// wasOutlived reports whether the pod of an Event still runs well after it, so that nothing came of it.
func wasOutlived(inv *inventory.Inventory, event *workload.Event) bool {
	pod, isThere := inv.Get(event.About).(*workload.Pod)
	if !isThere || !pod.IsActive() {
		return false
	}
	hasOtherUID := event.AboutUID != "" && event.AboutUID != pod.UID
	isSuccessor := hasOtherUID || !pod.Created.Before(event.Time)
	return !isSuccessor && inv.AsOf().Sub(event.Time) > takesEffectWithin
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

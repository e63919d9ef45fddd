package evidence

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const (
	// recentWindow is how long a Warning says something about a workload that is otherwise well.
	recentWindow = 10 * time.Minute
	// maxPerReason bounds the distinct messages that are relevant for one reason.
	maxPerReason = 2
)

// RoutineReasons returns those of the Events that tell of an ordinary step, or of what a report has from elsewhere.
func RoutineReasons() []string {
	return append(workload.PodLifecycleReasons(),
		"AddedInterface", "SuccessfulAttachVolume", "SuccessfulMountVolume", "ProvisioningSucceeded",
		workload.CreatedPodReason, workload.DeletedPodReason, workload.ScalingReason, workload.RescaleReason,
		"PolicyViolation", "ForeignWrite", "ScaledObjectReady", "KEDAScalersStarted",
	)
}

// resizeWords are in the ordinary Events of an operator that are about a count.
var resizeWords = regexp.MustCompile(`(?i)scal(e|ing)|replicas|pause|sleep|hibernat|suspend|skip|wait|refus|ignor`)

// cause is the Events of one kind of object that have the same reason, and a message that differs only in names and numbers.
type cause struct {
	latest *workload.Event
	// names are those of the objects, the latest first, and count is the number of occurrences.
	names      []string
	count      int32
	isRelevant bool
}

// causes groups Events as they are added.
type causes struct {
	list  []*cause
	byKey map[string]*cause
}

// add adds the Events that are not routine. Each that isRelevant accepts makes its cause relevant.
func (c *causes) add(events []*workload.Event, isRelevant func(*workload.Event) bool) {
	routineReasons := RoutineReasons()
	for _, event := range events {
		// A policy engine reports each rule that passed, of which only a change to the object is news.
		isPassedPolicy := event.Reason == "PolicyApplied" && !strings.Contains(event.Message, "mutat")
		if slices.Contains(routineReasons, event.Reason) || isPassedPolicy || event.Source == v1alpha1.FieldManager {
			continue
		}
		key := strings.Join([]string{event.About.Kind, event.Reason, text.Gist(event.Message, event.About.Name)}, "\x00")
		found := c.byKey[key]
		if found == nil {
			found = &cause{latest: event}
			c.byKey[key] = found
			c.list = append(c.list, found)
		}
		if !event.Time.Before(found.latest.Time) {
			found.latest = event
		}
		if !slices.Contains(found.names, event.About.Name) {
			found.names = slices.Insert(found.names, 0, event.About.Name)
		}
		found.count += event.Count
		found.isRelevant = found.isRelevant || isRelevant(event)
	}
}

// events returns an item for each distinct cause in the Events around the workload: Warnings first, and then the newest.
func (s *surroundings) events(neighbours []Neighbour) (items []Item) {
	all := &causes{byKey: map[string]*cause{}}
	podEvents := s.inv.EventsOfPods(s.w)
	all.add(podEvents, s.relevanceOfPodEvents(podEvents))
	all.add(s.inv.Events(&s.w.Meta), func(event *workload.Event) bool { return !event.Warning || s.isStandingWarning(event) })
	for _, replicaSet := range s.inv.ReplicaSets(s.w) {
		isOff := replicaSet.Current != replicaSet.Replicas || replicaSet.Ready < replicaSet.Replicas
		all.add(s.inv.Events(&replicaSet.Meta), func(*workload.Event) bool { return isOff || s.w.Replicas == 0 })
	}
	for _, claim := range s.claimsOfUnreadyPods() {
		all.add(s.inv.Events(&claim.Meta), func(event *workload.Event) bool { return !isBound(claim) || s.isRecentWarning(event) })
	}
	for _, meta := range s.sizersAnd(neighbours) {
		all.add(s.inv.Events(meta), func(event *workload.Event) bool {
			words := event.Reason + " " + event.Message
			isTelling := !event.Warning && (resizeWords.MatchString(words) || saysFailure(words))
			return s.isStandingWarning(event) || isTelling && s.isTroubled
		})
	}

	slices.SortStableFunc(all.list, func(a, b *cause) int {
		return cmp.Or(cmp.Compare(weightOf(b.latest), weightOf(a.latest)), inventory.CompareEvents(b.latest, a.latest))
	})
	shown := map[string]int{}
	for _, c := range all.list {
		// A controller tells of each step with a reason of its own, and only its last steps matter.
		sort := c.latest.Reason
		if !c.latest.Warning {
			sort = c.latest.About.Kind + "/" + c.latest.Source
		}
		if c.isRelevant {
			shown[sort]++
		}
		items = append(items, c.item(c.isRelevant && shown[sort] <= maxPerReason))
	}
	return items
}

func weightOf(event *workload.Event) int {
	if event.Warning {
		return 1
	}
	return 0
}

// relevanceOfPodEvents returns a function that reports whether one of the Events of pods still bears on the workload.
func (s *surroundings) relevanceOfPodEvents(events []*workload.Event) func(*workload.Event) bool {
	// The scheduler words its answer anew whenever the cluster changes, and only the last one holds. A node autoscaler has its own.
	lastAnswers := map[string]*workload.Event{}
	for _, event := range events {
		if isSchedulersAnswer(event) {
			lastAnswers[event.About.Name+"/"+event.Source] = event
		}
	}
	return func(event *workload.Event) bool {
		if event.Reason == failedScheduling && lastAnswers[event.About.Name+"/"+event.Source] != event {
			return false
		}
		pod, isThere := s.inv.Get(event.About).(*workload.Pod)
		switch {
		case !isThere || isOfEarlierPod(event, pod):
			return s.isTroubled && event.Warning && !isProbeFailure(event)
		case pod.Unready == nil:
			// What a pod said before it became ready is over, unless it keeps restarting.
			return s.isRecentWarning(event) && (event.Time.After(pod.ReadySince) || pod.Restarts > 1)
		case event.Reason == failedScheduling:
			return pod.Node == ""
		}
		// The status of the container says more than its back-off does.
		isBackOff := event.Reason == "BackOff" || event.Message == "Error: ErrImagePull"
		return s.isTroubled && !isBackOff && !isOvertaken(event, pod)
	}
}

// isOvertaken reports whether an unready pod has started a container since an Event, and so has got past that step.
// A failed probe is why a container was started again.
func isOvertaken(event *workload.Event, pod *workload.Pod) bool {
	hasStartedSince := func(c workload.Container) bool { return c.Restarts == 0 && c.Started.After(event.Time) }
	isOfSandbox := pod.Unready.HasStarted() && workload.IsSandboxFailure(event.Reason)
	return !isProbeFailure(event) && (isOfSandbox || slices.ContainsFunc(pod.Unready.Containers, hasStartedSince))
}

const failedScheduling = "FailedScheduling"

func isSchedulersAnswer(event *workload.Event) bool {
	return event.Reason == failedScheduling && !strings.HasPrefix(event.Message, "skip schedule deleting pod")
}

// isProbeFailure reports whether an Event tells of a failed probe, which is usual for a pod that is stopping.
func isProbeFailure(event *workload.Event) bool { return event.Reason == "Unhealthy" }

// isOfEarlierPod reports whether an Event is about a pod that had the same name, as in a StatefulSet.
func isOfEarlierPod(event *workload.Event, pod *workload.Pod) bool {
	return event.AboutUID != "" && pod.UID != "" && event.AboutUID != pod.UID
}

func (s *surroundings) isRecentWarning(event *workload.Event) bool {
	return event.Warning && s.inv.AsOf().Sub(event.Time) < recentWindow
}

// isStandingWarning reports whether a Warning is recent, or may explain the workload's trouble.
func (s *surroundings) isStandingWarning(event *workload.Event) bool {
	if event.Reason == "FailedCreate" {
		return s.w.Current < s.w.Replicas || s.w.Generic != nil
	}
	return event.Warning && s.isTroubled || s.isRecentWarning(event)
}

// sizersAnd returns the workload's autoscalers and owners, and the neighbours that are relevant.
func (s *surroundings) sizersAnd(neighbours []Neighbour) (objects []*workload.Meta) {
	for _, ref := range subjectsAround(s.inv, s.w)[1:] {
		// The Events of an owner can be read even if the owner cannot.
		meta := cmp.Or(s.inv.MetaOf(ref), &workload.Meta{Ref: ref})
		if !slices.ContainsFunc(objects, func(other *workload.Meta) bool { return other.Ref == meta.Ref }) {
			objects = append(objects, meta)
		}
	}
	for _, neighbour := range neighbours {
		if neighbour.isRelevant || s.isTroubled {
			objects = append(objects, &neighbour.Meta)
		}
	}
	return objects
}

// item words a cause, as in "FailedMount on pod web-0 and 2 others, from kubelet (x7): ...".
func (c *cause) item(isRelevant bool) Item {
	event := c.latest
	message := fmt.Sprintf("%s on %s %s", event.Reason, strings.ToLower(event.About.Kind), namesOf(c.names))
	if event.Source != "" {
		message += ", from " + event.Source
	}
	if c.count > 1 {
		message += fmt.Sprintf(" (x%d)", c.count)
	}
	quoted := text.Quote(event.Message)
	if event.Reason == failedScheduling {
		quoted = text.Quote(workload.TrimSchedulerMessage(event.Message))
	}
	return Item{About: event.About, Message: message + ": " + quoted, Quote: quoted, Time: event.Time, IsRelevant: isRelevant}
}

package workload

import (
	"cmp"
	"regexp"
	"strings"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Event is a core/v1 Event.
type Event struct {
	Meta
	About    Ref
	AboutUID types.UID
	Reason   string
	Message  string
	Warning  bool
	// Source is the component that reported it, such as "default-scheduler". It may be empty.
	Source string
	// Time is the latest occurrence, and First the earliest.
	Time, First time.Time
	// Count is the number of occurrences.
	Count int32
}

// embeddedObject matches the whole pod or claim that Kruise appends to the message
// of a FailedCreate. That object is cut off, since its environment may hold secrets.
var embeddedObject = regexp.MustCompile(`(?s), (pod|pvc): \{".*`)

func decodeEvent(in Encoded) (Object, error) {
	var event corev1.Event
	if err := Unmarshal(in, &event); err != nil {
		return nil, err
	}
	about := event.InvolvedObject
	e := &Event{
		Meta:     newMeta(in, &event.ObjectMeta),
		AboutUID: about.UID,
		Reason:   event.Reason,
		Message:  text.WithoutPasswords(embeddedObject.ReplaceAllString(event.Message, "")),
		Time:     event.LastTimestamp.Time,
		First:    event.FirstTimestamp.Time,
		Warning:  event.Type == corev1.EventTypeWarning,
		Count:    max(event.Count, 1),
		Source:   unique.Make(cmp.Or(event.Source.Component, event.ReportingController)).Value(),
	}
	e.About = NewRef(about.APIVersion, about.Kind, e.Namespace, about.Name)
	if event.Series != nil {
		e.Time = event.Series.LastObservedTime.Time
		e.Count = event.Series.Count
	}
	e.Time = cmp.Or(e.Time, e.Created)
	e.First = cmp.Or(e.First, e.Created, e.Time)
	e.noteTime(e.Time)
	return e, nil
}

// The reasons of the Events that give a new size.
const (
	// RescaleReason is used by HPAs.
	RescaleReason = "SuccessfulRescale"
	// ScalingReason is used by Deployments and Rollouts.
	ScalingReason = "ScalingReplicaSet"
)

// The reasons of the Events in which a workload that runs its pods itself reports each.
const (
	CreatedPodReason = "SuccessfulCreate"
	DeletedPodReason = "SuccessfulDelete"
)

// PodLifecycleReasons returns those of the Events that every pod has as it starts and stops. They are most of a cluster's Events.
func PodLifecycleReasons() []string {
	return []string{"Scheduled", "Pulling", "Pulled", "Created", "Started", "Killing"}
}

// ScaledMessage is the format of the message in a ServiceScale's Event for a resize of its target.
const ScaledMessage = "Scaled %s from %d to %d"

var (
	rescaleMessage = regexp.MustCompile(`New size: (\d+);`)
	// Releases of Kubernetes have put the earlier size before the new one, after it, and nowhere.
	scalingMessage = regexp.MustCompile(`Scaled (?P<direction>up|down) (?:replica set|ReplicaSet) (?P<name>\S+)(?: \(revision \d+\))?` +
		`(?: from (?P<fromBefore>\d+))? to (?P<to>\d+)(?: from (?P<fromAfter>\d+))?`)
)

// Scaling is the change of size that an Event reports. An HPA's Event gives only To and Exceeded.
type Scaling struct {
	*Event
	ReplicaSet string
	From       *int32
	To         int32
	IsDown     bool
	// Exceeded is the bound that an HPA found the count beyond. It is 0 if the HPA followed its metrics.
	Exceeded Bound
}

// Scaling reads the change of size from the message of an Event with RescaleReason
// or ScalingReason. It is not ok for any other Event.
func (e *Event) Scaling() (scaling Scaling, ok bool) {
	switch e.Reason {
	case RescaleReason:
		return e.scalingByHPA()
	case ScalingReason:
		return e.scalingOfReplicaSet()
	default:
		return Scaling{Event: e}, false
	}
}

func (e *Event) scalingByHPA() (Scaling, bool) {
	match := rescaleMessage.FindStringSubmatch(e.Message)
	if match == nil {
		return Scaling{Event: e}, false
	}
	to, ok := ParseCount(match[1])
	scaling := Scaling{Event: e, To: to}
	switch {
	case strings.Contains(e.Message, "above Spec.MaxReplicas"):
		scaling.Exceeded = Maximum
	case strings.Contains(e.Message, "below Spec.MinReplicas"):
		scaling.Exceeded = Minimum
	}
	return scaling, ok
}

func (e *Event) scalingOfReplicaSet() (Scaling, bool) {
	match := scalingMessage.FindStringSubmatch(e.Message)
	if match == nil {
		return Scaling{Event: e}, false
	}
	part := func(name string) string { return match[scalingMessage.SubexpIndex(name)] }
	to, ok := ParseCount(part("to"))
	scaling := Scaling{
		Event:      e,
		ReplicaSet: part("name"),
		From:       parseOptionalCount(cmp.Or(part("fromBefore"), part("fromAfter"))),
		To:         to,
		IsDown:     part("direction") == "down",
	}
	return scaling, ok
}

// IsCombined reports that the Event stands for several messages, of which it keeps the last.
func (e *Event) IsCombined() bool {
	return strings.HasPrefix(e.Message, text.CombinedPrefix)
}

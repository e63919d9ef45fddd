package workload

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Event is a core/v1 Event.
type Event struct {
	Meta
	About    Ref
	AboutUID types.UID
	Reason   string
	Message  string
	Warning  bool
	// Time is when it last happened, First when it first did, and Count how often.
	Time, First time.Time
	Count       int32
}

// embeddedObject is the whole pod or claim that Kruise appends to a FailedCreate, environment and all.
var embeddedObject = regexp.MustCompile(`(?s), (pod|pvc): \{".*`)

func decodeEvent(in Encoded) (Object, error) {
	var event corev1.Event
	if err := unmarshalEither(in, &event); err != nil {
		return nil, err
	}
	about := event.InvolvedObject
	e := &Event{
		Meta:     newMeta(in, &event.ObjectMeta),
		AboutUID: about.UID,
		Reason:   event.Reason,
		Message:  embeddedObject.ReplaceAllString(event.Message, ""),
		Time:     event.LastTimestamp.Time,
		First:    event.FirstTimestamp.Time,
		Warning:  event.Type == corev1.EventTypeWarning,
		Count:    max(event.Count, 1),
	}
	e.About = NewRef(about.APIVersion, about.Kind, e.Namespace, about.Name)
	if event.Series != nil {
		e.Time, e.Count = event.Series.LastObservedTime.Time, event.Series.Count
	}
	e.Time = cmp.Or(e.Time, e.Created)
	e.First = cmp.Or(e.First, e.Created, e.Time)
	e.noteTime(e.Time)
	return e, nil
}

// The reasons of the Events of an HPA, and of a Deployment or Rollout, that give a size.
const (
	RescaleReason = "SuccessfulRescale"
	ScalingReason = "ScalingReplicaSet"
)

// ScaledMessage is that of a ServiceScale's Event for a resize of its target.
const ScaledMessage = "Scaled %s from %d to %d"

var (
	rescaleMessage = regexp.MustCompile(`New size: (\d+);`)
	// Kubernetes has put the earlier size first, last and nowhere.
	scalingMessage = regexp.MustCompile(`Scaled (up|down) (?:replica set|ReplicaSet) (\S+)(?: \(revision \d+\))?(?: from (\d+))? to (\d+)(?: from (\d+))?`)
)

// Scaling is what such an Event says. An HPA's has only To.
type Scaling struct {
	*Event
	ReplicaSet string
	From       *int32
	To         int32
	IsDown     bool
}

// Scaling is not ok for any other Event.
func (e *Event) Scaling() (s Scaling, ok bool) {
	s.Event = e
	if m := rescaleMessage.FindStringSubmatch(e.Message); m != nil && e.Reason == RescaleReason {
		s.To, ok = ParseCount(m[1])
	} else if m := scalingMessage.FindStringSubmatch(e.Message); m != nil && e.Reason == ScalingReason {
		if from, given := ParseCount(m[3] + m[5]); given {
			s.From = &from
		}
		s.ReplicaSet, s.IsDown = m[2], m[1] == "down"
		s.To, ok = ParseCount(m[4])
	}
	return s, ok
}

// IsCombined reports that the Event stands for several messages, of which it keeps the last.
func (e *Event) IsCombined() bool {
	return strings.HasPrefix(e.Message, "(combined from similar events)")
}

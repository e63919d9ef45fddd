package workload

import (
	"cmp"
	"regexp"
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

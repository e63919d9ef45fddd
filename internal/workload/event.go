package workload

import (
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
	// Time is when it last happened, and Count how often.
	Time  time.Time
	Count int32
}

func decodeEvent(in Encoded) (Object, error) {
	var event corev1.Event
	var err error
	if in.Protobuf {
		err = event.Unmarshal(in.Data)
	} else {
		err = unmarshalJSON(in.Data, &event)
	}
	if err != nil {
		return nil, err
	}
	about := event.InvolvedObject
	e := &Event{
		Meta:     newMeta(in, &event.ObjectMeta),
		AboutUID: about.UID,
		Reason:   event.Reason,
		Message:  event.Message,
		Time:     event.LastTimestamp.Time,
		Count:    max(event.Count, 1),
	}
	e.About = NewRef(about.APIVersion, about.Kind, e.Namespace, about.Name)
	if event.Series != nil {
		e.Time, e.Count = event.Series.LastObservedTime.Time, event.Series.Count
	}
	if e.Time.IsZero() {
		e.Time = e.Created
	}
	return e, nil
}

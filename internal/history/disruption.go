package history

import (
	"github.com/servicescale/kubectl-servicescale/internal/decide/disruption"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
)

// Disruption is what was done to a pod, in an entry of TypeDisrupted.
type Disruption struct {
	Action disruption.Action `json:"action"`
	// Pod and Node are left out where the source does not have them.
	Pod  string `json:"pod,omitempty"`
	Node string `json:"node,omitempty"`
	// Reason and Message are those of the Event, or of the pod's status.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// NewDisrupted returns the entry for a disruption that an Event or a pod shows.
func NewDisrupted(subject inventory.Subject, d disruption.Disruption) *Entry {
	e := NewEntry(TypeDisrupted, subject, d.Time)
	e.Disruption = &Disruption{Action: d.Action, Pod: d.Pod, Node: d.Node, Reason: d.Reason, Message: d.Message}
	e.Writer = new(writer.OfDisruption(d.By))
	e.Source = SourcePods
	if d.IsFromEvent {
		e.Source = SourceEvents
	}
	return e
}

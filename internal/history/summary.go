package history

import (
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Summary is a line of "history --summary -o json": all that happened to one workload.
type Summary struct {
	Type      Type               `json:"type"`
	Context   string             `json:"context,omitempty"`
	Namespace string             `json:"namespace"`
	Target    v1alpha1.TargetRef `json:"target"`
	// Min and Max are left out if the source has no counts.
	Min *int32 `json:"min,omitempty"`
	Max *int32 `json:"max,omitempty"`
	// Writers has the busiest first.
	Writers []WriterTotal `json:"writers"`
	// Fight describes the last fight.
	Fight string `json:"fight,omitempty"`
	// ShortSeconds is how long it was in one of its Drops, or had fewer pods ready than wanted.
	// It is left out if there is no drop and the source has no readiness.
	ShortSeconds *float64 `json:"shortSeconds,omitempty"`
	// UnreadySeconds is how long fewer pods were ready than wanted. It is left out if the source has no readiness.
	UnreadySeconds *float64 `json:"unreadySeconds,omitempty"`
	// ReadinessSince is when the source's readiness begins.
	ReadinessSince Time       `json:"readinessSince,omitzero"`
	Drops          []DropSpan `json:"drops,omitempty"`
	Changes        []Outcome  `json:"changes"`
}

// TypeSummary is the type of every Summary.
const TypeSummary Type = "Summary"

// Key returns the workload that the summary is about.
func (s *Summary) Key() Key { return keyOf(s.Context, s.Namespace, s.Target) }

// WriterTotal counts one writer's certain changes, and its possible ones.
type WriterTotal struct {
	Name     string `json:"name"`
	Changes  int    `json:"changes"`
	Possible int    `json:"possible,omitempty"`
}

// Outcome is a change of count, with how long its pods took.
type Outcome struct {
	*Entry
	// ReadySeconds is left out if the pods were not seen ready before the next change.
	ReadySeconds *float64 `json:"readySeconds,omitempty"`
}

// DropSpan is a drop, and how long the count then stayed below the size before it.
type DropSpan struct {
	// Time is that of its first step. Until is left out if it had not ended when the source did.
	Time  Time `json:"time"`
	Until Time `json:"until,omitzero"`
	// From is the size before, and To the lowest count since.
	From   int32         `json:"from"`
	To     int32         `json:"to"`
	Writer writer.Writer `json:"writer"`
	// Seconds counts only the time that the history covers.
	Seconds float64 `json:"seconds"`
}

// Caveat is something that a history may lack. Its fields are whole sentences, and are not escaped.
type Caveat struct {
	Problem string
	// Reach is how far back nothing is missing, if the Problem is only with the time before that.
	Reach time.Duration
	// Advice is empty if there is nothing to do about it.
	Advice string
}

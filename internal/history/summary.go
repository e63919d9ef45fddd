package history

import (
	"time"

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
	// ShortSeconds is how long fewer pods were ready than wanted. It is left out if the source has no readiness.
	ShortSeconds *float64 `json:"shortSeconds,omitempty"`
	// ReadinessSince is when the source's readiness begins.
	ReadinessSince Time      `json:"readinessSince,omitzero"`
	Changes        []Outcome `json:"changes"`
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

// Coverage says how far back one source goes.
type Coverage struct {
	Source Source
	// Since is zero if the source gave nothing.
	Since time.Time
	// Limit says what the source may lack.
	Limit string
}

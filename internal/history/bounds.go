package history

import (
	"strings"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// BoundsChange is a change of an autoscaler's minimum or maximum.
type BoundsChange struct {
	// Autoscaler is its title, such as "HPA web".
	Autoscaler string `json:"autoscaler"`
	// From is nil if the earlier bounds are not known.
	From *Range `json:"from,omitempty"`
	To   Range  `json:"to"`
}

// Range is an autoscaler's bounds, with defaults filled in. A bound that the source does not show is nil.
type Range struct {
	Min *int32 `json:"min,omitempty"`
	Max *int32 `json:"max,omitempty"`
}

// RangeOf returns an autoscaler's bounds.
func RangeOf(autoscaler *workload.Autoscaler) Range {
	return Range{Min: new(autoscaler.Min), Max: new(autoscaler.Max)}
}

// Of returns one of the bounds.
func (r Range) Of(bound workload.Bound) *int32 {
	if bound == workload.Minimum {
		return r.Min
	}
	return r.Max
}

// Set gives one of the bounds a value.
func (r *Range) Set(bound workload.Bound, value int32) {
	if bound == workload.Minimum {
		r.Min = &value
	} else {
		r.Max = &value
	}
}

// IsUnknown reports whether the source shows neither bound.
func (r Range) IsUnknown() bool { return r.Min == nil && r.Max == nil }

// Before returns the value that a bound had before the change, or nil if that is not known.
func (c *BoundsChange) Before(bound workload.Bound) *int32 {
	return ptr.Deref(c.From, Range{}).Of(bound)
}

// Moves reports whether the change gives a bound a value that it is not known to have had.
func (c *BoundsChange) Moves(bound workload.Bound) bool {
	return c.To.Of(bound) != nil && !ptr.Equal(c.Before(bound), c.To.Of(bound))
}

// Autoscaler returns the HPA or the ScaledObject of an entry that has Bounds.
func (e *Entry) Autoscaler() workload.Ref {
	title := e.Bounds.Autoscaler
	kind := workload.HPAKind
	if strings.Contains(title, " "+workload.ScaledObjectKind.Name+" ") {
		kind = workload.ScaledObjectKind
	}
	name := title[strings.LastIndex(title, " ")+1:]
	return workload.Ref{Group: kind.Group, Kind: kind.Name, Namespace: e.Namespace, Name: name}
}

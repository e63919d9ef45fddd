package undo

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// write is an entry of a workload's history that bears on its size, with the kind of writer that made it.
type write struct {
	*history.Entry
	role writer.Role
}

// isDeliberateScale reports whether a write changed the count, and was not an autoscaler following its metrics.
func (w write) isDeliberateScale() bool {
	return w.Type == history.TypeScaled && w.role != writer.RoleAutoscaler
}

// change is what one writer did to a workload's size at one time. It may be several writes: bounds that
// were moved and the scales that followed, or a deploy that set both a count and bounds.
type change struct {
	// write is the earliest of the writes.
	write
	// until is the time of the latest.
	until time.Time
	// from and to are the counts before and after. They are nil if the count stayed, or is not known.
	from, to *int32
	// bounds is nil unless an autoscaler's bounds were moved.
	bounds *history.Entry
	// earlier are the writes before the change, oldest first.
	earlier []write
	// wasScaledByUndo says that undo has changed the count since, and isUndone that it has nothing left to do.
	wasScaledByUndo, isUndone bool
	// keepsRaises marks the change behind a drop, or what an earlier undo left. Reversing it lowers no bound.
	keepsRaises bool

	hasMovedBounds, hasSetCount bool
}

// lastChange returns the last change among a workload's writes that was not an autoscaler
// following its metrics. It returns nil if there is none since the workload was created.
func lastChange(writes []write) *change {
	var c *change
	for i, w := range slices.Backward(writes) {
		switch {
		case w.Type == history.TypeCreated || w.Type == history.TypeDeleted:
			return c
		case c == nil && w.role == writer.RoleAutoscaler:
			continue
		case c == nil:
			c = &change{until: w.Time.Time}
		case !c.includes(w):
			return c
		}
		c.prepend(w)
		c.earlier = writes[:i]
	}
	return c
}

// includes reports whether the write just before a change is part of it.
func (c *change) includes(w write) bool {
	// A deploy tool writes a workload and its autoscaler one after the other.
	const oneDeploy = 3 * time.Second
	if w.Writer.Label() != c.Writer.Label() {
		return false
	}
	followsFromEarlierBounds := c.bounds != nil && !c.hasMovedBounds
	if followsFromEarlierBounds && w.Bounds != nil {
		return true
	}
	addsCount := w.Bounds == nil && !c.hasSetCount
	addsBounds := w.Bounds != nil && !c.hasMovedBounds
	isSameDeploy := c.role == writer.RoleManifest && c.Time.Sub(w.Time.Time) <= oneDeploy
	return isSameDeploy && (addsCount || addsBounds)
}

// prepend makes a write the earliest of the change.
func (c *change) prepend(w write) {
	c.write = w
	if w.Bounds != nil {
		c.bounds = w.Entry
	}
	if w.Type == history.TypeBounds {
		c.hasMovedBounds = true
		return
	}
	c.hasSetCount = c.hasSetCount || w.Bounds == nil
	c.from = w.From
	if c.to == nil {
		c.to = w.To
	}
}

// leaveOutRaiseOfBounds makes a deploy that cut the count, and only raised the bounds, a change of the count alone.
func (c *change) leaveOutRaiseOfBounds() {
	if c.hasSetCount && c.isFall() && !c.mayCutBounds() {
		c.bounds = nil
	}
}

// mayCutBounds reports whether the change lowered a bound, or changed bounds from values that are not known.
func (c *change) mayCutBounds() bool {
	if c.bounds == nil {
		return false
	}
	moved := c.bounds.Bounds
	return moved.From == nil || isLowered(moved, workload.Minimum) || isLowered(moved, workload.Maximum)
}

func (c *change) onlyRaisesBounds() bool { return c.bounds != nil && !c.mayCutBounds() && !c.isFall() }

// isLowered reports whether a change is known to have lowered a bound.
func isLowered(moved *history.BoundsChange, bound workload.Bound) bool {
	before := moved.Before(bound)
	return before != nil && ptr.Deref(moved.To.Of(bound), *before) < *before
}

// backTo returns the latest change by a person or a manifest, from this one back, that matches. Either may be nil.
func (c *change) backTo(matches func(*change) bool) *change {
	for ; c != nil; c = lastChange(c.earlier) {
		if c.isUnasked() && matches(c) {
			return c
		}
	}
	return nil
}

// withoutUndo returns the writes without those of undo at their end, so that running it again repeats the
// same undo and does not reverse it. hasUndoIntent says that the intent undo is in force.
func withoutUndo(writes []write, hasUndoIntent bool) []write {
	for {
		last := lastChange(writes)
		if last == nil || !last.isByUndo(hasUndoIntent) {
			return writes
		}
		writes = last.earlier
	}
}

func (c *change) isByUndo(hasUndoIntent bool) bool {
	if c.role != writer.RoleIntent {
		return c.Writer.Manager == tools.UndoManager
	}
	isOfOtherIntent := c.Intent != nil && c.Intent.Name != v1alpha1.IntentUndo
	return hasUndoIntent && !isOfOtherIntent
}

// isDrop reports whether a person or a manifest took away half of the pods, or more.
func (c *change) isDrop() bool {
	return c.isUnasked() && c.hasCounts() && drop.IsHalved(*c.from, *c.to)
}

// isLastStepOf reports whether a change is the one that a drop ends with, or a later one.
func (c *change) isLastStepOf(found *drop.Drop) bool { return !c.until.Before(found.Time) }

// isUnasked reports whether a person or a manifest made the change, and so no intent, autoscaler or other tool.
func (c *change) isUnasked() bool {
	return c.role == writer.RolePerson || c.role == writer.RoleManifest
}

func (c *change) hasCounts() bool { return c.from != nil && c.to != nil }

func (c *change) isFall() bool { return c.hasCounts() && *c.from > *c.to }

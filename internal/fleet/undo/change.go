package undo

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// write is an entry of a workload's history that bears on its size, with the kind of writer that made it.
type write struct {
	*history.Entry
	role writer.Role
}

// change is what one writer did to a workload's size at one time. It may be several writes: bounds that
// were moved and the scales that followed, or a deploy that set both a count and bounds.
type change struct {
	// write is the earliest of the writes.
	write
	// from and to are the counts before and after. They are nil if the count stayed, or is not known.
	from, to *int32
	// bounds is nil unless an autoscaler's bounds were moved.
	bounds *history.Entry
	// earlier are the writes before the change, oldest first.
	earlier []write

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
			c = &change{}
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

// isUnasked reports whether a person or a manifest made the change, and so no intent, autoscaler or other tool.
func (c *change) isUnasked() bool {
	return c.role == writer.RolePerson || c.role == writer.RoleManifest
}

func (c *change) hasCounts() bool { return c.from != nil && c.to != nil }

// describe says what happened, as in "kubectl scale set it from 20 to 3".
func (c *change) describe() string {
	who := c.Writer.Describe()
	switch {
	case c.bounds != nil:
		return fmt.Sprintf("%s %s", who, describeBounds(c.bounds.Bounds))
	case c.hasCounts():
		return fmt.Sprintf("%s scaled it from %d to %d", who, *c.from, *c.to)
	case c.to != nil:
		return fmt.Sprintf("%s scaled it to %d", who, *c.to)
	}
	return who + " set its count"
}

// describeBounds says what happened to an autoscaler's bounds, as in "changed the maximum of HPA web from 10 to 3".
func describeBounds(bounds *history.BoundsChange) string {
	before, after := ptr.Deref(bounds.From, history.Range{}), bounds.To
	hasMoved := func(from, to *int32) bool { return from != nil && to != nil && *from != *to }
	minMoved, maxMoved := hasMoved(before.Min, after.Min), hasMoved(before.Max, after.Max)
	switch {
	case minMoved && maxMoved:
		const format = "changed the minimum of %s from %d to %d, and its maximum from %d to %d"
		return fmt.Sprintf(format, bounds.Autoscaler, *before.Min, *after.Min, *before.Max, *after.Max)
	case minMoved:
		return fmt.Sprintf("changed the minimum of %s from %d to %d", bounds.Autoscaler, *before.Min, *after.Min)
	case maxMoved:
		return fmt.Sprintf("changed the maximum of %s from %d to %d", bounds.Autoscaler, *before.Max, *after.Max)
	}
	return "changed the bounds of " + bounds.Autoscaler
}

// Package drop says whether a workload's count has dropped: within the last hour it fell by half or more,
// and no intent, no autoscaler's metrics and no tool that sizes it asked for that.
package drop

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Window is how long a fall counts towards a drop.
const Window = time.Hour

// maxChanges bounds a Series. The oldest go first.
const maxChanges = 64

// IsHalved reports whether a count fell by half or more.
func IsHalved(from, to int32) bool { return to < from && to <= from/2 }

// MayHaveFallen reports whether a workload, which may be nil, may have been scaled within the Window. A scale
// raises its generation, and its controller then writes a status, which managedFields date.
func MayHaveFallen(inv *inventory.Inventory, w *workload.Workload) bool {
	if w == nil || w.Generation == 1 || w.IsManifest || w.IsRevision() {
		return false
	}
	isDated := w.HasManagedFields && w.Observed
	return !isDated || inv.AsOf().Sub(w.Updated) < Window
}

// Change is one write of a workload's count.
type Change struct {
	Time time.Time
	// NotBefore is the date of the version before. It is set where Time is only when the change was seen.
	NotBefore time.Time
	From, To  int32
	By        writer.Writer
	// Replaced is the writer of the count before; nil if nothing shows whether that was another than By.
	Replaced *writer.Writer
	// IsInferred marks a change that nothing reported. The count before it may have been higher than From.
	IsInferred bool

	// asked and askedBefore are what Helm's revision, and the one before it, render. Each is nil if it was not read.
	asked, askedBefore *workload.Rendered
}

func (c Change) isFall() bool { return c.To < c.From }

func (c Change) forWriter() writer.Change {
	return writer.Change{Time: c.Time, NotBefore: c.NotBefore, To: &c.To, Writer: c.By}
}

// Series is the changes of one workload that may still bear on a drop, oldest first.
type Series []Change

// With returns the series with a later change. It leaves out the first changes while no drop can start at them.
func (s Series) With(change Change) Series {
	s = append(s, change)
	mayStartDrop := func(first Change) bool {
		return first.isFall() && first.From > change.To && change.Time.Sub(first.Time) < Window
	}
	first := slices.IndexFunc(s, mayStartDrop)
	if first < 0 {
		return nil
	}
	return s[max(first, len(s)-maxChanges):]
}

// WithAutoscaler returns the series with the autoscaler as the writer of each anonymous change that its status now
// accounts for. That outlasts a change of its bounds, the end of a pause, and the autoscaler itself.
func (s Series) WithAutoscaler(inv *inventory.Inventory, w *workload.Workload) Series {
	s = slices.Clone(s)
	for i := range s {
		if by, found := writer.OfAgreeingAutoscaler(inv, w, s[i].forWriter()); found {
			s[i].By = by
		}
	}
	return s
}

// Drop is a fall of a count by half or more, in one step or several.
type Drop struct {
	// From is the count before the first step, and To the count after the last.
	From, To int32
	// Time and By are those of the last step.
	Time time.Time
	By   writer.Writer
	// Until is when the first step leaves the Window.
	Until time.Time
	// IsInferred is set if no source gave From, and the count may have been higher still.
	IsInferred bool
	// IsLastChange is set if it took one step, and only an autoscaler has changed the count since.
	IsLastChange bool
	// Reset is set if one of the steps was a deploy that did not mean to lower the count.
	Reset *Reset
	// MayBeReset is set if there is no Reset, but one of the steps may have been one.
	MayBeReset bool
	// NeedsRelease is set if only Helm's records, which were not read, could show that it was no Reset.
	NeedsRelease bool
}

// Find returns the drop that a workload is in. There is none once its count is back above half,
// or an intent other than a floor has taken over. Of several that end at the same step, it returns the deepest.
func Find(inv *inventory.Inventory, w *workload.Workload, series Series, now time.Time) (found Drop, isDropped bool) {
	if len(series) == 0 || w.Deleting || writer.IntentsAskForCount(inv, w) {
		return Drop{}, false
	}
	steps := stepsSinceIntent(inv, w, series)
	for i, first := range steps {
		isDeeper := first.From >= found.From
		if !first.isUnasked || !isDeeper || now.Sub(first.Time) >= Window {
			continue
		}
		if IsHalved(first.From, max(countLeftBy(steps[i:]), w.Replicas)) {
			found = newDrop(inv, w, steps[i:])
			isDropped = true
		}
	}
	return found, isDropped
}

// step is a change, with what is known of its writer.
type step struct {
	Change
	role writer.Role
	// isUnasked marks a fall that counts towards a drop.
	isUnasked bool
}

// stepsSinceIntent returns the changes after the last in which an intent took the count lower than it had been.
func stepsSinceIntent(inv *inventory.Inventory, w *workload.Workload, series Series) (steps []step) {
	_, lacksAutoscalers := inv.WhyUnread(workload.HPAKind)
	for _, change := range series {
		role := writer.RoleOf(inv, w, change.forWriter())
		hadBeenAsLow := slices.ContainsFunc(steps, func(earlier step) bool { return earlier.To <= change.To })
		if role == writer.RoleIntent && !hadBeenAsLow {
			steps = nil
			continue
		}
		mayBeUnreadAutoscaler := lacksAutoscalers && change.By.Basis == writer.Unknown && change.To > 0
		isAsked := role != writer.RolePerson && role != writer.RoleManifest || mayBeUnreadAutoscaler
		steps = append(steps, step{Change: change, role: role, isUnasked: change.isFall() && !isAsked})
	}
	return steps
}

// countLeftBy returns the count that some steps would have left without the falls that were asked for.
func countLeftBy(steps []step) int32 {
	count := steps[0].From
	for _, s := range steps {
		if s.isUnasked {
			count -= s.From - s.To
		}
		count = max(count, s.To)
	}
	return count
}

// newDrop returns the drop that starts at the first of some steps.
func newDrop(inv *inventory.Inventory, w *workload.Workload, steps []step) Drop {
	first := steps[0]
	isByOther := func(s step) bool { return s.role != writer.RoleAutoscaler }
	found := Drop{
		From:         first.From,
		Until:        first.Time.Add(Window),
		IsInferred:   first.IsInferred,
		IsLastChange: !slices.ContainsFunc(steps[1:], isByOther),
	}
	for _, s := range steps {
		if !s.isUnasked {
			continue
		}
		found.To = s.To
		found.Time = s.Time
		found.By = s.By
		reset, isKnown := resetIn(inv, w, s)
		if reset != nil {
			found.Reset = reset
		}
		found.MayBeReset = found.MayBeReset || !isKnown
		found.NeedsRelease = found.NeedsRelease || needsRelease(w, s)
	}
	found.NeedsRelease = found.NeedsRelease && found.Reset == nil
	found.MayBeReset = found.MayBeReset && found.Reset == nil
	return found
}

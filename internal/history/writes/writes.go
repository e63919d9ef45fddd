// Package writes finds what was written between two versions of an object: changes of count, of bounds and of
// intents, with their writers. A watch and a history both use it, so they agree. It does no I/O and reads no clock.
package writes

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Finder compares the versions of one cluster's objects, in the order written, and emits an entry for each write.
type Finder struct {
	inv     *inventory.Inventory
	selects func(workload.Ref) bool
	emit    func(*history.Entry)
	began   time.Time

	// fights has a detector for each workload that is followed.
	fights map[workload.Ref]*fight.Detector
	// credits has the workloads that have been scaled, or had their bounds moved.
	credits map[workload.Ref]*credits
	// lastDecoded has the objects that have become undecodable since the Finder began.
	lastDecoded map[workload.Ref]decodedVersion
}

// decodedVersion is the last version of an object that could be decoded.
type decodedVersion struct {
	// object is nil if there was no such object.
	object workload.Object
	until  time.Time
}

// NewFinder returns a Finder for the workloads that selects accepts. The caller keeps inv up to date.
func NewFinder(inv *inventory.Inventory, selects func(workload.Ref) bool, emit func(*history.Entry), now time.Time) *Finder {
	return &Finder{
		inv:         inv,
		selects:     selects,
		emit:        emit,
		began:       now,
		fights:      map[workload.Ref]*fight.Detector{},
		credits:     map[workload.Ref]*credits{},
		lastDecoded: map[workload.Ref]decodedVersion{},
	}
}

// Step is from one version of an object to a later one.
type Step struct {
	// Before is nil for an object that is new, and After for one that is gone.
	Before, After workload.Object
	Time          time.Time
	// HasGap is set if versions between the two may have been missed.
	HasGap bool
}

// attribute returns the writer of a step. If versions may have been missed, a recorded writer becomes an inferred one.
func (s Step) attribute(by writer.Writer) *writer.Writer {
	if s.HasGap {
		by = writer.AcrossGap(by)
	}
	return &by
}

// Compare emits the writes that one step shows.
func (f *Finder) Compare(step Step) {
	undecodable, wasUndecodable := step.Before.(*inventory.Undecodable)
	if _, isUndecodable := step.After.(*inventory.Undecodable); isUndecodable {
		// Such a version says nothing, so the next is compared with the last that was decoded.
		if !wasUndecodable {
			f.lastDecoded[step.After.Metadata().Ref] = decodedVersion{object: step.Before, until: step.Time}
		}
		return
	}
	if wasUndecodable {
		step.Before = f.endUndecodable(undecodable, step)
		step.HasGap = true
	}
	f.compareServiceScales(step)
	f.compareAutoscalers(step)
	f.compareWorkloads(step)
}

// endUndecodable returns the last decoded version of an object that is undecodable no more,
// or nil. It emits a Gap if the object bears on a workload in scope.
func (f *Finder) endUndecodable(undecodable *inventory.Undecodable, step Step) workload.Object {
	last, isKnown := f.lastDecoded[undecodable.Ref]
	delete(f.lastDecoded, undecodable.Ref)
	if !isKnown {
		last.until = f.began
	}
	affected := []workload.Ref{undecodable.Ref, undecodable.Target, f.TargetOf(last.object), f.TargetOf(step.After)}
	matters := slices.ContainsFunc(affected, func(ref workload.Ref) bool { return f.IsFollowed(ref) || f.IsInScope(ref) })
	if matters {
		why := undecodable.String() + " in namespace " + undecodable.Namespace + " could not be decoded"
		f.emit(history.NewGap(f.inv.Origin().Context, last.until, step.Time, why))
	}
	return last.object
}

// compareWorkloads emits a Scaled if the step changed the count of a workload in scope.
func (f *Finder) compareWorkloads(step Step) {
	before, _ := step.Before.(*workload.Workload)
	after, _ := step.After.(*workload.Workload)
	isSameWorkload := before != nil && after != nil && before.UID == after.UID
	if !isSameWorkload || before.Replicas == after.Replicas || !f.IsInScope(after.Ref) {
		return
	}
	by := writer.OfChange(f.inv, before, after)
	if !step.HasGap {
		f.Follow(after.Ref).Add(fight.Change{
			Time:        step.Time,
			From:        before.Replicas,
			To:          after.Replicas,
			Writer:      writer.NameInFight(by),
			Sole:        writer.IsSole(f.inv, by, before, after),
			MayBeByHand: writer.MayBeByHand(by),
		})
	}
	e := history.NewEntry(history.TypeScaled, f.inv.Subject(after.Ref), step.Time)
	e.From = new(before.Replicas)
	e.To = new(after.Replicas)
	e.NotBefore = before.Updated
	if after.Replicas < before.Replicas {
		e.Replaced = writer.OfReplacedCount(f.inv, before, by)
	}
	e.Writer = step.attribute(by)
	f.credit(e)
	f.emit(e)
}

// compareServiceScales emits an Intent for each intent that the step removed, set or changed.
func (f *Finder) compareServiceScales(step Step) {
	before, _ := step.Before.(*workload.ServiceScale)
	after, _ := step.After.(*workload.ServiceScale)
	wasReplaced := before != nil && after != nil && before.UID != after.UID
	if wasReplaced {
		f.compareIntents(before, nil, step)
		f.compareIntents(nil, after, step)
		return
	}
	f.compareIntents(before, after, step)
}

// compareIntents emits an Intent for each difference between two versions of one ServiceScale, either of which may be nil.
func (f *Finder) compareIntents(before, after *workload.ServiceScale, step Step) {
	oldIntents := intentsOf(before)
	newIntents := intentsOf(after)
	if len(oldIntents) == 0 && len(newIntents) == 0 {
		return
	}
	target := cmp.Or(after, before).Target()
	if !f.selects(target) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(oldIntents)) {
		if _, isKept := newIntents[name]; isKept {
			continue
		}
		e := history.NewEntry(history.TypeIntent, f.inv.Subject(target), step.Time)
		e.Action = history.ActionRemoved
		e.Intent = &history.Intent{Name: name, Intent: oldIntents[name]}
		e.Writer = new(writer.OfIntentRemoval())
		f.emit(e)
	}
	for _, name := range slices.Sorted(maps.Keys(newIntents)) {
		old, existed := oldIntents[name]
		if existed && intent.Equal(old, newIntents[name]) {
			continue
		}
		e := history.NewEntry(history.TypeIntent, f.inv.Subject(target), step.Time)
		e.Action = history.ActionSet
		e.Intent = &history.Intent{Name: name, Intent: newIntents[name]}
		e.Writer = step.attribute(writer.OfIntent(f.inv, before, after, name))
		if existed {
			e.Previous = new(old)
		}
		f.emit(e)
	}
}

func intentsOf(serviceScale *workload.ServiceScale) map[string]v1alpha1.Intent {
	if serviceScale == nil {
		return nil
	}
	return serviceScale.Spec.Intents
}

// IsInScope reports whether a workload is selected, and "get" would list it.
func (f *Finder) IsInScope(ref workload.Ref) bool {
	return f.inv.IsTopLevel(ref) && f.selects(ref)
}

// Follow starts to follow a workload, if it is not followed yet, and returns the detector of its fights.
// The workload is followed until Forget.
func (f *Finder) Follow(ref workload.Ref) *fight.Detector {
	if f.fights[ref] == nil {
		f.fights[ref] = &fight.Detector{}
	}
	return f.fights[ref]
}

// IsFollowed reports whether a workload has been in scope, and has not been forgotten since.
func (f *Finder) IsFollowed(ref workload.Ref) bool { return f.fights[ref] != nil }

// Forget drops what is known of a workload's earlier changes.
func (f *Finder) Forget(ref workload.Ref) {
	delete(f.fights, ref)
	delete(f.credits, ref)
}

// Fights returns the detector of each workload that is followed.
func (f *Finder) Fights() map[workload.Ref]*fight.Detector { return f.fights }

// TargetOf returns the workload that an object says something about, or the zero Ref.
func (f *Finder) TargetOf(object workload.Object) workload.Ref {
	target, _ := inventory.AttachedTo(object)
	if serviceScale, isServiceScale := f.inv.Get(target).(*workload.ServiceScale); isServiceScale {
		return serviceScale.Target()
	}
	return target
}

// DependsOnUndecodable reports whether an object that says something about a workload has become undecodable.
func (f *Finder) DependsOnUndecodable(ref workload.Ref) bool {
	for undecodable, last := range f.lastDecoded {
		if f.inv.Undecodable(undecodable).Target == ref || f.TargetOf(last.object) == ref {
			return true
		}
	}
	return false
}

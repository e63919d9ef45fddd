package past

import (
	"time"

	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/scope"
	"github.com/servicescale/kubectl-servicescale/internal/history/writes"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

// versionReplay turns old versions into entries, by comparing them as a watch would have.
type versionReplay struct {
	// present is the cluster as it is now.
	present *inventory.Inventory
	// then is the cluster as the versions so far have left it.
	then   *inventory.Inventory
	finder *writes.Finder
	// version is the one that is being applied.
	version *datedVersion

	entries []*history.Entry
	// knownSince has the time of each workload's oldest version. Every later change of that workload is known.
	knownSince map[workload.Ref]time.Time
	// oldestAutoscalers has the oldest version of each autoscaler.
	oldestAutoscalers map[workload.Ref]mirror.Version
	lastCounts        map[workload.Ref]*history.Entry
	// lastRound has the end of each workload's fight, as of the last round that was emitted.
	lastRound map[workload.Ref]time.Time
}

// replayVersions applies versions in order, and returns the finished replay.
func replayVersions(present *inventory.Inventory, wanted *scope.Scope, versions []datedVersion) *versionReplay {
	r := &versionReplay{
		present:           present,
		then:              inventory.New(present.Origin(), time.Time{}),
		knownSince:        map[workload.Ref]time.Time{},
		oldestAutoscalers: map[workload.Ref]mirror.Version{},
		lastCounts:        map[workload.Ref]*history.Entry{},
		lastRound:         map[workload.Ref]time.Time{},
	}
	selects := func(ref workload.Ref) bool { return wanted.Selects(r.then, ref) }
	r.finder = writes.NewFinder(r.then, selects, r.emit, time.Time{})
	r.putOldestWorkloads(versions)
	for i := range versions {
		r.apply(&versions[i])
	}
	return r
}

// putOldestWorkloads stores, ahead of its time, the oldest version of each workload that was not created within the versions.
// Its autoscaler's bounds may have been moved before that version was written.
func (r *versionReplay) putOldestWorkloads(versions []datedVersion) {
	for _, v := range versions {
		w, isWorkload := v.Object.(*workload.Workload)
		if isWorkload && v.before == nil && v.Type != watch.Added && !w.IsRevision() {
			r.then.Put(w)
		}
	}
}

func (r *versionReplay) emit(e *history.Entry) {
	e.Source = history.SourceVersions
	if e.IsWrite() {
		e.Since.Time = r.version.earliest
	}
	r.entries = append(r.entries, e)
}

// apply stores the next version, and emits what it shows.
func (r *versionReplay) apply(v *datedVersion) {
	w, isWorkload := v.Object.(*workload.Workload)
	if isWorkload && w.IsRevision() {
		return
	}
	ref := v.Metadata().Ref
	r.version = v
	r.then.SetNow(v.at)
	r.putAutoscalers(ref)
	r.then.Put(v.Object)
	if isWorkload && r.finder.IsInScope(ref) {
		r.applyWorkload(w)
	}
	if _, isAutoscaler := v.Object.(*workload.Autoscaler); isAutoscaler && r.oldestAutoscalers[ref].Object == nil {
		r.oldestAutoscalers[ref] = v.Version
	}

	switch {
	case v.Type == watch.Deleted:
		r.finder.Compare(writes.Step{Before: v.Object, Time: v.at})
		r.forget(ref)
	case !isWorkload && (v.before != nil || v.Type == watch.Added):
		r.finder.Compare(writes.Step{Before: v.before, After: v.Object, Time: v.at})
	}
}

// applyWorkload emits what a version of a workload in scope shows.
func (r *versionReplay) applyWorkload(w *workload.Workload) {
	v := r.version
	if _, isKnown := r.knownSince[w.Ref]; !isKnown {
		r.knownSince[w.Ref] = v.at
	}
	switch {
	case v.Type == watch.Deleted:
		r.emit(r.newWrite(history.TypeDeleted, nil, writer.OfDeletion()))
		return
	case v.before != nil:
		r.finder.Compare(writes.Step{Before: v.before, After: w, Time: v.at})
	case v.Type == watch.Added:
		r.emit(r.newWrite(history.TypeCreated, new(w.Replicas), writer.OfCreation(r.then, w)))
	case seemsJustScaled(w):
		// Only the version before could confirm this.
		e := r.newWrite(history.TypeScaled, new(w.Replicas), writer.Last(r.then, w))
		e.Possible = true
		r.emit(e)
	}
	r.emitCounts(w)
	r.emitRound(w.Ref)
}

// seemsJustScaled reports whether a workload has a spec that its controller has not observed yet, and pods for another count.
func seemsJustScaled(w *workload.Workload) bool {
	hasNewSpec := w.WasObserved && !w.Observed
	return hasNewSpec && !w.Updating && w.Current != w.Replicas
}

func (r *versionReplay) newWrite(kind history.Type, to *int32, by writer.Writer) *history.Entry {
	e := history.NewEntry(kind, r.then.Subject(r.version.Metadata().Ref), r.version.at)
	e.To = to
	e.Writer = &by
	return e
}

func (r *versionReplay) forget(ref workload.Ref) {
	r.then.Delete(ref)
	r.finder.Forget(ref)
	delete(r.lastCounts, ref)
	delete(r.lastRound, ref)
}

// putAutoscalers stores the present autoscalers of a target that existed at the time of the version.
// It leaves out their status, which speaks only for now.
func (r *versionReplay) putAutoscalers(target workload.Ref) {
	for _, autoscaler := range r.present.Autoscalers(target) {
		existed := !autoscaler.Created.After(r.version.at.Add(skew))
		if !existed || r.then.Get(autoscaler.Ref) != nil {
			continue
		}
		r.then.Put(&workload.Autoscaler{
			Meta:         autoscaler.Meta,
			Target:       autoscaler.Target,
			Min:          autoscaler.Min,
			Max:          autoscaler.Max,
			ScaledObject: autoscaler.ScaledObject,
		})
	}
}

// emitCounts emits a workload's counts if they have changed.
func (r *versionReplay) emitCounts(w *workload.Workload) {
	var ready *int32
	if !w.ReadinessUnknown {
		ready = new(w.Ready)
	}
	if hasCounts(r.lastCounts[w.Ref], w.Replicas, ready) {
		return
	}
	e := history.NewEntry(history.TypeCounts, r.then.Subject(w.Ref), r.version.at)
	e.To = new(w.Replicas)
	e.Ready = ready
	r.lastCounts[w.Ref] = e
	r.emit(e)
}

// hasCounts reports whether a Counts entry, which may be nil, has these counts.
func hasCounts(e *history.Entry, wanted int32, ready *int32) bool {
	return e != nil && *e.To == wanted && ptr.Equal(e.Ready, ready)
}

// emitRound emits a Finding if the version was a new round of a fight.
func (r *versionReplay) emitRound(ref workload.Ref) {
	seen, isOn := r.finder.Follow(ref).Fight(r.version.at)
	if !isOn || r.lastRound[ref].Equal(seen.Until) {
		return
	}
	r.lastRound[ref] = seen.Until
	r.emit(newRound(r.then.Subject(ref), r.version.at, seen))
}

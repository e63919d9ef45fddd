package history

import (
	"time"

	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// replay gives old versions to a tracker of their own, as a watch would have.
type replay struct {
	*tracker
	// present is the cluster as it is now.
	present *inventory.Inventory
	entries []*Entry
	// oldest is the time of the oldest version of each workload, which every later change is known from.
	oldest map[workload.Ref]time.Time
	counts map[workload.Ref]*Entry
}

func replayVersions(present *inventory.Inventory, s *scope, versions []dated) *replay {
	inv := inventory.New(present.Origin(), time.Time{})
	r := &replay{present: present, oldest: map[workload.Ref]time.Time{}, counts: map[workload.Ref]*Entry{}}
	r.tracker = newTracker(inv, func(ref workload.Ref) bool { return s.selects(inv, ref) }, nil, nil, time.Time{})
	for i := range versions {
		v := &versions[i]
		r.emit = func(e *Entry) {
			if e.Source = SourceVersions; e.IsWrite() {
				e.Since = Time{v.earliest}
			}
			r.entries = append(r.entries, e)
		}
		inv.SetNow(v.at)
		r.apply(v)
		clear(r.touched)
	}
	return r
}

func (r *replay) apply(v *dated) {
	ref := v.Metadata().Ref
	w, _ := v.Object.(*workload.Workload)
	if w != nil && w.IsRevision() {
		return
	}
	r.putAutoscalers(ref, v.at)
	r.inv.Put(v.Object)
	isShown := w != nil && r.isWatched(ref)
	if _, seen := r.oldest[ref]; isShown && !seen {
		r.oldest[ref] = v.at
	}
	switch {
	case v.Type == watch.Deleted:
		if isShown {
			r.note(TypeDeleted, v, nil, &Writer{Basis: inspect.BasisUnknown, Why: "Kubernetes records no deletion"})
		}
		r.change(v.Object, nil, v.at, true)
		r.inv.Delete(ref)
		delete(r.counts, ref)
		delete(r.watched, ref)
		return
	case v.before != nil, v.Type == watch.Added && w == nil:
		r.change(v.before, v.Object, v.at, true)
	case !isShown:
	case v.Type == watch.Added:
		r.note(TypeCreated, v, &w.Replicas, r.creator(w))
	case !w.Observed && w.WasObserved && !w.Updating && w.Current != w.Replicas:
		// Its pods show another count, which the version before would have to confirm.
		r.note(TypeScaled, v, &w.Replicas, newWriter(writer.Last(r.inv, w), true)).Possible = true
	}
	if isShown {
		r.noteCounts(w, v.at)
		r.noteFight(ref, v.at)
	}
}

// putAutoscalers adds those that existed then, without their status, which speaks only for now.
func (r *replay) putAutoscalers(target workload.Ref, at time.Time) {
	for _, a := range r.present.Autoscalers(target) {
		if !a.Created.After(at.Add(skew)) && r.inv.Get(a.Ref) == nil {
			r.inv.Put(&workload.Autoscaler{Meta: a.Meta, Target: a.Target, Min: a.Min, Max: a.Max, ScaledObject: a.ScaledObject})
		}
	}
}

// creator is the only manager of a new object, whether or not it gave a count.
func (r *replay) creator(w *workload.Workload) *Writer {
	created := *w
	if len(w.FieldOwners) == 0 {
		created.FieldOwners = w.OtherManagers
	}
	return newWriter(writer.Last(r.inv, &created), true)
}

func (r *replay) note(kind Type, v *dated, to *int32, by *Writer) *Entry {
	e := r.entryAbout(v.Metadata().Ref, kind, v.at)
	e.To, e.Writer = to, by
	r.emit(e)
	return e
}

func (r *replay) noteCounts(w *workload.Workload, at time.Time) {
	var ready *int32
	if !w.ReadinessUnknown {
		ready = new(w.Ready)
	}
	if last := r.counts[w.Ref]; last == nil || *last.To != w.Replicas || !ptr.Equal(last.Ready, ready) {
		e := r.entryAbout(w.Ref, TypeCounts, at)
		e.To, e.Ready, r.counts[w.Ref] = new(w.Replicas), ready, e
		r.emit(e)
	}
}

// noteFight follows a change that was a round of one.
func (r *replay) noteFight(ref workload.Ref, at time.Time) {
	if f, on := r.watch(ref).fights.Fight(at); on && r.watch(ref).toldOf != f.Until {
		e := r.entryAbout(ref, TypeFinding, at)
		e.Action, e.Finding, r.watch(ref).toldOf = ActionAppeared, new(fightFinding(f, "")), f.Until
		r.emit(e)
	}
}

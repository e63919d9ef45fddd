package history

import (
	"maps"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// tracker turns a mirror's updates into entries. It does no I/O and
// reads no clock. Writes are emitted as they come; states and findings by examine.
type tracker struct {
	inv     *inventory.Inventory
	selects func(workload.Ref) bool
	emit    func(*Entry)

	watched map[workload.Ref]*watched
	// touched are the workloads to examine next, and due those to examine at a time.
	touched map[workload.Ref]bool
	due     map[workload.Ref]time.Time
	// relabelled are the namespaces where selectors may have begun or ceased to overlap.
	relabelled map[string]bool
	lastGap    time.Time
	// unread is what the reports say could not be read.
	unread []inventory.Unread
	// lastDecoded has the objects that have become undecodable since the tracker began.
	lastDecoded map[workload.Ref]version
	began       time.Time
}

// version has a nil object for one that did not exist.
type version struct {
	object workload.Object
	until  time.Time
}

// watched is what is remembered about one workload.
type watched struct {
	report   *inspect.Report
	findings heldFindings
	fights   fight.Detector
	// toldOf is the end of the fight that a replay has last reported.
	toldOf time.Time
}

// newTracker reports what inv holds at once, as "get" would, and the fights that are on.
func newTracker(inv *inventory.Inventory, selects func(workload.Ref) bool, emit func(*Entry), fights map[workload.Ref]fight.Detector, now time.Time) *tracker {
	t := &tracker{
		inv: inv, selects: selects, emit: emit, unread: inv.Unread(), lastDecoded: map[workload.Ref]version{}, began: now,
		watched: map[workload.Ref]*watched{}, touched: map[workload.Ref]bool{}, due: map[workload.Ref]time.Time{}, relabelled: map[string]bool{},
	}
	for _, ref := range inv.TopLevel() {
		if earlier, ok := fights[ref]; ok {
			t.watch(ref).fights = earlier
		}
		t.examineOne(ref, now, 0)
	}
	return t
}

// update is the mirror's handler.
func (t *tracker) update(u mirror.Update) {
	if !u.Since.IsZero() && u.Kind != workload.EventKind {
		t.noteRelist(u)
	}
	for _, change := range u.Changes {
		t.change(change.Before, change.After, u.Time, !u.Listed)
	}
	// The wording of an error varies from try to try, which is no news.
	if unread := t.inv.Unread(); !slices.EqualFunc(unread, t.unread, func(a, b inventory.Unread) bool { return a.Resource == b.Resource }) {
		t.unread = unread
		t.touchAll()
	}
}

// noteRelist leaves one gap for an outage that ended every watch, and a further one
// only for a kind whose writes were missed.
func (t *tracker) noteRelist(u mirror.Update) {
	const oneOutage = 10 * time.Second
	missed := slices.ContainsFunc(u.Changes, func(change mirror.Change) bool {
		return u.Kind == workload.ServiceScaleKind || change.Before != nil && t.watched[change.Before.Metadata().Ref] != nil
	})
	if missed || u.Time.Sub(t.lastGap) > oneOutage {
		t.lastGap = u.Time
		t.noteGap(u.Since, u.Time, "the watch of "+u.Kind.Resource+" could not be resumed")
	}
}

func (t *tracker) noteGap(since, now time.Time, why string) {
	t.emit(&Entry{Time: Time{now}, Type: TypeGap, Context: t.inv.Origin().Context, Since: Time{since}, Message: why})
}

// change has nil for an object that is new or gone.
func (t *tracker) change(before, after workload.Object, now time.Time, consecutive bool) {
	t.touchAround(before)
	t.touchAround(after)
	// An undecodable version says nothing, so the next is compared with the last good one.
	if _, ok := after.(*inventory.Undecodable); ok {
		if _, ok := before.(*inventory.Undecodable); !ok {
			t.lastDecoded[after.Metadata().Ref] = version{before, now}
		}
		return
	}
	if bad, ok := before.(*inventory.Undecodable); ok {
		last, known := t.lastDecoded[bad.Ref]
		delete(t.lastDecoded, bad.Ref)
		if !known {
			last.until = t.began
		}
		isInScope := func(ref workload.Ref) bool { return t.watched[ref] != nil || t.isWatched(ref) }
		if slices.ContainsFunc([]workload.Ref{bad.Ref, bad.Target, t.targetOf(last.object), t.targetOf(after)}, isInScope) {
			t.noteGap(last.until, now, bad.String()+" in namespace "+bad.Namespace+" could not be decoded")
		}
		before, consecutive = last.object, false
	}

	oldServiceScale, _ := before.(*workload.ServiceScale)
	newServiceScale, _ := after.(*workload.ServiceScale)
	if oldServiceScale != nil && newServiceScale != nil && oldServiceScale.UID != newServiceScale.UID {
		t.noteIntents(oldServiceScale, nil, now, consecutive)
		oldServiceScale = nil
	}
	t.noteIntents(oldServiceScale, newServiceScale, now, consecutive)

	was, _ := before.(*workload.Workload)
	is, _ := after.(*workload.Workload)
	same := was != nil && is != nil && was.UID == is.UID
	if same && was.Replicas != is.Replicas && t.isWatched(is.Ref) {
		t.noteScaled(was, is, now, consecutive)
	}
	if !same || !maps.Equal(was.Template.Labels, is.Template.Labels) {
		for _, w := range []*workload.Workload{was, is} {
			if w != nil && !w.IsRevision() {
				t.relabelled[w.Namespace] = true
			}
		}
	}
}

func (t *tracker) isWatched(ref workload.Ref) bool {
	return t.inv.IsTopLevel(ref) && t.selects(ref)
}

// touchAround marks the workloads whose reports an object has a part in.
func (t *tracker) touchAround(object workload.Object) {
	if object == nil {
		return
	}
	t.touched[object.Metadata().Ref], t.touched[t.targetOf(object)] = true, true
	// An autoscaler aimed at the wrong kind is reported on the workload of that name.
	if a, ok := object.(*workload.Autoscaler); ok {
		for _, kind := range workload.Kinds() {
			t.touched[kind.Ref(a.Namespace, a.Target.Name)] = true
		}
	}
}

func (t *tracker) entryAbout(ref workload.Ref, kind Type, now time.Time) *Entry {
	subject := t.inv.Subject(ref)
	return about(&subject, kind, now)
}

func (t *tracker) noteScaled(before, after *workload.Workload, now time.Time, consecutive bool) {
	by := writer.OfChange(t.inv, before, after)
	if consecutive {
		// One anonymous writer is inferred at one time and unknown at another.
		name := "an unrecorded writer"
		if by.Basis == writer.Recorded {
			name = by.Name
		}
		t.watch(after.Ref).fights.Add(fight.Change{
			Time: now, From: before.Replicas, To: after.Replicas, Writer: name, Sole: writer.IsSole(t.inv, by, before, after),
		})
	}
	e := t.entryAbout(after.Ref, TypeScaled, now)
	e.From, e.To, e.Writer = new(before.Replicas), new(after.Replicas), newWriter(by, consecutive)
	t.emit(e)
}

// noteIntents has nil for a ServiceScale that is new or gone.
func (t *tracker) noteIntents(before, after *workload.ServiceScale, now time.Time, consecutive bool) {
	var target workload.Ref
	var was, is map[string]v1alpha1.Intent
	if before != nil {
		target, was = before.Target(), before.Spec.Intents
	}
	if after != nil {
		target, is = after.Target(), after.Spec.Intents
	}
	if len(was)+len(is) == 0 || !t.selects(target) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if _, kept := is[name]; !kept {
			e := t.entryAbout(target, TypeIntent, now)
			e.Action, e.Intent = ActionRemoved, &Intent{name, was[name]}
			e.Writer = &Writer{Basis: inspect.BasisUnknown, Why: "Kubernetes records no removal"}
			t.emit(e)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(is)) {
		old, existed := was[name]
		if existed && intent.Equal(old, is[name]) {
			continue
		}
		e := t.entryAbout(target, TypeIntent, now)
		e.Action, e.Intent, e.Writer = ActionSet, &Intent{name, is[name]}, newWriter(writer.OfIntent(t.inv, before, after, name), consecutive)
		if existed {
			e.Previous = &old
		}
		t.emit(e)
	}
}

func newWriter(by writer.Writer, consecutive bool) *Writer {
	if by.Basis == writer.Recorded && !consecutive {
		return &Writer{Basis: inspect.BasisInferred, Name: by.Name, Why: "it wrote last, but others may have written during the gap"}
	}
	return &Writer{Manager: by.Manager, Basis: inspect.Basis(by.Basis), Name: by.Name, Why: by.Why}
}

func (t *tracker) watch(ref workload.Ref) *watched {
	if t.watched[ref] == nil {
		t.watched[ref] = &watched{}
	}
	return t.watched[ref]
}

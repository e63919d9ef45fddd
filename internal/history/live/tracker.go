package live

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/internal/decide/override"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/drops"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/history/writes"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// tracker turns a mirror's updates into entries. It does no I/O and reads no clock.
// update emits writes as they come, and examine emits states and findings.
type tracker struct {
	inv    *inventory.Inventory
	emit   func(*history.Entry)
	finder *writes.Finder
	drops  *drops.Follower

	// reported has each workload that has been reported and is not gone.
	reported map[workload.Ref]*reportedWorkload
	// touched are the workloads to examine next.
	touched sets.Set[workload.Ref]
	// due are the workloads to examine at a time.
	due map[workload.Ref]time.Time
	// changedAt has the workloads whose specs have changed of late.
	changedAt map[workload.Ref]time.Time
	// relabelled are the namespaces where selectors may have begun or ceased to overlap.
	relabelled sets.Set[string]
	lastGap    time.Time
	// unread is what the reports say could not be read.
	unread []inventory.Unread
	// missedFallsExpire is when the falls that could not be read at the start are too old to be drops. It is zero if there are none.
	missedFallsExpire time.Time
}

// reportedWorkload is what has been emitted about one workload.
type reportedWorkload struct {
	reportedState
	findings heldFindings
}

// reportedState is what a workload's last State had.
type reportedState struct {
	report    *inspect.Report
	overrides []override.Override
	remainder *override.Remainder
}

func newTracker(inv *inventory.Inventory, selects func(workload.Ref) bool, emit func(*history.Entry), now time.Time) *tracker {
	follower := drops.NewFollower(inv)
	emitWrite := func(e *history.Entry) {
		follower.Add(e)
		emit(e)
	}
	return &tracker{
		inv:        inv,
		emit:       emit,
		finder:     writes.NewFinder(inv, selects, emitWrite, now),
		drops:      follower,
		reported:   map[workload.Ref]*reportedWorkload{},
		touched:    sets.New[workload.Ref](),
		due:        map[workload.Ref]time.Time{},
		changedAt:  map[workload.Ref]time.Time{},
		relabelled: sets.New[string](),
		unread:     inv.Unread(),
	}
}

// addEarlierFalls takes the falls from before the watch, and notes a gap if some may be missing.
func (t *tracker) addEarlierFalls(falls *past.Falls, now time.Time) {
	t.drops.AddEarlier(falls.Series)
	if falls.Partial == "" {
		return
	}
	falls.AddGapTo(t.inv)
	t.unread = t.inv.Unread()
	t.missedFallsExpire = now.Add(drop.Window)
}

// expireMissedFalls forgets the gap of addEarlierFalls once the watch has itself seen all that can make a drop.
func (t *tracker) expireMissedFalls(now time.Time) {
	if t.missedFallsExpire.IsZero() || now.Before(t.missedFallsExpire) {
		return
	}
	t.missedFallsExpire = time.Time{}
	t.inv.ForgetUnread(past.FallsGap)
	t.noteUnread()
}

// begin reports every workload in scope at once, as "get" would. It carries on with the fights of the past.
func (t *tracker) begin(pastFights map[workload.Ref]*fight.Detector, now time.Time) {
	for _, ref := range t.inv.TopLevel() {
		if detector := pastFights[ref]; detector != nil {
			*t.finder.Follow(ref) = *detector
		}
		t.examineWorkload(ref, now, noHold)
	}
}

// update takes a mirror's update: it emits the writes, and marks the workloads to examine.
func (t *tracker) update(update mirror.Update) {
	isRelist := !update.Since.IsZero()
	if isRelist && update.Kind != workload.EventKind {
		t.noteRelist(update)
	}
	for _, change := range update.Changes {
		t.touchAffected(change.Before)
		t.touchAffected(change.After)
		t.noteRelabelling(change)
		t.noteSpecChange(change, update.Time)
		t.finder.Compare(writes.Step{Before: change.Before, After: change.After, Time: update.Time, HasGap: update.Listed})
		t.drops.Observe(change.After)
	}
	t.noteUnread()
}

// notePoll marks the workloads whose details a poll has read again.
func (t *tracker) notePoll(refs []workload.Ref) {
	t.touched.Insert(refs...)
	t.noteUnread()
}

// noteUnread marks every workload for examining if the set of unread resources has changed.
// It ignores the reasons, since the wording of an error varies from try to try.
func (t *tracker) noteUnread() {
	unread := t.inv.Unread()
	isSameResource := func(a, b inventory.Unread) bool { return a.Resource == b.Resource }
	if slices.EqualFunc(unread, t.unread, isSameResource) {
		return
	}
	t.unread = unread
	t.touched.Insert(t.inv.TopLevel()...)
}

// noteRelist emits a Gap for a kind whose watch could not be resumed. An outage that ended
// every watch leaves one Gap, and a further one only for a kind whose writes were missed.
func (t *tracker) noteRelist(update mirror.Update) {
	const oneOutage = 10 * time.Second
	isNewOutage := update.Time.Sub(t.lastGap) > oneOutage
	if !isNewOutage && !t.hasMissedWrites(update) {
		return
	}
	t.lastGap = update.Time
	why := "the watch of " + update.Kind.Resource + " could not be resumed"
	t.emit(history.NewGap(t.inv.Origin().Context, update.Since, update.Time, why))
}

// hasMissedWrites reports whether a relist found a change to a ServiceScale, or to a workload that is followed.
func (t *tracker) hasMissedWrites(relist mirror.Update) bool {
	if relist.Kind == workload.ServiceScaleKind {
		return len(relist.Changes) > 0
	}
	return slices.ContainsFunc(relist.Changes, func(change mirror.Change) bool {
		return change.Before != nil && t.finder.IsFollowed(change.Before.Metadata().Ref)
	})
}

// touchAffected marks for examining the workloads whose reports depend on an object. The object may be nil.
func (t *tracker) touchAffected(object workload.Object) {
	if object == nil {
		return
	}
	t.touched.Insert(object.Metadata().Ref, t.finder.TargetOf(object))
	// An autoscaler aimed at the wrong kind is reported on the workload of that name.
	if autoscaler, isAutoscaler := object.(*workload.Autoscaler); isAutoscaler {
		for _, kind := range workload.Kinds() {
			t.touched.Insert(kind.Ref(autoscaler.Namespace, autoscaler.Target.Name))
		}
	}
}

// noteRelabelling marks the namespace of a workload that was created or deleted, or gave its pods other labels.
func (t *tracker) noteRelabelling(change mirror.Change) {
	before, _ := change.Before.(*workload.Workload)
	after, _ := change.After.(*workload.Workload)
	isSameWorkload := before != nil && after != nil && before.UID == after.UID
	if isSameWorkload && maps.Equal(before.Template.Labels, after.Template.Labels) {
		return
	}
	for _, w := range []*workload.Workload{before, after} {
		if w != nil && !w.IsRevision() {
			t.relabelled.Insert(w.Namespace)
		}
	}
}

package past

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/writes"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/audit"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// auditedWorkload is one workload as the requests so far have left it, with the entries that they gave.
type auditedWorkload struct {
	subject inventory.Subject
	entries []*history.Entry
	// now is the time of the latest request.
	now time.Time

	// count and ready are nil while they are not known.
	count, ready *int32
	// uncounted are the changes since the count was last known.
	uncounted []*history.Entry
	// lastApplyWithoutCount is the last server-side apply that may have reset the count, or nil.
	lastApplyWithoutCount *audit.Request
	// countApplier is the field manager whose server-side apply last gave the count.
	countApplier string
	// deletedAt is when the workload was certainly deleted; zero again once it is seen.
	deletedAt   time.Time
	intents     map[string]v1alpha1.Intent
	autoscalers map[workload.Ref]*auditedAutoscaler
	fights      fight.Detector
}

// entriesOfRequests returns the entries that the requests of one workload, its ServiceScale and its autoscalers give.
// The requests must be sorted by time. It reorders them by resourceVersion where the log has that.
func entriesOfRequests(key history.Key, requests []*audit.Request) []*history.Entry {
	reorderByVersion(requests)
	a := &auditedWorkload{subject: subjectOf(key), intents: map[string]v1alpha1.Intent{}, autoscalers: autoscalersIn(requests)}
	for i, r := range requests {
		a.now = later(a.now, r.Time.Truncate(time.Millisecond))
		switch {
		case isOfServiceScale(r):
			a.addIntentEdits(r)
		case r.IsOfAutoscaler():
			a.addAutoscalerWrite(r)
		case isDeletion(r):
			a.addDeletion(r)
		case r.Effect == audit.MayClear:
			a.addApplyWithoutCount(r)
		case r.Effect != audit.Shows:
			a.addCountWrite(r)
		case !a.mayBeOutdated(requests, i):
			a.addShownCount(r)
		}
	}
	entries := slices.DeleteFunc(a.entries, changedNothing)
	var moves writes.Moves
	for _, e := range entries {
		moves.Add(e)
	}
	addCauses(entries, nil)
	return entries
}

func subjectOf(key history.Key) inventory.Subject {
	apiVersion := key.Group + "/v1"
	if kind := workload.KindOf(key.Ref); kind != nil {
		apiVersion = kind.APIVersion(kind.Versions[0])
	}
	return inventory.Subject{
		Metadata: inventory.Metadata{Namespace: key.Namespace, Name: key.Name},
		Context:  key.Context,
		Target:   v1alpha1.TargetRef{APIVersion: apiVersion, Kind: key.Kind, Name: key.Name},
	}
}

// changedNothing reports whether an entry is a scale that turned out to have left the count as it was.
func changedNothing(e *history.Entry) bool {
	return e.Type == history.TypeScaled && e.To != nil && ptr.Equal(e.From, e.To)
}

// mayBeOutdated reports whether the count that request i shows may be from before the last deletion or write.
func (a *auditedWorkload) mayBeOutdated(requests []*audit.Request, i int) bool {
	racedWithDeletion := a.now.Sub(a.deletedAt) <= lag
	if racedWithDeletion {
		return true
	}
	return !ptr.Equal(a.count, requests[i].Count) && overlapsWrite(requests, i)
}

// overlapsWrite reports whether request i is so close to a write of the count that the log does not show their order.
func overlapsWrite(requests []*audit.Request, i int) bool {
	r := requests[i]
	isNear := func(j int) bool { return j >= 0 && j < len(requests) && requests[j].Time.Sub(r.Time).Abs() <= lag }
	for _, direction := range []int{-1, 1} {
		for j := i + direction; isNear(j); j += direction {
			other := requests[j]
			writesCount := other.Effect == audit.Sets || other.Effect == audit.MaySet
			if writesCount && !isOrderKnown(r, other) {
				return true
			}
		}
	}
	return false
}

// isOrderKnown reports whether the log shows which of two requests took effect first.
func isOrderKnown(r, other *audit.Request) bool {
	if r.ResourceVersion != 0 && other.ResourceVersion != 0 {
		return true
	}
	// The margin allows for several API servers' clocks, or for a log that has only one time for a request.
	margin := 100 * time.Millisecond
	if r.Received.Equal(r.Time) {
		margin = time.Second
	}
	return other.Received.Sub(r.Time) > margin || r.Received.Sub(other.Time) > margin
}

// add appends an entry of the present time, and returns it to be filled in.
func (a *auditedWorkload) add(kind history.Type) *history.Entry {
	e := history.NewEntry(kind, a.subject, a.now)
	e.Source = history.SourceAuditLog
	a.entries = append(a.entries, e)
	return e
}

// addWrite appends and returns an entry for a write, with the request's ID and its sender as the writer.
func (a *auditedWorkload) addWrite(kind history.Type, r *audit.Request) *history.Entry {
	e := a.add(kind)
	e.AuditID = r.ID
	e.Writer = new(writer.OfRequest(senderOf(r)))
	return e
}

// addReset appends and returns a scale that a server-side apply may have made by leaving the count out.
func (a *auditedWorkload) addReset(apply *audit.Request) *history.Entry {
	e := a.add(history.TypeScaled)
	e.From = a.count
	e.AuditID = apply.ID
	e.Writer = new(writer.OfApplyWithoutCount(senderOf(apply)))
	return e
}

func (a *auditedWorkload) addCounts() {
	e := a.add(history.TypeCounts)
	e.To = a.count
	e.Ready = a.ready
}

func senderOf(r *audit.Request) writer.Request {
	return writer.Request{Manager: r.FieldManager, User: r.User, Impersonated: r.Impersonated, UserAgent: r.UserAgent, IsByHPA: r.IsByHPA()}
}

// addCountWrite adds the change of a request that created the workload, or that set or may have set
// its count. It adds nothing if the request wrote the count that the workload already had.
func (a *auditedWorkload) addCountWrite(r *audit.Request) {
	a.deletedAt = time.Time{}
	keepsCount := r.Effect != audit.Creates && r.Count != nil && ptr.Equal(a.count, r.Count)
	if r.IsApply {
		a.countApplier = r.FieldManager
	} else if !keepsCount {
		a.countApplier = ""
	}
	if keepsCount {
		return
	}

	e := a.addChange(r)
	a.count = r.Count
	a.lastApplyWithoutCount = nil
	if r.Count == nil {
		a.uncounted = append(a.uncounted, e)
		return
	}
	a.uncounted = nil
	a.addCounts()
	a.addToFight(e, r)
}

// addChange adds the creation or the scale that a request made.
func (a *auditedWorkload) addChange(r *audit.Request) *history.Entry {
	if r.Effect == audit.Creates {
		a.ready = nil
		a.fights = fight.Detector{}
		e := a.addWrite(history.TypeCreated, r)
		e.To = r.Count
		return e
	}
	e := a.addWrite(history.TypeScaled, r)
	e.From = a.count
	e.To = r.Count
	e.Possible = r.Effect == audit.MaySet && (e.From == nil || e.To == nil)
	return e
}

// addToFight counts a change towards a fight, and adds a round if one is on.
func (a *auditedWorkload) addToFight(change *history.Entry, r *audit.Request) {
	if change.From != nil {
		a.fights.Add(fight.Change{
			Time:        a.now,
			From:        *change.From,
			To:          *change.To,
			Writer:      change.Writer.Name,
			Sole:        r.IsByHPA() || r.FieldManager == v1alpha1.FieldManager,
			MayBeByHand: writer.MayBeByHand(*change.Writer),
		})
	}
	if seen, isOn := a.fights.Fight(a.now); isOn {
		round := newRound(a.subject, a.now, seen)
		round.Source = history.SourceAuditLog
		a.entries = append(a.entries, round)
	}
}

// addApplyWithoutCount adds any reset by a server-side apply that left the count out. Such an apply resets the
// count to 1 if its manager was the count's only owner, which only the response or a later request can show.
func (a *auditedWorkload) addApplyWithoutCount(r *audit.Request) {
	a.lastApplyWithoutCount = r
	ownedCount := a.countApplier != "" && a.countApplier == r.FieldManager
	if ownedCount {
		a.countApplier = ""
	}
	if r.Count != nil {
		a.addShownCount(r)
		return
	}
	if ownedCount && ptr.Deref(a.count, 1) != 1 {
		e := a.addReset(r)
		e.Possible = true
		a.count = nil
		a.uncounted = []*history.Entry{e}
	}
}

// addShownCount takes the count from a request that shows it without having written it, such as a
// status write. It completes the one change that lacked a count, or adds a scale that the log lacks.
func (a *auditedWorkload) addShownCount(r *audit.Request) {
	isCountKnown := a.count != nil
	hasNewReadiness := r.Ready != nil && !ptr.Equal(a.ready, r.Ready)
	switch {
	case len(a.uncounted) == 1:
		// Only this change can have led to the count. If the count before it is known too, no doubt is left.
		change := a.uncounted[0]
		change.To = r.Count
		change.Possible = change.Possible && change.From == nil
	case isCountKnown && *a.count != *r.Count:
		a.addUnloggedScale(r.Count)
	case isCountKnown && !hasNewReadiness:
		return
	}
	a.count = r.Count
	a.ready = cmp.Or(r.Ready, a.ready)
	a.uncounted = nil
	a.deletedAt = time.Time{}
	a.addCounts()
}

// addUnloggedScale adds a scale to a count that no request in the log has set.
func (a *auditedWorkload) addUnloggedScale(to *int32) {
	apply := a.lastApplyWithoutCount
	a.lastApplyWithoutCount = nil
	if apply != nil && *to == 1 {
		reset := a.addReset(apply)
		reset.To = to
		return
	}
	e := a.add(history.TypeScaled)
	e.From = a.count
	e.To = to
	e.Writer = new(writer.OfUnloggedWrite())
}

// addDeletion adds the entry of a request that deleted the workload, or may have, and forgets the counts.
func (a *auditedWorkload) addDeletion(r *audit.Request) {
	if !a.deletedAt.IsZero() {
		// While finalizers hold an object, it can be deleted again.
		return
	}
	if r.Effect == audit.Deletes {
		a.deletedAt = a.now
	}
	e := a.addWrite(history.TypeDeleted, r)
	e.Possible = r.Effect == audit.MayDelete
	a.count = nil
	a.ready = nil
	a.uncounted = nil
	a.lastApplyWithoutCount = nil
}

// addIntentEdits adds an entry for each intent that a request to the workload's ServiceScale set or removed.
func (a *auditedWorkload) addIntentEdits(r *audit.Request) {
	// A nil edit is a removal.
	edits := maps.Clone(r.Intents)
	for name := range a.intents {
		isLeftOut := r.RemainingIntents != nil && !r.RemainingIntents[name]
		if r.Effect == audit.Deletes || isLeftOut {
			edits[name] = nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		if edit := edits[name]; edit != nil {
			a.setIntent(r, name, *edit)
		} else {
			a.removeIntent(r, name)
		}
	}
}

// setIntent adds an entry for an intent that a request wrote, unless the log shows that it stayed the same.
// If the log has only the intent's name, the change is marked as possible.
func (a *auditedWorkload) setIntent(r *audit.Request, name string, in v1alpha1.Intent) {
	old := a.intents[name]
	if isLogged(in) && intent.Equal(old, in) {
		return
	}
	a.intents[name] = in
	e := a.addWrite(history.TypeIntent, r)
	e.Action = history.ActionSet
	e.Intent = &history.Intent{Name: name, Intent: in}
	e.Possible = !isLogged(in)
	if isLogged(in) && isLogged(old) {
		e.Previous = &old
	}
}

func (a *auditedWorkload) removeIntent(r *audit.Request, name string) {
	e := a.addWrite(history.TypeIntent, r)
	e.Action = history.ActionRemoved
	e.Intent = &history.Intent{Name: name, Intent: a.intents[name]}
	delete(a.intents, name)
}

// isLogged reports whether the log has an intent's fields, and not only its name.
func isLogged(in v1alpha1.Intent) bool { return !intent.Equal(in, v1alpha1.Intent{}) }

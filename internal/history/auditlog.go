package history

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/audit"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// OfAuditLog reads files, directories or "-", each after an optional "CLUSTER=". It refuses
// logs that would put two clusters on one timeline. With readiness it keeps every count of ready pods.
func OfAuditLog(ctx context.Context, paths []string, stdin io.Reader, q Query, readiness bool) (*Past, error) {
	log, err := audit.Read(ctx, paths, stdin, audit.Options{Wants: q.wants, Names: q.exactNames(), Readiness: readiness})
	if err != nil {
		return nil, err
	}
	past := &Past{Until: log.Last}
	groups := groupByWorkload(log.Requests)
	for _, key := range slices.SortedFunc(maps.Keys(groups), Key.Compare) {
		if !q.wants(key.Ref) {
			continue
		}
		line, err := newTimeline(key, groups[key])
		if err != nil {
			return nil, err
		}
		for _, part := range line.parts() {
			past.Entries = append(past.Entries, followRequests(key, part)...)
		}
		past.Partial = append(past.Partial, line.warnings...)
		if line.isUnchecked() && !log.HasControllers {
			past.Assumption = "The audit log has no UID that tells clusters apart, so it is read as the log of one."
		}
	}
	sortByTime(past.Entries)
	reach := Coverage{Source: SourceAuditLog, Since: log.First, Limit: "it has only what its policy logs"}
	if slices.ContainsFunc(past.Entries, func(e *Entry) bool { return e.Type == TypeScaled && e.To == nil }) {
		reach.Limit = "at level Metadata it has no counts, and any write of a workload is a possible change"
	}
	if log.Broken > 0 {
		past.Partial = append(past.Partial, fmt.Sprintf("left out %s that could not be read, the first at %s", text.Count(log.Broken, "line"), log.FirstBroken))
	}
	past.Coverage = []Coverage{reach}
	return past.narrowedTo(q, "the audit log"), nil
}

// groupByWorkload puts a ServiceScale's requests with its target's. Where the log never
// shows the target, that is the workload of the same name, as "adopt" has it.
func groupByWorkload(requests []*audit.Request) map[Key][]*audit.Request {
	groups, targets := map[Key][]*audit.Request{}, map[Key]workload.Ref{}
	for _, r := range requests {
		key := Key{r.Context, r.Ref}
		if !workload.ServiceScaleKind.Matches(r.Ref) {
			groups[key] = append(groups[key], r)
		} else if r.Target.Name != "" {
			targets[key] = workload.NewRef(r.Target.APIVersion, r.Target.Kind, r.Namespace, r.Target.Name)
		}
	}
	for _, r := range requests {
		if !workload.ServiceScaleKind.Matches(r.Ref) {
			continue
		}
		target, known := targets[Key{r.Context, r.Ref}]
		for _, kind := range workload.Kinds() {
			if ref := kind.Ref(r.Namespace, r.Name); !known && groups[Key{r.Context, ref}] != nil {
				target, known = ref, true
			}
		}
		key := Key{r.Context, cmp.Or(target, r.Ref)}
		groups[key] = append(groups[key], r)
	}
	return groups
}

// audited is one workload as the requests so far have left it.
type audited struct {
	key     Key
	entries []*Entry
	now     time.Time
	// count and ready are nil while they are not known.
	count, ready *int32
	// open are the changes since the count was last known, and cleared the last apply that may have reset it.
	open    []*Entry
	cleared *audit.Request
	// applier is the field manager whose server-side apply last gave the count.
	applier string
	// deleted is when it certainly was, until it is seen again.
	deleted time.Time
	intents map[string]v1alpha1.Intent
	fights  fight.Detector
}

func followRequests(key Key, requests []*audit.Request) []*Entry {
	inOrderWritten(requests)
	a := &audited{key: key, intents: map[string]v1alpha1.Intent{}}
	for i, r := range requests {
		a.now = later(a.now, r.Time.Truncate(time.Millisecond))
		switch {
		case workload.ServiceScaleKind.Matches(r.Ref):
			a.editIntents(r)
		case r.Effect == audit.Deletes, r.Effect == audit.MayDelete:
			a.delete(r)
		case r.Effect == audit.MayClear:
			a.applyWithoutCount(r)
		case r.Effect != audit.Shows:
			a.write(r)
		case a.now.Sub(a.deleted) <= lag:
			// It raced with the deletion.
		case ptr.Equal(a.count, r.Count) || !overlapsWrite(requests, i):
			a.observe(r)
		}
	}
	a.entries = slices.DeleteFunc(a.entries, func(e *Entry) bool { return e.Type == TypeScaled && e.To != nil && ptr.Equal(e.From, e.To) })
	nameIntents(a.entries, nil)
	return a.entries
}

// overlapsWrite is true if the log cannot tell on which side of a write a request was.
func overlapsWrite(requests []*audit.Request, i int) bool {
	// margin allows for several API servers' clocks, or for a log that has only one time for a request.
	r, margin := requests[i], 100*time.Millisecond
	if r.Began.Equal(r.Time) {
		margin = time.Second
	}
	for _, step := range []int{-1, 1} {
		for j := i + step; j >= 0 && j < len(requests) && requests[j].Time.Sub(r.Time).Abs() <= lag; j += step {
			other := requests[j]
			isOrdered := other.Sequence != 0 && r.Sequence != 0 || other.Began.Sub(r.Time) > margin || r.Began.Sub(other.Time) > margin
			if !isOrdered && (other.Effect == audit.Sets || other.Effect == audit.MaySet) {
				return true
			}
		}
	}
	return false
}

func (a *audited) add(kind Type) *Entry {
	e := &Entry{Time: Time{a.now}, Type: kind, Context: a.key.Context, Namespace: a.key.Namespace, Source: SourceAuditLog}
	e.Target = v1alpha1.TargetRef{Kind: a.key.Kind, Name: a.key.Name, APIVersion: a.key.Group + "/v1"}
	if kind := workload.KindOf(a.key.Ref); kind != nil {
		e.Target.APIVersion = kind.APIVersion(kind.Versions[0])
	}
	a.entries = append(a.entries, e)
	return e
}

func (a *audited) addWrite(kind Type, r *audit.Request) *Entry {
	e := a.add(kind)
	e.AuditID, e.Writer = r.ID, userOf(r)
	return e
}

func userOf(r *audit.Request) *Writer {
	w := &Writer{Manager: r.Manager, Basis: inspect.BasisRecorded, Name: cmp.Or(r.User, "an unnamed user"), User: r.User, Impersonated: r.Impersonated, UserAgent: r.UserAgent}
	if r.IsByHPA() {
		w.Name = anHPA
	} else if r.Impersonated != "" {
		w.Name += " as " + r.Impersonated
	}
	return w
}

func (a *audited) write(r *audit.Request) {
	isSame := r.Effect != audit.Creates && r.Count != nil && ptr.Equal(a.count, r.Count)
	if a.deleted = (time.Time{}); r.IsApply {
		a.applier = r.Manager
	} else if !isSame {
		a.applier = ""
	}
	if isSame {
		return
	}
	e := a.addWrite(TypeScaled, r)
	e.From, e.To, e.Possible = a.count, r.Count, r.Effect == audit.MaySet && (a.count == nil || r.Count == nil)
	if r.Effect == audit.Creates {
		e.Type, e.From, a.ready, a.fights = TypeCreated, nil, nil, fight.Detector{}
	}
	if a.count, a.cleared = r.Count, nil; r.Count == nil {
		a.open = append(a.open, e)
		return
	}
	a.open = nil
	a.noteCounts()
	if e.From != nil {
		a.fights.Add(fight.Change{Time: a.now, From: *e.From, To: *e.To, Writer: e.Writer.Name, Sole: r.IsByHPA() || r.Manager == v1alpha1.FieldManager})
	}
	if f, on := a.fights.Fight(a.now); on {
		round := a.add(TypeFinding)
		round.Action, round.Finding, round.until = ActionAppeared, new(fightFinding(f, "")), f.Until
	}
}

// applyWithoutCount leaves 1 if its manager owned the count alone, which only a later body can show.
func (a *audited) applyWithoutCount(r *audit.Request) {
	wasOwner := a.applier != "" && a.applier == r.Manager
	if a.cleared = r; wasOwner {
		a.applier = ""
	}
	if r.Count != nil {
		a.observe(r)
	} else if wasOwner && ptr.Deref(a.count, 1) != 1 {
		e := a.add(TypeScaled)
		e.From, e.Possible, e.AuditID, e.Writer = a.count, true, r.ID, clearerOf(r)
		a.count, a.open = nil, []*Entry{e}
	}
}

func clearerOf(r *audit.Request) *Writer {
	w := userOf(r)
	w.Basis, w.Manager, w.Why = inspect.BasisInferred, "", "its server-side apply left replicas out"
	return w
}

// observe takes a count that the request did not write.
func (a *audited) observe(r *audit.Request) {
	switch {
	case len(a.open) == 1:
		a.open[0].To, a.open[0].Possible = r.Count, a.open[0].Possible && a.open[0].From == nil
	case a.count != nil && *a.count != *r.Count:
		e := a.add(TypeScaled)
		e.From, e.To, e.Writer = a.count, r.Count, &Writer{Basis: inspect.BasisUnknown, Why: "the log has this count, but not the request that wrote it"}
		if a.cleared != nil && *r.Count == 1 {
			e.AuditID, e.Writer = a.cleared.ID, clearerOf(a.cleared)
		}
		a.cleared = nil
	case a.count != nil && (r.Ready == nil || ptr.Equal(a.ready, r.Ready)):
		return
	}
	a.count, a.ready, a.open, a.deleted = r.Count, cmp.Or(r.Ready, a.ready), nil, time.Time{}
	a.noteCounts()
}

func (a *audited) noteCounts() {
	e := a.add(TypeCounts)
	e.To, e.Ready = a.count, a.ready
}

func (a *audited) delete(r *audit.Request) {
	// While finalizers hold an object, it can be deleted again.
	if !a.deleted.IsZero() {
		return
	} else if r.Effect == audit.Deletes {
		a.deleted = a.now
	}
	e := a.addWrite(TypeDeleted, r)
	e.Possible, a.count, a.ready, a.open, a.cleared = r.Effect == audit.MayDelete, nil, nil, nil, nil
}

func (a *audited) editIntents(r *audit.Request) {
	edits := maps.Clone(r.Intents)
	for name := range a.intents {
		if r.Effect == audit.Deletes || r.Left != nil && !r.Left[name] {
			edits[name] = nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		in := edits[name]
		old, existed := a.intents[name]
		isLogged := in != nil && !intent.Equal(*in, v1alpha1.Intent{})
		if isLogged && existed && intent.Equal(old, *in) {
			continue
		}
		e := a.addWrite(TypeIntent, r)
		if in == nil {
			e.Action, e.Intent = ActionRemoved, &Intent{name, old}
			delete(a.intents, name)
			continue
		}
		e.Action, e.Intent, e.Possible, a.intents[name] = ActionSet, &Intent{name, *in}, !isLogged, *in
		if existed && isLogged && !intent.Equal(old, v1alpha1.Intent{}) {
			e.Previous = &old
		}
	}
}

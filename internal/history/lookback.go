package history

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

const (
	// few is the most workloads that are asked about one by one.
	few = 8
	// maxWalked bounds the lists of old versions in one cluster, each of which etcd may have to serve.
	maxWalked = 200
	walkTime  = 5 * time.Second
	// maxParallel bounds the requests at one time.
	maxParallel = 16
)

// lookBack reads the past of one cluster. The workloads of its inventory that are in scope are selected.
type lookBack struct {
	client *cluster.Client
	inv    *inventory.Inventory
	scope  *scope
	window time.Duration
	// walks is how many versions may be listed one by one. With none, only a write that no controller has seen yet gets its predecessor.
	walks int
	// lingers spends a second on what was deleted after the last write that the inventory has.
	lingers bool
}

// replayed is the old versions of one query.
type replayed struct {
	cluster.Query
	mirror.Replay
	err error
}

// read adds Events and Helm's records to the inventory, and the old versions to those.
func (l *lookBack) read(ctx context.Context) (*Past, error) {
	var err error
	var streams []replayed
	records := l.inv.Subset(l.inv.Workloads()...)
	parallel.Do(func() { streams = l.versions(ctx) }, func() {
		err = details.Read(ctx, l.client, records, details.Request{
			Topics: details.Changes, Workloads: records.Workloads(), Namespaces: l.scope.namespaces, Since: l.inv.Now().Add(-l.window),
		})
	})
	if err != nil {
		return nil, err
	}
	return l.conclude(records, streams), nil
}

func (l *lookBack) fromVersions(ctx context.Context) *Past { return l.conclude(l.inv, l.versions(ctx)) }

func (l *lookBack) versions(ctx context.Context) []replayed {
	streams := parallel.Map(maxParallel, l.queries(), func(q cluster.Query) replayed {
		s, newest := replayed{Query: q}, uint64(0)
		present := l.matching(q)
		for _, object := range present {
			newest = max(newest, object.Metadata().Sequence())
		}
		s.Replay, s.err = mirror.ReplayUpTo(ctx, l.client, q, newest, l.lingers && (q.FieldSelector == "" || len(present) == 0))
		s.addUnchanged(present)
		return s
	})
	ctx, cancel := context.WithTimeout(ctx, walkTime)
	defer cancel()
	if len(l.inv.Workloads()) <= few && (l.scope.isNamed() || !slices.Contains(l.scope.namespaces, "")) {
		l.walkBack(ctx, streams)
		return streams
	}
	return parallel.Map(maxParallel, streams, func(s replayed) replayed {
		if s.Namespace != "" {
			s.addPredecessors(ctx, l.client)
		}
		return s
	})
}

// queries are by name where that is possible, since the server then filters for us.
func (l *lookBack) queries() (queries []cluster.Query) {
	kinds := slices.DeleteFunc(append(workload.Kinds(), workload.ServiceScaleKind), func(kind *workload.Kind) bool {
		return l.inv.NotServed(kind) || !l.inv.WasListed(kind)
	})
	add := func(q cluster.Query) {
		if q.Kind == workload.ReplicaSet && q.FieldSelector == "" {
			q.LabelSelector = "!pod-template-hash,!rollouts-pod-template-hash"
		}
		if slices.Contains(kinds, q.Kind) && !slices.Contains(queries, q) {
			queries = append(queries, q)
		}
	}
	if !l.scope.isNamed() || len(l.scope.named)+len(l.scope.gone) > few {
		for _, namespace := range l.scope.namespaces {
			for _, q := range (cluster.Query{Namespace: namespace}).For(kinds...) {
				add(q)
			}
		}
		return queries
	}
	for _, ref := range l.inv.Workloads() {
		add(cluster.Named(workload.KindOf(ref), ref.Namespace, ref.Name))
		if serviceScale := l.inv.ServiceScale(ref); serviceScale != nil {
			add(cluster.Named(workload.ServiceScaleKind, ref.Namespace, serviceScale.Name))
		} else if l.lingers {
			// It may have been released.
			add(cluster.Named(workload.ServiceScaleKind, ref.Namespace, ref.Name))
		}
	}
	for _, name := range l.scope.gone {
		for _, kind := range kinds {
			add(cluster.Named(kind, name.Namespace, name.Name))
		}
	}
	return queries
}

// matching returns the workloads and ServiceScales of a query as they are now.
func (l *lookBack) matching(q cluster.Query) (objects []workload.Object) {
	selector, _ := labels.Parse(q.LabelSelector)
	for object := range inventory.Each[workload.Object](l.inv) {
		meta := object.Metadata()
		if w, ok := object.(*workload.Workload); ok && w.IsRevision() {
			continue
		}
		isNamed := q.FieldSelector == "" || q.FieldSelector == cluster.Named(q.Kind, "", meta.Name).FieldSelector
		if q.Kind.Matches(meta.Ref) && cmp.Or(q.Namespace, meta.Namespace) == meta.Namespace && isNamed && selector.Matches(meta.Labels) {
			objects = append(objects, object)
		}
	}
	return objects
}

// addUnchanged adds the objects that no write has touched since the replay began.
func (s *replayed) addUnchanged(present []workload.Object) {
	oldest := s.oldest()
	for _, object := range present {
		if _, written := oldest[object.Metadata().Ref]; !written {
			s.Versions = append(s.Versions, mirror.Version{Object: object})
		}
	}
}

// oldest has the index of each object's oldest version.
func (s *replayed) oldest() map[workload.Ref]int {
	oldest := map[workload.Ref]int{}
	for i, v := range s.Versions {
		if j, seen := oldest[v.Metadata().Ref]; !seen || v.Metadata().Sequence() < s.Versions[j].Metadata().Sequence() {
			oldest[v.Metadata().Ref] = i
		}
	}
	return oldest
}

// addPredecessors gets with one list what each first write in the replay changed.
func (s *replayed) addPredecessors(ctx context.Context, client *cluster.Client) {
	oldest := s.oldest()
	maps.DeleteFunc(oldest, func(_ workload.Ref, i int) bool { return s.Versions[i].Type != watch.Modified })
	if len(oldest) == 0 {
		return
	}
	// Without them, a first write is at most a possible change.
	listed, _ := mirror.ListAt(ctx, client, s.Query, s.From)
	for _, v := range listed {
		if _, lacks := oldest[v.Metadata().Ref]; lacks {
			s.Versions = append(s.Versions, v)
		}
	}
}

func (l *lookBack) walkBack(ctx context.Context, streams []replayed) {
	type walk struct {
		stream  *replayed
		from    int
		earlier []mirror.Version
		isFirst bool
	}
	var walks []*walk
	for i := range streams {
		for _, from := range streams[i].oldest() {
			if v := streams[i].Versions[from]; v.Type != watch.Added && l.isInScope(v.Object) {
				walks = append(walks, &walk{stream: &streams[i], from: from})
			}
		}
	}
	since := l.inv.Now().Add(-l.window)
	isEnough := func(object workload.Object) bool {
		w, isWorkload := object.(*workload.Workload)
		return (!isWorkload || w.Observed) && (l.walks == 0 || object.Metadata().Updated.Before(since))
	}
	parallel.Each(maxParallel, walks, func(w *walk) {
		w.earlier, w.isFirst = mirror.WalkBack(ctx, l.client, w.stream.Versions[w.from].Object, max(l.walks/len(walks), 1), isEnough)
	})
	for _, w := range walks {
		if w.isFirst && len(w.earlier) > 0 {
			w.earlier[0].Type = watch.Added
		} else if w.isFirst {
			w.stream.Versions[w.from].Type = watch.Added
		}
		w.stream.Versions = append(w.stream.Versions, w.earlier...)
	}
}

func (l *lookBack) isInScope(object workload.Object) bool {
	ref := object.Metadata().Ref
	if serviceScale, ok := object.(*workload.ServiceScale); ok {
		ref = serviceScale.Target()
	}
	return l.inv.IsSelected(ref) || slices.ContainsFunc(l.scope.gone, func(name snapshot.Name) bool { return isCalled(ref, name) })
}

// conclude is pure. records has the selected workloads, with their Events and Helm's revisions.
func (l *lookBack) conclude(records *inventory.Inventory, streams []replayed) *Past {
	var versions []mirror.Version
	for _, s := range streams {
		versions = append(versions, s.Versions...)
	}
	past := &Past{Until: l.client.Now(), fights: map[workload.Ref]fight.Detector{}, records: records}
	for _, v := range versions {
		past.Until = later(past.Until, v.Metadata().Updated)
	}
	all := date(versions, past.Until)
	r := replayVersions(l.inv, l.scope, all)
	for ref, w := range r.watched {
		past.fights[ref] = w.fights
	}
	past.Entries = merge(records, r.entries, r.oldest)
	past.keep(l.window)
	reach := l.reachOfVersions(streams, all, r.oldest, past)
	past.Coverage = append([]Coverage{reach}, reachOfRecords(records)...)
	if reach.Since.After(past.Since) {
		gap := &Entry{
			Time: Time{reach.Since}, Since: Time{past.Since}, Type: TypeGap, Context: l.inv.Origin().Context, Source: SourceVersions,
			Message: "the API server has no older versions, and Events and Helm's records show only some changes",
		}
		past.Entries = append([]*Entry{gap}, past.Entries...)
		sortByTime(past.Entries)
	}
	return past
}

// reachOfVersions is the time since which no workload in scope has had a change that the versions lack.
func (l *lookBack) reachOfVersions(streams []replayed, versions []dated, oldest map[workload.Ref]time.Time, past *Past) Coverage {
	reach := Coverage{Source: SourceVersions, Since: past.Since}
	// A replay is whole from its first write on, whichever object that was of.
	began := map[*workload.Kind]time.Time{}
	created := map[workload.Ref]bool{}
	for _, s := range streams {
		if s.err != nil && reach.Limit == "" {
			reach.Limit = "those of " + s.Kind.Resource + " could not be replayed: " + mirror.Reason(s.err)
		}
	}
	for _, v := range versions {
		ref := v.Metadata().Ref
		if kind := workload.KindOf(ref); v.Type != "" && began[kind].IsZero() && v.isReplayed(streams) {
			began[kind] = v.at
		}
		created[ref] = created[ref] || v.Type == watch.Added && v.at.Equal(oldest[ref])
	}
	// What was deleted before the replay began has left nothing to walk back from.
	mayLackDeleted := !l.scope.isNamed() || len(l.scope.gone) > 0
	for ref, since := range oldest {
		if mayLackDeleted = mayLackDeleted || created[ref]; !created[ref] {
			reach.Since = later(reach.Since, earlier(since, began[workload.KindOf(ref)]))
		}
	}
	for _, ref := range l.inv.Workloads() {
		if workload.KindOf(ref) == nil {
			reach.Since, reach.Limit = past.Until, "those of a "+ref.Kind+" are not read"
		}
	}
	switch {
	case reach.Limit != "":
	case reach.Since.After(past.Since):
		reach.Limit = "earlier changes may be missing"
	case mayLackDeleted:
		reach.Limit = "workloads that have been deleted may be missing"
	}
	return reach
}

// isReplayed is false for a version that was listed.
func (v *dated) isReplayed(streams []replayed) bool {
	return slices.ContainsFunc(streams, func(s replayed) bool {
		return s.err == nil && s.FieldSelector == "" && s.Kind.Matches(v.Metadata().Ref) && v.Metadata().Sequence() > s.From
	})
}

package past

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

const (
	// fewWorkloads is the most workloads that are asked about one by one.
	fewWorkloads = 8
	// maxLists bounds the lists of old versions in one cluster, each of which etcd may have to serve.
	maxLists = 200
	// maxListsForMove bounds the lists that look for an autoscaler's bounds before a move. An HPA writes its status four times a minute.
	maxListsForMove = 40
	// etcdReach is how long etcd keeps a version, at most, by default.
	etcdReach = 10 * time.Minute
	// listTimeout bounds the time for all of those lists.
	listTimeout = 5 * time.Second
	// maxParallel bounds the requests at one time.
	maxParallel = 16
)

// stream is the old versions of the objects that one query matches.
type stream struct {
	cluster.Query
	mirror.Replay
	// err says why the versions could not be replayed.
	err error
}

// readVersions returns the old versions of the workloads in scope, their ServiceScales and their autoscalers. It replays
// what the API server's watch cache has, and then lists what came before, as far as that is cheap.
func (l *lookBack) readVersions(ctx context.Context) []stream {
	streams := parallel.Map(maxParallel, l.queries(), func(query cluster.Query) stream { return l.replay(ctx, query) })

	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	isWholeCluster := !l.scope.HasOnlyNames() && slices.Contains(l.scope.Namespaces, metav1.NamespaceAll)
	if len(l.inv.Workloads()) <= fewWorkloads && !isWholeCluster {
		l.walkBack(ctx, streams)
		return streams
	}
	streams = parallel.Map(maxParallel, streams, func(s stream) stream {
		if s.Namespace != metav1.NamespaceAll {
			s.addPredecessors(ctx, l.client)
		}
		return s
	})
	if l.findsFalls {
		l.walkBackFromFalls(ctx, streams)
	}
	return streams
}

// queries returns what to replay. They are by name where that is possible, since the server then filters for us.
func (l *lookBack) queries() []cluster.Query {
	kinds := l.readableKinds()
	var wanted []cluster.Query
	if l.scope.HasOnlyNames() && l.scope.NameCount() <= fewWorkloads {
		wanted = l.queriesByName(kinds)
	} else {
		wanted = l.queriesByNamespace(kinds)
	}
	var queries []cluster.Query
	for _, query := range wanted {
		if slices.Contains(kinds, query.Kind) && !slices.Contains(queries, query) {
			queries = append(queries, query)
		}
	}
	return queries
}

// readableKinds returns the kinds, of workloads and of what sizes them, that the cluster serves and the user may list.
func (l *lookBack) readableKinds() []*workload.Kind {
	kinds := slices.Concat(workload.Kinds(), workload.RelatedKinds())
	return slices.DeleteFunc(kinds, func(kind *workload.Kind) bool { return l.inv.NotServed(kind) || !l.inv.WasListed(kind) })
}

func (l *lookBack) queriesByNamespace(kinds []*workload.Kind) []cluster.Query {
	const notARevision = "!pod-template-hash,!rollouts-pod-template-hash"
	var queries []cluster.Query
	for _, namespace := range l.scope.Namespaces {
		for _, query := range (cluster.Query{Namespace: namespace}).For(kinds...) {
			if query.Kind == workload.ReplicaSet {
				query.LabelSelector = notARevision
			}
			queries = append(queries, query)
		}
	}
	return queries
}

func (l *lookBack) queriesByName(kinds []*workload.Kind) []cluster.Query {
	var queries []cluster.Query
	for _, ref := range l.inv.Workloads() {
		queries = append(queries, cluster.Named(workload.KindOf(ref), ref.Namespace, ref.Name))
		if serviceScale := l.inv.ServiceScale(ref); serviceScale != nil {
			queries = append(queries, cluster.Named(workload.ServiceScaleKind, ref.Namespace, serviceScale.Name))
		} else if l.waitForDeletes {
			// The workload may have been released.
			queries = append(queries, cluster.Named(workload.ServiceScaleKind, ref.Namespace, ref.Name))
		}
		for _, autoscaler := range l.inv.AutoscalersOf(ref) {
			if object := writer.BoundsObject(l.inv, autoscaler); object != nil {
				queries = append(queries, cluster.Named(workload.KindOf(object.Ref), ref.Namespace, object.Name))
			}
		}
	}
	for _, name := range l.scope.Missing {
		for _, kind := range kinds {
			queries = append(queries, cluster.Named(kind, name.Namespace, name.Name))
		}
	}
	return queries
}

// replay returns the versions of a query that the watch cache has, up to the present ones.
func (l *lookBack) replay(ctx context.Context, query cluster.Query) stream {
	present := l.presentObjects(query)
	var newestResourceVersion uint64
	for _, object := range present {
		newestResourceVersion = max(newestResourceVersion, object.Metadata().ResourceVersionNumber())
	}
	// If a query is for one name and that object is there, no deletion can come after its present version.
	mayEndInDeletion := query.FieldSelector == "" || len(present) == 0
	s := stream{Query: query}
	s.Replay, s.err = mirror.ReplayUpTo(ctx, l.client, query, newestResourceVersion, l.waitForDeletes && mayEndInDeletion)
	s.addUnchanged(present)
	return s
}

// presentObjects returns the objects of a query as they are now.
func (l *lookBack) presentObjects(query cluster.Query) []workload.Object {
	selector, _ := labels.Parse(query.LabelSelector)
	var objects []workload.Object
	for object := range inventory.Each[workload.Object](l.inv) {
		if w, isWorkload := object.(*workload.Workload); isWorkload && w.IsRevision() {
			continue
		}
		meta := object.Metadata()
		if matchesRef(query, meta.Ref) && selector.Matches(meta.Labels) {
			objects = append(objects, object)
		}
	}
	return objects
}

// matchesRef reports whether an object has the kind, the namespace and any name that a query asks for.
func matchesRef(query cluster.Query, ref workload.Ref) bool {
	isInNamespace := query.Namespace == metav1.NamespaceAll || query.Namespace == ref.Namespace
	if !isInNamespace || !query.Kind.Matches(ref) {
		return false
	}
	return query.FieldSelector == "" || query.FieldSelector == cluster.Named(query.Kind, "", ref.Name).FieldSelector
}

// addUnchanged adds the present objects that no write has touched since the replay began.
func (s *stream) addUnchanged(present []workload.Object) {
	oldest := s.oldestVersions()
	for _, object := range present {
		if _, wasWritten := oldest[object.Metadata().Ref]; !wasWritten {
			s.Versions = append(s.Versions, mirror.Version{Object: object})
		}
	}
}

// oldestVersions returns, for each object, the index of its version with the lowest resourceVersion.
func (s *stream) oldestVersions() map[workload.Ref]int {
	oldest := map[workload.Ref]int{}
	for i, version := range s.Versions {
		meta := version.Metadata()
		known, isKnown := oldest[meta.Ref]
		if !isKnown || meta.ResourceVersionNumber() < s.Versions[known].Metadata().ResourceVersionNumber() {
			oldest[meta.Ref] = i
		}
	}
	return oldest
}

// addPredecessors adds, with one list, the version that each object had before its first write in the replay.
func (s *stream) addPredecessors(ctx context.Context, client *cluster.Client) {
	lacking := sets.New[workload.Ref]()
	for ref, i := range s.oldestVersions() {
		if s.Versions[i].Type == watch.Modified {
			lacking.Insert(ref)
		}
	}
	if len(lacking) == 0 {
		return
	}
	// If the list fails, a first write is at most a possible change.
	listed, _ := mirror.ListAt(ctx, client, s.Query, s.From)
	for _, version := range listed {
		if lacking.Has(version.Metadata().Ref) {
			s.Versions = append(s.Versions, version)
		}
	}
}

// walk is the search for the versions of one object from before a replay began.
type walk struct {
	stream *stream
	// start is the index in the stream of the object's oldest version.
	start int
	// lists is the most that it may make.
	lists int
	// found is oldest first.
	found []mirror.Version
	// reachedCreation is set if the object has no version before those that are known.
	reachedCreation bool
}

func (w *walk) from() workload.Object { return w.stream.Versions[w.start].Object }

// walkBack adds to the streams the earlier versions of each object in scope, with a list for each version.
func (l *lookBack) walkBack(ctx context.Context, streams []stream) {
	walks := l.planWalks(streams)
	l.shareLists(walks)
	l.takeWalks(ctx, walks)
}

// shareLists gives each walk its part of the lists. Where no older versions were
// asked for, each has one, and the autoscalers that were edited lately share the rest.
func (l *lookBack) shareLists(walks []*walk) {
	var toMoves []*walk
	for _, w := range walks {
		w.lists = max(l.maxLists/len(walks), 1)
		_, isAutoscaler := w.from().(*workload.Autoscaler)
		if isAutoscaler && l.maxLists == 0 && !l.isOldEnough(w.from()) {
			toMoves = append(toMoves, w)
		}
	}
	spare := max(maxLists-len(walks), 0)
	for _, w := range toMoves {
		w.lists = min(w.lists+spare/len(toMoves), maxListsForMove)
	}
}

// takeWalks makes the lists of some walks, and adds what they find to their streams.
func (l *lookBack) takeWalks(ctx context.Context, walks []*walk) {
	parallel.Each(maxParallel, walks, func(w *walk) {
		w.found, w.reachedCreation = mirror.WalkBack(ctx, l.client, w.from(), w.lists, l.isOldEnough)
	})
	for _, w := range walks {
		w.addToStream()
	}
}

// planWalks returns a walk of one list for each object in scope whose creation is not in its stream.
func (l *lookBack) planWalks(streams []stream) []*walk {
	var walks []*walk
	for i := range streams {
		s := &streams[i]
		for _, start := range s.oldestVersions() {
			oldest := s.Versions[start]
			if oldest.Type != watch.Added && l.isInScope(oldest.Object) {
				walks = append(walks, &walk{stream: s, start: start, lists: 1})
			}
		}
	}
	return walks
}

// isOldEnough reports whether a walk can stop at a version. The controller must have observed the version.
// It must also be from before the window, unless maxLists is 0, which asks for no older versions.
func (l *lookBack) isOldEnough(object workload.Object) bool {
	if w, isWorkload := object.(*workload.Workload); isWorkload && !w.Observed {
		// This write may have changed the count, which only the version before can show.
		return false
	}
	if autoscaler, isAutoscaler := object.(*workload.Autoscaler); isAutoscaler && l.maxLists == 0 {
		// Only the version before a move has the earlier bounds.
		return l.inv.Now().Sub(lastMoveOf(autoscaler)) > etcdReach
	}
	return l.maxLists == 0 || object.Metadata().Updated.Before(l.since())
}

// addToStream appends the versions that were found. If the walk reached the object's creation, it marks the oldest as Added.
func (w *walk) addToStream() {
	if w.reachedCreation {
		oldest := &w.stream.Versions[w.start]
		if len(w.found) > 0 {
			oldest = &w.found[0]
		}
		oldest.Type = watch.Added
	}
	w.stream.Versions = append(w.stream.Versions, w.found...)
}

// isInScope reports whether an object is a workload in scope, or the ServiceScale or the autoscaler of one.
func (l *lookBack) isInScope(object workload.Object) bool {
	ref := object.Metadata().Ref
	if autoscaler, isAutoscaler := object.(*workload.Autoscaler); isAutoscaler {
		if autoscaler.IsRunByKEDA() {
			return false
		}
		ref = autoscaler.Target
		object = l.inv.Get(ref)
	}
	if serviceScale, isServiceScale := object.(*workload.ServiceScale); isServiceScale {
		ref = serviceScale.Target()
	}
	return l.inv.IsSelected(ref) || l.scope.HasMissingName(ref)
}

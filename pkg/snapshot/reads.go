package snapshot

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/fields"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/mirror"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

const maxParallelGets = 16

// readFollowUps is the second round: what could not be asked for until the
// workloads were known.
func (l *loader) readFollowUps(ctx context.Context) (err error) {
	queries, owners := l.followUps()
	var found []workload.Object
	parallel.Do(func() { err = mirror.New(l.client, l.inv, queries...).List(ctx) }, func() {
		found = parallel.Map(maxParallelGets, owners, func(ref workload.Ref) workload.Object {
			// An owner that cannot be read is only not described.
			owner, _ := l.client.GetOwner(ctx, ref)
			return owner
		})
	})
	l.inv.Put(slices.DeleteFunc(found, func(owner workload.Object) bool { return owner == nil })...)
	return cmp.Or(err, ctx.Err())
}

func (l *loader) followUps() (queries []cluster.Query, owners []workload.Ref) {
	shortOfPods := map[*workload.Kind]bool{}
	for _, ref := range l.inv.Selected() {
		w := l.inv.Workload(ref)
		if w == nil {
			continue
		}
		if w.HasReplicaSets() && l.readsReplicaSetsLater() {
			queries = append(queries, cluster.ReplicaSetsOf(w))
		}
		if l.opts.Depth == DepthDetail {
			queries = append(queries, l.details(w)...)
			if w.Controller != nil && workload.KindOf(w.Controller.Ref) == nil {
				owners = append(owners, w.Controller.Ref)
			}
		}
		if w.Current < w.Replicas {
			shortOfPods[workload.KindOf(ref)] = true
		}
	}
	for _, kind := range workload.Kinds() {
		if kind.FailsInEvents && shortOfPods[kind] && l.opts.Depth == DepthFindings {
			for _, namespace := range l.namespaces() {
				queries = append(queries, cluster.FailedCreates(kind, namespace))
			}
		}
	}
	return queries, owners
}

func (l *loader) details(w *workload.Workload) (queries []cluster.Query) {
	// By name alone, which covers an HPA and a ServiceScale called like their target.
	names := []string{w.Name}
	for _, a := range l.inv.AutoscalersOf(w.Ref) {
		names = append(names, a.Name)
	}
	if serviceScale := l.inv.ServiceScale(w.Ref); serviceScale != nil {
		names = append(names, serviceScale.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		about := fields.OneTermEqualSelector("involvedObject.name", name)
		queries = append(queries, cluster.Query{Kind: workload.EventKind, Namespace: w.Namespace, FieldSelector: about.String()})
	}
	if selector := w.Selector().String(); selector != "" {
		queries = append(queries, cluster.Query{Kind: workload.PodKind, Namespace: w.Namespace, LabelSelector: selector})
	}
	return queries
}

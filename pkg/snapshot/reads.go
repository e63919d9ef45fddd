package snapshot

import (
	"cmp"
	"context"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
)

const maxParallelGets = 16

// readFollowUps reads what could not be asked for until the workloads were known.
func (l *loader) readFollowUps(ctx context.Context) (err error) {
	request := details.Request{Topics: l.opts.Depth.Topics(), Workloads: l.inv.Workloads(), Namespaces: l.namespaces()}
	var owners []workload.Ref
	for _, ref := range l.inv.Workloads() {
		w := l.inv.Workload(ref)
		if w == nil {
			continue
		}
		if w.HasReplicaSets() && l.readsReplicaSetsLater() {
			request.With = append(request.With, cluster.ReplicaSetsOf(w))
		}
		if l.opts.Depth == DepthDetail && w.Selector().String() != "" {
			request.With = append(request.With, cluster.Query{Kind: workload.PodKind, Namespace: w.Namespace, LabelSelector: w.Selector().String()})
		}
		if request.Topics&details.Detail != 0 && w.Controller != nil && workload.KindOf(w.Controller.Ref) == nil {
			owners = append(owners, w.Controller.Ref)
		}
	}
	var found []workload.Object
	parallel.Do(func() { err = details.Read(ctx, l.client, l.inv, request) }, func() {
		found = parallel.Map(maxParallelGets, owners, func(ref workload.Ref) workload.Object {
			// An owner that cannot be read is only not described.
			owner, _ := l.client.GetOwner(ctx, ref)
			return owner
		})
	})
	l.inv.Put(slices.DeleteFunc(found, func(owner workload.Object) bool { return owner == nil })...)
	return cmp.Or(err, ctx.Err())
}

package snapshot

import (
	"cmp"
	"context"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
)

const maxParallelGets = 16

// readFollowUps reads what could not be asked for until the workloads were picked.
func (l *loader) readFollowUps(ctx context.Context) error {
	if l.opts.Internal.ForOverrides {
		return details.Read(ctx, l.client, l.inv, l.requestAboutOverridden())
	}
	request := details.Request{Topics: l.opts.Depth.Topics(), Workloads: l.inv.Workloads(), Namespaces: l.opts.namespaces()}
	if l.opts.Internal.ForWrite {
		request.Topics |= l.topicsOfPlan()
	}
	var ownerRefs []workload.Ref
	for _, ref := range request.Workloads {
		w := l.inv.Workload(ref)
		if w == nil {
			continue
		}
		request.With = append(request.With, l.queriesAbout(w)...)
		hasOwnerOfOtherKind := w.Controller != nil && workload.KindOf(w.Controller.Ref) == nil
		if hasOwnerOfOtherKind && request.Topics&details.Detail != 0 {
			ownerRefs = append(ownerRefs, w.Controller.Ref)
		}
	}

	var detailsErr error
	var owners []workload.Object
	parallel.Do(
		func() { detailsErr = details.Read(ctx, l.client, l.inv, request) },
		func() { owners = l.getOwners(ctx, ownerRefs) },
	)
	l.inv.Put(owners...)
	noteUnreadReleases(l.inv, l.opts.Depth)
	return cmp.Or(detailsErr, ctx.Err())
}

// topicsOfPlan returns the details that the plan of a write depends on.
func (l *loader) topicsOfPlan() details.Topic {
	// Under the hold a write reads Helm's record only when it lets go, and so has the latest.
	if l.inv.HoldPolicy() == inventory.HoldInForce {
		return details.Sources
	}
	return details.Sources | details.Releases
}

// queriesAbout returns the queries for a workload's ReplicaSets, if the first round left them out, and at DepthDetail
// for all its pods.
func (l *loader) queriesAbout(w *workload.Workload) (queries []cluster.Query) {
	if w.HasReplicaSets() && l.skipsOwnedReplicaSets() {
		queries = append(queries, cluster.ReplicaSetsOf(w))
	}
	if l.opts.Depth != DepthDetail {
		return queries
	}
	if selector := w.Selector().String(); selector != "" {
		queries = append(queries, cluster.Query{Kind: workload.PodKind, Namespace: w.Namespace, LabelSelector: selector})
	}
	return queries
}

// getOwners returns the owners that can be read. An owner that cannot be read is no error: a report only lacks its
// count.
func (l *loader) getOwners(ctx context.Context, refs []workload.Ref) []workload.Object {
	owners := parallel.Map(maxParallelGets, refs, func(ref workload.Ref) workload.Object {
		owner, _ := l.client.GetOwner(ctx, ref)
		return owner
	})
	return slices.DeleteFunc(owners, func(owner workload.Object) bool { return owner == nil })
}

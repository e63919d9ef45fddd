package cluster

import (
	"context"
	"net/http"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Get reads one object, uncached.
func Get[T workload.Object](ctx context.Context, c *Client, ref workload.Ref) (Reply[T], error) {
	return call[T](ctx, c, workload.KindOf(ref), ref, func(e endpoint) *rest.Request {
		return c.request(http.MethodGet, e, ref.Namespace, ref.Name)
	})
}

// ReplicaSetsOf is the query for the ReplicaSets that a workload may control.
func ReplicaSetsOf(w *workload.Workload) Query {
	return Query{Kind: workload.ReplicaSet, Namespace: w.Namespace, LabelSelector: w.Selector().String()}
}

// Named is the query for one object.
func Named(kind *workload.Kind, namespace, name string) Query {
	return Query{Kind: kind, Namespace: namespace, FieldSelector: fields.OneTermEqualSelector("metadata.name", name).String()}
}

// FailedCreates is the query for the Events that tell of pods which workloads of a kind could not create.
func FailedCreates(kind *workload.Kind, namespace string) Query {
	about := fields.Set{"involvedObject.kind": kind.Name, "reason": "FailedCreate"}
	return Query{Kind: workload.EventKind, Namespace: namespace, FieldSelector: about.String()}
}

// For returns a copy of the query for each kind.
func (q Query) For(kinds ...*workload.Kind) (queries []Query) {
	for _, q.Kind = range kinds {
		queries = append(queries, q)
	}
	return queries
}

// ReadFamily reads a workload and then, for a Deployment, its ReplicaSets, so
// that they are at least as new as it is.
func (c *Client) ReadFamily(ctx context.Context, ref workload.Ref) (*inventory.Inventory, error) {
	reply, err := Get[*workload.Workload](ctx, c, ref)
	if err != nil {
		return nil, err
	}
	inv := inventory.New(c.origin, reply.Time)
	inv.MarkRead(workload.KindOf(ref))
	if workload.MayDrift(ref) {
		list, err := c.List(ctx, ReplicaSetsOf(reply.Object))
		if err != nil {
			return nil, err
		}
		inv.Put(list.Objects...)
		inv.MarkRead(workload.ReplicaSet)
	}
	inv.Put(reply.Object)
	return inv, nil
}

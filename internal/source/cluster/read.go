package cluster

import (
	"context"
	"net/http"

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

// ReadFamily reads a workload and then, for a Deployment, its ReplicaSets, so
// that the ReplicaSets are at least as new as the Deployment.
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

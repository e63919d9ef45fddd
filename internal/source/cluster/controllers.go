package cluster

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// HasController reports whether running controllers own all of a namespace, or at
// least each of the given workloads in it. A workload that could not be read is
// nil. With an error, the answer is not known.
func (c *Client) HasController(ctx context.Context, namespace string, workloads ...*workload.Workload) (bool, error) {
	return c.controllers.HasController(ctx, namespace, workloads...)
}

// LacksController reports that no running controller owns the workload, which may be nil.
// It is false if that cannot be found out.
func (c *Client) LacksController(ctx context.Context, namespace string, w *workload.Workload) bool {
	isRunning, err := c.HasController(ctx, namespace, w)
	return !isRunning && err == nil
}

var leaseEndpoint = endpoint{kind: &workload.Kind{Group: coordinationv1.GroupName, Resource: "leases"}, version: "v1"}

// leaseReader implements lease.Reader.
type leaseReader struct{ client *Client }

func (r leaseReader) Get(ctx context.Context, namespace, name string) (coordinationv1.Lease, error) {
	request := r.client.request(http.MethodGet, leaseEndpoint, namespace, name)
	return readOrEmpty[coordinationv1.Lease](ctx, r.client, request)
}

func (r leaseReader) List(ctx context.Context, namespace, labelSelector string) (coordinationv1.LeaseList, error) {
	request := r.client.collectionRequest(leaseEndpoint, Query{Namespace: namespace, LabelSelector: labelSelector})
	return readOrEmpty[coordinationv1.LeaseList](ctx, r.client, request)
}

func (r leaseReader) Now() time.Time { return r.client.Now() }

// readOrEmpty sends a request and decodes its JSON reply. It returns the zero value for a 404.
func readOrEmpty[T any](ctx context.Context, c *Client, request *rest.Request) (T, error) {
	var decoded T
	body, err := c.send(ctx, request)
	if apierrors.IsNotFound(err) {
		return decoded, nil
	}
	if err != nil {
		return decoded, err
	}
	err = json.Unmarshal(body, &decoded)
	return decoded, err
}

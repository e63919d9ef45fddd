package cluster

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// ServiceScaleReply is a ServiceScale as the server had it at a moment of its clock.
type ServiceScaleReply = Reply[*workload.ServiceScale]

// CreateServiceScale creates the object.
func (c *Client) CreateServiceScale(ctx context.Context, scale *v1alpha1.ServiceScale, w Write) (ServiceScaleReply, error) {
	data, err := json.Marshal(scale)
	if err != nil {
		return ServiceScaleReply{}, err
	}
	ref := workload.ServiceScaleKind.Ref(scale.Namespace, scale.Name)
	return call[*workload.ServiceScale](ctx, c, ref, func(e endpoint) *rest.Request {
		return w.request(c.request(http.MethodPost, e, scale.Namespace), runtime.ContentTypeJSON, data)
	})
}

// operation is one step of a JSON patch.
type operation[T any] struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value *T     `json:"value,omitempty"`
}

// jsonPatch collects operations, and the first error in encoding one.
type jsonPatch struct {
	operations []json.RawMessage
	err        error
}

func appendOperation[T any](patch *jsonPatch, op, path string, value *T) {
	data, err := json.Marshal(operation[T]{op, path, value})
	if patch.err == nil {
		patch.operations, patch.err = append(patch.operations, data), err
	}
}

func addIfSet[T any](patch *jsonPatch, path string, value *T) {
	if value != nil {
		appendOperation(patch, "add", path, value)
	}
}

// EditSpec replaces each intent whole. It tests the uid and not the
// resourceVersion, so orchestrators neither conflict nor lose each other's
// intents. A merge patch would keep an old intent's expiry.
func (c *Client) EditSpec(ctx context.Context, read *workload.ServiceScale, edit intent.Edit, w Write) (ServiceScaleReply, error) {
	const intents = "/spec/intents/"
	var patch jsonPatch
	appendOperation(&patch, "test", "/metadata/uid", &read.UID)
	if edit.IfUnchanged {
		appendOperation(&patch, "replace", "/metadata/resourceVersion", &read.ResourceVersion)
	}
	if edit.Annotations != nil {
		addIfSet(&patch, "/metadata/annotations", &edit.Annotations)
	}
	for _, name := range slices.Sorted(maps.Keys(edit.Set)) {
		addIfSet(&patch, intents+name, new(edit.Set[name]))
	}
	for _, name := range edit.Unset {
		// Adding it first makes the removal succeed when it is already gone.
		addIfSet(&patch, intents+name, &v1alpha1.Intent{})
		appendOperation[v1alpha1.Intent](&patch, "remove", intents+name, nil)
	}
	addIfSet(&patch, "/spec/minReplicas", edit.MinReplicas)
	addIfSet(&patch, "/spec/maxReplicas", edit.MaxReplicas)
	addIfSet(&patch, "/spec/suspend", edit.Suspend)
	if edit.Suspend != nil && !*edit.Suspend {
		appendOperation[bool](&patch, "remove", "/spec/suspend", nil)
	}
	reply, err := c.sendPatch(ctx, read, patch, w, read.Name)
	if apierrors.IsInvalid(err) {
		// A failed test is reported with no more detail than that.
		if now, getErr := Get[*workload.ServiceScale](ctx, c, read.Ref); getErr == nil && now.Object.UID != read.UID {
			return reply, ErrReplaced
		}
	}
	return reply, err
}

// WriteStatus replaces the status, if the object is still the version that was judged.
func (c *Client) WriteStatus(ctx context.Context, read *workload.ServiceScale, status v1alpha1.ServiceScaleStatus) (ServiceScaleReply, error) {
	var patch jsonPatch
	appendOperation(&patch, "replace", "/metadata/resourceVersion", &read.ResourceVersion)
	addIfSet(&patch, "/status", &status)
	return c.sendPatch(ctx, read, patch, Write{FieldManager: v1alpha1.FieldManager}, read.Name, "status")
}

func (c *Client) sendPatch(ctx context.Context, read *workload.ServiceScale, patch jsonPatch, w Write, path ...string) (ServiceScaleReply, error) {
	if patch.err != nil {
		return ServiceScaleReply{}, patch.err
	}
	data, err := json.Marshal(patch.operations)
	if err != nil {
		return ServiceScaleReply{}, err
	}
	return call[*workload.ServiceScale](ctx, c, read.Ref, func(e endpoint) *rest.Request {
		return w.request(c.request(http.MethodPatch, e, read.Namespace, path...), string(types.JSONPatchType), data)
	})
}

package cluster

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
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
	return call[*workload.ServiceScale](ctx, c, workload.ServiceScaleKind, ref, func(e endpoint) *rest.Request {
		return w.request(c.request(http.MethodPost, e, scale.Namespace), runtime.ContentTypeJSON, data)
	})
}

// operation is one step of a JSON patch.
type operation[T any] struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value *T     `json:"value"`
}

type jsonPatch []json.RawMessage

// addOperation does nothing for a nil value.
func addOperation[T any](patch *jsonPatch, op, path string, value *T) {
	if value != nil {
		data, _ := json.Marshal(operation[T]{op, path, value}) // The API's types always encode.
		*patch = append(*patch, data)
	}
}

// EditSpec replaces each intent whole. It tests the uid and not the
// resourceVersion, so orchestrators neither conflict nor lose each other's
// intents. A merge patch would keep an old intent's expiry.
func (c *Client) EditSpec(ctx context.Context, read *workload.ServiceScale, edit intent.Edit, w Write) (ServiceScaleReply, error) {
	const intents = "/spec/intents/"
	var patch jsonPatch
	addOperation(&patch, "test", "/metadata/uid", &read.UID)
	if edit.IfUnchanged || edit.Annotations != nil {
		addOperation(&patch, "replace", "/metadata/resourceVersion", &read.ResourceVersion)
	}
	if edit.Annotations != nil {
		addOperation(&patch, "add", "/metadata/annotations", new(labels.Merge(read.Annotations, edit.Annotations)))
	}
	for _, name := range slices.Sorted(maps.Keys(edit.Set)) {
		if edit.IfSameAuthors {
			testAuthor(&patch, intents+name, read.Spec.Intents, name)
		}
		addOperation(&patch, "add", intents+name, new(edit.Set[name]))
	}
	for _, name := range edit.Unset {
		// Adding it first makes the removal succeed when it is already gone.
		addOperation(&patch, "add", intents+name, &v1alpha1.Intent{})
		addOperation(&patch, "remove", intents+name, &v1alpha1.Intent{})
	}
	addOperation(&patch, "add", "/spec/minReplicas", edit.MinReplicas)
	addOperation(&patch, "add", "/spec/maxReplicas", edit.MaxReplicas)
	addOperation(&patch, "add", "/spec/suspend", edit.Suspend)
	if edit.Suspend != nil && !*edit.Suspend {
		addOperation(&patch, "remove", "/spec/suspend", edit.Suspend)
	}
	reply, err := c.sendPatch(ctx, read, patch, w, read.Name)
	if !apierrors.IsInvalid(err) {
		return reply, err
	}
	// A failed test is reported with no more detail than that.
	now, getErr := Get[*workload.ServiceScale](ctx, c, read.Ref)
	switch {
	case IsTransient(getErr):
		return reply, getErr
	case getErr != nil:
		return reply, err
	case now.Object.UID != read.UID:
		return reply, ErrReplaced
	case edit.IfSameAuthors && now.Object.Generation != read.Generation:
		return reply, Changed(read.Ref)
	}
	return reply, err
}

// testAuthor has the patch fail unless an intent is still absent, or still has the author that was read.
func testAuthor(patch *jsonPatch, path string, read map[string]v1alpha1.Intent, name string) {
	// A test for null passes where the path is absent.
	test := operation[string]{Op: "test", Path: path}
	if stored, exists := read[name]; exists {
		test.Path += "/author"
		if stored.Author != "" {
			test.Value = &stored.Author
		}
	}
	data, _ := json.Marshal(test) // Strings always encode.
	*patch = append(*patch, data)
}

// DisownIntents replaces managedFields with an entry for targetRef alone. With no entry
// at all, a server-side apply would take every field for someone else's.
func (c *Client) DisownIntents(ctx context.Context, read *workload.ServiceScale) (ServiceScaleReply, error) {
	entry := metav1.ManagedFieldsEntry{
		Manager: v1alpha1.FieldManager, Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: v1alpha1.APIVersion,
		FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:targetRef":{}}}`),
	}
	return Merge(ctx, c, read, Patch{ManagedFields: workload.ManagedFields{entry}}, Write{FieldManager: v1alpha1.FieldManager})
}

// WriteStatus replaces the status, if the object is still the version that was judged.
func (c *Client) WriteStatus(ctx context.Context, read *workload.ServiceScale, status v1alpha1.ServiceScaleStatus) (ServiceScaleReply, error) {
	var patch jsonPatch
	addOperation(&patch, "replace", "/metadata/resourceVersion", &read.ResourceVersion)
	addOperation(&patch, "add", "/status", &status)
	return c.sendPatch(ctx, read, patch, Write{FieldManager: v1alpha1.FieldManager}, read.Name, "status")
}

func (c *Client) sendPatch(ctx context.Context, read *workload.ServiceScale, patch jsonPatch, w Write, path ...string) (ServiceScaleReply, error) {
	data, err := json.Marshal(patch)
	if err != nil {
		return ServiceScaleReply{}, err
	}
	return call[*workload.ServiceScale](ctx, c, workload.ServiceScaleKind, read.Ref, func(e endpoint) *rest.Request {
		return w.request(c.request(http.MethodPatch, e, read.Namespace, path...), string(types.JSONPatchType), data)
	})
}

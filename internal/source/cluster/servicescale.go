package cluster

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// ServiceScaleReply is a ServiceScale, with the time of the server's reply.
type ServiceScaleReply = Reply[*workload.ServiceScale]

// CreateServiceScale creates the object.
func (c *Client) CreateServiceScale(ctx context.Context, scale *v1alpha1.ServiceScale, w Write) (ServiceScaleReply, error) {
	data, err := json.Marshal(scale)
	if err != nil {
		return ServiceScaleReply{}, err
	}
	ref := workload.ServiceScaleKind.Ref(scale.Namespace, scale.Name)
	return call[*workload.ServiceScale](ctx, c, workload.ServiceScaleKind, ref, func(e endpoint) *rest.Request {
		request := c.request(http.MethodPost, e, scale.Namespace)
		return w.addTo(request, runtime.ContentTypeJSON, data)
	})
}

// EditSpec applies an edit, which replaces each of its intents whole. It tests the uid and not the
// resourceVersion, so orchestrators neither conflict nor lose each other's intents. It sends a
// JSON patch, because a merge patch would keep an old intent's expiry.
func (c *Client) EditSpec(ctx context.Context, read *workload.ServiceScale, edit intent.Edit, w Write) (ServiceScaleReply, error) {
	reply, err := c.sendPatch(ctx, read, specPatch(read, edit), w, read.Name)
	if apierrors.IsInvalid(err) {
		return reply, c.explainInvalidEdit(ctx, read, edit, err)
	}
	return reply, err
}

const intentsPath = "/spec/intents/"

// specPatch returns the operations that make an edit, each after its preconditions.
func specPatch(read *workload.ServiceScale, edit intent.Edit) jsonPatch {
	var patch jsonPatch
	addOperation(&patch, "test", "/metadata/uid", &read.UID)
	// The annotations are replaced as a whole, so that is safe only at the resourceVersion that was read.
	// Replacing the resourceVersion, unlike testing it, makes a stale patch fail as a Conflict.
	if edit.IfUnchanged || edit.Annotations != nil {
		addOperation(&patch, "replace", "/metadata/resourceVersion", &read.ResourceVersion)
	}
	if edit.Annotations != nil {
		annotations := edit.ApplyAnnotations(read.Annotations)
		addOperation(&patch, "add", "/metadata/annotations", &annotations)
	}
	for _, name := range slices.Sorted(maps.Keys(edit.Set)) {
		if edit.IfSameAuthors {
			testAuthor(&patch, read, name)
		}
		addOperation(&patch, "add", intentsPath+name, new(edit.Set[name]))
	}
	for _, name := range edit.Unset {
		removeIfPresent(&patch, intentsPath+name, v1alpha1.Intent{})
	}
	if edit.MinReplicas != nil {
		addOperation(&patch, "add", "/spec/minReplicas", edit.MinReplicas)
	}
	if edit.MaxReplicas != nil {
		addOperation(&patch, "add", "/spec/maxReplicas", edit.MaxReplicas)
	}
	switch {
	case edit.Suspend == nil:
	case *edit.Suspend:
		addOperation(&patch, "add", "/spec/suspend", edit.Suspend)
	default:
		removeIfPresent(&patch, "/spec/suspend", false)
	}
	return patch
}

// testAuthor adds a test that fails the patch unless an intent is still absent, or still has the author that was read.
func testAuthor(patch *jsonPatch, read *workload.ServiceScale, name string) {
	stored, exists := read.Spec.Intents[name]
	switch {
	case !exists:
		testAbsent(patch, intentsPath+name)
	case stored.Author == "":
		testAbsent(patch, intentsPath+name+"/author")
	default:
		addOperation(patch, "test", intentsPath+name+"/author", &stored.Author)
	}
}

// explainInvalidEdit reads a ServiceScale again to see whether one of the patch's tests failed, which
// the server reports only as Invalid. It returns the error for that test, or else invalid itself.
func (c *Client) explainInvalidEdit(ctx context.Context, read *workload.ServiceScale, edit intent.Edit, invalid error) error {
	current, err := Get[*workload.ServiceScale](ctx, c, read.Ref)
	switch {
	case IsTransient(err):
		return err
	case err != nil:
		return invalid
	case current.Object.UID != read.UID:
		return ErrReplaced
	case edit.IfSameAuthors && current.Object.Generation != read.Generation:
		return Changed(read.Ref)
	}
	return invalid
}

// DisownIntents replaces managedFields with an entry for targetRef alone. With no entry
// at all, a server-side apply would take every field for someone else's.
func (c *Client) DisownIntents(ctx context.Context, read *workload.ServiceScale) (ServiceScaleReply, error) {
	entry := metav1.ManagedFieldsEntry{
		Manager:    v1alpha1.FieldManager,
		Operation:  metav1.ManagedFieldsOperationUpdate,
		APIVersion: v1alpha1.APIVersion,
		FieldsType: "FieldsV1",
		FieldsV1:   metav1.NewFieldsV1(`{"f:spec":{"f:targetRef":{}}}`),
	}
	patch := Patch{ManagedFields: workload.ManagedFields{entry}}
	return Merge(ctx, c, read, patch, Write{FieldManager: v1alpha1.FieldManager})
}

// WriteStatus replaces the status, if the object still has the resourceVersion that was read.
func (c *Client) WriteStatus(
	ctx context.Context, read *workload.ServiceScale, status v1alpha1.ServiceScaleStatus,
) (ServiceScaleReply, error) {
	var patch jsonPatch
	addOperation(&patch, "replace", "/metadata/resourceVersion", &read.ResourceVersion)
	addOperation(&patch, "add", "/status", &status)
	return c.sendPatch(ctx, read, patch, Write{FieldManager: v1alpha1.FieldManager}, read.Name, "status")
}

// sendPatch sends a JSON patch to a ServiceScale. names is its name, and then any subresource.
func (c *Client) sendPatch(
	ctx context.Context, read *workload.ServiceScale, patch jsonPatch, w Write, names ...string,
) (ServiceScaleReply, error) {
	data, err := json.Marshal(patch)
	if err != nil {
		return ServiceScaleReply{}, err
	}
	return call[*workload.ServiceScale](ctx, c, workload.ServiceScaleKind, read.Ref, func(e endpoint) *rest.Request {
		request := c.request(http.MethodPatch, e, read.Namespace, names...)
		return w.addTo(request, string(types.JSONPatchType), data)
	})
}

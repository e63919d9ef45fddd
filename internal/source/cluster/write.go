package cluster

import (
	"context"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Write says how a write is made.
type Write struct {
	FieldManager string
	// DryRun means that the server checks the write and persists nothing.
	DryRun bool
}

// probe is a dry run that only asks what admission would do. Its field manager says so in an audit log.
var probe = Write{FieldManager: v1alpha1.FieldManager + "-probe", DryRun: true}

// addTo adds the field manager, the dry run and the body to a request.
func (w Write) addTo(request *rest.Request, contentType string, body []byte) *rest.Request {
	if w.FieldManager != "" {
		request.Param("fieldManager", w.FieldManager)
	}
	if w.DryRun {
		request.Param("dryRun", metav1.DryRunAll)
	}
	return withBody(request, contentType, body)
}

// Patch is everything that is ever merged into an object.
type Patch struct {
	// A nil value removes its key.
	Annotations, Labels map[string]*string
	Replicas            *int32
	ScaleTargetRef      *v1alpha1.TargetRef
	// Bounds are keyed by their field in an autoscaler's spec.
	Bounds        map[string]*int32
	ManagedFields workload.ManagedFields
	// ScaleUp is an HPA's behavior.scaleUp.selectPolicy. An empty one removes the whole behavior.
	ScaleUp *autoscalingv2.ScalingPolicySelect
}

// mergePatch is a Patch as it is sent.
type mergePatch struct {
	Metadata struct {
		ResourceVersion string                 `json:"resourceVersion"`
		Annotations     map[string]*string     `json:"annotations,omitempty"`
		Labels          map[string]*string     `json:"labels,omitempty"`
		ManagedFields   workload.ManagedFields `json:"managedFields,omitempty"`
	} `json:"metadata"`
	Spec struct {
		Replicas       *int32              `json:"replicas,omitzero"`
		ScaleTargetRef *v1alpha1.TargetRef `json:"scaleTargetRef,omitzero"`
		Behavior       jsontext.Value      `json:"behavior,omitzero"`
		Bounds         map[string]*int32   `json:",embed"` //nolint:staticcheck // It knows an earlier name of this option.
	} `json:"spec,omitempty"`
}

// encode returns a JSON merge patch that the server accepts only at the resourceVersion that was read.
func (p Patch) encode(read *workload.Meta) ([]byte, error) {
	if read.ResourceVersion == "" {
		return nil, fmt.Errorf("%s was not read from the cluster, so it cannot be written safely", read.Ref)
	}
	var body mergePatch
	body.Metadata.ResourceVersion = read.ResourceVersion
	body.Metadata.ManagedFields = p.ManagedFields
	body.Metadata.Annotations = p.Annotations
	body.Metadata.Labels = p.Labels
	body.Spec.Replicas = p.Replicas
	body.Spec.ScaleTargetRef = p.ScaleTargetRef
	body.Spec.Bounds = p.Bounds
	switch {
	case p.ScaleUp == nil:
	case *p.ScaleUp == "":
		body.Spec.Behavior = jsontext.Value("null")
	default:
		body.Spec.Behavior = fmt.Appendf(nil, `{"scaleUp":{"selectPolicy":%q}}`, *p.ScaleUp)
	}
	return json.Marshal(body, json.Deterministic(true))
}

// Values turns strings into the values of a Patch.
func Values(values map[string]string) map[string]*string {
	pointers := make(map[string]*string, len(values))
	for key, value := range values {
		pointers[key] = &value
	}
	return pointers
}

// Merge patches an object only if it still has the resourceVersion that was read.
// Unlike a server-side apply it cannot bring a deleted object back.
func Merge[T workload.Object](ctx context.Context, c *Client, read T, patch Patch, w Write) (Reply[T], error) {
	meta := read.Metadata()
	data, err := patch.encode(meta)
	if err != nil {
		return Reply[T]{}, err
	}
	kind := newestFirst(workload.KindOf(meta.Ref))
	return call[T](ctx, c, kind, meta.Ref, func(e endpoint) *rest.Request {
		request := c.request(http.MethodPatch, e, meta.Namespace, meta.Name)
		return w.addTo(request, string(types.MergePatchType), data)
	})
}

// RemoveMarks takes the reconciler's annotations, its labels and its entries in managedFields off a workload.
func (c *Client) RemoveMarks(ctx context.Context, read *workload.Workload, w Write) (*workload.Workload, error) {
	patch := Patch{Annotations: map[string]*string{}, Labels: read.Relabel(nil), ManagedFields: read.ManagedFields.WithoutReconciler()}
	if read.IsHeldAtUnaskedZero() {
		// A held deploy has come to own the 0. Without the labels, that would pass for its wish.
		if disowned := patch.ManagedFields.Disown(tools.IsDeploy, workload.ReplicasField); disowned != nil {
			patch.ManagedFields = disowned
		}
	}
	for _, key := range workload.MarkAnnotations() {
		patch.Annotations[key] = nil
	}
	reply, err := Merge(ctx, c, read, patch, w)
	return reply.Object, err
}

// Delete removes an object only if it still has the resourceVersion that was read.
func (c *Client) Delete(ctx context.Context, read *workload.Meta, w Write) error {
	options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &read.UID, ResourceVersion: &read.ResourceVersion}}
	if w.DryRun {
		// With a body, the server reads its options from there alone.
		options.DryRun = []string{metav1.DryRunAll}
	}
	data, err := json.Marshal(options)
	if err != nil {
		return err
	}
	_, err = inServedVersion(workload.KindOf(read.Ref), func(e endpoint) ([]byte, error) {
		request := c.request(http.MethodDelete, e, read.Namespace, read.Name)
		return c.send(ctx, withBody(request, runtime.ContentTypeJSON, data))
	})
	return err
}

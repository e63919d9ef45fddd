package cluster

import (
	"context"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// ReadAutoscaler reads an autoscaler uncached, and returns nil if it is gone. It uses a list,
// because that is the one right that whoever has found the autoscaler is known to have.
func (c *Client) ReadAutoscaler(ctx context.Context, ref workload.Ref) (*workload.Autoscaler, error) {
	list, err := c.List(ctx, Named(workload.KindOf(ref), ref.Namespace, ref.Name))
	if err != nil || len(list.Objects) == 0 {
		return nil, err
	}
	if bad, ok := list.Objects[0].(*inventory.Undecodable); ok {
		return nil, fmt.Errorf("cannot decode %s: %w", ref, bad.Err)
	}
	autoscaler, _ := list.Objects[0].(*workload.Autoscaler)
	return autoscaler, nil
}

// ReadHPAsOf reads, uncached, the HPAs that KEDA has made for a ScaledObject.
func (c *Client) ReadHPAsOf(ctx context.Context, scaledObject workload.Ref) ([]workload.Object, error) {
	fitsInLabel := len(validation.IsValidLabelValue(scaledObject.Name)) == 0
	if !fitsInLabel {
		return nil, nil
	}
	list, err := c.List(ctx, Query{
		Kind:          workload.HPAKind,
		Namespace:     scaledObject.Namespace,
		LabelSelector: workload.ScaledObjectLabel + "=" + scaledObject.Name,
	})
	if err != nil {
		return nil, err
	}
	return list.Objects, nil
}

// WriteBounds patches an autoscaler only if it still has the resourceVersion that was read.
func (c *Client) WriteBounds(ctx context.Context, write *bounds.Write, w Write) (*workload.Autoscaler, error) {
	patch := Patch{
		Annotations:   write.Annotations(),
		Labels:        write.Labels(),
		Bounds:        changedBounds(write),
		ManagedFields: write.ManagedFields(),
		ScaleUp:       write.ScaleUp(),
	}
	reply, err := Merge(ctx, c, write.BoundsObject, patch, w)
	return reply.Object, err
}

// changedBounds returns the new value of each bound that a write changes, by its field in the autoscaler's spec.
func changedBounds(write *bounds.Write) map[string]*int32 {
	if write.Record == nil {
		return nil
	}
	return write.BoundsObject.FieldsToChange(write.Record.Written)
}

// Scale writes a count as an autoscaler does, but only if the workload still has the
// resourceVersion that was read. It returns the workload as the write leaves it.
func (c *Client) Scale(ctx context.Context, read *workload.Workload, replicas int32, w Write) (*workload.Workload, error) {
	data, err := Patch{Replicas: &replicas}.encode(&read.Meta)
	if err != nil {
		return nil, err
	}
	kind := newestFirst(workload.KindOf(read.Ref))
	body, err := inServedVersion(kind, func(e endpoint) ([]byte, error) {
		request := c.request(http.MethodPatch, e, read.Namespace, read.Name, "scale").SetHeader("Accept", runtime.ContentTypeJSON)
		return c.send(ctx, w.addTo(request, string(types.MergePatchType), data))
	})
	if err != nil {
		return nil, err
	}
	var scale autoscalingv1.Scale
	if err := json.Unmarshal(body, &scale); err != nil {
		return nil, fmt.Errorf("cannot read the scale of %s: %w", read.Ref, err)
	}
	scaled := *read
	scaled.Replicas = scale.Spec.Replicas
	scaled.ResourceVersion = scale.ResourceVersion
	scaled.Generation = read.Generation + 1
	scaled.Observed = false
	return &scaled, nil
}

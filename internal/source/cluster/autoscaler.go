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
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// ReadAutoscaler reads one uncached, and returns nil if it is gone. It lists, because
// that is the one right that whoever has found the autoscaler is known to have.
func (c *Client) ReadAutoscaler(ctx context.Context, ref workload.Ref) (*workload.Autoscaler, error) {
	list, err := c.List(ctx, Named(workload.KindOf(ref), ref.Namespace, ref.Name))
	if err != nil || len(list.Objects) == 0 {
		return nil, err
	}
	if bad, ok := list.Objects[0].(*inventory.Undecodable); ok {
		return nil, fmt.Errorf("cannot decode %s: %w", ref, bad.Err)
	}
	a, _ := list.Objects[0].(*workload.Autoscaler)
	return a, nil
}

// ReadHPAsOf reads, uncached, what KEDA has made for a ScaledObject.
func (c *Client) ReadHPAsOf(ctx context.Context, scaledObject workload.Ref) ([]workload.Object, error) {
	if len(validation.IsValidLabelValue(scaledObject.Name)) > 0 {
		return nil, nil
	}
	list, err := c.List(ctx, Query{Kind: workload.HPAKind, Namespace: scaledObject.Namespace, LabelSelector: workload.ScaledObjectLabel + "=" + scaledObject.Name})
	if err != nil {
		return nil, err
	}
	return list.Objects, nil
}

// WriteBounds patches an autoscaler only if it is still the version that was decided on.
func (c *Client) WriteBounds(ctx context.Context, write *bounds.Write, w Write) (*workload.Autoscaler, error) {
	a, patch := write.BoundsObject, Patch{Annotations: write.Annotations(), Bounds: map[string]*int32{}, ManagedFields: write.ManagedFields()}
	patch.ScaleUp = write.ScaleUp()
	if write.Record != nil {
		set := func(field string, current, wanted *int32) {
			if !ptr.Equal(current, wanted) {
				patch.Bounds[field] = wanted
			}
		}
		minimum, maximum, idle := a.BoundFields()
		set(minimum, a.Bounds.Min, write.Record.Written.Min)
		set(maximum, a.Bounds.Max, write.Record.Written.Max)
		set(idle, a.Bounds.Idle, write.Record.Written.Idle)
	}
	reply, err := Merge(ctx, c, a, patch, w)
	return reply.Object, err
}

// Scale writes a count as an autoscaler does, but only if the workload is still the
// version that was decided on. It returns the workload as that leaves it.
func (c *Client) Scale(ctx context.Context, read *workload.Workload, replicas int32, w Write) (*workload.Workload, error) {
	data, err := Patch{Replicas: &replicas}.encode(&read.Meta)
	if err != nil {
		return nil, err
	}
	body, err := inServedVersion(newestFirst(workload.KindOf(read.Ref)), func(e endpoint) ([]byte, error) {
		return c.send(ctx, w.request(c.scaleRequest(e, read.Ref), string(types.MergePatchType), data))
	})
	if err != nil {
		return nil, err
	}
	var scale autoscalingv1.Scale
	if err := json.Unmarshal(body, &scale); err != nil {
		return nil, fmt.Errorf("cannot read the scale of %s: %w", read.Ref, err)
	}
	scaled := *read
	scaled.Replicas, scaled.ResourceVersion, scaled.Generation, scaled.Observed = scale.Spec.Replicas, scale.ResourceVersion, read.Generation+1, false
	return &scaled, nil
}

func (c *Client) scaleRequest(e endpoint, ref workload.Ref) *rest.Request {
	return c.request(http.MethodPatch, e, ref.Namespace, ref.Name, "scale").SetHeader("Accept", runtime.ContentTypeJSON)
}

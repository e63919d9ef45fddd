package apply

import (
	"context"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// repoint makes an HPA scale another object. It leaves alone an autoscaler that the plugin may not repoint.
func (op *operation) repoint(ctx context.Context, hpa *workload.Autoscaler, to workload.Ref, apiVersion string) error {
	if !tools.CanRepoint(hpa) {
		return nil
	}
	err := cluster.Retry(ctx, func() error { return op.repointOnce(ctx, hpa, to, apiVersion) })
	if err != nil {
		return fmt.Errorf("cannot point %s at %s; run the command again to finish: %w", hpa.Title(), to, err)
	}
	return nil
}

// repointOnce reads the HPA, and patches its scaleTargetRef if that is still as it is in hpa.
func (op *operation) repointOnce(ctx context.Context, hpa *workload.Autoscaler, to workload.Ref, apiVersion string) error {
	fresh, err := cluster.Get[*workload.Autoscaler](ctx, op.client, hpa.Ref)
	switch {
	case err != nil:
		return err
	case fresh.Object.Target == to:
		return nil
	case fresh.Object.Target != hpa.Target:
		return fmt.Errorf("someone has just pointed it at %s", fresh.Object.Target)
	}

	patch := cluster.Patch{ScaleTargetRef: &v1alpha1.TargetRef{APIVersion: apiVersion, Kind: to.Kind, Name: to.Name}}
	stored, err := cluster.Merge(ctx, op.client, fresh.Object, patch, op.asReconciler())
	if err != nil {
		return err
	}
	if stored.Object.Target != to {
		return fmt.Errorf("admission pointed it at %s", stored.Object.Target)
	}
	return nil
}

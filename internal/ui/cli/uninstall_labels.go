package cli

import (
	"context"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// removeLeftoverLabels takes the labels of deleted ServiceScales off their workloads, which a later install would hold again.
func (o *uninstallOptions) removeLeftoverLabels(ctx context.Context, c *snapshot.Cluster) error {
	snap, err := snapshot.Load(ctx, c, snapshot.Options{Depth: details.DepthCounts})
	if err != nil {
		o.warn("workloads could not be checked for leftover labels: %v", err)
		return nil
	}
	opts := apply.ReleaseOptions{DryRun: o.dryRun}
	opts.Internal.OnlyLabels = true
	report := o.installReporter(o.dryRun)
	for _, ref := range snap.Workloads() {
		if !plan.HasLeftoverLabels(snap, ref) {
			continue
		}
		name := ref.Namespace + "/" + ref.String()
		if err := apply.Release(ctx, c, snap, ref, opts).Err; err != nil {
			return fmt.Errorf("cannot remove the labels of a deleted ServiceScale from %s, so nothing was uninstalled: %w", name, err)
		}
		report(name, "unlabeled")
	}
	return nil
}

package action

import (
	"context"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
)

// Repairs is a Batch that heals drift.
type Repairs struct {
	cluster *cluster.Client
	opts    heal.Options
	planned []heal.Repair
}

// NewRepairs plans the repairs of a snapshot's workloads. c is nil for files.
func NewRepairs(c *cluster.Client, snap *inventory.Inventory, opts heal.Options) *Repairs {
	return &Repairs{cluster: c, opts: opts, planned: heal.Plan(snap, opts)}
}

// Pending implements Batch.
func (r *Repairs) Pending() int {
	pending := 0
	for i := range r.planned {
		if r.planned[i].Outcome == heal.Planned {
			pending++
		}
	}
	return pending
}

// Preview implements Batch.
func (r *Repairs) Preview(context.Context) []heal.Repair { return r.planned }

// Run implements Batch.
func (r *Repairs) Run(ctx context.Context) []heal.Repair {
	return parallel.Map(maxParallelWrites, r.planned, func(planned heal.Repair) heal.Repair {
		if planned.Outcome != heal.Planned {
			return planned
		}
		return heal.Apply(ctx, r.cluster, planned.Ref(), r.opts)
	})
}

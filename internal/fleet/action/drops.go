package action

import (
	"context"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// drops are those that the workloads of a snapshot are in, and that an intent may be set to repair.
type drops struct {
	found map[workload.Ref]drop.Drop
	// partial says what could not be read; empty if all was.
	partial string
}

func readDrops(ctx context.Context, c *cluster.Client, snap *inventory.Inventory) drops {
	falls := past.ReadFalls(ctx, c, snap)
	return drops{found: falls.Drops(), partial: falls.Partial}
}

// repairOf returns the drop that a workload is in, or nil.
func (d drops) repairOf(ref workload.Ref) *workload.Repair {
	found, hasDropped := d.found[ref]
	if !hasDropped {
		return nil
	}
	return &workload.Repair{From: found.From, To: found.To, By: found.By.Describe()}
}

// warnIfUnchecked warns if a change that at least doubles a workload may repair a drop which could not be seen.
func (d drops) warnIfUnchecked(change *apply.Change) {
	doubles := change.From != nil && change.To != nil && drop.IsHalved(*change.To, *change.From)
	if d.partial == "" || !doubles || !change.GoesAhead() || d.repairOf(change.Ref()) != nil {
		return
	}
	const format = "%s, so it is not known whether this repairs a drop. When the intent ends, it goes back to %d"
	change.Warn(fmt.Sprintf(format, d.partial, *change.From))
}

package action

import (
	"context"
	"sync"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// SnapshotReader reads more about the workloads of a snapshot.
type SnapshotReader[T any] func(context.Context, *cluster.Client, *inventory.Inventory) T

// OncePerSnapshot returns a reader that calls read once for each snapshot. An Op runs for each
// workload, in a preview and again in the run, and they can then all share one answer.
func OncePerSnapshot[T any](read SnapshotReader[T]) SnapshotReader[T] {
	var mutex sync.Mutex
	answers := map[*inventory.Inventory]func() T{}
	return func(ctx context.Context, c *cluster.Client, snap *inventory.Inventory) T {
		mutex.Lock()
		if answers[snap] == nil {
			answers[snap] = sync.OnceValue(func() T { return read(ctx, c, snap) })
		}
		answer := answers[snap]
		mutex.Unlock()
		return answer()
	}
}

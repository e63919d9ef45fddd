package controller

import (
	"context"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/drops"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/history/writes"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// dropCounter counts the workloads that have the finding ReplicasDropped. The mirror's lock guards it.
type dropCounter struct {
	inv      *inventory.Inventory
	finder   *writes.Finder
	follower *drops.Follower
	// knowsPast is set once the hour before the start has been read. Until then a count of 0 would be a false all-clear.
	knowsPast bool
}

func newDropCounter(inv *inventory.Inventory) *dropCounter {
	follower := drops.NewFollower(inv)
	selectsAll := func(workload.Ref) bool { return true }
	return &dropCounter{inv: inv, finder: writes.NewFinder(inv, selectsAll, follower.Add, time.Now()), follower: follower}
}

// followDrops starts the count of drops once the cluster has been read, adds the hour before, and keeps it up until ctx ends.
func (c *controller) followDrops(ctx context.Context) {
	select {
	case <-ctx.Done():
		return
	case <-c.synced:
	}
	counter := newDropCounter(c.inv)
	var present *inventory.Inventory
	c.mirror.Write(func(inv *inventory.Inventory) {
		c.drops = counter
		present = inv.Subset(inv.TopLevel()...)
	})
	earlier := past.ReadFalls(ctx, c.client, present)
	if earlier.Partial != "" && ctx.Err() == nil {
		c.Log.Warn("Drops from before the start may be missing", "reason", earlier.Partial)
	}
	c.mirror.Write(func(*inventory.Inventory) {
		counter.follower.AddEarlier(earlier.Series)
		counter.knowsPast = true
	})
	counter.follower.ReadReleases(ctx, c.client, c.mirror, func([]workload.Ref) {})
}

// observe takes an update of the mirror.
func (d *dropCounter) observe(update mirror.Update) {
	for _, change := range update.Changes {
		d.finder.Compare(writes.Step{Before: change.Before, After: change.After, Time: update.Time, HasGap: update.Listed})
		if change.After == nil {
			ref := change.Before.Metadata().Ref
			d.finder.Forget(ref)
			d.follower.Forget(ref)
		}
	}
}

// count returns the number of workloads in a drop by its severity, with a zero for each.
func (d *dropCounter) count(now time.Time) map[inspect.Severity]int {
	counts := map[inspect.Severity]int{inspect.SeverityInfo: 0, inspect.SeverityWarning: 0}
	for w := range inventory.Each[*workload.Workload](d.inv) {
		if found, isDropped := d.follower.Find(w.Ref, now); isDropped {
			counts[history.SeverityOfDrop(found)]++
		}
	}
	return counts
}

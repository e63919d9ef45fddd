package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

func followedKinds() []*workload.Kind {
	return slices.Concat(workload.Kinds(), workload.RelatedKinds())
}

// essentialKinds are those without which the controller does not start.
func essentialKinds() []*workload.Kind {
	return []*workload.Kind{workload.Deployment, workload.ReplicaSet, workload.ServiceScaleKind}
}

// checkAccess fails unless the essential kinds can be listed. Its lists match nothing, so they are cheap.
func (c *controller) checkAccess(ctx context.Context) error {
	queries := cluster.Query{Namespace: c.Namespace, FieldSelector: "metadata.name=-"}.For(essentialKinds()...)
	probe := mirror.New(c.client, inventory.New(c.client.Origin(), time.Time{}), queries...)
	if err := probe.List(ctx); err != nil {
		return err
	}
	for _, kind := range essentialKinds() {
		err := probe.Err(kind)
		if cluster.IsClusterWide(err) {
			return err
		}
		if err != nil {
			return fmt.Errorf("cannot list %s: %w; the controller needs the rights of the ClusterRole servicescale-controller, "+
				"in every namespace or in that of -n", kind.Resource, err)
		}
	}
	return nil
}

// observe handles an update of the mirror: it logs problems, lets work begin once
// everything has been read, and passes the changes on to the current term.
func (c *controller) observe(update mirror.Update) {
	hasRecovered := c.logHealth(update.Kind)
	if !c.isSynced() && !slices.ContainsFunc(followedKinds(), c.isAwaited) {
		close(c.synced)
	}
	if c.drops != nil {
		c.drops.observe(update)
	}
	current := c.currentTerm.Load()
	for _, change := range update.Changes {
		// Logging is enough: a reconcile reads such a workload itself, and fails alone.
		if bad, ok := change.After.(*inventory.Undecodable); ok {
			c.Log.Warn("Cannot read an object", "namespace", bad.Namespace, "workload", bad.String(), "err", bad.Err)
		}
		if current != nil {
			current.observe(c.inv, change.Before, change.After)
		}
	}
	if current != nil && hasRecovered {
		current.enqueueAll(c.inv)
	}
}

// logHealth logs each change in a kind's health once, and reports whether the kind has just become readable again.
func (c *controller) logHealth(kind *workload.Kind) (hasRecovered bool) {
	err := c.mirror.Err(kind)
	problem := ""
	if err != nil {
		problem = err.Error()
	} else if c.inv.NotServed(kind) {
		problem = cluster.ErrNotServed.Error()
	}
	if c.problems[kind] == problem {
		return false
	}
	c.problems[kind] = problem
	switch {
	case problem == "":
		c.Log.Info("Following a kind", "resource", kind.Resource)
	case err != nil:
		c.Log.Warn("Cannot read a kind; trying again", "resource", kind.Resource, "err", err)
	case kind == workload.ServiceScaleKind:
		install := c.client.Origin().Command("", "servicescale", "install")
		c.Log.Warn("The ServiceScale CRD is not installed; waiting for it", "fix", install)
	}
	return problem == ""
}

// isAwaited reports whether work must still wait for a kind's first list. Every kind is waited for, since
// a Rollout can rule out scaling a Deployment. A failed list ends the wait, unless the kind is essential.
func (c *controller) isAwaited(kind *workload.Kind) bool {
	if c.inv.WasListed(kind) {
		return false
	}
	hasFailed := c.mirror.Err(kind) != nil
	return !hasFailed || slices.Contains(essentialKinds(), kind)
}

func (c *controller) isSynced() bool {
	select {
	case <-c.synced:
		return true
	default:
		return false
	}
}

// view returns one workload's part of the mirror, for the caller to keep. A kind
// that is out of date is marked as unread, so that nothing is concluded from it.
func (c *controller) view(target workload.Ref) (view *inventory.Inventory) {
	c.mirror.Read(func(inv *inventory.Inventory) {
		view = inv.Subset(target)
		for _, kind := range followedKinds() {
			if err := c.mirror.Err(kind); err != nil {
				view.MarkFailed(kind, err)
			}
		}
	})
	view.SetHoldPolicy(inventory.HoldPolicy(c.holdPolicy.Load()))
	// A reconcile takes its time from a Date header, which has whole seconds.
	view.SetNow(c.client.Now().Truncate(time.Second))
	return view
}

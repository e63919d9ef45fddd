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

func essentialKinds() []*workload.Kind {
	return []*workload.Kind{workload.Deployment, workload.ReplicaSet, workload.ServiceScaleKind}
}

// checkAccess asks for lists that match nothing.
func (c *controller) checkAccess(ctx context.Context) error {
	probes := cluster.Query{Namespace: c.Namespace, FieldSelector: "metadata.name=-"}.For(essentialKinds()...)
	m := mirror.New(c.client, inventory.New(c.client.Origin(), time.Time{}), probes...)
	if err := m.List(ctx); err != nil {
		return err
	}
	for _, kind := range essentialKinds() {
		if err := m.Err(kind); cluster.IsFatal(err) {
			return err
		} else if err != nil {
			return fmt.Errorf("cannot list %s: %w; the controller needs the rights of the ClusterRole servicescale-controller, in every namespace or in that of -n", kind.Resource, err)
		}
	}
	return nil
}

// observe is the mirror's handler.
func (c *controller) observe(u mirror.Update) {
	recovered := c.logHealth(u.Kind)
	if !c.isSynced() && !slices.ContainsFunc(followedKinds(), c.isAwaited) {
		close(c.synced)
	}
	t := c.term.Load()
	for _, change := range u.Changes {
		// A reconcile reads such a workload itself, and fails alone.
		if bad, ok := change.After.(*inventory.Undecodable); ok {
			c.Log.Warn("Cannot read an object", "namespace", bad.Namespace, "workload", bad.String(), "err", bad.Err)
		}
		if t != nil {
			t.observe(c.inv, change.Before, change.After)
		}
	}
	if t != nil && recovered {
		t.enqueueAll(c.inv)
	}
}

// logHealth logs each change in a kind's health once, and reports whether it can be read again.
func (c *controller) logHealth(kind *workload.Kind) (recovered bool) {
	err, problem := c.mirror.Err(kind), ""
	if err != nil {
		problem = err.Error()
	} else if c.inv.NotServed(kind) {
		problem = cluster.ErrNotServed.Error()
	}
	if c.problems[kind] == problem {
		return false
	}
	switch c.problems[kind] = problem; {
	case problem == "":
		c.Log.Info("Following a kind", "resource", kind.Resource)
	case err != nil:
		c.Log.Warn("Cannot read a kind; trying again", "resource", kind.Resource, "err", err)
	case kind == workload.ServiceScaleKind:
		c.Log.Warn("The ServiceScale CRD is not installed; waiting for it", "fix", c.client.Origin().Command("", "servicescale", "install"))
	}
	return problem == ""
}

// isAwaited wants an answer about every kind, since a Rollout can rule out
// scaling a Deployment. Only for the essential kinds must it be a good one.
func (c *controller) isAwaited(kind *workload.Kind) bool {
	return !c.inv.WasListed(kind) && (c.mirror.Err(kind) == nil || slices.Contains(essentialKinds(), kind))
}

func (c *controller) isSynced() bool {
	select {
	case <-c.synced:
		return true
	default:
		return false
	}
}

// view returns one workload's part of the mirror, for the caller to keep. Nothing
// is to be concluded from a kind that is no longer up to date.
func (c *controller) view(target workload.Ref) (view *inventory.Inventory) {
	c.mirror.Read(func(inv *inventory.Inventory) {
		view = inv.Subset(target)
		for _, kind := range followedKinds() {
			if err := c.mirror.Err(kind); err != nil {
				view.MarkUnread(kind, mirror.Reason(err))
			}
		}
	})
	// A reconcile takes its time from a Date header, which has whole seconds.
	view.SetNow(c.client.Now().Truncate(time.Second))
	return view
}

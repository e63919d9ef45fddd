package action

import (
	"context"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// Op changes one workload, as the functions of package apply do.
type Op func(ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, opts apply.Options) apply.Change

// Set returns the Op that writes an intent. With a lifetime, the intent expires that long after the snapshot's time.
func Set(name string, in v1alpha1.Intent, lifetime time.Duration) Op {
	dropsOf := OncePerSnapshot(readDrops)
	return func(ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, opts apply.Options) apply.Change {
		// The Op runs for several workloads at once, so each gets a copy.
		written := in
		if lifetime > 0 {
			written.ExpiresAt = intent.ExpiryAfter(snap.Now(), lifetime)
		}
		if in.AtMost != nil {
			// A cap adds no pod, so it repairs no drop.
			return apply.Set(ctx, c, snap, ref, name, written, opts)
		}
		drops := dropsOf(ctx, c, snap)
		opts.Internal.Repairs = drops.repairOf(ref)
		change := apply.Set(ctx, c, snap, ref, name, written, opts)
		isOverrideOnCluster := c != nil && name != v1alpha1.IntentSteady
		if isOverrideOnCluster {
			drops.warnIfUnchecked(&change)
		}
		return change
	}
}

// Unset returns the Op that removes an intent.
func Unset(name string) Op {
	return func(ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, opts apply.Options) apply.Change {
		return apply.Unset(ctx, c, snap, ref, name, opts)
	}
}

// Changes is a Batch that carries out one Op on each of some workloads.
type Changes struct {
	// Cluster is nil for files.
	Cluster  *cluster.Client
	Snapshot *inventory.Inventory
	Options  apply.Options
	Op       Op
	Refs     []workload.Ref
	// Expires says that the Op writes an intent that only a controller can end on time.
	Expires bool
	// Policies, if set, holds the quotas and disruption budgets to warn of.
	Policies *inventory.Inventory
	// Fitting is nil unless growth is to be forecast.
	Fitting *Fitting
	// Wait is nil unless the pods are to be waited for.
	Wait *Wait
	// Warn prints a warning that concerns no single workload.
	Warn func(format string, args ...any)
}

// Wait says how to wait for changes to take effect.
type Wait struct {
	// Timeout is for all the changes together.
	Timeout time.Duration
	// Before, if set, sees the changes before they are waited for.
	Before func([]apply.Change)
	// Progress is told what is awaited, and gets the zero Ref at the end.
	Progress func(ref workload.Ref, awaited string)
}

// Pending implements Batch.
func (c *Changes) Pending() int { return len(c.Refs) }

// Preview implements Batch.
func (c *Changes) Preview(ctx context.Context) []apply.Change {
	preview := *c
	preview.Options.DryRun = apply.DryRunClient
	preview.Wait = nil
	return preview.Run(ctx)
}

// Run implements Batch.
func (c *Changes) Run(ctx context.Context) []apply.Change {
	if len(c.Refs) == 0 {
		return nil
	}
	c.forecastBeforeWriting(ctx)
	probe := &HealthProbe{Client: c.Cluster, Namespace: c.Refs[0].Namespace}
	changes := parallel.Map(maxParallelWrites, c.Refs, func(ref workload.Ref) apply.Change {
		return c.change(ctx, probe, ref)
	})
	if c.Policies != nil {
		c.warnOfObstacles(changes)
	}
	if probe.loss.Load() != nil {
		return changes
	}
	c.addFits(ctx, changes)
	return c.Finish(ctx, changes)
}

// change carries out the Op on one workload, unless the cluster is lost.
func (c *Changes) change(ctx context.Context, probe *HealthProbe, ref workload.Ref) apply.Change {
	var change apply.Change
	notAttempted := probe.tryOnce(ctx, func() error {
		change = c.Op(ctx, c.Cluster, c.Snapshot, ref, c.Options)
		return change.Err
	})
	if notAttempted == nil {
		return change
	}
	result := plan.NewResult(c.Snapshot, ref)
	result.Note("not attempted")
	result.Fail(notAttempted)
	return apply.NewChange(c.Snapshot, ref, result)
}

// Finish does what follows the writes. It warns if changes need a controller and none is
// running. If Wait is set, it then waits for the changes, and returns them brought up to date.
func (c *Changes) Finish(ctx context.Context, changes []apply.Change) []apply.Change {
	if c.Cluster != nil {
		c.warnOfAbsentController(ctx, changes)
	}
	if c.Wait != nil {
		changes = c.waitForAll(ctx, changes)
	}
	// The Op itself may have waited.
	apply.NameOtherPods(ctx, c.Cluster, c.Snapshot, changes)
	return changes
}

// waitForAll waits for the changes, and returns them brought up to date.
func (c *Changes) waitForAll(ctx context.Context, changes []apply.Change) []apply.Change {
	if c.Wait.Before != nil {
		c.Wait.Before(changes)
	}
	deadline := time.Now().Add(c.Wait.Timeout)
	defer c.Wait.Progress(workload.Ref{}, "")
	return parallel.Map(maxParallelWrites, changes, func(change apply.Change) apply.Change {
		return c.waitFor(ctx, change, deadline)
	})
}

// waitFor waits until a change has taken effect. It returns a change that was withheld or has failed as it is.
func (c *Changes) waitFor(ctx context.Context, change apply.Change, deadline time.Time) apply.Change {
	if !change.GoesAhead() {
		return change
	}
	ref := change.Ref()
	opts := apply.WaitOptions{
		After:    &change,
		Timeout:  time.Until(deadline),
		Progress: func(awaited string) { c.Wait.Progress(ref, awaited) },
	}
	if change.Outcome != apply.Deferred {
		opts.Reconcile = &c.Options
	}
	awaited := apply.Wait(ctx, c.Cluster, c.Snapshot, ref, opts)
	awaited.Fit = change.Fit
	return awaited
}

// WarnOfAutoscalerGaps warns of each kind of autoscaler that a snapshot of the cluster failed
// to list. It says nothing of a list that was forbidden, which is normal for some users.
func (c *Changes) WarnOfAutoscalerGaps(snap *inventory.Inventory) {
	if c.Cluster == nil {
		return
	}
	for _, gap := range snap.AutoscalerFailures() {
		c.Warn("%s could not be read (%s), so the answer leaves out what an autoscaler does", gap.Resource, gap.Reason)
	}
}

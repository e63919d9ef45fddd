package action

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// Op changes one workload, as the functions of package apply do.
type Op func(ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, opts apply.Options) apply.Change

// Set is the Op that writes an intent. With a lifetime, the intent expires.
func Set(name string, in v1alpha1.Intent, lifetime time.Duration) Op {
	return func(ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, opts apply.Options) apply.Change {
		in := in
		if lifetime > 0 {
			in.ExpiresAt = intent.ExpiryAfter(snap.Now(), lifetime)
		}
		return apply.Set(ctx, c, snap, ref, name, in, opts)
	}
}

// Unset is the Op that removes an intent.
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
	// Expires marks an intent that only a controller can end on time.
	Expires bool
	// Policies, if set, holds the quotas and disruption budgets to warn of.
	Policies *inventory.Inventory
	// Wait is nil unless the pods are to be waited for.
	Wait *Wait
	// Warn is for what concerns no single workload.
	Warn func(format string, args ...any)
}

// Wait says how to wait for changes to take effect.
type Wait struct {
	Timeout time.Duration
	// Before, if set, sees the changes before they are waited for.
	Before func([]apply.Change)
	// Progress is told what is awaited, and the zero Ref at the end.
	Progress func(ref workload.Ref, awaited string)
}

// Pending implements Batch.
func (c *Changes) Pending() int { return len(c.Refs) }

// Preview implements Batch.
func (c *Changes) Preview(ctx context.Context) []apply.Change {
	preview := *c
	preview.Options.DryRun, preview.Wait = apply.DryRunClient, nil
	return preview.Run(ctx)
}

// Run implements Batch.
func (c *Changes) Run(ctx context.Context) []apply.Change {
	changes := parallel.Map(maxParallelWrites, c.Refs, func(ref workload.Ref) apply.Change {
		return c.Op(ctx, c.Cluster, c.Snapshot, ref, c.Options)
	})
	if c.Policies != nil {
		c.warnOfObstacles(changes)
	}
	return c.Finish(ctx, changes)
}

// Finish is what follows the writes: a word on a missing controller, and the wait.
func (c *Changes) Finish(ctx context.Context, changes []apply.Change) []apply.Change {
	if c.Cluster != nil {
		c.warnOfAbsentController(ctx, changes)
	}
	if c.Wait == nil {
		return changes
	}
	if c.Wait.Before != nil {
		c.Wait.Before(changes)
	}
	deadline := time.Now().Add(c.Wait.Timeout)
	defer c.Wait.Progress(workload.Ref{}, "")
	return parallel.Map(maxParallelWrites, changes, func(change apply.Change) apply.Change {
		if change.Outcome == apply.Failed || change.Outcome == apply.Skipped {
			return change
		}
		opts := apply.WaitOptions{After: &change, Timeout: time.Until(deadline), Progress: func(awaited string) { c.Wait.Progress(change.Ref(), awaited) }}
		if change.Outcome != apply.Deferred {
			opts.Reconcile = &c.Options
		}
		return apply.Wait(ctx, c.Cluster, c.Snapshot, change.Ref(), opts)
	})
}

// WarnOfAutoscalerGaps leaves out a denial, which is the normal state of some users.
func (c *Changes) WarnOfAutoscalerGaps(snap *inventory.Inventory) {
	if c.Cluster == nil {
		return
	}
	for _, gap := range snap.AutoscalerFailures() {
		c.Warn("%s could not be read (%s), so the answer leaves out what an autoscaler does", gap.Resource, gap.Reason)
	}
}

// warnOfAbsentController is for changes that something else has to finish.
func (c *Changes) warnOfAbsentController(ctx context.Context, changes []apply.Change) {
	client, inv := c.Cluster, c.Snapshot
	workloads, consequences := map[string][]*workload.Workload{}, map[string]string{}
	for i := range changes {
		ref := changes[i].Ref()
		workloads[ref.Namespace] = append(workloads[ref.Namespace], inv.Workload(ref))
		outcome := changes[i].Outcome
		isStored := outcome != apply.Failed && changes[i].Reason != plan.ReasonNoController
		if outcome == apply.Deferred {
			consequences[ref.Namespace] = "the workload keeps its size"
		} else if c.Expires && isStored && consequences[ref.Namespace] == "" {
			consequences[ref.Namespace] = "the expiry changes nothing"
		}
	}
	namespaces, lacking := slices.Sorted(maps.Keys(consequences)), map[string][]string{}
	for i, warning := range parallel.Map(maxParallelWrites, namespaces, func(namespace string) string {
		switch running, err := client.HasController(ctx, namespace, workloads[namespace]...); {
		case running:
			return ""
		case err != nil:
			return "cannot tell whether a controller is running; without one, " + consequences[namespace]
		}
		return "no controller is running, so " + consequences[namespace]
	}) {
		if warning != "" {
			lacking[warning] = append(lacking[warning], namespaces[i])
		}
	}
	for _, warning := range slices.Sorted(maps.Keys(lacking)) {
		if in := lacking[warning]; len(in) == 1 {
			c.Warn("%s until someone runs apply; to preview that, run: %s", warning, client.Origin().PluginCommandIn(in[0], "apply"))
		} else {
			c.Warn("%s in namespaces %s until someone runs apply; to preview that, run: %s", warning, text.Few(in), client.Origin().PluginCommandIn("", "apply", "-A"))
		}
	}
}

package screen

import (
	"context"
	"errors"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/undo"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// act reads the workload afresh and makes a dry run of the request. It writes only if that
// still gives the plan that was agreed to, since the question may have stood for minutes.
func act(ctx context.Context, client *cluster.Client, r request) result {
	if r.verb == verbHeal && !workload.MayDrift(r.on.Ref) {
		return result{notes: []string{"There is nothing to heal. Only Deployments and Argo Rollouts can have drift."}}
	}
	snap, err := snapshot.Load(ctx, client, r.snapshotOptions())
	if err != nil {
		return failure(err)
	}
	if err := errors.Join(snap.Unmatched()...); err != nil {
		return failure(err)
	}
	switch r.verb {
	case verbHeal:
		return healIfAgreed(ctx, client, snap, r)
	case verbSet, verbUnset, verbUndo:
		return editIfAgreed(ctx, client, snap, r)
	case verbExplainUnadopted:
		return explainUnadopted(ctx, client, snap, r.on.Ref)
	}
	return failure(fmt.Errorf("unknown action %d", r.verb))
}

// healIfAgreed previews a heal, and carries it out if the preview gives the plan that was agreed to.
func healIfAgreed(ctx context.Context, client *cluster.Client, snap *snapshot.Snapshot, r request) result {
	out := result{at: snap.Now()}
	repairs := action.NewRepairs(client, snap, heal.Options{})
	out.repair, out.plan = doIfAgreed(ctx, repairs, r.agreed, repairPlan)
	if out.repair == nil {
		out.notes = []string{"It has no drift, so there is nothing to heal."}
		return out
	}
	out.fix, out.repair.Fix = out.repair.Fix, ""
	return out
}

// editIfAgreed previews a set, an unset or an undo, and carries it out if the preview gives the plan that was agreed to.
func editIfAgreed(ctx context.Context, client *cluster.Client, snap *snapshot.Snapshot, r request) result {
	// A forecast that is late would go on reading.
	ctx, stopReading := context.WithCancel(ctx)
	defer stopReading()
	out := &result{at: snap.Now()}
	changes := &action.Changes{
		Cluster:  client,
		Snapshot: snap,
		Refs:     []workload.Ref{r.on.Ref},
		Expires:  r.lifetime > 0,
		Warn:     out.warnOnce,
	}
	planOf := changePlan
	switch r.verb {
	case verbSet:
		changes.Op = action.Set(r.name, r.intent, r.lifetime)
		changes.Options.Adopt = r.adopts
		// Once the plan is agreed to, the forecast has been seen, and nothing is to delay the write.
		if r.agreed == "" {
			changes.Fitting = &action.Fitting{Patience: action.Briefly}
		}
	case verbUndo:
		changes.Op = undo.Op(undo.Request{CoversDrop: r.beforeDrop != nil, DroppedFrom: r.beforeDrop})
		changes.Options.Adopt = true
		planOf = func(change *apply.Change) string { return undoPlan(snap, change) }
	default:
		changes.Op = action.Unset(r.name)
	}
	if r.verb != verbUnset {
		changes.Policies = action.ReadPolicies(ctx, client, r.snapshotOptions())
	}
	changes.WarnOfAutoscalerGaps(snap)
	out.change, out.plan = doIfAgreed(ctx, changes, r.agreed, planOf)

	out.fix, out.change.Fix = out.change.Fix, ""
	if permission := plan.FlagThatPermits(out.change.Reason); permission != "" && out.fix == "" {
		out.fix = r.command(client.Origin(), permission)
	}
	if r.verb == verbSet {
		out.nameFields()
	}
	out.offerUnsetKey(snap, r.on.Ref)
	out.warnOfPodsLeft(client.Origin())
	return *out
}

// explainUnadopted says why a workload takes no intents, in the words of a command's error.
func explainUnadopted(ctx context.Context, client *cluster.Client, snap *snapshot.Snapshot, ref workload.Ref) result {
	change := apply.Reconcile(ctx, client, snap, ref, apply.Options{DryRun: apply.DryRunClient})
	if change.Err != nil {
		return failure(change.Err)
	}
	return result{notes: []string{"It has just been adopted. Close this, and press u again."}}
}

var errNotAgreed = errors.New("the plan has not been agreed to")

// doIfAgreed runs a batch of one workload if its preview still gives the agreed plan, and
// returns the outcome. Otherwise it returns the preview, with the plan to ask about.
// That plan is empty if the preview cannot go ahead, and the preview is nil if the batch is empty.
func doIfAgreed[R any](ctx context.Context, batch action.Batch[R], agreed string, planOf func(*R) string) (shown *R, planToAsk string) {
	var preview *R
	var currentPlan string
	checkAgreed := func(previews []R) error {
		if len(previews) > 0 {
			preview = &previews[0]
			currentPlan = planOf(preview)
		}
		if currentPlan == "" || currentPlan != agreed {
			return errNotAgreed
		}
		return nil
	}
	outcomes, err := action.Do(ctx, batch, apply.DryRunNone, checkAgreed)
	if err != nil {
		return preview, currentPlan
	}
	return &outcomes[0], ""
}

// repairPlan returns the part of a previewed repair that a person agrees to. It is empty if the repair cannot go ahead.
func repairPlan(repair *heal.Repair) string {
	if repair.Outcome != heal.Planned {
		return ""
	}
	return "release " + repair.Releases
}

// changePlan returns the part of a previewed change that a person agrees to. It is empty if the change cannot go ahead.
func changePlan(change *apply.Change) string {
	if change.Outcome != apply.Planned {
		return ""
	}
	if bounds := change.Bounds; bounds != nil {
		// The count moves with the load while the question stands, so only the bounds are agreed to.
		return fmt.Sprintf("give %s the bounds %d to %d", bounds.Autoscaler, bounds.Desired.Min, bounds.Desired.Max)
	}
	return "scale to " + render.Count(change.To)
}

// undoPlan is changePlan for an undo. It includes the size that is replaced, since
// after any further change an undo reverses that one, and not the one that was shown.
func undoPlan(snap *snapshot.Snapshot, change *apply.Change) string {
	agreed := changePlan(change)
	if agreed == "" {
		return ""
	}
	autoscalers := snap.AutoscalersOf(change.Ref())
	if len(autoscalers) == 0 {
		return agreed + " from " + render.Count(change.From)
	}
	return fmt.Sprintf("%s from the bounds %d to %d", agreed, autoscalers[0].Min, autoscalers[0].Max)
}

package apply

import (
	"context"
	"errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/lease"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Set replaces one intent whole and reconciles. It refuses, writing nothing, an intent that
// would be ignored, tie with another baseline, give too large a count, or expire with no
// controller running.
func Set(
	ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref,
	name string, in v1alpha1.Intent, opts Options,
) Change {
	op := begin(c, snap, ref, opts)
	if op.serviceScale == nil {
		return op.end(op.setUnadopted(ctx, name, in))
	}
	return op.editAdopted(ctx, op.setPlanner(ctx, name, in))
}

// Unset removes one intent and reconciles, even if the intent was already gone.
func Unset(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, name string, opts Options) Change {
	// As for plan.Unset, the reconcile that follows is not withheld for what a deploy tool does to the other intents.
	opts.AllowReset = true
	op := begin(c, snap, ref, opts)
	return op.editAdopted(ctx, func(opts plan.Options) (*plan.Edit, error) {
		return plan.Unset(op.view, op.serviceScale, name, opts)
	})
}

// Suspend stops all reconcilers from writing the target.
func Suspend(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, opts Options) Change {
	op := begin(c, snap, ref, opts)
	return op.editAdopted(ctx, func(opts plan.Options) (*plan.Edit, error) {
		const suspend = true
		return plan.Suspend(op.view, op.serviceScale, suspend, opts)
	})
}

// Resume undoes Suspend and reconciles.
func Resume(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, opts Options) Change {
	op := begin(c, snap, ref, opts)
	return op.editAdopted(ctx, func(opts plan.Options) (*plan.Edit, error) {
		const suspend = false
		return plan.Suspend(op.view, op.serviceScale, suspend, opts)
	})
}

// editPlanner plans an edit from the operation's current view. It is called again after each new read.
type editPlanner func(plan.Options) (*plan.Edit, error)

// setPlanner returns the editPlanner that sets one intent.
func (op *operation) setPlanner(ctx context.Context, name string, in v1alpha1.Intent) editPlanner {
	return func(opts plan.Options) (*plan.Edit, error) {
		edit, err := plan.Set(op.view, op.serviceScale, name, in, opts)
		if err != nil {
			return nil, err
		}
		op.refuseExpiryWithoutController(ctx, edit, "--for")
		return edit, nil
	}
}

// fixedPlanner returns an editPlanner that always gives the same edit.
func fixedPlanner(edit *plan.Edit) editPlanner {
	return func(plan.Options) (*plan.Edit, error) { return edit, nil }
}

// refuseExpiryWithoutController withholds an edit that sets an expiry, if it is known that
// no controller would carry the expiry out. setBy names the flag or field that asked for it.
func (op *operation) refuseExpiryWithoutController(ctx context.Context, edit *plan.Edit, setBy string) {
	if !edit.SetsExpiry() {
		return
	}
	w := op.view.Workload(op.target)
	stopsController := w != nil && lease.IsOwnController(w) && edit.Plan(edit.After).Count() == 0
	if stopsController || op.lacksController(ctx) {
		edit.RefuseExpiry(setBy)
	}
}

// editAdopted edits a workload's ServiceScale, reconciles, and ends the operation. It fails if there is no ServiceScale.
func (op *operation) editAdopted(ctx context.Context, planner editPlanner) Change {
	if err := op.checkAdopted(); err != nil {
		return op.end(err)
	}
	op.probeHold(ctx)
	return op.end(op.edit(ctx, planner))
}

// edit plans an edit, stores it and reconciles. An edit that is withheld, or a client dry run, is only previewed.
func (op *operation) edit(ctx context.Context, planner editPlanner) error {
	edit, err := op.planEdit(ctx, planner)
	if err != nil {
		return err
	}
	if edit.IsWithheld() || op.opts.DryRun == DryRunClient {
		op.change.Result = edit.Preview()
		op.warnIfLeavingRest(edit)
		return nil
	}

	op.change.Result = edit.Result
	edit, stored, err := op.store(ctx, edit, planner)
	if err != nil {
		return err
	}
	if edit.IsWithheld() {
		op.change.Result = edit.Preview()
		return nil
	}
	op.change.Internal.edit = edit.Edit
	op.warnIfLeavingRest(edit)
	return op.reconcileAfterEdit(ctx, edit, stored)
}

// planEdit plans an edit, and withholds it if it would replace another author's intent.
// It asks the API server who is calling only if the edit replaces an intent.
func (op *operation) planEdit(ctx context.Context, planner editPlanner) (*plan.Edit, error) {
	edit, err := planner(op.opts.forPlan())
	if err != nil {
		return nil, err
	}
	if op.client != nil && len(edit.ReplacedIntents()) > 0 {
		edit.WithholdIfOtherAuthor(op.client.Caller(ctx))
	}
	return edit, nil
}

// warnIfLeavingRest warns of other writers when an edit puts the first intent on a workload
// that was at rest. Until then, a manifest that sets the count did no harm.
func (op *operation) warnIfLeavingRest(edit *plan.Edit) {
	if edit.WasAtRest && !edit.IsWithheld() {
		op.warnOfOtherWriters(edit.After)
	}
}

// reconcileAfterEdit brings the target to what an edit gives, once the edit is stored.
// Neither a denial nor a failure takes the edit back.
func (op *operation) reconcileAfterEdit(ctx context.Context, edit *plan.Edit, stored cluster.ServiceScaleReply) error {
	// The change describes the stored edit even if nothing more can be read.
	op.planFrom(op.view, stored)
	err := op.writeTargetAfterEdit(ctx, edit, stored)
	if err == nil {
		return nil
	}
	if isDenied(err) {
		edit.FillDeniedPreview(&op.change.Result, stored.Object)
		if op.lacksController(ctx) {
			edit.SkipIfDeferred(&op.change.Result)
		}
		return nil
	}
	isEditLost := errors.Is(err, ErrNotAdopted) || errors.Is(err, cluster.ErrReplaced)
	if !op.opts.isDryRun() && !isEditLost {
		op.change.Note(edit.DescribeSaved() + ", but it was not fully reconciled")
	}
	return err
}

// writeTargetAfterEdit reconciles. With Defer or in a server dry run, it previews the reconcile.
func (op *operation) writeTargetAfterEdit(ctx context.Context, edit *plan.Edit, stored cluster.ServiceScaleReply) error {
	switch {
	case op.opts.Defer:
		edit.FillStoredPreview(&op.change.Result, stored.Object)
	case op.opts.DryRun == DryRunServer:
		if err := op.checkEditOnServer(ctx, edit, stored.Object); err != nil {
			return err
		}
		edit.FillStoredPreview(&op.change.Result, stored.Object)
	default:
		last, err := op.newReconciler(mode{ownEdit: &stored}).run(ctx)
		if err != nil {
			return err
		}
		edit.Conclude(&op.change.Result, last)
	}
	return nil
}

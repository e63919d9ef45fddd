package apply

import (
	"context"
	"errors"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// AdoptOptions qualify an adoption.
type AdoptOptions struct {
	DryRun DryRun
	// Autoscaler seeds the autoscaler intent in place of steady, and points the
	// workload's HPA at the ServiceScale. Without it, an autoscaler stays in charge
	// of the workload, and intents move its bounds.
	Autoscaler bool
	// Confirmed goes ahead although no controller is running to pass on the
	// HPA's number, or although autoscalers could not be read.
	Confirmed bool

	// Internal is for this module's own commands. It may change in any release.
	Internal commandAdoptOptions
}

// commandAdoptOptions are the options of an adoption that only the commands need.
type commandAdoptOptions struct {
	// NoWait is for a caller that edits the ServiceScale next. It is as in Options, and also leaves
	// the first status to the reconcile after that edit. It has no effect together with Autoscaler.
	NoWait bool
}

// Adopt puts a workload under a ServiceScale at its present size. It restarts no
// pod and repairs no drift. Run again, it finishes an adoption that was cut short.
func Adopt(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, opts AdoptOptions) Change {
	if opts.Autoscaler {
		opts.Internal.NoWait = false
	}
	op := begin(c, snap, ref, Options{DryRun: opts.DryRun, Internal: commandOptions{NoWait: opts.Internal.NoWait}})
	return op.end(op.newAdopter(opts).run(ctx))
}

// adopter is one adoption.
type adopter struct {
	*operation
	adoptOpts AdoptOptions
	// takenNames holds the names of ServiceScales that others created after the snapshot was loaded.
	takenNames map[workload.Ref]bool
}

func (op *operation) newAdopter(opts AdoptOptions) *adopter {
	return &adopter{operation: op, adoptOpts: opts, takenNames: map[workload.Ref]bool{}}
}

// planAdoption plans from the operation's view. existing is the workload's ServiceScale, or nil.
func (a *adopter) planAdoption(existing *workload.ServiceScale) (*plan.Adoption, error) {
	isTaken := func(ref workload.Ref) bool { return a.takenNames[ref] || a.snap.Get(ref) != nil }
	opts := plan.AdoptOptions{Autoscaler: a.adoptOpts.Autoscaler, Confirmed: a.adoptOpts.Confirmed, DryRun: a.opts.isDryRun()}
	return plan.Adopt(a.view, a.target, existing, isTaken, opts)
}

// run plans the adoption, previews it or carries it out, and warns of what will work against it.
func (a *adopter) run(ctx context.Context) error {
	if err := a.checkUsable(); err != nil {
		return err
	}
	adoption, err := a.planAdoption(a.serviceScale)
	if err != nil {
		return err
	}
	a.change.Result = adoption.Result

	const risk = "autoscaling will depend on a running controller, and no live controller Lease was found"
	needsController := a.adoptOpts.Autoscaler && adoption.InitialSpec != nil
	isRisky := needsController && a.client != nil && !a.hasController(ctx)
	if isRisky && !a.adoptOpts.Confirmed && !a.opts.isDryRun() {
		return errors.New(risk + `; install one with the flag --image of "install", or add --yes`)
	}

	switch {
	case a.opts.DryRun == DryRunClient:
		a.fillPreview(adoption)
	case adoption.InitialSpec == nil:
		err = a.finishEarlierAdoption(ctx)
	default:
		err = a.carryOut(ctx)
	}
	if err != nil {
		return err
	}

	if isRisky {
		a.change.Warn(risk)
	}
	if adoption.Autoscaler != nil {
		// That autoscaler targets the ServiceScale from here on, so it is no other writer of the workload.
		a.view.Delete(adoption.Autoscaler.Ref)
	}
	// A caller that does not wait sets an intent next. If that will be held, no deploy undoes it.
	willBeHeld := a.opts.Internal.NoWait && a.view.HoldPolicy() == inventory.HoldInForce
	if !willBeHeld {
		a.warnOfOtherWriters(a.serviceScale)
	}
	return nil
}

// fillPreview sets the change and the operation's ServiceScale to what the adoption would give. It writes nothing.
func (a *adopter) fillPreview(adoption *plan.Adoption) {
	a.change.Result = adoption.Preview()
	if adoption.InitialSpec != nil {
		a.serviceScale = adoption.InitialSpec.After
	}
}

// finishEarlierAdoption makes the first reconcile of a workload that has its ServiceScale, if none has been completed.
func (a *adopter) finishEarlierAdoption(ctx context.Context) error {
	p := plan.New(a.view, a.serviceScale, plan.Options{})
	wasReconciled := a.serviceScale.Status.ObservedGeneration > 0 && a.serviceScale.ReadyReason() != plan.ReasonWriteRefused
	hasWork := p.Writes() || p.BoundsPlan != nil || p.LetsGo()
	if wasReconciled || !hasWork || a.opts.isDryRun() {
		return nil
	}
	_, err := a.newReconciler(mode{keepSize: true}).run(ctx)
	if errors.Is(err, errSizeMoved) {
		// The intents give another count, which is not adoption's to write.
		a.change.To = a.change.From
		return nil
	}
	return err
}

// carryOut stores the ServiceScale and, if that was asked for, points the autoscaler at it.
func (a *adopter) carryOut(ctx context.Context) error {
	adoption, err := a.recordSize(ctx)
	if err != nil {
		return err
	}
	if adoption.Autoscaler != nil {
		if err := a.repointAndReconcile(ctx, adoption); err != nil {
			return err
		}
	}
	adoption.Conclude(&a.change.Result, a.serviceScale)
	return nil
}

// repointAndReconcile points the HPA at the ServiceScale, and makes the first reconcile in which the autoscaler intent counts.
func (a *adopter) repointAndReconcile(ctx context.Context, adoption *plan.Adoption) error {
	hpa := adoption.Autoscaler
	if !a.opts.isDryRun() && a.serviceScale.Status.Selector == "" {
		return fmt.Errorf("%s is unchanged, because it would halt on a ServiceScale without status.selector; "+
			"run the command again as someone who may write the workload and servicescales/status", hpa.Title())
	}
	if err := a.repoint(ctx, hpa, a.serviceScale.Ref, v1alpha1.APIVersion); err != nil {
		return err
	}
	if a.opts.isDryRun() || !tools.CanRepoint(hpa) {
		return nil
	}
	if err := a.refreshTarget(ctx); err != nil {
		return err
	}
	_, err := a.newReconciler(mode{ignoreSnapshot: true, keepSize: !adoption.Raises}).run(ctx)
	if errors.Is(err, errSizeMoved) {
		return nil
	}
	return ignoreDenial(err)
}

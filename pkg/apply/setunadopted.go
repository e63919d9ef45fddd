package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// setUnadopted adopts a workload that has no ServiceScale and sets an intent. Without Options.Adopt it fails. It plans both
// steps together, so that nothing is adopted for an intent that is then refused, and a refusal names all that is missing.
func (op *operation) setUnadopted(ctx context.Context, name string, in v1alpha1.Intent) error {
	unusable := op.checkUsable()
	if unusable != nil && !errors.Is(unusable, ErrNotInstalled) {
		return unusable
	}
	if unusable == nil && op.opts.Adopt {
		op.probeHold(ctx)
	}
	edit, planErr := op.planAdoptionWithIntent(name, in)
	switch {
	case unusable != nil:
		return fmt.Errorf("%w; then %s", unusable, op.describeNextRun(edit, planErr))
	case !op.opts.Adopt:
		return fmt.Errorf("%w; to adopt it, %s", ErrNotAdopted, op.describeNextRun(edit, planErr))
	case planErr != nil:
		return planErr
	}

	op.refuseExpiryWithoutController(ctx, edit, "--for")
	if !op.opts.isDryRun() && !edit.IsWithheld() {
		return op.adoptAndSet(ctx, name, in)
	}
	// Nothing will be stored, so one edit can stand for both steps.
	err := op.edit(ctx, fixedPlanner(edit))
	if !edit.IsWithheld() {
		op.warnOfOtherWriters(edit.After)
	}
	return err
}

// planAdoptionWithIntent returns one edit that creates the workload's ServiceScale with a further intent.
func (op *operation) planAdoptionWithIntent(name string, in v1alpha1.Intent) (*plan.Edit, error) {
	adoption, err := op.newAdopter(AdoptOptions{}).planAdoption(nil)
	if err != nil {
		return nil, err
	}
	return adoption.WithIntent(name, in, op.opts.forPlan())
}

// describeNextRun returns "run this command again", with each flag that the command lacks.
// planErr is why the edit could not be planned; edit is used only if planErr is nil.
func (op *operation) describeNextRun(edit *plan.Edit, planErr error) string {
	var flags []string
	if !op.opts.Adopt {
		flags = append(flags, "--adopt")
	}
	if planErr == nil {
		flags = append(flags, edit.NeededFlags()...)
	}

	next := "run this command again"
	if len(flags) > 0 {
		next += " with " + strings.Join(flags, " ")
	}
	if planErr != nil {
		next += ", but first: " + planErr.Error()
	}
	return next
}

// adoptAndSet adopts the workload and then sets the intent. They are two
// writes, so that the size to return to is stored before any other size is written.
func (op *operation) adoptAndSet(ctx context.Context, name string, in v1alpha1.Intent) error {
	adopting := op.subOperation(Options{FieldManager: op.opts.FieldManager, Internal: commandOptions{NoWait: true}})
	adoptOpts := AdoptOptions{Internal: commandAdoptOptions{NoWait: op.opts.Internal.NoWait}}
	if err := adopting.newAdopter(adoptOpts).run(ctx); err != nil {
		return err
	}
	op.serviceScale = adopting.serviceScale
	if err := op.refreshTarget(ctx); err != nil {
		return err
	}

	err := op.edit(ctx, op.setPlanner(ctx, name, in))
	op.change.Notes = slices.Concat(adopting.change.Notes, op.change.Notes)
	op.change.Warn(adopting.change.Warnings...)
	return err
}

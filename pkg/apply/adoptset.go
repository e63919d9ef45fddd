package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// setUnadopted plans the adoption and the intent together, so that nothing is adopted
// for an intent that is then refused, and a refusal names all that is missing.
func (op *operation) setUnadopted(ctx context.Context, name string, in v1alpha1.Intent) error {
	unusable := op.checkUsable()
	if unusable != nil && !errors.Is(unusable, ErrNotInstalled) {
		return unusable
	}
	a := &adoption{operation: op, AdoptOptions: AdoptOptions{DryRun: op.opts.DryRun, NoWait: op.opts.NoWait}, taken: map[workload.Ref]bool{}}
	adopted, err := a.plan()
	var e *plan.Edit
	if err == nil {
		e, err = adopted.Then(name, in, op.opts.forPlan())
	}
	if err == nil && unusable == nil && op.opts.Adopt {
		op.checkExpiry(ctx, e, "--for")
	}
	switch {
	case unusable != nil || !op.opts.Adopt:
		return op.refuseUnadopted(unusable, e, err)
	case err != nil:
		return err
	case op.opts.DryRun != DryRunNone || e.IsWithheld():
		if err = op.edit(ctx, func(plan.Options) (*plan.Edit, error) { return e, nil }); !e.IsWithheld() {
			op.warnOfRivals(e.After)
		}
		return err
	}
	return op.adoptAndSet(ctx, a, name, in)
}

// adoptAndSet adopts in a step of its own, so that the size to return to is on record before any other is written.
func (op *operation) adoptAndSet(ctx context.Context, a *adoption, name string, in v1alpha1.Intent) error {
	a.operation = op.aside(Options{NoWait: true, FieldManager: op.opts.FieldManager})
	a.all, a.result = op.all, op.result
	if err := a.run(ctx); err != nil {
		return err
	}
	op.serviceScale = a.serviceScale
	if err := op.refreshTarget(ctx); err != nil {
		return err
	}
	err := op.edit(ctx, op.setter(ctx, name, in))
	op.result.Notes = slices.Concat(a.result.Notes, op.result.Notes)
	for _, warning := range a.result.Warnings {
		op.result.Warn(warning)
	}
	return err
}

func (op *operation) refuseUnadopted(notInstalled error, e *plan.Edit, cannot error) error {
	var flags []string
	if !op.opts.Adopt {
		flags = append(flags, "--adopt")
	}
	if cannot == nil {
		flags = append(flags, e.Needs()...)
	}
	next := strings.TrimSuffix("run this command again with "+strings.Join(flags, " "), " with ")
	if cannot != nil {
		next += ", but first: " + cannot.Error()
	}
	if notInstalled != nil {
		return fmt.Errorf("%w; then %s", notInstalled, next)
	}
	return fmt.Errorf("%w; to adopt it, %s", ErrNotAdopted, next)
}

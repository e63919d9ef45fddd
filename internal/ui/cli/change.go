package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// coverage says what a command does with workloads that it was not given by name.
type coverage int

const (
	// coversAdopted ignores those without a ServiceScale.
	coversAdopted coverage = iota
	// coversMatching lists those as Skipped if -l chose them.
	coversMatching
	// coversAnnotated adds those that a release cut short has left annotated.
	coversAnnotated
	coversAll
)

// changeRun is one run of a command that prints ScaleChanges.
type changeRun struct {
	*writeRun
	options  apply.Options
	waiting  waitFlags
	coverage coverage
	// expires marks an intent that only a controller can end on time.
	expires bool
	// forecasts marks a command that warns of quotas and disruption budgets.
	forecasts bool
	policies  *inventory.Inventory
	// isGate marks a command that must not succeed for having matched nothing.
	isGate bool
	// namesLeftOut marks a command whose user may think that it covers every workload.
	namesLeftOut bool
	// includesDuplicates also acts on a workload's further ServiceScales, so that
	// their intents do not go unheeded in silence.
	includesDuplicates bool
}

func (r *changeRun) run(ctx context.Context, op action.Op) error {
	src := r.scope.sources[0]
	snap, err := r.load(ctx, src)
	if err != nil {
		return err
	}
	named := len(r.scope.names) > 0 && r.scope.names[0].Name != ""
	if !named {
		src.warnOfWorkloadGaps(snap)
		op = skippingUnadopted(op)
	}
	inv := snap
	var refs []workload.Ref
	var leftOut []string
	for _, ref := range inv.Workloads() {
		if !named && isLeftToItsRollout(inv, ref) {
			continue
		}
		if !named && !r.covers(inv, ref) {
			leftOut = append(leftOut, r.scope.nameOf(ref))
			continue
		}
		refs = append(refs, ref)
		if all := inv.ServiceScales(ref); r.includesDuplicates && len(all) > 1 {
			for _, duplicate := range all[1:] {
				refs = append(refs, duplicate.Ref)
			}
		}
	}
	if len(refs) == 0 && inv.NotServed(workload.ServiceScaleKind) && !r.hasReportedError() {
		return fmt.Errorf("%w; install it with: %s", apply.ErrNotInstalled, inv.Origin().Command("", "servicescale", "install"))
	}
	if r.namesLeftOut && len(leftOut) > 0 {
		r.warn("left out %s with no ServiceScale: %s", text.Count(len(leftOut), "workload"), text.Many(leftOut))
	}
	return r.runOn(ctx, snap, op, refs)
}

// load reads the policies at the same time, so that they cost no round trip and show no write of this run.
func (r *changeRun) load(ctx context.Context, src *source) (snap *inventory.Inventory, err error) {
	scope := src.options
	parallel.Do(func() { snap, err = src.load(ctx, details.DepthCounts) }, func() {
		if r.forecasts && src.cluster != nil {
			r.policies = action.ReadPolicies(ctx, src.cluster, scope)
		}
	})
	if inv := snap; r.forecasts && src.cluster == nil && err == nil && (inv.WasListed(workload.QuotaKind) || inv.WasListed(workload.BudgetKind)) {
		r.policies = inv
	}
	return snap, err
}

// skippingUnadopted is for workloads that were not named, where that is no error.
func skippingUnadopted(op action.Op) action.Op {
	return func(ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, opts apply.Options) apply.Change {
		change := op(ctx, c, snap, ref, opts)
		if errors.Is(change.Err, apply.ErrNotAdopted) {
			change.Outcome, change.Detail, change.Err = apply.Skipped, change.Message, nil
		}
		return change
	}
}

// isLeftToItsRollout reports whether a Deployment only lends its template to a Rollout that is
// selected too. The command then reaches the pods, so there is nothing to do or to warn of.
func isLeftToItsRollout(inv *inventory.Inventory, ref workload.Ref) bool {
	rollout := inv.RolloutUsing(ref)
	if rollout == nil {
		return false
	}
	isOrWasAdopted := inv.ServiceScale(ref) != nil || plan.HasLeftovers(inv, ref)
	return !isOrWasAdopted && inv.IsSelected(rollout.Ref)
}

// covers is true too when ServiceScales could not be read, so that the workload
// is reported and not ignored.
func (r *changeRun) covers(inv *inventory.Inventory, ref workload.Ref) bool {
	if _, unread := inv.Subset(ref).WhyUnread(workload.ServiceScaleKind); unread || inv.ServiceScale(ref) != nil {
		return true
	}
	switch r.coverage {
	case coversMatching:
		return r.scope.sources[0].options.Selector != ""
	case coversAnnotated:
		return plan.HasLeftovers(inv, ref)
	default:
		return r.coverage == coversAll
	}
}

// batch has all but the Op and its workloads.
func (r *changeRun) batch(src *source, snap *inventory.Inventory) action.Changes {
	batch := action.Changes{Cluster: src.cluster, Snapshot: snap, Options: r.options, Expires: r.expires, Policies: r.policies, Warn: src.warn}
	batch.WarnOfAutoscalerGaps(snap)
	if r.waiting.wait {
		batch.Wait = &action.Wait{Timeout: r.waiting.timeout, Progress: r.showAwaited, Before: func(changes []apply.Change) { r.warnOf(src, changes) }}
	}
	return batch
}

func (a *app) showAwaited(ref workload.Ref, awaited string) {
	if awaited != "" {
		awaited = "Waiting for " + ref.String() + ": " + awaited
	}
	a.progress(awaited)
}

func (r *changeRun) runOn(ctx context.Context, snap *inventory.Inventory, op action.Op, refs []workload.Ref) error {
	src := r.scope.sources[0]
	batch := r.batch(src, snap)
	batch.Op, batch.Refs = op, refs
	table := func(style render.Style, changes []apply.Change) string {
		style.Now = snap.Now()
		return style.Changes(changes, r.output.columns(r.scope))
	}
	changes, err := carryOut(ctx, r.writeRun, src, &batch, func(style render.Style, preview []apply.Change) string {
		r.warnOf(src, preview)
		return table(style, preview)
	})
	switch {
	case err != nil:
		return err
	case len(changes) == 0 && r.hasReportedError():
		return errReported
	}
	if err := printList(r.output, changes, func() string { return table(styleFor(r.Out, r.now()), changes) }); err != nil {
		return err
	}
	if len(changes) == 0 {
		r.note("No resources found %s that this command applies to.", r.scope.where())
	}
	return r.outcome(r.report(src, changes) || len(changes) == 0 && (r.isGate || r.waiting.wait))
}

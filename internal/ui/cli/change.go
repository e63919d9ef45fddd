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
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// coverage says which of the workloads that were not named a command acts on.
// It always acts on those that have a ServiceScale.
type coverage int

const (
	// coversAdopted adds no others.
	coversAdopted coverage = iota
	// coversMatching adds those that -l chose, which are then listed as Skipped.
	coversMatching
	// coversAnnotated adds those that a release cut short has left annotated.
	coversAnnotated
	// coversAll adds every workload.
	coversAll
)

// changeRun is one run of a command that prints ScaleChanges.
type changeRun struct {
	*writeRun
	options  apply.Options
	waiting  waitFlags
	coverage coverage
	// expires says that the command writes an intent that only a controller can end on time.
	expires bool
	// forecasts is set if the command warns of quotas and disruption budgets. load reads those into policies.
	forecasts bool
	policies  *inventory.Inventory
	// failsIfNothingMatches is set if the command exits 1 when it finds no workload to act on.
	failsIfNothingMatches bool
	// warnsOfLeftOut is set if the command names the workloads that it does not cover, since its
	// user may think that it covers all.
	warnsOfLeftOut bool
	// includesDuplicates is set if the command acts on a workload's further ServiceScales too, so that
	// their intents are not ignored in silence.
	includesDuplicates bool
}

// run loads the scope, carries out op on each workload that the command covers, and prints the results.
func (r *changeRun) run(ctx context.Context, op action.Op) error {
	// These commands have no --contexts, so there is exactly one source.
	src := r.scope.sources[0]
	snap, err := r.load(ctx, src)
	if err != nil {
		return err
	}
	refs := snap.Workloads()
	var leftOut []string
	if !namesWorkloads(r.scope.names) {
		src.warnOfWorkloadGaps(snap)
		op = skippingUnadopted(op)
		refs, leftOut = r.chooseWorkloads(snap)
	}
	if r.includesDuplicates {
		refs = withDuplicateServiceScales(snap, refs)
	}

	if len(refs) == 0 && snap.NotServed(workload.ServiceScaleKind) && !r.hasReportedError() {
		return fmt.Errorf("%w; install it with: %s", apply.ErrNotInstalled, snap.Origin().Command("", "servicescale", "install"))
	}
	if r.warnsOfLeftOut && len(leftOut) > 0 {
		r.warn("left out %s with no ServiceScale: %s", text.Count(len(leftOut), "workload"), text.Many(leftOut))
	}
	return r.runOn(ctx, snap, op, refs)
}

// namesWorkloads reports whether a command's arguments name workloads, and not just a kind or nothing.
func namesWorkloads(names []snapshot.Name) bool {
	return len(names) > 0 && names[0].Name != ""
}

// load loads the snapshot and, for a command that forecasts, the policies. A cluster's policies
// are read at the same time, so that they cost no round trip and show no write of this run.
func (r *changeRun) load(ctx context.Context, src *source) (snap *inventory.Inventory, err error) {
	src.options.Internal.ForWrite = true
	// This is a copy, because src.load may change src.options while the policies are being read.
	scope := src.options
	loadSnapshot := func() { snap, err = src.load(ctx, details.DepthCounts) }
	if r.forecasts && src.cluster != nil {
		readPolicies := func() { r.policies = action.ReadPolicies(ctx, src.cluster, scope) }
		parallel.Do(loadSnapshot, readPolicies)
		return snap, err
	}

	loadSnapshot()
	if err != nil {
		return nil, err
	}
	filesHavePolicies := snap.WasListed(workload.QuotaKind) || snap.WasListed(workload.BudgetKind)
	if r.forecasts && filesHavePolicies {
		r.policies = snap
	}
	return snap, nil
}

// chooseWorkloads returns the workloads that a command without names acts on, and the names of those that it leaves out.
func (r *changeRun) chooseWorkloads(snap *inventory.Inventory) (chosen []workload.Ref, leftOut []string) {
	for _, ref := range snap.Workloads() {
		if isLeftToItsRollout(snap, ref) {
			continue
		}
		if r.covers(snap, ref) {
			chosen = append(chosen, ref)
		} else {
			leftOut = append(leftOut, r.scope.nameOf(ref))
		}
	}
	return chosen, leftOut
}

// withDuplicateServiceScales returns the workloads, each followed by all of its ServiceScales but the oldest.
func withDuplicateServiceScales(snap *inventory.Inventory, workloads []workload.Ref) []workload.Ref {
	var refs []workload.Ref
	for _, ref := range workloads {
		refs = append(refs, ref)
		for i, serviceScale := range snap.ServiceScales(ref) {
			if i > 0 {
				refs = append(refs, serviceScale.Ref)
			}
		}
	}
	return refs
}

// skippingUnadopted returns an Op that skips a workload with no ServiceScale, where op would fail.
// A missing ServiceScale is an error only for a workload that the user named.
func skippingUnadopted(op action.Op) action.Op {
	return func(ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, opts apply.Options) apply.Change {
		change := op(ctx, c, snap, ref, opts)
		if errors.Is(change.Err, apply.ErrNotAdopted) {
			change.Outcome = apply.Skipped
			change.Note(change.Err.Error())
			change.Err = nil
		}
		return change
	}
}

// isLeftToItsRollout reports whether a Deployment only lends its template to a Rollout that is
// selected too. The command then reaches the pods, so there is nothing to do or to warn of.
func isLeftToItsRollout(snap *inventory.Inventory, ref workload.Ref) bool {
	rollout := snap.RolloutUsing(ref)
	if rollout == nil {
		return false
	}
	isOrWasAdopted := snap.ServiceScale(ref) != nil || plan.HasLeftovers(snap, ref)
	return !isOrWasAdopted && snap.IsSelected(rollout.Ref)
}

// covers reports whether the command acts on a workload that was not named. A workload
// whose ServiceScale could not be read is covered, so that it is reported and not ignored.
func (r *changeRun) covers(snap *inventory.Inventory, ref workload.Ref) bool {
	_, isUnread := snap.Subset(ref).WhyUnread(workload.ServiceScaleKind)
	if isUnread || snap.ServiceScale(ref) != nil {
		return true
	}
	switch r.coverage {
	case coversMatching:
		return r.scope.sources[0].options.Selector != ""
	case coversAnnotated:
		return plan.HasLeftovers(snap, ref)
	case coversAll:
		return true
	default:
		return false
	}
}

// prepareBatch returns the run's batch for one source, without its Op and Refs. It warns of autoscalers that could not be read.
func (r *changeRun) prepareBatch(src *source, snap *inventory.Inventory) action.Changes {
	batch := action.Changes{
		Cluster:  src.cluster,
		Snapshot: snap,
		Options:  r.options,
		Expires:  r.expires,
		Policies: r.policies,
		Warn:     src.warn,
	}
	if r.waiting.wait {
		batch.Wait = &action.Wait{
			Timeout:  r.waiting.timeout,
			Before:   func(changes []apply.Change) { r.warnOf(src, changes) },
			Progress: r.showAwaited,
		}
	}
	batch.WarnOfAutoscalerGaps(snap)
	return batch
}

// showAwaited shows what a workload is awaited for on the progress line. An empty awaited clears that line.
func (a *app) showAwaited(ref workload.Ref, awaited string) {
	if awaited == "" {
		a.progress("")
		return
	}
	a.progress("Waiting for " + ref.String() + ": " + awaited)
}

// runOn carries out op on each of refs, after asking if need be, and prints the results.
func (r *changeRun) runOn(ctx context.Context, snap *inventory.Inventory, op action.Op, refs []workload.Ref) error {
	src := r.scope.sources[0]
	batch := r.prepareBatch(src, snap)
	batch.Op = op
	batch.Refs = refs
	table := func(style render.Style, changes []apply.Change) string {
		style.Now = snap.Now()
		return style.Changes(changes, r.output.columns(r.scope))
	}
	showPreview := func(style render.Style, preview []apply.Change) string {
		r.warnOf(src, preview)
		return table(style, preview)
	}
	changes, err := carryOut(ctx, r.writeRun, src, &batch, showPreview)
	if err != nil {
		return err
	}
	matchedNothing := len(changes) == 0
	if matchedNothing && r.hasReportedError() {
		return errReported
	}

	asText := func() string { return table(styleFor(r.Out, r.now()), changes) }
	if err := printList(r.output, changes, asText); err != nil {
		return err
	}
	if matchedNothing {
		r.note("No resources found %s that this command applies to.", r.scope.where())
		return r.outcome(r.failsIfNothingMatches || r.waiting.wait)
	}
	answerIsNo := r.report(src, changes)
	return r.outcome(answerIsNo)
}

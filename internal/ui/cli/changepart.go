package cli

import (
	"context"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// changePart is the part of a run that falls to one source. It is an action.Batch that keeps its latest results.
type changePart struct {
	action.Changes
	source  *source
	results []apply.Change
	// done is told the results of the writes.
	done func(*source, []apply.Change)
}

// Preview implements action.Batch.
func (p *changePart) Preview(ctx context.Context) []apply.Change {
	p.results = p.Changes.Preview(ctx)
	return p.results
}

// Run implements action.Batch.
func (p *changePart) Run(ctx context.Context) []apply.Change {
	p.results = p.Changes.Run(ctx)
	p.done(p.source, p.results)
	return p.results
}

func (r *changeRun) newPart(src *source, snap *inventory.Inventory) *changePart {
	return &changePart{Changes: r.newBatch(src, snap), source: src, done: r.noteClusterDone}
}

// newBatch returns the run's batch for one source, without its Op and Refs. It warns of autoscalers that could not be read.
func (r *changeRun) newBatch(src *source, snap *inventory.Inventory) action.Changes {
	batch := action.Changes{Cluster: src.cluster, Snapshot: snap, Options: r.options, Expires: r.expires, Warn: src.warn}
	if r.waiting.wait {
		batch.Wait = &action.Wait{
			Timeout:  r.waiting.timeout,
			Before:   func(changes []apply.Change) { r.warnOf(src, changes) },
			Progress: src.showAwaited,
		}
	}
	batch.WarnOfAutoscalerGaps(snap)
	return batch
}

// showAwaited shows what a workload is awaited for on the progress line. An empty awaited clears that line.
func (s *source) showAwaited(ref workload.Ref, awaited string) {
	if awaited == "" {
		s.app.progress("")
		return
	}
	s.app.progress(s.prefix() + "Waiting for " + ref.String() + ": " + awaited)
}

// prepareParts reads some sources at once, and returns a part for each that can go ahead. It reports why the others cannot.
func (r *changeRun) prepareParts(ctx context.Context, sources []*source, makeOp opMaker) []*changePart {
	parts, _ := eachOf(sources, func(src *source) ([]*changePart, error) {
		part, err := r.preparePart(ctx, src, makeOp)
		if err != nil {
			return nil, err
		}
		return []*changePart{part}, nil
	})
	covered := coveredWorkloads{}
	for _, part := range parts {
		part.Refs = covered.add(part.source, part.Snapshot, part.Refs)
	}
	return parts
}

// preparePart reads one source, and chooses its workloads. It writes nothing.
func (r *changeRun) preparePart(ctx context.Context, src *source, makeOp opMaker) (*changePart, error) {
	fitting := r.newFitting(ctx, src)
	snap, policies, err := r.load(ctx, src)
	if err != nil {
		return nil, err
	}
	op, err := makeOp(ctx, src, snap)
	if err != nil {
		return nil, err
	}
	refs := snap.Workloads()
	var leftOut []string
	if !namesWorkloads(r.scope.names) {
		src.warnOfWorkloadGaps(snap)
		op = skippingUnadopted(op)
		if r.choose != nil {
			refs = r.choose(ctx, src, snap)
		} else {
			refs, leftOut = r.chooseWorkloads(snap)
		}
	}
	if r.includesDuplicates {
		refs = withDuplicateServiceScales(snap, refs)
	}

	if len(refs) == 0 && r.missesCRD(snap) {
		return nil, fmt.Errorf("%w; install it with: %s", apply.ErrNotInstalled, snap.Origin().Command("", "servicescale", "install"))
	}
	if r.warnsOfLeftOut && len(leftOut) > 0 {
		src.warn("left out %s with no ServiceScale: %s", text.Count(len(leftOut), "workload"), text.Many(leftOut))
	}
	part := r.newPart(src, snap)
	part.Op = op
	part.Refs = refs
	part.Policies = policies
	part.Fitting = fitting
	return part, nil
}

// newFitting returns what makes a source's changes say whether they fit, or nil. Call it before the source is loaded.
func (r *changeRun) newFitting(ctx context.Context, src *source) *action.Fitting {
	if !r.saysFit {
		return nil
	}
	fitting := &action.Fitting{WithoutNodes: r.withoutNodes, Patience: action.PatienceOf(r.dryRun)}
	if src.files != nil {
		fitting.Room = src.readRoom(ctx)
	}
	return fitting
}

// missesCRD reports whether a command has nothing to act on in a cluster for want of the CRD, and that is a failure.
// One of several clusters that lacks the CRD has no intent to end, and no ServiceScale to suspend or release.
func (r *changeRun) missesCRD(snap *inventory.Inventory) bool {
	isNoFailure := r.choose != nil || r.scope.manyContexts && !r.failsIfNothingMatches
	return snap.NotServed(workload.ServiceScaleKind) && len(snap.Unmatched()) == 0 && !isNoFailure
}

// load loads the snapshot and, for a command that forecasts, the policies. A cluster's policies
// are read at the same time, so that they cost no round trip and show no write of this run.
func (r *changeRun) load(ctx context.Context, src *source) (snap, policies *inventory.Inventory, err error) {
	src.options.Internal.ForWrite = true
	src.options.Internal.ForSteady = r.writesSteady
	// This is a copy, because src.load may change src.options while the policies are being read.
	scope := src.options
	loadSnapshot := func() { snap, err = src.load(ctx, details.DepthCounts) }
	if r.forecasts && src.cluster != nil {
		readPolicies := func() { policies = action.ReadPolicies(ctx, src.cluster, scope) }
		parallel.Do(loadSnapshot, readPolicies)
		return snap, policies, err
	}

	loadSnapshot()
	if err != nil {
		return nil, nil, err
	}
	filesHavePolicies := snap.WasListed(workload.QuotaKind) || snap.WasListed(workload.BudgetKind)
	if r.forecasts && filesHavePolicies {
		policies = snap
	}
	return snap, policies, nil
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// action changes one workload.
type action func(ctx context.Context, c *snapshot.Cluster, seen *snapshot.Snapshot, ref snapshot.Ref, opts apply.Options) apply.Change

// coverage says what a command does with workloads that it was not given by name.
type coverage int

const (
	// coversAdopted passes over those without a ServiceScale.
	coversAdopted coverage = iota
	// coversMatching lists those as Skipped if -l chose them.
	coversMatching
	// coversStamped adds those that a release cut short has left annotated.
	coversStamped
	coversAll
)

// changeRun is one run of a command that prints ScaleChanges.
type changeRun struct {
	*app
	*changeFlags
	scope  *scope
	output *output
	// verb opens the question that is asked before a change to several workloads.
	verb     string
	coverage coverage
	// expires marks an intent that only a controller can end on time.
	expires bool
	// isGate marks a command that must not succeed for having matched nothing.
	isGate bool
	// namesLeftOut marks a command whose user may think that it covers every workload.
	namesLeftOut bool
	// warnsFirst marks a command whose warnings must be out before it acts.
	warnsFirst bool
	// includesDuplicates also acts on a workload's further ServiceScales, so that
	// their intents do not go unheeded in silence.
	includesDuplicates bool
}

// job is a change that is ready to be made, with any options.
type job func(apply.Options) apply.Change

func (r *changeRun) run(ctx context.Context, act action) error {
	src := r.scope.sources[0]
	seen, err := src.load(ctx, snapshot.DepthFindings)
	if err != nil {
		return err
	}
	named := len(r.scope.names) > 0 && r.scope.names[0].Name != ""
	if !named {
		src.warnOfWorkloadGaps(seen)
	}
	inv := (*inventory.Inventory)(seen)
	var jobs []job
	var leftOut []string
	for _, ref := range seen.Workloads() {
		if !named && !r.covers(inv, workload.Ref(ref)) {
			leftOut = append(leftOut, r.scope.nameOf(ref))
			continue
		}
		jobs = append(jobs, func(opts apply.Options) apply.Change {
			change := act(ctx, src.clusterOrNil(), seen, ref, opts)
			if !named && errors.Is(change.Err, apply.ErrNotAdopted) {
				change.Outcome, change.Err = apply.Skipped, nil
			}
			return change
		})
		if scales := inv.ServiceScales(workload.Ref(ref)); r.includesDuplicates && len(scales) > 1 {
			for _, duplicate := range scales[1:] {
				jobs = append(jobs, func(opts apply.Options) apply.Change {
					return act(ctx, src.clusterOrNil(), seen, snapshot.Ref(duplicate.Ref), opts)
				})
			}
		}
	}
	if len(jobs) == 0 && inv.Lacks(workload.ServiceScaleKind) && !r.hasReportedError() {
		return fmt.Errorf("%w; install it with: %s", apply.ErrNotInstalled, inv.Origin().Command("", "servicescale", "install"))
	}
	if r.namesLeftOut && len(leftOut) > 0 {
		r.warn("left out %s with no ServiceScale: %s", text.Count(len(leftOut), "workload"), text.Many(leftOut))
	}
	return r.runJobs(ctx, seen, jobs)
}

// covers is true too when ServiceScales could not be read, so that the workload
// is reported and not passed over.
func (r *changeRun) covers(inv *inventory.Inventory, ref workload.Ref) bool {
	if _, unread := inv.WhyUnread(workload.ServiceScaleKind); unread || inv.ServiceScale(ref) != nil {
		return true
	}
	switch r.coverage {
	case coversMatching:
		return r.scope.sources[0].options.Selector != ""
	case coversStamped:
		w := inv.Workload(ref)
		return w != nil && w.Stamp() != workload.Stamp{}
	default:
		return r.coverage == coversAll
	}
}

func (r *changeRun) runJobs(ctx context.Context, seen *snapshot.Snapshot, jobs []job) error {
	src := r.scope.sources[0]
	asks := r.write.mustAsk(r.app, r.scope, len(jobs))
	var planned []apply.Change
	if asks || r.warnsFirst {
		opts := r.options
		opts.DryRun = apply.DryRunClient
		planned = inParallel(jobs, func(do job) apply.Change { return do(opts) })
		r.warnOf(planned)
	}
	if asks {
		preview := styleFor(r.ErrOut, seen.Time()).Changes(planned, r.output.columns(r.scope))
		if err := r.confirm(preview, question(r.verb, text.Count(len(jobs), "workload"), src)); err != nil {
			return err
		}
	}
	changes := inParallel(jobs, func(do job) apply.Change { return do(r.options) })
	r.warnOfAbsentController(ctx, seen, changes)
	if r.waiting.wait {
		changes = r.await(ctx, seen, changes)
	}
	return r.finish(seen, changes)
}

func (r *changeRun) await(ctx context.Context, seen *snapshot.Snapshot, changes []apply.Change) []apply.Change {
	deadline := time.Now().Add(r.waiting.timeout)
	defer r.progress("")
	return inParallel(changes, func(change apply.Change) apply.Change {
		if change.Outcome == apply.Failed || change.Outcome == apply.Skipped {
			return change
		}
		opts := apply.WaitOptions{After: &change, Timeout: time.Until(deadline), Progress: r.showAwaited(change.Ref())}
		if change.Outcome != apply.Deferred {
			opts.Reconcile = &r.options
		}
		return apply.Wait(ctx, r.scope.sources[0].cluster, seen, change.Ref(), opts)
	})
}

func (a *app) showAwaited(ref snapshot.Ref) func(string) {
	return func(awaited string) { a.progress("Waiting for " + ref.String() + ": " + awaited) }
}

// warnOfAbsentController is for changes that something else has to finish.
func (r *changeRun) warnOfAbsentController(ctx context.Context, seen *snapshot.Snapshot, changes []apply.Change) {
	src, checked := r.scope.sources[0], map[string]bool{}
	workloads := map[string][]*workload.Workload{}
	for i := range changes {
		ref := workload.Ref(changes[i].Ref())
		workloads[ref.Namespace] = append(workloads[ref.Namespace], (*inventory.Inventory)(seen).Workload(ref))
	}
	for i := range changes {
		change, namespace := &changes[i], changes[i].Metadata.Namespace
		needed := change.Outcome == apply.Deferred || r.expires && change.Outcome != apply.Failed
		if !needed || checked[namespace] || src.connection == nil {
			continue
		}
		checked[namespace] = true
		consequence := "the workload keeps its size"
		if change.Outcome != apply.Deferred {
			consequence = "the expiry changes nothing"
		}
		command := src.client().Origin().PluginCommandIn(namespace, "apply")
		switch running, err := src.client().HasController(ctx, namespace, workloads[namespace]...); {
		case running:
		case err != nil:
			src.warn("cannot tell whether a controller is running; without one, %s until someone runs apply; to preview that, run: %s", consequence, command)
		default:
			src.warn("no controller is running, so %s until someone runs apply; to preview that, run: %s", consequence, command)
		}
	}
}

func (r *changeRun) finish(seen *snapshot.Snapshot, changes []apply.Change) error {
	if len(changes) == 0 && r.hasReportedError() {
		return errReported
	}
	err := printList(r.output, changes, func() string {
		// Errors go to stderr below, and would otherwise be read twice.
		shown := slices.Clone(changes)
		for i := range shown {
			if shown[i].Err != nil {
				shown[i].Message = strings.TrimSuffix(strings.TrimSuffix(shown[i].Message, shown[i].Err.Error()), "; ")
			}
		}
		return styleFor(r.Out, seen.Time()).Changes(shown, r.output.columns(r.scope))
	})
	if err != nil {
		return err
	}
	if len(changes) == 0 {
		r.note("No resources found %s that this command applies to.", r.scope.where())
	}
	answerIsNo := len(changes) == 0 && (r.isGate || r.waiting.wait)
	r.warnOf(changes)
	for i := range changes {
		change := &changes[i]
		if change.Err != nil {
			r.reportError(fmt.Errorf("%s: %w", change.Ref(), change.Err))
		}
		answerIsNo = answerIsNo || change.Outcome == apply.Skipped || change.Outcome == apply.Failed
	}
	return r.outcome(answerIsNo)
}

func (r *changeRun) warnOf(changes []apply.Change) {
	for i := range changes {
		for _, warning := range changes[i].Warnings {
			r.warn("%s: %s", r.scope.nameOf(changes[i].Ref()), warning)
		}
	}
}

// nameOf includes the namespace where there may be several.
func (s *scope) nameOf(ref snapshot.Ref) string {
	if s.manyNamespaces {
		return ref.Namespace + "/" + ref.String()
	}
	return ref.String()
}

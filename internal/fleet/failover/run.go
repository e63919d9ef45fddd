package failover

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fit"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// workers bounds the steps under way in one cluster.
const workers = 32

// Phase is a part of a run.
type Phase string

// The phases, in order.
const (
	dividing  Phase = "reading the room"
	adopting  Phase = "adopting"
	shrinking Phase = "shrinking"
	shedding  Phase = "waiting for pods to go"
	growing   Phase = "growing"
	binding   Phase = "waiting for the scheduler"
	recording Phase = "writing intents"
	settling  Phase = "waiting for controllers"
	verifying Phase = "checking for drift"
	waiting   Phase = "waiting for pods to be ready"
)

// Timing is how long a phase took.
type Timing struct {
	Phase Phase
	Took  time.Duration
}

// Run is a schedule as an action.Batch.
type Run struct {
	*Schedule
	// Batch has the cluster, the function that prints warnings, and the wait that follows
	// the writes. The schedule's steps take the place of its Op and Refs.
	Batch action.Changes
	// Scope is what the schedule's snapshot was loaded with.
	Scope snapshot.Options
	// ShedTimeout is how long growth waits for pods to go.
	ShedTimeout time.Duration
	// BindTimeout is how long a tier's growth waits for the scheduler to try the pods of the tiers before it.
	BindTimeout time.Duration
	// Room is the cluster's nodes and pods. It is nil if the run is known to grow nothing.
	Room *action.Room
	// WithoutNodes selects nodes that the forecast supposes gone, and may be nil.
	WithoutNodes labels.Selector
	// SettleTimeout is how long the workloads' controllers have to act on the new counts.
	SettleTimeout time.Duration
	// Progress is called as steps finish.
	Progress func(phase Phase, done, total int)

	// Obstacles are the quotas and disruption budgets that a preview or a dry run found in the way.
	Obstacles []string
	// Fit says whether the growth will find nodes. It is nil if the run was refused, or if FitErr says why.
	Fit    *fit.Answer
	FitErr error
	// Stopped is set if the schedule was refused or the cluster was lost. The steps
	// that were not reached are then Failed with that same error.
	Stopped error
	// Timings has the phases that had anything to do, in order.
	Timings []Timing

	probe *action.HealthProbe
	// forecast is nil until it is started, and if nothing grows.
	forecast *action.Forecast
	// latest is the newest snapshot of the scope.
	latest *inventory.Inventory
	// written are the steps whose edit is stored.
	written []*Step
	// isUndone is set once someone has reversed one of those edits.
	isUndone bool
}

// Pending implements action.Batch.
func (r *Run) Pending() int {
	if r.Refusal != nil {
		return 0
	}
	pending := r.stepsWhere(func(step *Step) bool { return step.verb != leaveAlone && step.Change.Outcome != apply.Unchanged })
	return len(pending)
}

// Preview implements action.Batch, and sets Obstacles and Fit.
func (r *Run) Preview(ctx context.Context) []apply.Change {
	r.startForecast(ctx)
	r.findObstacles(ctx)
	r.Stopped = r.Refusal
	return r.withFits(ctx, r.Results())
}

// Run implements action.Batch, and leaves each result in its step.
func (r *Run) Run(ctx context.Context) []apply.Change {
	r.probe = &action.HealthProbe{Client: r.Batch.Cluster, Namespace: r.Scope.Namespace}
	r.latest = r.snap
	// A real run does not repeat the obstacles of its preview.
	r.Obstacles = nil
	if r.isDryRun() {
		r.findObstacles(ctx)
	}
	if r.Refusal != nil {
		r.Stopped = r.Refusal
		failUnattempted(r.allSteps(), r.Refusal)
		return r.Results()
	}

	r.startForecast(ctx)
	r.carryOut(ctx)
	r.Stopped = r.probe.StopReason(ctx)
	changes := r.withFits(ctx, r.Results())
	if r.Stopped != nil {
		return changes
	}
	if r.Batch.Wait != nil && len(r.Steps) > 0 {
		defer r.recordTiming(waiting, time.Now())
	}
	return r.Batch.Finish(ctx, changes)
}

func (r *Run) isDryRun() bool { return r.options.DryRun != apply.DryRunNone }

// recordTiming adds to the time of a phase. Those of growth come once for each tier.
func (r *Run) recordTiming(phase Phase, since time.Time) {
	if i := slices.IndexFunc(r.Timings, func(timing Timing) bool { return timing.Phase == phase }); i >= 0 {
		r.Timings[i].Took += time.Since(since)
		return
	}
	r.Timings = append(r.Timings, Timing{Phase: phase, Took: time.Since(since)})
}

// carryOut adopts, shrinks, waits for pods to go, grows and verifies. A server dry run skips the waits and verifying.
func (r *Run) carryOut(ctx context.Context) {
	r.adopt(ctx)
	// The steps are sorted before any is written, since a write replaces the change that says which way its step goes.
	toShrink := r.stepsWhere(func(step *Step) bool { return step.growth() < 0 })
	toGrow := r.stepsWhere(func(step *Step) bool { return step.growth() > 0 })
	toKeep := r.stepsWhere(func(step *Step) bool { return step.growth() == 0 })
	shrunkEarlier := r.stepsWhere(func(step *Step) bool { return step.growth() == 0 && step.mayHaveShrunkEarlier() })

	r.write(ctx, shrinking, toShrink)
	if !r.isDryRun() && len(toGrow) > 0 {
		if slices.ContainsFunc(toGrow, (*Step).goesAhead) {
			r.waitForPodsToGo(ctx, slices.Concat(shrunkEarlier, toShrink))
		}
		r.checkForUndoing(ctx)
	}
	r.grow(ctx, toGrow)
	r.write(ctx, recording, toKeep)
	if r.isDryRun() {
		return
	}

	hasCheckedForUndoing := false
	if !r.options.Defer {
		hasCheckedForUndoing = r.verify(ctx)
	}
	if !hasCheckedForUndoing {
		r.checkForUndoing(ctx)
	}
}

// reload replaces the latest snapshot with a new one.
func (r *Run) reload(ctx context.Context) error {
	return r.probe.Try(ctx, func() error {
		snap, err := snapshot.Load(ctx, r.Batch.Cluster, r.Scope)
		if err != nil {
			return err
		}
		r.latest = snap
		r.Batch.WarnOfAutoscalerGaps(snap)
		return nil
	})
}

// write carries out some steps, or skips them if the run is being undone. It makes two
// requests for each workload, its intent and its count, and waits for no controller.
func (r *Run) write(ctx context.Context, phase Phase, steps []*Step) {
	steps = slices.DeleteFunc(slices.Clone(steps), func(step *Step) bool { return step.verb == leaveAlone })
	if r.isUndone {
		for _, step := range steps {
			step.stop(apply.Skipped, "not attempted: "+r.whyUndone()+" on other workloads", nil)
		}
		return
	}
	r.runSteps(ctx, phase, steps, func(step *Step) apply.Change {
		change := r.writeStep(ctx, step)
		if step.toAdopt != nil {
			// The step has the adoption's warnings.
			putWarningsFirst(&change, step.Change.Warnings)
		}
		return change
	})
	for _, step := range steps {
		// The Generation is 0 if the step ended before it had a ServiceScale.
		isEditStored := step.verb != reconcile && step.Change.Err == nil && step.Change.Generation != 0
		if isEditStored {
			r.written = append(r.written, step)
		}
	}
}

// writeStep does what the step's verb says.
func (r *Run) writeStep(ctx context.Context, step *Step) apply.Change {
	opts := r.options
	opts.Internal.NoWait = true
	// The permission is for the count that was previewed, and an adoption has loaded a newer snapshot.
	if r.hasResizedSincePreview(step) {
		opts.Overwrite = false
	}
	client := r.Batch.Cluster
	switch step.verb {
	case setIntent:
		return apply.Set(ctx, client, r.latest, step.ref, r.intentName, step.intent, opts)
	case unsetIntent:
		return apply.Unset(ctx, client, r.latest, step.ref, r.intentName, opts)
	default:
		// The verb is reconcile, since write drops the steps with leaveAlone.
		return apply.Reconcile(ctx, client, r.latest, step.ref, opts)
	}
}

// hasResizedSincePreview reports whether a step's workload has another count in the latest snapshot than in the first.
func (r *Run) hasResizedSincePreview(step *Step) bool {
	previewed := r.snap.Workload(step.ref)
	current := r.latest.Workload(step.ref)
	return previewed != nil && current != nil && previewed.Replicas != current.Replicas
}

// runSteps runs one phase. It calls do for several steps at a time, gives each step the change
// that do returns, and reports progress. Once the cluster is lost, do is not called.
func (r *Run) runSteps(ctx context.Context, phase Phase, steps []*Step, do func(*Step) apply.Change) {
	if len(steps) == 0 {
		return
	}
	defer r.recordTiming(phase, time.Now())
	var counting sync.Mutex
	done := 0
	parallel.Each(workers, steps, func(step *Step) {
		var change *apply.Change
		err := r.probe.Try(ctx, func() error {
			change = new(do(step))
			return change.Err
		})
		switch {
		case change != nil:
			step.Change = *change
		case phase == verifying:
			// The cluster was lost before do was called. The step keeps the result of its write.
		default:
			// The cluster was lost before do was called.
			step.stop(apply.Failed, "not attempted", err)
		}

		counting.Lock()
		defer counting.Unlock()
		done++
		r.Progress(phase, done, len(steps))
	})
}

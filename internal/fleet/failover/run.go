package failover

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// workers bounds the steps under way in one cluster.
const workers = 32

// Phase is a part of a run.
type Phase string

// The phases, in order.
const (
	Adopting  Phase = "adopting"
	Shrinking Phase = "shrinking"
	Shedding  Phase = "waiting for pods to go"
	Growing   Phase = "growing"
	Recording Phase = "writing intents"
	Settling  Phase = "waiting for controllers"
	Verifying Phase = "checking for drift"
	Waiting   Phase = "waiting for pods to be ready"
)

// Timing is how long a phase took.
type Timing struct {
	Phase Phase
	Took  time.Duration
}

// Run is a schedule as an action.Batch.
type Run struct {
	*Schedule
	// Changes has the cluster and says what follows the writes. Its Warn is called at once when there is cause.
	action.Changes
	// Scope is what the schedule's snapshot was loaded with.
	Scope snapshot.Options
	// ShedTimeout is how long growth waits for pods to go, and Timeout how long
	// the workloads' controllers have to take up the new counts.
	ShedTimeout, Timeout time.Duration
	// Progress is called as steps finish.
	Progress func(phase Phase, done, total int)

	// Forecast is what a preview or a dry run found to stand in the way.
	Forecast []string
	// Stopped is set if the schedule was refused or the cluster was lost. The steps
	// that were not reached are then Failed with that same error.
	Stopped error
	// Timings has the phases that had anything to do, in order.
	Timings []Timing

	healthProbe *healthProbe
	// latest is the newest snapshot of the scope.
	latest *inventory.Inventory
	// written are the steps whose edit is stored, and undone is set once someone has reversed one.
	written []*Step
	undone  bool
}

// Pending implements action.Batch.
func (u *Run) Pending() int {
	return len(u.where(func(step *Step) bool {
		return u.Refusal == nil && step.verb != leaveAlone && step.Change.Outcome != apply.Unchanged
	}))
}

// Preview implements action.Batch.
func (u *Run) Preview(ctx context.Context) []apply.Change {
	if u.Cluster != nil {
		u.policies = action.ReadPolicies(ctx, u.Cluster, u.Scope)
	}
	u.Forecast, u.Stopped = u.forecast(), u.Refusal
	return u.Results()
}

// Run implements action.Batch, and leaves each result in its step.
func (u *Run) Run(ctx context.Context) []apply.Change {
	u.healthProbe, u.latest = &healthProbe{client: u.Cluster, namespace: u.Scope.Namespace}, u.inv
	if u.Forecast = nil; u.options.DryRun != apply.DryRunNone {
		u.Preview(ctx)
	}
	if u.Stopped = u.Refusal; u.Stopped != nil {
		failAll(u.where(func(*Step) bool { return true }), u.Refusal)
		return u.Results()
	}
	if u.Stopped = u.carryOut(ctx); u.Stopped != nil {
		return u.Results()
	}
	if u.Wait != nil && len(u.Steps) > 0 {
		defer u.record(Waiting, time.Now())
	}
	return u.Finish(ctx, u.Results())
}

func (u *Run) record(phase Phase, since time.Time) {
	u.Timings = append(u.Timings, Timing{phase, time.Since(since)})
}

// carryOut shrinks, waits, grows and verifies.
func (u *Run) carryOut(ctx context.Context) error {
	u.adopt(ctx)
	// The order is fixed now, since results replace the changes that it goes by.
	shrinks := u.where(func(step *Step) bool { return step.growth() < 0 })
	grows := u.where(func(step *Step) bool { return step.growth() > 0 })
	steady := u.where(func(step *Step) bool { return step.growth() == 0 })
	// A run that was killed may have shrunk these, and their pods may still be there.
	shrunk := slices.DeleteFunc(slices.Clone(steady), func(step *Step) bool {
		c := &step.Change
		mayGrow := c.Bounds != nil && c.To != nil && *c.To < c.Bounds.Desired.Max
		return mayGrow || step.Tier != nil && step.Tier.Percent >= 100
	})

	u.write(ctx, Shrinking, shrinks)
	isReal := u.options.DryRun == apply.DryRunNone
	if isReal && slices.ContainsFunc(grows, (*Step).goesAhead) {
		u.awaitShed(ctx, append(shrunk, shrinks...))
	}
	if isReal && len(grows) > 0 {
		u.checkWritten(ctx)
	}
	u.write(ctx, Growing, grows)
	u.write(ctx, Recording, steady)
	if isReal && (u.options.Defer || !u.verify(ctx)) {
		u.checkWritten(ctx)
	}
	return u.healthProbe.lost(ctx)
}

// adopt comes before all else, so that one more snapshot serves every step.
func (u *Run) adopt(ctx context.Context) {
	steps := u.where(func(step *Step) bool { return step.adopted != nil })
	opts := apply.AdoptOptions{DryRun: u.options.DryRun, NoWait: true}
	u.each(ctx, Adopting, steps, func(step *Step) apply.Change {
		adoption := apply.Adopt(ctx, u.Cluster, u.snap, step.ref, opts)
		if adoption.Err != nil {
			return adoption
		}
		planned := step.Change
		if opts.DryRun == apply.DryRunServer {
			planned = u.tryAdopted(ctx, step)
		}
		planned.Warnings = merged(planned.Warnings, adoption.Warnings)
		return planned
	})
	for _, step := range steps {
		if step.Change.Err != nil || opts.DryRun != apply.DryRunNone {
			step.verb = leaveAlone
		}
	}
	if len(steps) == 0 || opts.DryRun != apply.DryRunNone {
		return
	}
	if err := u.reload(ctx); err != nil {
		failAll(steps, fmt.Errorf("it was adopted, but could not be read back; run the command again: %w", err))
	}
}

// tryAdopted has the server check the intent and the count. After a dry run of
// adoption there is no ServiceScale to edit, so both intents go in one create.
func (u *Run) tryAdopted(ctx context.Context, step *Step) apply.Change {
	return apply.Manifest(ctx, u.Cluster, u.snap, &v1alpha1.ServiceScale{
		ObjectMeta: metav1.ObjectMeta{Namespace: step.adopted.Namespace, Name: step.adopted.Name},
		Spec:       intent.Set(u.intent, step.intent).Apply(step.adopted.Spec),
	}, u.options)
}

func (u *Run) do(ctx context.Context, step *Step, opts apply.Options) apply.Change {
	snap, ref := u.latest, step.ref
	switch step.verb {
	case setIntent:
		return apply.Set(ctx, u.Cluster, snap, ref, u.intent, step.intent, opts)
	case unsetIntent:
		return apply.Unset(ctx, u.Cluster, snap, ref, u.intent, opts)
	default:
		return apply.Reconcile(ctx, u.Cluster, snap, ref, opts)
	}
}

func (u *Run) reload(ctx context.Context) error {
	return u.healthProbe.try(ctx, func() error {
		snap, err := snapshot.Load(ctx, u.Cluster, u.Scope)
		if err == nil {
			u.latest = snap
			u.WarnOfAutoscalerGaps(snap)
		}
		return err
	})
}

// write makes two requests for each workload and waits for no controller.
func (u *Run) write(ctx context.Context, phase Phase, steps []*Step) {
	steps = slices.DeleteFunc(slices.Clone(steps), func(step *Step) bool { return step.verb == leaveAlone })
	if u.undone {
		for _, step := range steps {
			step.stop(apply.Skipped, "not attempted: "+u.whyUndone()+" on other workloads", nil)
		}
		return
	}
	u.each(ctx, phase, steps, func(step *Step) apply.Change {
		opts := u.options
		opts.NoWait = true
		// The permission is for the count that was previewed, and adoption has read them all again.
		if was, is := u.inv.Workload(step.ref), u.latest.Workload(step.ref); was != nil && is != nil && was.Replicas != is.Replicas {
			opts.Overwrite = false
		}
		change := u.do(ctx, step, opts)
		if step.adopted != nil {
			change.Warnings = merged(step.Change.Warnings, change.Warnings)
		}
		return change
	})
	for _, step := range steps {
		if step.verb != reconcile && step.Change.Err == nil && step.Change.Generation != 0 {
			u.written = append(u.written, step)
		}
	}
}

// each gives every step the change that do returns.
func (u *Run) each(ctx context.Context, phase Phase, steps []*Step, do func(*Step) apply.Change) {
	if len(steps) > 0 {
		defer u.record(phase, time.Now())
	}
	var counting sync.Mutex
	done := 0
	parallel.Each(workers, steps, func(step *Step) {
		var result *apply.Change
		err := u.healthProbe.try(ctx, func() error {
			result = new(do(step))
			return result.Err
		})
		if result != nil {
			step.Change = *result
		} else if phase != Verifying {
			step.stop(apply.Failed, "not attempted", err)
		}
		counting.Lock()
		defer counting.Unlock()
		done++
		u.Progress(phase, done, len(steps))
	})
}

func merged(a, b []string) []string {
	return slices.Concat(a, slices.DeleteFunc(slices.Clone(b), func(s string) bool { return slices.Contains(a, s) }))
}

func few(steps []*Step, describe func(*Step) string) string {
	words := make([]string, len(steps))
	for i, step := range steps {
		words[i] = describe(step)
	}
	return text.Few(words)
}

func failAll(steps []*Step, err error) {
	for _, step := range steps {
		if step.verb != leaveAlone {
			step.stop(apply.Failed, "not attempted", err)
		}
	}
}

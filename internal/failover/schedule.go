package failover

import (
	"context"
	"fmt"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Schedule is what a failover or a failback does in one cluster.
type Schedule struct {
	Steps []Step
	// Refusal, if set, rules out the whole run.
	Refusal error
	// Gaps are kinds that could not be listed. The rest can go ahead.
	Gaps     []error
	Warnings []string

	seen    *inventory.Inventory
	intent  string
	tiers   []Tier
	options apply.Options
}

// Step is the part of a schedule about one workload.
type Step struct {
	// Tier is nil in a failback.
	Tier *Tier
	// Change is the dry run of the step until Run replaces it with the result.
	Change apply.Change

	// ref names the workload or, in a failback, one of its ServiceScales.
	ref    workload.Ref
	action action
	intent v1alpha1.Intent
	// adopts marks a workload that has no ServiceScale yet.
	adopts bool
	// overwrites marks a count of someone else's that the dry run showed being replaced.
	overwrites bool
}

type action int

const (
	leaveAlone action = iota
	setIntent
	unsetIntent
	reconcile
)

// do is the step itself, for the dry run and the run alike.
func (s *Schedule) do(ctx context.Context, c *snapshot.Cluster, inv *inventory.Inventory, step *Step, opts apply.Options) apply.Change {
	seen, ref := (*snapshot.Snapshot)(inv), snapshot.Ref(step.ref)
	switch step.action {
	case setIntent:
		return apply.Set(ctx, c, seen, ref, s.intent, step.intent, opts)
	case unsetIntent:
		return apply.Unset(ctx, c, seen, ref, s.intent, opts)
	case reconcile:
		return apply.Reconcile(ctx, c, seen, ref, opts)
	default:
		return step.Change
	}
}

// plan gives the step its dry run. --overwrite is kept for the counts that this
// shows, and not for one that someone sets while earlier steps are under way.
func (s *Schedule) plan(inv *inventory.Inventory, step *Step) {
	opts, warnings := s.options, step.Change.Warnings
	opts.DryRun, opts.Overwrite = apply.DryRunClient, false
	// A client dry run makes no request, so there is nothing to cancel.
	step.Change = s.do(context.Background(), nil, inv, step, opts)
	if step.overwrites = s.options.Overwrite && step.Change.Outcome == apply.Skipped; step.overwrites {
		opts.Overwrite = true
		step.Change = s.do(context.Background(), nil, inv, step, opts)
	}
	step.Change.Warnings = merged(warnings, step.Change.Warnings)
}

func (s *Step) target() workload.Ref { return workload.Ref(s.Change.Ref()) }

// growth is the number of pods that the step asks for, negative if it shrinks.
func (s *Step) growth() int32 {
	if s.Change.From == nil || s.Change.To == nil {
		return 0
	}
	return *s.Change.To - *s.Change.From
}

// goesAhead is false for a step that is withheld or has failed.
func (s *Step) goesAhead() bool {
	return s.Change.Outcome != apply.Skipped && s.Change.Outcome != apply.Failed
}

// Changes returns each step's change, in the order of the steps.
func (s *Schedule) Changes() []apply.Change {
	changes := make([]apply.Change, len(s.Steps))
	for i := range s.Steps {
		changes[i] = s.Steps[i].Change
	}
	return changes
}

// Pending counts the workloads that a run would change.
func (s *Schedule) Pending() int {
	return len(s.where(func(step *Step) bool { return step.action != leaveAlone && step.Change.Outcome != apply.Unchanged }))
}

func (s *Schedule) where(keep func(*Step) bool) []*Step {
	var steps []*Step
	for i := range s.Steps {
		if keep(&s.Steps[i]) {
			steps = append(steps, &s.Steps[i])
		}
	}
	return steps
}

// begin fails unless it is known which ServiceScales there are.
func begin(seen *snapshot.Snapshot, name string, opts apply.Options) (*Schedule, error) {
	inv := (*inventory.Inventory)(seen)
	if why, unread := inv.WhyUnread(workload.ServiceScaleKind); unread {
		return nil, fmt.Errorf("cannot list servicescales (%s), so nothing was changed", why)
	}
	return &Schedule{seen: inv, intent: IntentName(name), options: opts}, nil
}

// noteGaps records the wanted kinds of a cluster that could not be listed.
func (s *Schedule) noteGaps(wanted func(*workload.Kind) bool, advice string) {
	for _, kind := range slices.DeleteFunc(workload.Kinds(), func(kind *workload.Kind) bool { return !wanted(kind) }) {
		if why, unread := s.seen.WhyUnread(kind); unread && s.seen.Origin().Live {
			s.Gaps = append(s.Gaps, fmt.Errorf("cannot list %s (%s), so any that match are left out; %s", kind.Resource, why, advice))
		}
	}
}

func (s *Schedule) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// placed returns "shop/deployment/web", for messages that span namespaces.
func placed(ref workload.Ref) string { return ref.Namespace + "/" + ref.String() }

package failover

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Schedule is what a failover or a failback does in one cluster.
type Schedule struct {
	Steps []Step
	// Refusal, if set, rules out the whole run.
	Refusal error
	// Gaps are kinds that could not be listed. The rest can go ahead.
	Gaps     []error
	Warnings []string

	// inv is snap, opened, and policies holds the quotas and budgets.
	snap          *inventory.Inventory
	inv, policies *inventory.Inventory
	intent        string
	tiers         []Tier
	options       apply.Options
	reason        string
	expiresAt     *metav1.Time
	caller        func() string
}

// Step is the part of a schedule about one workload.
type Step struct {
	// Tier is nil in a failback.
	Tier *Tier
	// Change is the dry run of the step until Run replaces it with the result.
	Change apply.Change

	// ref names the workload or, in a failback, one of its ServiceScales.
	ref    workload.Ref
	verb   verb
	intent v1alpha1.Intent
	// adopted is the ServiceScale that adoption will create, if it has to.
	adopted *workload.ServiceScale
}

type verb int

const (
	leaveAlone verb = iota
	setIntent
	unsetIntent
	reconcile
)

// plan gives the step its dry run.
func (s *Schedule) plan(view *inventory.Inventory, serviceScale *workload.ServiceScale, step *Step) {
	given := s.options
	opts := plan.Options{AllowDowntime: given.AllowDowntime, AllowDataLoss: given.AllowDataLoss, Overwrite: given.Overwrite, Defer: given.Defer, DryRun: true}
	result := s.preview(view, serviceScale, step, opts)
	result.Warnings = merged(step.Change.Warnings, result.Warnings)
	step.Change = s.changeOf(serviceScale.Target(), result)
}

func (s *Schedule) preview(view *inventory.Inventory, serviceScale *workload.ServiceScale, step *Step, opts plan.Options) plan.Result {
	result := plan.NewResult(view, serviceScale.Target())
	var edit *plan.Edit
	err := serviceScale.CheckUnderstood()
	switch {
	case err != nil:
	case step.verb == setIntent:
		edit, err = plan.Set(view, serviceScale, s.intent, step.intent, opts)
	case step.verb == unsetIntent:
		edit, err = plan.Unset(view, serviceScale, s.intent, opts)
	default:
		plan.New(view, serviceScale, opts).Preview(&result)
		return result
	}
	if result.Fail(err); err != nil {
		return result
	}
	if s.caller != nil && len(edit.ReplacedIntents()) > 0 {
		edit.CheckAuthors(s.caller())
	}
	return edit.Preview()
}

// changeOf shows a plan's result as a run's is shown.
func (s *Schedule) changeOf(target workload.Ref, r plan.Result) apply.Change {
	change := apply.Change{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: "ScaleChange"},
		Subject:  s.snap.Subject(target), Intents: []inspect.Intent{},
		From: r.From, To: r.To, Outcome: apply.Outcome(r.Outcome), Reason: r.Reason,
		Message: r.Message(), Detail: r.Detail(), Fix: r.Fix, Warnings: r.Warnings, Err: r.Err,
	}
	if r.Intents != nil {
		report := inspect.Workload(r.Intents, target)
		change.Intents, change.Bounds, change.Generation = report.Intents, report.Bounds, r.Intents.ServiceScale(target).Generation
	}
	return change
}

func (s *Step) target() workload.Ref { return s.Change.Ref() }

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

// Results returns each step's change, in the order of the steps.
func (s *Schedule) Results() []apply.Change {
	changes := make([]apply.Change, len(s.Steps))
	for i := range s.Steps {
		changes[i] = s.Steps[i].Change
	}
	return changes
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
func begin(snap *inventory.Inventory, name string, opts apply.Options) (*Schedule, error) {
	inv := snap
	s := &Schedule{snap: snap, inv: inv, policies: inv, intent: IntentName(name), options: opts}
	if why, unread := inv.WhyUnread(workload.ServiceScaleKind); unread && !inv.WasListed(workload.ServiceScaleKind) {
		return nil, fmt.Errorf("cannot list servicescales (%s), so nothing was changed", why)
	} else if unread {
		s.Gaps = append(s.Gaps, fmt.Errorf("a ServiceScale is left out: %s", why))
	}
	return s, nil
}

// noteGaps records the wanted kinds of a cluster that could not be listed.
func (s *Schedule) noteGaps(wanted func(*workload.Kind) bool, advice string) {
	for _, kind := range slices.DeleteFunc(workload.Kinds(), func(kind *workload.Kind) bool { return !wanted(kind) }) {
		switch why, unread := s.inv.WhyUnread(kind); {
		case !unread || !s.inv.Origin().Live:
		case s.inv.WasListed(kind):
			s.Gaps = append(s.Gaps, fmt.Errorf("a workload that may match is left out: %s", why))
		default:
			s.Gaps = append(s.Gaps, fmt.Errorf("cannot list %s (%s), so any that match are left out; %s", kind.Resource, why, advice))
		}
	}
}

func (s *Schedule) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// qualifiedName returns "shop/deployment/web", for messages that span namespaces.
func qualifiedName(ref workload.Ref) string { return ref.Namespace + "/" + ref.String() }

// stop gives a step an outcome that is the run's own.
func (s *Step) stop(outcome apply.Outcome, why string, err error) {
	said := plan.Result{Notes: []string{why}, Err: err}
	s.verb, s.Change.Outcome, s.Change.Message, s.Change.Detail, s.Change.Err = leaveAlone, outcome, said.Message(), why, err
}

package failover

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// Schedule is what a failover or a failback does in one cluster.
type Schedule struct {
	Steps []Step
	// Refusal, if set, rules out the whole run.
	Refusal error
	// Gaps are kinds that could not be listed. The rest can go ahead.
	Gaps     []error
	Warnings []string

	// snap is the snapshot that the schedule was made from.
	snap *inventory.Inventory
	// intentName is "failover-NAME".
	intentName string
	options    apply.Options

	// The rest is set only in a failover: tiers from its Plan, and the others from its Options.
	tiers     []Tier
	adopts    bool
	reason    string
	expiresAt *metav1.Time
	caller    func() string
	// matchedTiers are those that take a workload, even if it has lost its step for want of a share.
	matchedTiers sets.Set[*Tier]
}

// newSchedule returns a schedule with no steps. It fails if the ServiceScales could not be listed.
func newSchedule(snap *inventory.Inventory, name string, opts apply.Options) (*Schedule, error) {
	s := &Schedule{snap: snap, intentName: intentNameOf(name), options: opts}
	why, isUnread := snap.WhyUnread(workload.ServiceScaleKind)
	if !isUnread {
		return s, nil
	}
	if !snap.WasListed(workload.ServiceScaleKind) {
		return nil, fmt.Errorf("cannot list servicescales (%s), so nothing was changed", why)
	}
	s.Gaps = append(s.Gaps, fmt.Errorf("a ServiceScale is left out: %s", why))
	return s, nil
}

// noteGap records a gap if a kind of workload could not be read in full from a cluster.
// advice says what to do if the kind could not be listed at all.
func (s *Schedule) noteGap(kind *workload.Kind, advice string) {
	why, isUnread := s.snap.WhyUnread(kind)
	if !isUnread || !s.snap.Origin().Live {
		return
	}
	if s.snap.WasListed(kind) {
		s.Gaps = append(s.Gaps, fmt.Errorf("a workload that may match is left out: %s", why))
		return
	}
	s.Gaps = append(s.Gaps, fmt.Errorf("cannot list %s (%s), so any that match are left out; %s", kind.Resource, why, advice))
}

// preview returns the Change that a step would make, and sends no write. The ServiceScale need not exist yet:
// for a workload that is to be adopted, it is the planned object. A planning error is returned as a Failed Change.
func (s *Schedule) preview(step *Step, serviceScale *workload.ServiceScale) apply.Change {
	target := serviceScale.Target()
	result, err := s.planStep(step, serviceScale)
	if err != nil {
		result = plan.NewResult(s.snap, target)
		result.Fail(err)
	}
	return apply.NewChange(s.snap, target, result)
}

// planStep returns what the step's verb would do.
func (s *Schedule) planStep(step *Step, serviceScale *workload.ServiceScale) (plan.Result, error) {
	if err := serviceScale.CheckUnderstood(); err != nil {
		return plan.Result{}, err
	}
	opts := plan.Options{
		AllowDowntime: s.options.AllowDowntime,
		AllowDataLoss: s.options.AllowDataLoss,
		AllowReset:    s.options.AllowReset,
		Overwrite:     s.options.Overwrite,
		Defer:         s.options.Defer,
		DryRun:        true,
	}
	var edit *plan.Edit
	var err error
	switch step.verb {
	case setIntent:
		edit, err = plan.Set(s.snap, serviceScale, s.intentName, step.intent, opts)
	case unsetIntent:
		edit, err = plan.Unset(s.snap, serviceScale, s.intentName, opts)
	default:
		// The verb is reconcile. A step with leaveAlone is never planned.
		result := plan.NewResult(s.snap, serviceScale.Target())
		plan.New(s.snap, serviceScale, opts).FillPreview(&result)
		return result, nil
	}
	if err != nil {
		return plan.Result{}, err
	}
	if s.caller != nil && len(edit.ReplacedIntents()) > 0 {
		edit.WithholdIfOtherAuthor(s.caller())
	}
	return edit.Preview(), nil
}

// Results returns each step's change, in the order of the steps.
func (s *Schedule) Results() []apply.Change {
	changes := make([]apply.Change, len(s.Steps))
	for i := range s.Steps {
		changes[i] = s.Steps[i].Change
	}
	return changes
}

// stepsWhere returns the steps that keep is true of, in order.
func (s *Schedule) stepsWhere(keep func(*Step) bool) []*Step {
	var steps []*Step
	for i := range s.Steps {
		if keep(&s.Steps[i]) {
			steps = append(steps, &s.Steps[i])
		}
	}
	return steps
}

func (s *Schedule) allSteps() []*Step {
	return s.stepsWhere(func(*Step) bool { return true })
}

// holdsIntent reports whether a ServiceScale has this failover's intent. serviceScale may be nil.
func (s *Schedule) holdsIntent(serviceScale *workload.ServiceScale) bool {
	if serviceScale == nil {
		return false
	}
	_, holds := serviceScale.Spec.Intents[s.intentName]
	return holds
}

// isFailback reports whether the schedule has no tiers. A failover's plan has at least one, and a failback has no plan.
func (s *Schedule) isFailback() bool { return s.tiers == nil }

func (s *Schedule) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// qualifiedName returns "shop/deployment/web", for messages that span namespaces.
func qualifiedName(ref workload.Ref) string { return ref.Namespace + "/" + ref.String() }

package intent

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// MaxCount is the largest count that is ever written: the number of pods that
// Kubernetes supports in one cluster.
const MaxCount = 150_000

// Why intents may give no count.
var (
	ErrNoBaseline = errors.New("no intent sets replicas, so there is no count to start from")
	ErrTooLarge   = fmt.Errorf("the intents give more than %d replicas, which is refused", MaxCount)
)

// State says what became of an intent.
type State string

// The values of State. docs/intents.md explains each.
const (
	Active     State = "Active"
	Overridden State = "Overridden"
	Ignored    State = "Ignored"
	Expired    State = "Expired"
	Limited    State = "Limited"
)

// Step is one intent's part in the count.
type Step struct {
	v1alpha1.Intent
	Name  string
	State State
	// Result is the count after this step; nil if the intent was not applied.
	Result *int32
	// By names the intent or bound that overrode or limited this intent.
	By string
}

// Resolution is the count and how it came about.
type Resolution struct {
	// Count is meaningful only when Err is nil.
	Count int32
	Err   error
	// Steps lists the applied intents in order, then the others by name.
	Steps []Step
	// Baseline names the intent that the count starts from, if any.
	Baseline string
	// Conflicts names the baselines that lost a tie to a larger one.
	Conflicts []string
	// NextExpiry is when an intent next expires; zero if none will.
	NextExpiry time.Time
}

// Step returns the step of the named intent.
func (r Resolution) Step(name string) (Step, bool) {
	i := slices.IndexFunc(r.Steps, func(step Step) bool { return step.Name == name })
	if i < 0 {
		return Step{}, false
	}
	return r.Steps[i], true
}

// MayHaveComeAndGone reports whether an intent may have been set, and have ended, within this
// many of the spec's latest generations. That takes two edits, or one edit and an expiry.
func (r Resolution) MayHaveComeAndGone(generations int64) bool {
	if generations != 1 {
		return generations > 1
	}
	return slices.ContainsFunc(r.Steps, func(step Step) bool { return step.State == Expired })
}

// Resolve merges a spec's intents at the given time.
func Resolve(spec v1alpha1.ServiceScaleSpec, now time.Time) Resolution {
	return resolve(spec, spec.Intents, now, nil)
}

// ResolveRepointed merges the intents of a ServiceScale that an autoscaler targets, and whose
// autoscaler intent that autoscaler therefore writes. A recorded steady is Ignored.
func ResolveRepointed(spec v1alpha1.ServiceScaleSpec, now time.Time) Resolution {
	return resolve(spec, withoutRecordedSteady(spec, now), now, nil)
}

// ResolveUnderAutoscaler merges the intents of a workload that an autoscaler targets directly, supposing
// that the autoscaler asks for the given count. That count acts as a floor, and gets no step of
// its own. A stored autoscaler intent and a recorded steady are Ignored.
func ResolveUnderAutoscaler(spec v1alpha1.ServiceScaleSpec, now time.Time, asks int32) Resolution {
	return resolve(spec, withoutRecordedSteady(spec, now), now, &asks)
}

// resolve merges the acting intents, which are the stored ones or what withoutRecordedSteady makes
// of them. Each step of the result shows its intent as it is stored. asks is the count of a
// direct autoscaler, or nil if there is none.
func resolve(stored v1alpha1.ServiceScaleSpec, acting map[string]v1alpha1.Intent, now time.Time, asks *int32) Resolution {
	if err := ValidateSpec(stored); err != nil {
		return Resolution{Err: err}
	}
	r := Resolution{Steps: listSteps(multiplyFailovers(acting, now), now, asks)}
	r.NextExpiry = nextExpiry(r.Steps)
	r.chooseBaseline()
	slices.SortStableFunc(r.Steps, inOrderApplied)
	if r.Err == nil {
		r.computeCount(stored.MinReplicas, stored.MaxReplicas)
	}

	if asks != nil {
		// Only the step that listSteps made for the autoscaler has this very pointer.
		r.Steps = slices.DeleteFunc(r.Steps, func(step Step) bool { return step.Replicas == asks })
	}
	for i := range r.Steps {
		r.Steps[i].Intent = stored.Intents[r.Steps[i].Name]
	}
	isSteadyLeftOut := len(acting) < len(stored.Intents)
	if isSteadyLeftOut {
		const steady = v1alpha1.IntentSteady
		r.Steps = append(r.Steps, Step{Intent: stored.Intents[steady], Name: steady, State: Ignored})
	}
	return r
}

// listSteps returns a step for each intent, by name, and marks those that have expired.
// If asks is set, a step for that count comes first, and stands in for a stored autoscaler intent.
func listSteps(intents map[string]v1alpha1.Intent, now time.Time, asks *int32) []Step {
	steps := make([]Step, 0, len(intents)+1)
	if asks != nil {
		steps = append(steps, Step{Intent: v1alpha1.Intent{Replicas: asks}, Name: v1alpha1.IntentAutoscaler, State: Active})
	}
	for _, name := range slices.Sorted(maps.Keys(intents)) {
		step := Step{Intent: intents[name], Name: name, State: Active}
		switch {
		case HasExpired(step.Intent, now):
			step.State = Expired
		case asks != nil && name == v1alpha1.IntentAutoscaler:
			step.State = Ignored
		}
		steps = append(steps, step)
	}
	return steps
}

// nextExpiry returns the earliest expiry of the Active steps, or the zero time if they have none.
func nextExpiry(steps []Step) time.Time {
	var next time.Time
	for i := range steps {
		step := &steps[i]
		if step.State != Active || step.ExpiresAt == nil {
			continue
		}
		if next.IsZero() || step.ExpiresAt.Time.Before(next) {
			next = step.ExpiresAt.Time
		}
	}
	return next
}

// chooseBaseline picks the intent that the count starts from, and marks the steps that then take no part.
func (r *Resolution) chooseBaseline() {
	baseline := highestBaseline(r.Steps)
	if baseline == nil {
		r.ignoreWhatNeedsBaseline()
		return
	}
	r.Baseline = baseline.Name
	for i := range r.Steps {
		step := &r.Steps[i]
		if step.State != Active {
			continue
		}
		isOutranked := step.Priority < baseline.Priority
		losesTie := !isOutranked && step.stage() == stageBaseline && *step.Replicas != *baseline.Replicas
		if isOutranked || losesTie {
			step.State = Overridden
			step.By = baseline.Name
		}
		if losesTie {
			r.Conflicts = append(r.Conflicts, step.Name)
		}
	}
}

// highestBaseline returns the Active baseline of highest priority, and of those the largest; nil if there is none.
func highestBaseline(steps []Step) *Step {
	var highest *Step
	for i := range steps {
		step := &steps[i]
		if step.stage() != stageBaseline {
			continue
		}
		if highest == nil || outranks(step, highest) {
			highest = step
		}
	}
	return highest
}

// outranks reports whether baseline a beats baseline b: by its priority, or else by its count.
func outranks(a, b *Step) bool {
	if a.Priority != b.Priority {
		return a.Priority > b.Priority
	}
	return *a.Replicas > *b.Replicas
}

// ignoreWhatNeedsBaseline marks the steps that cannot act, given that there is no baseline.
// Floors and caps still act on an autoscaler's count. Without that too, the intents give no count.
func (r *Resolution) ignoreWhatNeedsBaseline() {
	hasAutoscaler := slices.ContainsFunc(r.Steps, func(step Step) bool {
		return step.State == Active && step.Name == v1alpha1.IntentAutoscaler
	})
	if !hasAutoscaler {
		r.Err = ErrNoBaseline
	}
	for i := range r.Steps {
		step := &r.Steps[i]
		canAct := hasAutoscaler && step.stage() == stageLimit
		if step.State == Active && !canAct {
			step.State = Ignored
		}
	}
}

// stage is the part of the arithmetic that a step belongs to. The stages run in this order.
type stage int

const (
	stageBaseline stage = iota
	stagePercent
	stageAdd
	// stageLimit holds the floors and the caps.
	stageLimit
	stageNotApplied
)

func (s *Step) stage() stage {
	switch {
	case s.State != Active && s.State != Limited:
		return stageNotApplied
	case IsBaseline(s.Name, s.Intent):
		return stageBaseline
	case s.Percent != nil:
		return stagePercent
	case s.Add != nil:
		return stageAdd
	}
	return stageLimit
}

// floor returns the least count that the step allows, or nil if the step is no floor.
func (s *Step) floor() *int32 {
	if s.Name == v1alpha1.IntentAutoscaler {
		return s.Replicas
	}
	return s.AtLeast
}

// inOrderApplied orders steps by their stage. Floors and caps go from the lowest priority to
// the highest, with caps last at equal priority, since the last one to be applied wins.
func inOrderApplied(a, b Step) int {
	areLimits := a.stage() == stageLimit && b.stage() == stageLimit
	aIsCap := a.AtMost != nil
	bIsCap := b.AtMost != nil
	switch {
	case !areLimits:
		return cmp.Compare(a.stage(), b.stage())
	case a.Priority != b.Priority:
		return cmp.Compare(a.Priority, b.Priority)
	case aIsCap == bIsCap:
		return 0
	case aIsCap:
		return 1
	}
	return -1
}

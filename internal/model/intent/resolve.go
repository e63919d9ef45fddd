package intent

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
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

// The values of State.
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
	// By names the intent or bound that overrode or limited this one.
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

// Resolve merges a spec's intents at the given time.
func Resolve(spec v1alpha1.ServiceScaleSpec, now time.Time) Resolution {
	return resolve(spec, spec.Intents, now, nil)
}

// ResolveRepointed merges them for an autoscaler that targets the ServiceScale, and
// so writes the autoscaler intent. A recorded steady is Ignored.
func ResolveRepointed(spec v1alpha1.ServiceScaleSpec, now time.Time) Resolution {
	return resolve(spec, withoutRecordedSteady(spec, now), now, nil)
}

// ResolveUnder merges them with the count that an autoscaler asks for, which is no step
// of its own. A stored autoscaler intent and a recorded steady are Ignored.
func ResolveUnder(spec v1alpha1.ServiceScaleSpec, now time.Time, asks int32) Resolution {
	return resolve(spec, withoutRecordedSteady(spec, now), now, &asks)
}

// resolve merges the intents as they act, and gives each step its intent as it is stored.
func resolve(stored v1alpha1.ServiceScaleSpec, acting map[string]v1alpha1.Intent, now time.Time, asks *int32) Resolution {
	if err := ValidateSpec(stored); err != nil {
		return Resolution{Err: err}
	}
	spec := stored
	spec.Intents = multiplyFailovers(acting, now)
	r := merge(spec, now, asks)
	if asks != nil {
		r.Steps = slices.DeleteFunc(r.Steps, func(step Step) bool { return step.Replicas == asks })
	}
	for i := range r.Steps {
		r.Steps[i].Intent = stored.Intents[r.Steps[i].Name]
	}
	if len(acting) < len(stored.Intents) {
		const steady = v1alpha1.IntentSteady
		r.Steps = append(r.Steps, Step{Intent: stored.Intents[steady], Name: steady, State: Ignored})
	}
	return r
}

func merge(spec v1alpha1.ServiceScaleSpec, now time.Time, asks *int32) Resolution {
	var r Resolution
	steps := make([]Step, 0, len(spec.Intents)+1)
	if asks != nil {
		steps = append(steps, Step{Intent: v1alpha1.Intent{Replicas: asks}, Name: v1alpha1.IntentAutoscaler, State: Active})
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Intents)) {
		step := Step{Intent: spec.Intents[name], Name: name, State: Active}
		if HasExpired(step.Intent, now) {
			step.State = Expired
		} else if asks != nil && name == v1alpha1.IntentAutoscaler {
			step.State = Ignored
		} else if at := step.ExpiresAt; at != nil && (r.NextExpiry.IsZero() || at.Time.Before(r.NextExpiry)) {
			r.NextExpiry = at.Time
		}
		steps = append(steps, step)
	}
	r.setAside(steps)
	slices.SortStableFunc(steps, inOrderApplied)
	r.Steps = steps
	if r.Err == nil {
		r.count(spec)
	}
	return r
}

// setAside picks the baseline and marks the intents that take no part.
func (r *Resolution) setAside(steps []Step) {
	var baseline *Step
	autoscaled := false
	for i := range steps {
		step := &steps[i]
		switch {
		case step.State != Active:
		case step.Name == v1alpha1.IntentAutoscaler:
			autoscaled = true
		case step.Replicas != nil && (baseline == nil || outranks(step, baseline)):
			baseline = step
		}
	}
	if baseline != nil {
		r.Baseline = baseline.Name
	} else if !autoscaled {
		r.Err = ErrNoBaseline
	}
	for i := range steps {
		step := &steps[i]
		switch {
		case step.State != Active:
		case baseline == nil:
			if !autoscaled || step.stage() != stageLimit {
				step.State = Ignored
			}
		case step.Priority < baseline.Priority:
			step.State, step.By = Overridden, baseline.Name
		case step.stage() == stageBaseline && *step.Replicas != *baseline.Replicas:
			step.State, step.By = Overridden, baseline.Name
			r.Conflicts = append(r.Conflicts, step.Name)
		}
	}
}

func outranks(a, b *Step) bool {
	return cmp.Or(cmp.Compare(a.Priority, b.Priority), cmp.Compare(*a.Replicas, *b.Replicas)) > 0
}

type stage int

const (
	stageBaseline stage = iota
	stagePercent
	stageAdd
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

// floor returns the number of an atLeast or of the autoscaler.
func (s *Step) floor() *int32 {
	if s.Name == v1alpha1.IntentAutoscaler {
		return s.Replicas
	}
	return s.AtLeast
}

func inOrderApplied(a, b Step) int {
	if a.stage() != stageLimit || b.stage() != stageLimit {
		return cmp.Compare(a.stage(), b.stage())
	}
	capsLast := func(s Step) int {
		if s.AtMost != nil {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(a.Priority, b.Priority), cmp.Compare(capsLast(a), capsLast(b)))
}

// count applies the steps. Arithmetic is exact, because a later percentage may
// bring a number back from beyond any machine integer.
func (r *Resolution) count(spec v1alpha1.ServiceScaleSpec) {
	var exact big.Int
	var t tally
	for i := range r.Steps {
		step := &r.Steps[i]
		switch step.stage() {
		case stageBaseline:
			exact.SetInt64(int64(*step.Replicas))
			t.start(&exact)
		case stagePercent:
			exact.Mul(&exact, big.NewInt(int64(*step.Percent))).Add(&exact, big.NewInt(99)).Div(&exact, big.NewInt(100))
			t.start(&exact)
		case stageAdd:
			// exact may go below 0 on the way: only the sum of the adds stops there.
			t.start(exact.Add(&exact, big.NewInt(int64(*step.Add))))
		case stageLimit:
			t.limit(step.Name, step.floor(), step.AtMost)
		case stageNotApplied:
			continue
		}
		step.Result = new(t.count)
	}
	t.beforeBounds = t.count
	t.limit("minReplicas", spec.MinReplicas, nil)
	t.limit("maxReplicas", nil, spec.MaxReplicas)
	for i := range r.Steps {
		if step := &r.Steps[i]; t.defeats(step) {
			step.State, step.By = Limited, t.lastLimit
		}
	}
	if t.count > MaxCount {
		r.Err = ErrTooLarge
		return
	}
	r.Count = t.count
}

// tally follows the count through the floors, caps and bounds.
type tally struct {
	count, beforeLimits, beforeBounds int32
	lastLimit                         string
}

func (t *tally) start(exact *big.Int) {
	switch {
	case exact.Sign() < 0:
		t.count = 0
	case exact.BitLen() > 31:
		t.count = math.MaxInt32
	default:
		t.count = int32(exact.Int64())
	}
	t.beforeLimits = t.count
}

func (t *tally) limit(name string, floor, ceiling *int32) {
	if floor != nil && t.count < *floor {
		t.count, t.lastLimit = *floor, name
	}
	if ceiling != nil && t.count > *ceiling {
		t.count, t.lastLimit = *ceiling, name
	}
}

// defeats reports whether the final count was pushed back against the step.
func (t *tally) defeats(step *Step) bool {
	// opposed: the count was moved one way, and the step pulls the other.
	opposed := func(pull, moved int) bool { return pull*moved < 0 }
	byLimits := cmp.Compare(t.count, t.beforeLimits)
	switch step.stage() {
	case stageBaseline:
		return opposed(cmp.Compare(*step.Replicas, t.count), cmp.Compare(t.count, t.beforeBounds))
	case stagePercent:
		return opposed(cmp.Compare(*step.Percent, 100), byLimits)
	case stageAdd:
		return opposed(cmp.Compare(*step.Add, 0), byLimits)
	case stageLimit:
		if step.AtMost != nil {
			return t.count > *step.AtMost
		}
		return t.count < *step.floor()
	default:
		return false
	}
}

// AsLimit turns a percent or an add into the fixed floor or cap that has the same
// effect on the given count. That is how an autoscaled workload is shifted.
func AsLimit(in v1alpha1.Intent, count int32) v1alpha1.Intent {
	r := Resolution{Steps: []Step{{Intent: v1alpha1.Intent{Replicas: &count}, State: Active}, {Intent: in, State: Active}}}
	r.count(v1alpha1.ServiceScaleSpec{})
	limit := v1alpha1.Intent{Priority: in.Priority, Reason: in.Reason, ExpiresAt: in.ExpiresAt}
	if in.Percent != nil && *in.Percent < 100 || in.Add != nil && *in.Add < 0 {
		limit.AtMost = r.Steps[1].Result
	} else {
		limit.AtLeast = r.Steps[1].Result
	}
	return limit
}

package intent

import (
	"cmp"
	"math"
	"math/big"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// computeCount applies the sorted steps and then the spec's bounds. It sets Count or Err, gives each
// applied step its Result, and marks as Limited the steps that do not get what they ask.
func (r *Resolution) computeCount(minReplicas, maxReplicas *int32) {
	sum := applySteps(r.Steps)
	sum.raiseTo(minReplicas, "minReplicas")
	sum.lowerTo(maxReplicas, "maxReplicas")
	for i := range r.Steps {
		step := &r.Steps[i]
		if sum.defeats(step) {
			step.State = Limited
			step.By = sum.lastLimit
		}
	}
	if sum.count > MaxCount {
		r.Err = ErrTooLarge
		return
	}
	r.Count = sum.count
}

// applySteps runs the sorted steps in turn, and sets the Result of each that is applied.
// The arithmetic is exact, because a later percentage may bring a number back from beyond any machine integer.
func applySteps(steps []Step) tally {
	var exact big.Int
	var sum tally
	for i := range steps {
		step := &steps[i]
		switch step.stage() {
		case stageBaseline:
			exact.SetInt64(int64(*step.Replicas))
			sum.setTo(&exact)
		case stagePercent:
			applyPercent(&exact, *step.Percent)
			sum.setTo(&exact)
		case stageAdd:
			// exact may go below 0 on the way: only the sum of the adds stops there.
			exact.Add(&exact, big.NewInt(int64(*step.Add)))
			sum.setTo(&exact)
		case stageLimit:
			sum.raiseTo(step.floor(), step.Name)
			sum.lowerTo(step.AtMost, step.Name)
		case stageNotApplied:
			continue
		}
		step.Result = new(sum.count)
	}
	sum.beforeBounds = sum.count
	return sum
}

// applyPercent sets a number to a percentage of itself, rounded up.
func applyPercent(number *big.Int, percent int32) {
	number.Mul(number, big.NewInt(int64(percent)))
	number.Add(number, big.NewInt(99))
	number.Div(number, big.NewInt(100))
}

// clampToCount returns the number from 0 to math.MaxInt32 that is nearest to exact.
func clampToCount(exact *big.Int) int32 {
	switch {
	case exact.Sign() < 0:
		return 0
	case exact.BitLen() > 31:
		return math.MaxInt32
	}
	return int32(exact.Int64())
}

// tally follows the count through the stages of a resolution.
type tally struct {
	count int32
	// beforeLimits is the count that the baseline, the percentages and the adds gave.
	beforeLimits int32
	// beforeBounds is the count after the floors and caps, and before the spec's minReplicas and maxReplicas.
	beforeBounds int32
	// lastLimit names the floor, cap or bound that last moved the count.
	lastLimit string
}

// setTo takes over the result of a baseline, a percentage or an add.
func (t *tally) setTo(exact *big.Int) {
	t.count = clampToCount(exact)
	t.beforeLimits = t.count
}

// raiseTo applies the named floor, which may be nil.
func (t *tally) raiseTo(floor *int32, name string) {
	if floor != nil && t.count < *floor {
		t.count = *floor
		t.lastLimit = name
	}
}

// lowerTo applies the named cap, which may be nil.
func (t *tally) lowerTo(ceiling *int32, name string) {
	if ceiling != nil && t.count > *ceiling {
		t.count = *ceiling
		t.lastLimit = name
	}
}

// defeats reports whether a later floor, cap or bound moved the final count against what the step asks.
// Only the spec's bounds defeat a baseline, since the other intents are meant to work on it.
func (t *tally) defeats(step *Step) bool {
	// A direction is 1 for up, -1 for down and 0 for neither.
	areOpposed := func(wanted, moved int) bool { return wanted*moved < 0 }
	movedByBounds := cmp.Compare(t.count, t.beforeBounds)
	movedByLimits := cmp.Compare(t.count, t.beforeLimits)
	switch step.stage() {
	case stageBaseline:
		return areOpposed(cmp.Compare(*step.Replicas, t.count), movedByBounds)
	case stagePercent:
		return areOpposed(cmp.Compare(*step.Percent, 100), movedByLimits)
	case stageAdd:
		return areOpposed(cmp.Compare(*step.Add, 0), movedByLimits)
	case stageLimit:
		if step.AtMost != nil {
			return t.count > *step.AtMost
		}
		return t.count < *step.floor()
	default:
		return false
	}
}

// multiply applies percentages to a count as a resolution does, rounding up after each.
func multiply(base int32, percents []int32) int32 {
	exact := big.NewInt(int64(base))
	for _, percent := range percents {
		applyPercent(exact, percent)
	}
	return clampToCount(exact)
}

// AsLimit turns a percent or an add into the fixed floor or cap that has the same effect on the given
// count. An intent that shrinks becomes a cap, and any other a floor. An autoscaled workload needs
// that, since it has no baseline for arithmetic to work on.
func AsLimit(in v1alpha1.Intent, count int32) v1alpha1.Intent {
	baseline := Step{Intent: v1alpha1.Intent{Replicas: &count}, State: Active}
	sum := applySteps([]Step{baseline, {Intent: in, State: Active}})

	limit := v1alpha1.Intent{Priority: in.Priority, Reason: in.Reason, ExpiresAt: in.ExpiresAt}
	shrinksByPercent := in.Percent != nil && *in.Percent < 100
	if shrinksByPercent || isNegative(in.Add) {
		limit.AtMost = new(sum.count)
	} else {
		limit.AtLeast = new(sum.count)
	}
	return limit
}

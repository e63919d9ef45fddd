package intent

import (
	"math"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// AnyToHold reports whether an intent other than steady is in force. A steady alone is not held.
func AnyToHold(spec v1alpha1.ServiceScaleSpec, now time.Time) bool {
	for name, in := range spec.Intents {
		if name != v1alpha1.IntentSteady && !HasExpired(in, now) {
			return true
		}
	}
	return false
}

// Holder names the intent that a deploy is told about when the size is held against it: of those in force,
// one that takes effect, with the highest priority. It is empty if no intent but steady is in force, or only ones that are Ignored.
func Holder(resolution Resolution) string {
	var holder *Step
	for i := range resolution.Steps {
		step := &resolution.Steps[i]
		if step.Name == v1alpha1.IntentSteady || step.State == Expired || step.State == Ignored {
			continue
		}
		if holder == nil || holdsMoreThan(step, holder) {
			holder = step
		}
	}
	if holder == nil {
		return ""
	}
	return holder.Name
}

func holdsMoreThan(a, b *Step) bool {
	aIsActive := a.State == Active
	bIsActive := b.State == Active
	if aIsActive != bIsActive {
		return aIsActive
	}
	// At equal priority, the later step has the last word.
	return a.Priority >= b.Priority
}

// WithOwnersAsking returns the spec as it would be if the workload's owners asked for a count.
// Only a recorded steady follows them, so any other spec is returned as it is.
func WithOwnersAsking(spec v1alpha1.ServiceScaleSpec, count int32) v1alpha1.ServiceScaleSpec {
	if _, isRecorded := RecordedSteady(spec); !isRecorded {
		return spec
	}
	return RecordSteady(count).Apply(spec)
}

// AllowedRange returns the counts that a deploy may give a workload with no autoscaler. atMost is nil
// if there is no upper limit. The spec must give a count.
//
// A percentage or an add is no range, and only a reconcile can apply it to the deploy's count. Until then,
// one that grows the workload keeps it from falling below its present count, and one that shrinks it from rising.
func AllowedRange(spec v1alpha1.ServiceScaleSpec, now time.Time) (atLeast int32, atMost *int32) {
	atLeast = Resolve(WithOwnersAsking(spec, 0), now).Count
	if highest := Resolve(WithOwnersAsking(spec, MaxCount), now); highest.Err == nil && highest.Count < MaxCount {
		atMost = &highest.Count
	}
	present := Resolve(spec, now)
	for i := range present.Steps {
		switch direction := present.Steps[i].arithmeticDirection(); {
		case direction > 0:
			atLeast = present.Count
		case direction < 0:
			atMost = &present.Count
		}
	}
	return atLeast, atMost
}

// arithmeticDirection is above 0 for an applied percentage or add that grows a count, below 0
// for one that shrinks it, and 0 for any other step.
func (s *Step) arithmeticDirection() int32 {
	switch s.stage() {
	case stagePercent:
		return *s.Percent - 100
	case stageAdd:
		return *s.Add
	default:
		return 0
	}
}

// BoundsUnder returns the bounds that the intents apply over, given an autoscaler's own. The bounds of an intent
// in force raise them, or lower them if that intent is a cap. Caps come last, as they do for a count.
func BoundsUnder(spec v1alpha1.ServiceScaleSpec, now time.Time, own v1alpha1.AutoscalerBounds) v1alpha1.AutoscalerBounds {
	highest := v1alpha1.AutoscalerBounds{Min: math.MaxInt32, Max: math.MaxInt32}
	for _, in := range spec.Intents {
		switch {
		case in.Bounds == nil || HasExpired(in, now):
		case in.AtMost != nil:
			highest.Min = min(highest.Min, in.Bounds.Min)
			highest.Max = min(highest.Max, in.Bounds.Max)
		default:
			own.Min = max(own.Min, in.Bounds.Min)
			own.Max = max(own.Max, in.Bounds.Max)
		}
	}
	return v1alpha1.AutoscalerBounds{Min: min(own.Min, highest.Min), Max: min(own.Max, highest.Max)}
}

package history

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// count is the documented rule, written a second time, for small numbers and
// without an autoscaler. It is not ok without a baseline.
func count(spec v1alpha1.ServiceScaleSpec, now time.Time) (n int32, ok bool) {
	var live []v1alpha1.Intent
	rank := int32(math.MinInt32)
	for _, name := range slices.Sorted(maps.Keys(spec.Intents)) {
		in := spec.Intents[name]
		if hasExpired(in, now) {
			continue
		}
		live = append(live, in)
		if in.Replicas == nil {
			continue
		}
		winsTie := in.Priority == rank && *in.Replicas > n
		if in.Priority > rank || winsTie {
			n = *in.Replicas
			rank = in.Priority
			ok = true
		}
	}
	live = slices.DeleteFunc(live, func(in v1alpha1.Intent) bool { return in.Priority < rank })

	var added int32
	limits := map[int32][]v1alpha1.Intent{}
	for _, in := range live {
		switch {
		case in.Percent != nil:
			n = int32(math.Ceil(float64(n) * float64(*in.Percent) / 100))
		case in.Add != nil:
			added += *in.Add
		default:
			limits[in.Priority] = append(limits[in.Priority], in)
		}
	}
	n = max(n+added, 0)
	for _, priority := range slices.Sorted(maps.Keys(limits)) {
		for _, in := range limits[priority] {
			n = clamp(n, in.AtLeast, nil)
		}
		for _, in := range limits[priority] {
			n = clamp(n, nil, in.AtMost)
		}
	}
	return clamp(n, spec.MinReplicas, spec.MaxReplicas), ok
}

func hasExpired(in v1alpha1.Intent, now time.Time) bool {
	return in.ExpiresAt != nil && !in.ExpiresAt.After(now)
}

// baseline names the intent whose replicas the count starts from.
func baseline(spec v1alpha1.ServiceScaleSpec, now time.Time) (name string) {
	for candidate, in := range spec.Intents {
		if in.Replicas == nil || hasExpired(in, now) {
			continue
		}
		best, hasBest := spec.Intents[name]
		if !hasBest || cmp.Or(cmp.Compare(in.Priority, best.Priority), cmp.Compare(*in.Replicas, *best.Replicas)) > 0 {
			name = candidate
		}
	}
	return name
}

// following returns the spec as it is once a recorded steady has followed the owners to a count.
func following(scale *Object, owners int32) v1alpha1.ServiceScaleSpec {
	spec := scale.Spec
	if scale.hasRecordedSteady() {
		spec.Intents = maps.Clone(spec.Intents)
		spec.Intents[v1alpha1.IntentSteady] = v1alpha1.Intent{Replicas: &owners}
	}
	return spec
}

// multiplied returns the intents with each failover's floor or cap at the count that
// the percentages of all that are in force give together.
func multiplied(intents map[string]v1alpha1.Intent, now time.Time) map[string]v1alpha1.Intent {
	result := maps.Collect(maps.All(intents))
	for name, in := range intents {
		if in.Failover == nil {
			continue
		}
		percents := map[string]v1alpha1.Intent{v1alpha1.IntentSteady: {Replicas: &in.Failover.Base}}
		for otherName, other := range intents {
			if other.Failover != nil {
				percents[otherName] = v1alpha1.Intent{Percent: &other.Failover.Percent, ExpiresAt: other.ExpiresAt}
			}
		}
		n, _ := count(v1alpha1.ServiceScaleSpec{Intents: percents}, now)
		if in.AtLeast != nil {
			in.AtLeast = &n
		} else {
			in.AtMost = &n
		}
		result[name] = in
	}
	return result
}

func clamp(n int32, floor, ceiling *int32) int32 {
	if floor != nil {
		n = max(n, *floor)
	}
	if ceiling != nil {
		n = min(n, *ceiling)
	}
	return n
}

// under is the count when an autoscaler asks for some. That is a floor, which needs no baseline.
func under(spec v1alpha1.ServiceScaleSpec, asks int32, now time.Time) int32 {
	spec.Intents = multiplied(spec.Intents, now)
	spec.Intents[v1alpha1.IntentAutoscaler] = v1alpha1.Intent{AtLeast: &asks}
	n, _ := count(spec, now)
	return n
}

// steered is what the intents make of an HPA's own bounds.
func steered(spec v1alpha1.ServiceScaleSpec, own Bounds, now time.Time) Bounds {
	return Bounds{under(spec, own.Min, now), under(spec, own.Max, now)}
}

// written is steered as an HPA can hold it: for a stop, it keeps its own.
func written(spec v1alpha1.ServiceScaleSpec, own Bounds, now time.Time) Bounds {
	if bounds := steered(spec, own, now); bounds.Max > 0 {
		return bounds
	}
	return own
}

func expiries(spec v1alpha1.ServiceScaleSpec, after, until time.Time) (times []time.Time) {
	for _, in := range spec.Intents {
		if at := in.ExpiresAt; at != nil && at.After(after) && !at.After(until) {
			times = append(times, at.Time)
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return times
}

// earliest returns the first time from from to until at which something holds of
// what the spec gives. Only an expiry changes that.
func earliest(spec v1alpha1.ServiceScaleSpec, from, until time.Time, holds func(time.Time) bool) (time.Time, bool) {
	for _, at := range append([]time.Time{from}, expiries(spec, from, until)...) {
		if holds(at) {
			return at, true
		}
	}
	return time.Time{}, false
}

func gives(spec v1alpha1.ServiceScaleSpec, want int32, until time.Time) bool {
	_, ok := earliest(spec, time.Time{}, until, func(at time.Time) bool {
		n, ok := count(spec, at)
		return ok && n == want
	})
	return ok
}

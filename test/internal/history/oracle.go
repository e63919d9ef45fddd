package history

import (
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
		if in.ExpiresAt != nil && !in.ExpiresAt.After(now) {
			continue
		}
		live = append(live, in)
		if in.Replicas != nil && (in.Priority > rank || in.Priority == rank && *in.Replicas > n) {
			n, rank, ok = *in.Replicas, in.Priority, true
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
	spec.Intents = maps.Collect(maps.All(spec.Intents))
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

func earliestGiving(spec v1alpha1.ServiceScaleSpec, want int32, from, until time.Time) (time.Time, bool) {
	return earliest(spec, from, until, func(at time.Time) bool {
		n, ok := count(spec, at)
		return ok && n == want
	})
}

func gives(spec v1alpha1.ServiceScaleSpec, want int32, until time.Time) bool {
	_, ok := earliestGiving(spec, want, time.Time{}, until)
	return ok
}

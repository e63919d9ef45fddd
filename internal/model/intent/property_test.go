package intent

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// TestMain fixes the cases. Explore with -rapid.seed=0 -rapid.checks=100000.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000")); err != nil {
		panic(err)
	}
	m.Run()
}

// Most numbers are small, so that intents meet; some are as large as the CRD allows.
func number(t *rapid.T, label string) int32 {
	small := rapid.Int32Range(0, 300)
	return rapid.OneOf(small, small, small, rapid.Int32Range(0, math.MaxInt32), rapid.Just[int32](math.MaxInt32)).Draw(t, label)
}

func drawIntent(t *rapid.T) v1alpha1.Intent {
	priorities := rapid.SampledFrom([]int32{0, 0, 0, -1, 1, math.MaxInt32, -math.MaxInt32})
	in := v1alpha1.Intent{Priority: priorities.Draw(t, "priority")}
	n := number(t, "n")
	field := rapid.SampledFrom([]**int32{&in.Replicas, &in.Percent, &in.Add, &in.AtLeast, &in.AtMost}).Draw(t, "verb")
	*field = &n
	if in.Add != nil && rapid.Bool().Draw(t, "negative") {
		n = -n
	}
	if hours := rapid.SampledFrom([]int{0, 0, 0, -1, 1}).Draw(t, "expiry"); hours != 0 {
		in.ExpiresAt = new(metav1.NewTime(now.Add(time.Duration(hours) * time.Hour)))
	}
	return in
}

func drawSpec(t *rapid.T) v1alpha1.ServiceScaleSpec {
	spec := v1alpha1.ServiceScaleSpec{TargetRef: target, Intents: map[string]v1alpha1.Intent{}}
	for i := range rapid.IntRange(0, 12).Draw(t, "intents") {
		spec.Intents[fmt.Sprint("i", i)] = drawIntent(t)
	}
	for _, name := range []string{v1alpha1.IntentSteady, v1alpha1.IntentAutoscaler} {
		if rapid.Bool().Draw(t, name) {
			spec.Intents[name] = v1alpha1.Intent{Replicas: new(number(t, name))}
		}
	}
	a := number(t, "bound")
	b := number(t, "bound")
	if rapid.Bool().Draw(t, "floor") {
		spec.MinReplicas = new(min(a, b))
	}
	if rapid.Bool().Draw(t, "ceiling") {
		spec.MaxReplicas = new(max(a, b))
	}
	return spec
}

func wantSameCount(t *rapid.T, got, want Resolution) {
	if got.Count != want.Count || !errors.Is(got.Err, want.Err) {
		t.Fatalf("got %d, %v: %s\nwant %d, %v: %s", got.Count, got.Err, ledger(got), want.Count, want.Err, ledger(want))
	}
}

func with(spec v1alpha1.ServiceScaleSpec, name string, in v1alpha1.Intent) v1alpha1.ServiceScaleSpec {
	return Merge(spec, v1alpha1.ServiceScaleSpec{Intents: map[string]v1alpha1.Intent{name: in}})
}

func TestOrderIsIrrelevant(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := drawSpec(t)
		rewritten, renamed := spec, spec
		rewritten.Intents, renamed.Intents = nil, nil
		for i, name := range rapid.Permutation(slices.Sorted(maps.Keys(spec.Intents))).Draw(t, "order") {
			in := spec.Intents[name]
			rewritten = with(rewritten, name, in)
			// Nor do names matter, except in the rounding of percentages.
			if in.Percent == nil && name != v1alpha1.IntentAutoscaler {
				name = fmt.Sprint("r", i)
			}
			renamed = with(renamed, name, in)
		}
		want := Resolve(spec, now)
		if got := Resolve(rewritten, now); ledger(got) != ledger(want) {
			t.Fatalf("got %s, want %s", ledger(got), ledger(want))
		}
		wantSameCount(t, Resolve(renamed, now), want)
	})
}

func TestRemovalOrExpiryRestoresTheCount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := drawSpec(t)
		extra := drawIntent(t)
		later := now.Add(time.Minute)
		want := Resolve(spec, later)
		extra.ExpiresAt = new(metav1.NewTime(later))
		added := with(spec, "extra", extra)
		if step, _ := Resolve(added, now).Step("extra"); step.State == Expired || step.Name == "" {
			t.Fatalf("the intent never counted: %+v", step)
		}
		wantSameCount(t, Resolve(added, later), want)
		delete(added.Intents, "extra")
		wantSameCount(t, Resolve(added, now), want)
	})
}

func TestBoundsAndActiveLimitsHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := drawSpec(t)
		r := Resolve(spec, now)
		if r.Err != nil {
			return
		}
		within := func(floor, ceiling *int32) bool {
			meetsFloor := floor == nil || r.Count >= *floor
			meetsCeiling := ceiling == nil || r.Count <= *ceiling
			return meetsFloor && meetsCeiling
		}
		if r.Count < 0 || r.Count > MaxCount || !within(spec.MinReplicas, spec.MaxReplicas) {
			t.Fatalf("%d is out of bounds", r.Count)
		}
		// --wait vouches for an intent by its state.
		for _, step := range r.Steps {
			isFalselyActive := step.State == Active && !within(step.floor(), step.AtMost)
			isLimitedByNothing := step.State == Limited && step.By == ""
			if isFalselyActive || isLimitedByNothing {
				t.Fatalf("%s has the wrong state at %d: %s", step.Name, r.Count, ledger(r))
			}
		}
	})
}

func TestNothingOverflows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		steady := number(t, "steady")
		spec := v1alpha1.ServiceScaleSpec{TargetRef: target, Intents: map[string]v1alpha1.Intent{"steady": {Replicas: &steady}}}
		exact := big.NewInt(int64(steady))
		for i := range rapid.IntRange(0, 20).Draw(t, "percents") {
			percent := rapid.SampledFrom([]int32{1, 1, 1, number(t, "percent")}).Draw(t, "which")
			spec.Intents[fmt.Sprintf("p%02d", i)] = v1alpha1.Intent{Percent: &percent}
			// The ceiling of x is minus the floor of minus x.
			exact.Mul(exact, big.NewInt(-int64(percent))).Div(exact, big.NewInt(100)).Neg(exact)
		}
		for i, add := range rapid.SliceOfN(rapid.Int32Range(-math.MaxInt32, math.MaxInt32), 0, 8).Draw(t, "adds") {
			spec.Intents[fmt.Sprint("a", i)] = v1alpha1.Intent{Add: &add}
			exact.Add(exact, big.NewInt(int64(add)))
		}
		var want Resolution
		if exact.Cmp(big.NewInt(MaxCount)) > 0 {
			want.Err = ErrTooLarge
		} else if exact.Sign() > 0 {
			want.Count = int32(exact.Int64())
		}
		wantSameCount(t, Resolve(spec, now), want)
	})
}

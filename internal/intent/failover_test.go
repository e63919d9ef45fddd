package intent

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestCombinedLimitsGiveWhatPercentagesGive(t *testing.T) {
	target := v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.Int32Range(0, 200).Draw(t, "base")
		plain, limits := map[string]v1alpha1.Intent{"steady": {Replicas: &base}}, map[string]v1alpha1.Intent{}
		for name, percent := range rapid.MapOfN(rapid.StringMatching("failover-[a-d]"), rapid.Int32Range(0, 400), 1, 4).Draw(t, "failovers") {
			plain[name], limits[name] = v1alpha1.Intent{Percent: &percent}, FailoverLimit(percent, base)
		}
		autoscaled := CombineFailovers(limits, base)
		if got, _ := FailoverBase(FailoverLimits(autoscaled, time.Time{})); got != base {
			t.Fatalf("the base reads back as %d", got)
		}
		// An older plugin may remove any of them, and a growth that it leaves must never cap.
		for name, in := range autoscaled {
			if own := limits[name]; own.AtLeast != nil && (in.AtLeast == nil || *in.AtLeast < *own.AtLeast) {
				t.Fatalf("%s became %s", Describe(own), Describe(in))
			}
		}
		autoscaled["autoscaler"] = v1alpha1.Intent{Replicas: &base}
		got := Resolve(v1alpha1.ServiceScaleSpec{TargetRef: target, Intents: autoscaled}, time.Time{})
		if want := Resolve(v1alpha1.ServiceScaleSpec{TargetRef: target, Intents: plain}, time.Time{}); got.Count != want.Count {
			t.Fatalf("got %d, want %d", got.Count, want.Count)
		}
	})
}

func TestABaseThatAnOlderPluginCompoundedIsIgnored(t *testing.T) {
	base, ok := FailoverBase(map[string]v1alpha1.Intent{"failover-a": FailoverLimit(200, 16), "failover-b": FailoverLimit(200, 8)})
	if base != 8 || !ok {
		t.Errorf("got %d, %t", base, ok)
	}
}

func TestACopyOfAFailoversLimitIsNotCombinedWithIt(t *testing.T) {
	intents := map[string]v1alpha1.Intent{"failover-a": FailoverLimit(50, 8), "failover-b": FailoverLimit(25, 8), "copy": FailoverLimit(25, 8)}
	if !IsCombined(intents, "failover-a", "failover-b") || IsCombined(intents, "failover-a", "copy") {
		t.Error("only the limits that are named as a failover's are combined")
	}
}

package intent

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestFailoversLimitsGiveWhatPercentagesGive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.Int32Range(0, 200).Draw(t, "base")
		plain := map[string]v1alpha1.Intent{"steady": {Replicas: &base}}
		autoscaled := map[string]v1alpha1.Intent{"autoscaler": {Replicas: &base}}
		for name, percent := range rapid.MapOfN(rapid.StringMatching("failover-[a-d]"), rapid.Int32Range(0, 400), 1, 4).Draw(t, "failovers") {
			percentage := v1alpha1.Intent{Percent: &percent}
			limit := FailoverLimit(percent, base)
			limit.Reason = "anyone may edit this"
			if rapid.Bool().Draw(t, name+" has expired") {
				percentage.ExpiresAt = new(metav1.NewTime(now))
				limit.ExpiresAt = percentage.ExpiresAt
			}
			plain[name] = percentage
			autoscaled[name] = limit
		}
		got := Resolve(v1alpha1.ServiceScaleSpec{TargetRef: target, Intents: autoscaled}, now)
		want := Resolve(v1alpha1.ServiceScaleSpec{TargetRef: target, Intents: plain}, now)
		if got.Count != want.Count {
			t.Fatalf("got %d, want %d", got.Count, want.Count)
		}
		for _, step := range got.Steps {
			if step.Failover != nil && step.State == Limited {
				t.Fatalf("%s is limited by %s", step.Name, step.By)
			}
		}
	})
}

func TestOnlyUneditedLimitsOfOneBaseMultiply(t *testing.T) {
	for name, test := range map[string]struct {
		other string
		want  int32
	}{
		"the same base":  {"{atLeast: 16, failover: {percent: 200, base: 8}}", 32},
		"another base":   {"{atLeast: 20, failover: {percent: 200, base: 10}}", 20},
		"edited by hand": {"{atLeast: 18, failover: {percent: 200, base: 8}}", 18},
		"a plain floor":  {"{atLeast: 16, reason: 200% of 8 at failover}", 16},
	} {
		spec := parse(t, "intents: {a: {atLeast: 16, failover: {percent: 200, base: 8}}, b: "+test.other+"}")
		if got := ResolveUnderAutoscaler(spec, now, 1).Count; got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestRebasedKeepsAllButTheBase(t *testing.T) {
	in := WithFailoverReason(FailoverLimit(200, 16), "drill")
	in.AllowDataLoss = true
	want := WithFailoverReason(FailoverLimit(200, 8), "drill")
	want.AllowDataLoss = true
	if got := Rebased(in, 8); !Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

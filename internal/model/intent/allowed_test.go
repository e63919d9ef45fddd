package intent

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// over returns a spec with a recorded steady of 4 and some other intents.
func over(intents map[string]v1alpha1.Intent) v1alpha1.ServiceScaleSpec {
	target := v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}
	return RecordSteady(4).Apply(v1alpha1.ServiceScaleSpec{TargetRef: target, Intents: intents})
}

func TestAllowedRange(t *testing.T) {
	type intents = map[string]v1alpha1.Intent
	for name, c := range map[string]struct {
		intents intents
		want    string
	}{
		"a pin":                   {intents{"pin": {Replicas: ptr.To[int32](10), Priority: 1000}}, "10 to 10, by pin"},
		"a floor":                 {intents{"sale": {AtLeast: ptr.To[int32](8)}}, "8 to -1, by sale"},
		"a stop":                  {intents{"stop": {AtMost: ptr.To[int32](0)}}, "0 to 0, by stop"},
		"a percentage that grows": {intents{"up": {Percent: ptr.To[int32](200)}}, "8 to -1, by up"},
		"one that shrinks":        {intents{"down": {Percent: ptr.To[int32](50)}}, "0 to 2, by down"},
		"an add under a cap":      {intents{"up": {Add: ptr.To[int32](2)}, "cap": {AtMost: ptr.To[int32](9)}}, "6 to 9, by cap"},
		"a floor that a pin overrides": {
			intents{"pin": {Replicas: ptr.To[int32](3), Priority: 1000}, "sale": {AtLeast: ptr.To[int32](8)}}, "3 to 3, by pin"},
	} {
		t.Run(name, func(t *testing.T) {
			spec := over(c.intents)
			atLeast, atMost := AllowedRange(spec, time.Time{})
			got := fmt.Sprintf("%d to %d, by %s", atLeast, ptr.Deref(atMost, -1), Holder(Resolve(spec, time.Time{})))
			if got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

// TestTheRangeGivesTheCount checks that the hold's policy, which knows only the range, never undoes the reconciler's count.
// With floors, caps and baselines alone, it also gives any other deployed count what a reconcile would.
func TestTheRangeGivesTheCount(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		intents := map[string]v1alpha1.Intent{}
		hasArithmetic := false
		for i := range 1 + random.IntN(3) {
			in := v1alpha1.Intent{Priority: random.Int32N(3)}
			number := new(random.Int32N(12))
			switch random.IntN(5) {
			case 0:
				in.AtLeast = number
			case 1:
				in.AtMost = number
			case 2:
				in.Replicas = number
			case 3:
				in.Percent = new(*number * 25)
			case 4:
				in.Add = new(*number - 6)
			}
			hasArithmetic = hasArithmetic || in.Percent != nil || in.Add != nil
			intents[fmt.Sprint("i", i)] = in
		}
		spec := over(intents)
		atLeast, atMost := AllowedRange(spec, time.Time{})
		deployed := []int32{4}
		if !hasArithmetic {
			deployed = append(deployed, random.Int32N(20))
		}
		for _, asked := range deployed {
			got := max(atLeast, min(asked, ptr.Deref(atMost, asked)))
			if want := Resolve(WithOwnersAsking(spec, asked), time.Time{}).Count; got != want {
				t.Fatalf("a deploy of %d is held at %d, and %+v gives %d", asked, got, spec.Intents, want)
			}
		}
	}
}

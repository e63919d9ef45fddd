package intent

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestWhichExpiryAShrinkFollows(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	minute := func(n int) *metav1.Time { return &metav1.Time{Time: start.Add(time.Duration(n) * time.Minute)} }
	floor := func(expiresAt *metav1.Time, hasConsent bool) v1alpha1.Intent {
		return v1alpha1.Intent{AtLeast: new(int32(4)), ExpiresAt: expiresAt, AllowDataLoss: hasConsent}
	}
	pin := func(expiresAt *metav1.Time, hasConsent bool) v1alpha1.Intent {
		return v1alpha1.Intent{Replicas: new(int32(2)), Priority: 1000, ExpiresAt: expiresAt, AllowDataLoss: hasConsent}
	}
	// The count was written at minute 0, and it is minute 10.
	for name, c := range map[string]struct {
		first, second         v1alpha1.Intent
		lacksConsent, hasSome bool
	}{
		"a floor without consent":                {first: floor(minute(5), false), second: floor(minute(6), true), lacksConsent: true, hasSome: true},
		"one that expired before the write":      {first: floor(minute(-5), false), second: floor(minute(6), true), hasSome: true},
		"a floor that outlasted a pin":           {first: pin(minute(1), false), second: floor(minute(6), false), lacksConsent: true},
		"the same, with consent":                 {first: pin(minute(1), true), second: floor(minute(6), true), hasSome: true},
		"a floor that a pin hid to the very end": {first: floor(minute(1), false), second: pin(minute(6), false)},
	} {
		t.Run(name, func(t *testing.T) {
			now := minute(10).Time
			intents := map[string]v1alpha1.Intent{v1alpha1.IntentSteady: Recorded(2), "first": c.first, "second": c.second}
			target := v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "StatefulSet", Name: "db"}
			shrink := Shrink{Spec: v1alpha1.ServiceScaleSpec{TargetRef: target, Intents: intents}, Since: start, Now: now, To: 2}
			shrink.Limit = func(spec v1alpha1.ServiceScaleSpec) (int32, bool) {
				r := Resolve(spec, now)
				return r.Count, r.Err == nil
			}
			if got := shrink.FollowsExpiryWithoutConsent(); got != c.lacksConsent {
				t.Errorf("it follows an expiry without consent: got %t", got)
			}
			if got := shrink.FollowsExpiryWithConsent(); got != c.hasSome {
				t.Errorf("it follows an expiry with consent: got %t", got)
			}
		})
	}
}

package workload

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Consent to data loss names the generation that WithEdit predicts. One too high would be the next edit's.
func TestWithEditPredictsTheGeneration(t *testing.T) {
	expiry := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	pin := func(count int32, author string, at time.Time) v1alpha1.Intent {
		return v1alpha1.Intent{Replicas: &count, Author: author, ExpiresAt: &metav1.Time{Time: at}}
	}
	stored := &ServiceScale{Spec: v1alpha1.ServiceScaleSpec{Intents: map[string]v1alpha1.Intent{"pin": pin(3, "ana", expiry)}}}
	stored.Generation = 7
	for name, c := range map[string]struct {
		edit intent.Edit
		want int64
	}{
		"the same intent, not yet signed": {intent.Set("pin", pin(3, "", expiry)), 7},
		"the same second":                 {intent.Set("pin", pin(3, "", expiry.Add(time.Millisecond))), 7},
		"a removal of what is gone":       {intent.Unset("event"), 7},
		"another count":                   {intent.Set("pin", pin(4, "", expiry)), 8},
		"another intent":                  {intent.Set("event", pin(3, "", expiry)), 8},
		"a removal":                       {intent.Unset("pin"), 8},
	} {
		if got := stored.WithEdit(c.edit).Generation; got != c.want {
			t.Errorf("%s: got generation %d, want %d", name, got, c.want)
		}
	}
}

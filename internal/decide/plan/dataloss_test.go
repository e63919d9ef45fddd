package plan

import (
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestACapOnAnUnreadStatefulSetRestsOnTheOtherIntents(t *testing.T) {
	w := newWorld(t)
	w.becomeStatefulSet(deletesClaims)
	view := inventory.New(inventory.Origin{Live: true}, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	view.MarkFailed(workload.StatefulSet, errForbidden)
	view.Put(w.serviceScale)
	e, err := Set(view, w.serviceScale, "budget", v1alpha1.Intent{AtMost: new(int32(4))}, Options{})
	if err != nil || e.IsWithheld() {
		t.Fatalf("a cap at its count: got %+v, %v", e, err)
	}
	if !e.IfUnchanged {
		t.Error("it would land on a rival's growth")
	}
	grown := w.serviceScale.WithEdit(intent.Set(v1alpha1.IntentSteady, v1alpha1.Intent{Replicas: new(int32(6))}))
	e, err = Set(view, grown, "budget", v1alpha1.Intent{AtMost: new(int32(4))}, Options{})
	if err != nil || !e.IsWithheld() {
		t.Errorf("after that growth: got %+v, %v", e, err)
	}
}

func TestAShrinkDeletesClaimsOnlyWithStoredConsent(t *testing.T) {
	const (
		consent = "allowDataLoss: true"
		expired = "expiresAt: '2020-01-01T00:00:00Z'"
		steady  = "steady: {replicas: 2, recordedReplicas: 2}, "
	)
	// The workload has 4, which generation 2 gave.
	for name, c := range map[string]struct {
		intents     string
		generation  int64
		editConsent string
		shrinks     bool
	}{
		"a lower steady":                 {"steady: {replicas: 2}", 3, "", false},
		"with consent":                   {"steady: {replicas: 2, " + consent + "}", 3, "", true},
		"a cap":                          {"steady: {replicas: 4}, cap: {atMost: 2}", 3, "", false},
		"a cap with consent":             {"steady: {replicas: 4}, cap: {atMost: 2, " + consent + "}", 3, "", true},
		"a pin with consent":             {steady + "pin: {replicas: 3, priority: 1000, " + consent + "}", 3, "", true},
		"a cap under a steady's consent": {"steady: {replicas: 4, " + consent + "}, cap: {atMost: 2}", 3, "", false},
		"a lower cap beside one with it": {"steady: {replicas: 4}, a: {atMost: 3, " + consent + "}, b: {atMost: 1}", 3, "", false},
		"an idle intent's consent":       {"steady: {replicas: 2}, cap: {atMost: 9, " + consent + "}", 3, "", false},

		"an expiry":                       {steady + "sale: {atLeast: 4, " + expired + "}", 2, "", false},
		"an expiry with consent":          {steady + "sale: {atLeast: 4, " + expired + ", " + consent + "}", 2, "", true},
		"an expiry over a steady with it": {"steady: {replicas: 2, " + consent + "}, sale: {atLeast: 4, " + expired + "}", 2, "", false},
		"an edit long after that expiry":  {"steady: {replicas: 2}, sale: {atLeast: 4, " + expired + ", " + consent + "}", 3, "", false},

		"a removal":                      {steady, 3, "", false},
		"a removal with consent":         {steady, 3, "s/3", true},
		"an earlier edit's consent":      {steady, 4, "s/3", false},
		"another ServiceScale's consent": {steady, 3, "restored/3", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.becomeStatefulSet(deletesClaims)
			w.setIntents(t, c.intents)
			w.serviceScale.Generation = c.generation
			w.serviceScale.Annotations[v1alpha1.AllowDataLossAnnotation] = c.editConsent
			p := w.plan()
			isWithheld := p.Blocker != nil && p.Blocker.Reason == ReasonDataLoss
			if p.Writes() != c.shrinks || isWithheld == c.shrinks {
				t.Errorf("it writes: %t; the blocker is %+v", p.Writes(), p.Blocker)
			}
		})
	}
}

func TestAnExpiryThatWouldDeleteClaimsNeedsConsentFirst(t *testing.T) {
	for _, allowed := range []bool{false, true} {
		w := newWorld(t)
		w.becomeStatefulSet(deletesClaims)
		view := w.view()
		sale := v1alpha1.Intent{AtLeast: new(int32(6)), ExpiresAt: intent.ExpiryAfter(view.Now(), time.Hour)}
		e, err := Set(view, w.serviceScale, "sale", sale, Options{AllowDataLoss: allowed})
		if err != nil {
			t.Fatal(err)
		}
		if e.IsWithheld() == allowed || e.Set["sale"].AllowDataLoss != allowed {
			t.Errorf("with AllowDataLoss %t: got %+v", allowed, e)
		}
	}
}

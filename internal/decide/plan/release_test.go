package plan

import (
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestReleaseEndsAStopThatOutlastedItsServiceScale(t *testing.T) {
	for name, c := range map[string]struct {
		record  string
		outcome Outcome
		to      int32
	}{
		"its size is on record": {`{"uid":"d","normalSize":4}`, OutcomeScaled, 4},
		"its size is 0":         {`{"uid":"d","normalSize":0}`, OutcomeUnchanged, 0},
		"its size is unknown":   {`{"uid":"d"}`, OutcomeSkipped, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.serviceScale = nil
			w.stamp("s/2", "0")
			w.target.Annotations[v1alpha1.CountAnnotation] = c.record
			w.target.Replicas = 0
			w.target.FieldOwners = []workload.FieldOwner{{Manager: v1alpha1.FieldManager}}
			r, err := NewRelease(w.view(), w.target.Ref, nil, Options{})
			checkError(t, err, "")
			if r.Result.Outcome != c.outcome || *r.Result.To != c.to || r.EndsLeftoverStop != (c.to > 0) {
				t.Errorf("got %s to %d, and EndsLeftoverStop is %t", r.Result.Outcome, *r.Result.To, r.EndsLeftoverStop)
			}
		})
	}
}

func TestReleaseGivesBackALowerMaximumOnlyWithConsent(t *testing.T) {
	const record = `servicescale.dev/bounds: '{"own":{"min":1,"max":2},"written":{"min":4,"max":4}}'`
	for name, c := range map[string]struct {
		intents string
		opts    Options
		reason  string
	}{
		"no consent":                  {"a: {atLeast: 4}", Options{}, ReasonDataLoss},
		"by the flag":                 {"a: {atLeast: 4}", Options{AllowDataLoss: true}, ""},
		"on the intent":               {"a: {atLeast: 4, allowDataLoss: true}", Options{}, ""},
		"on one of two that raise it": {"a: {atLeast: 4, allowDataLoss: true}, b: {atLeast: 3}", Options{}, ReasonDataLoss},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.becomeStatefulSet(deletesClaims)
			w.setIntents(t, c.intents)
			w.addHPA(t, record, toStatefulSet+", minReplicas: 4, maxReplicas: 4")
			r, err := NewRelease(w.view(), w.target.Ref, w.serviceScale, c.opts)
			checkError(t, err, "")
			if r.Result.Reason != c.reason || r.Writes != (c.reason == "") {
				t.Errorf("got the reason %q, and Writes is %t", r.Result.Reason, r.Writes)
			}
		})
	}
}

func TestReleaseLeavesNoAutoscalerWithoutATarget(t *testing.T) {
	w := newWorld(t)
	w.setIntents(t, "autoscaler: {replicas: 4}")
	w.addHPA(t, "", toServiceScale+", maxReplicas: 9")
	r, err := NewRelease(w.view(), w.target.Ref, w.serviceScale, Options{})
	checkError(t, err, "")
	if len(r.Autoscalers) != 1 {
		t.Errorf("it points %d autoscalers back, want 1", len(r.Autoscalers))
	}

	w.others = nil
	unread := w.view()
	unread.MarkFailed(workload.HPAKind, errForbidden)
	_, err = NewRelease(unread, w.target.Ref, w.serviceScale, Options{})
	checkError(t, err, "could not be read")

	w.addScaledObject(t, "", toServiceScale)
	_, err = NewRelease(w.view(), w.target.Ref, w.serviceScale, Options{})
	checkError(t, err, "scaleTargetRef")
}

func TestReleaseGivesTheWayBackToTheNormalSize(t *testing.T) {
	const wayBack = "--current-replicas=4 --replicas=2"
	for name, c := range map[string]struct {
		intents           string
		warns, hasWayBack bool
	}{
		"only steady":             {intents: "steady: {replicas: 4}"},
		"a floor holds it up":     {intents: "steady: {replicas: 2}, a: {atLeast: 4}", warns: true, hasWayBack: true},
		"a floor changes nothing": {intents: "steady: {replicas: 4}, a: {atLeast: 2}", warns: true},
		"an unwritten expiry":     {intents: "steady: {replicas: 2}, a: {atLeast: 4, expiresAt: '2020-01-01T00:00:00Z'}", warns: true, hasWayBack: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.setIntents(t, c.intents)
			r, err := NewRelease(w.view(), w.target.Ref, w.serviceScale, Options{})
			checkError(t, err, "")
			warnings := strings.Join(r.Result.Warnings, "\n")
			if (warnings != "") != c.warns || strings.Contains(warnings, wayBack) != c.hasWayBack {
				t.Errorf("got the warnings %q", warnings)
			}
		})
	}
}

func TestReleaseEndsOnlyItsOwnStop(t *testing.T) {
	for name, c := range map[string]struct {
		intents, written string
		suspended        bool
		outcome          Outcome
		to               int32
	}{
		"its own":          {"steady: {replicas: 4}, stop: {atMost: 0}", "0", false, OutcomeScaled, 4},
		"someone else's":   {"steady: {replicas: 4}, stop: {atMost: 0}", "4", false, OutcomeUnchanged, 0},
		"its normal size":  {"steady: {replicas: 0}", "0", false, OutcomeUnchanged, 0},
		"no size to go to": {"pin: {replicas: 0, priority: 1000}", "0", false, OutcomeSkipped, 0},
		"suspended":        {"steady: {replicas: 4}, stop: {atMost: 0}", "0", true, OutcomeSkipped, 0},
	} {
		w := newWorld(t)
		w.setIntents(t, c.intents)
		w.serviceScale.Spec.Suspend = c.suspended
		w.target.Replicas = 0
		w.target.Annotations[v1alpha1.ReplicasAnnotation] = c.written
		r, err := NewRelease(w.view(), w.target.Ref, w.serviceScale, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if r.Result.Outcome != c.outcome || *r.Result.To != c.to || r.Writes != (c.outcome != OutcomeSkipped) {
			t.Errorf("%s: got %s to %d: %s", name, r.Result.Outcome, *r.Result.To, r.Result.Summary())
		}
	}
}

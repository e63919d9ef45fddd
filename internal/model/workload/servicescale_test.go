package workload

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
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
	for name, test := range map[string]struct {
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
		if got := stored.WithEdit(test.edit).Generation; got != test.want {
			t.Errorf("%s: got generation %d, want %d", name, got, test.want)
		}
	}
}

func TestWhetherASteadyThatLooksRecordedIsStated(t *testing.T) {
	const stored = `{"metadata":{"name":"web","uid":"1","annotations":{%q:%q},
		"managedFields":[{"manager":%q,"fieldsV1":{"f:spec":{"f:intents":{"f:steady":{}}}}}]},
		"spec":{"intents":{"steady":{"replicas":4,"recordedReplicas":4}}}}`
	manifestWith := func(intents string) string {
		return `{"metadata":{"name":"web"},"spec":{"intents":{` + intents + `}}}`
	}
	for name, test := range map[string]struct {
		manager, lastApplied string
		isStated             bool
	}{
		"the reconciler wrote it":          {manager: "servicescale-steady"},
		"a chart has it":                   {manager: "helm", isStated: true},
		"a HelmRelease's chart has it":     {manager: "helm-controller", isStated: true},
		"a manifest states the same count": {lastApplied: manifestWith(`"steady":{"replicas":4}`), isStated: true},
		"a manifest stated another count":  {lastApplied: manifestWith(`"steady":{"replicas":5}`)},
		"a manifest has no steady":         {lastApplied: manifestWith(``)},
		"a backup was applied":             {lastApplied: manifestWith(`"steady":{"replicas":4,"recordedReplicas":4}`)},
		"the manifest cannot be read":      {lastApplied: "{"},
	} {
		t.Run(name, func(t *testing.T) {
			data := fmt.Sprintf(stored, corev1.LastAppliedConfigAnnotation, test.lastApplied, test.manager)
			_, isRecorded := intent.RecordedSteady(decodeAs[*ServiceScale](t, ServiceScaleKind, data).Spec)
			wantEqual(t, !isRecorded, test.isStated)
		})
	}
}

func TestWhatAStoredSpecStates(t *testing.T) {
	for spec, want := range map[string]struct {
		statesSuspend bool
		unknownField  string
	}{
		`{}`:                                     {},
		`{"suspend":false}`:                      {statesSuspend: true},
		`{"intents":{"suspend":{"replicas":1}}}`: {},
		`{"intents":{"pin":{"later":1}}}`:        {unknownField: "spec.intents.pin.later"},
	} {
		t.Run(spec, func(t *testing.T) {
			s := decodeAs[*ServiceScale](t, ServiceScaleKind, `{"metadata":{"name":"web","uid":"1"},"spec":`+spec+`}`)
			wantEqual(t, s.StatesSuspend, want.statesSuspend)
			wantEqual(t, s.UnknownField, want.unknownField)
		})
	}
}

func TestCheckNotMisspelt(t *testing.T) {
	const withIntents = `{"spec":{"intents":{}}}`
	for name, test := range map[string]struct {
		apiVersion, kind, data string
		fails                  bool
	}{
		"spelt correctly":       {v1alpha1.APIVersion, v1alpha1.Kind, withIntents, false},
		"the kind is wrong":     {v1alpha1.APIVersion, "Scale", withIntents, true},
		"the group is wrong":    {"example.com/v1", v1alpha1.Kind, withIntents, true},
		"both are wrong":        {"example.com/v1", "Scale", withIntents, false},
		"another kind of spec":  {"example.com/v1", v1alpha1.Kind, `{"spec":{"size":1}}`, false},
		"another project's own": {"example.com/v1", v1alpha1.Kind, `{"metadata":{"uid":"1"},"spec":{"intents":{}}}`, false},
	} {
		t.Run(name, func(t *testing.T) {
			err := CheckNotMisspelt(Encoded{APIVersion: test.apiVersion, Kind: test.kind, Data: []byte(test.data)})
			wantEqual(t, err != nil, test.fails)
		})
	}
}

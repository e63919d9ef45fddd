package cluster

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestAMergePatchCarriesItsPreconditionAndNothingUnasked(t *testing.T) {
	const metadata = `{"metadata":{"resourceVersion":"7"}`
	for name, tc := range map[string]struct {
		patch Patch
		want  string
	}{
		"nothing":            {Patch{}, metadata + `}`},
		"a count of zero":    {Patch{Replicas: new(int32(0))}, metadata + `,"spec":{"replicas":0}}`},
		"a bound is removed": {Patch{Bounds: map[string]*int32{"minReplicas": nil}}, metadata + `,"spec":{"minReplicas":null}}`},
		"behavior is removed": {
			Patch{ScaleUp: new(autoscalingv2.ScalingPolicySelect(""))}, metadata + `,"spec":{"behavior":null}}`,
		},
	} {
		got, err := tc.patch.encode(&workload.Meta{ResourceVersion: "7"})
		if err != nil || string(got) != tc.want {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, tc.want)
		}
	}
}

func TestAnObjectThatWasNotReadIsNotPatched(t *testing.T) {
	if got, err := (Patch{Replicas: new(int32(1))}).encode(&workload.Meta{}); err == nil {
		t.Errorf("got %s", got)
	}
}

func TestAnEditTestsWhatItReliesOn(t *testing.T) {
	read := &workload.ServiceScale{Meta: workload.Meta{UID: "u", ResourceVersion: "7"}}
	read.Spec.Intents = map[string]v1alpha1.Intent{"signed": {Author: "ann"}, "unsigned": {}}
	set := func(name string) map[string]v1alpha1.Intent { return map[string]v1alpha1.Intent{name: {}} }
	for name, tc := range map[string]struct {
		edit intent.Edit
		// want leaves out the test of the uid, which comes first.
		want []string
	}{
		"a plain set": {intent.Edit{Set: set("new")}, []string{"add /spec/intents/new {}"}},
		"if unchanged": {
			intent.Edit{IfUnchanged: true, MinReplicas: new(int32(0))},
			[]string{`replace /metadata/resourceVersion "7"`, "add /spec/minReplicas 0"},
		},
		"an intent that was absent": {
			intent.Edit{IfSameAuthors: true, Set: set("new")},
			[]string{"test /spec/intents/new null", "add /spec/intents/new {}"},
		},
		"an intent with an author": {
			intent.Edit{IfSameAuthors: true, Set: set("signed")},
			[]string{`test /spec/intents/signed/author "ann"`, "add /spec/intents/signed {}"},
		},
		"an intent without one": {
			intent.Edit{IfSameAuthors: true, Set: set("unsigned")},
			[]string{"test /spec/intents/unsigned/author null", "add /spec/intents/unsigned {}"},
		},
		"an unset":  {intent.Edit{Unset: []string{"old"}}, []string{"add /spec/intents/old {}", "remove /spec/intents/old {}"}},
		"a suspend": {intent.Edit{Suspend: new(true)}, []string{"add /spec/suspend true"}},
		"a resume":  {intent.Edit{Suspend: new(false)}, []string{"add /spec/suspend false", "remove /spec/suspend false"}},
	} {
		var got []string
		for _, encoded := range specPatch(read, tc.edit) {
			var step struct {
				Op, Path string
				Value    json.RawMessage
			}
			if err := json.Unmarshal(encoded, &step); err != nil {
				t.Fatal(err)
			}
			got = append(got, step.Op+" "+step.Path+" "+string(step.Value))
		}
		want := append([]string{`test /metadata/uid "u"`}, tc.want...)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

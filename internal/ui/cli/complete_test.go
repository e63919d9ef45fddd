package cli

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestCompletionsAreSortedUniqueAndTypable(t *testing.T) {
	got := completionsOf("we", []string{"web-2", "db", "web", "web\x1b[8m", "web-2"})
	if diff := cmp.Diff([]string{"web", "web-2"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhichKindsAWorkloadIsCompletedFrom(t *testing.T) {
	deployments := []*workload.Kind{workload.Deployment}
	allButReplicaSets := slices.DeleteFunc(workload.Kinds(), func(kind *workload.Kind) bool { return kind == workload.ReplicaSet })
	for name, tc := range map[string]struct {
		args       []string
		typed      string
		wantKinds  []*workload.Kind
		wantPrefix string
		wantGiven  []string
	}{
		"a bare name":          {args: []string{"db"}, typed: "we", wantKinds: allButReplicaSets, wantGiven: []string{"db"}},
		"after a type":         {args: []string{"deploy", "db"}, typed: "we", wantKinds: deployments, wantGiven: []string{"db"}},
		"after a slash":        {typed: "deploy/we", wantKinds: deployments, wantPrefix: "deploy/"},
		"a ReplicaSet by type": {typed: "rs/", wantKinds: []*workload.Kind{workload.ReplicaSet}, wantPrefix: "rs/"},
		"a custom type":        {typed: "widget/we", wantPrefix: "widget/"},
	} {
		t.Run(name, func(t *testing.T) {
			got := parseTypedWorkloads(tc.args, tc.typed)
			if !slices.Equal(got.kinds, tc.wantKinds) || got.prefix != tc.wantPrefix || !slices.Equal(got.given, tc.wantGiven) {
				t.Errorf("got %+v, want %+v", got, tc)
			}
		})
	}
}

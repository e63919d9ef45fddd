package render

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

func TestTree(t *testing.T) {
	running := inspect.Replicas{Spec: 2, Current: 2, Ready: new(int32(2))}
	current := inspect.ReplicaSet{Name: "new", New: true, Replicas: running, Images: []string{"app:2"}}
	previous := inspect.ReplicaSet{Name: "old", Replicas: running, Images: []string{"app:1"}, Drift: "stale"}
	empty := inspect.ReplicaSet{Name: "empty"}
	for name, tc := range map[string]struct {
		replicaSets []inspect.ReplicaSet
		// wantBeneath are the lines beneath that of the workload, with single spaces.
		wantBeneath []string
	}{
		"a finished rollout": {
			replicaSets: []inspect.ReplicaSet{current},
			wantBeneath: []string{"└─ new 2 wanted, 2 current, 2 ready new"},
		},
		"empty ReplicaSets are counted": {
			replicaSets: []inspect.ReplicaSet{current, empty, empty},
			wantBeneath: []string{"├─ new 2 wanted, 2 current, 2 ready new", "└─ 2 old ReplicaSets at 0"},
		},
		"a template that waits for its ReplicaSet": {
			replicaSets: []inspect.ReplicaSet{previous},
			wantBeneath: []string{
				"├─ (new template) has no ReplicaSet", "│ app:2", "└─ old 2 wanted, 2 current, 2 ready old", "app:1", "drift: stale",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := inspect.Report{Drift: inspect.DriftClean, Images: []string{"app:2"}, ReplicaSets: tc.replicaSets}
			var lines []string
			for line := range strings.Lines(Style{}.Tree(&report)) {
				lines = append(lines, strings.Join(strings.Fields(line), " "))
			}
			if diff := cmp.Diff(tc.wantBeneath, lines[1:]); diff != "" {
				t.Error(diff)
			}
		})
	}
}

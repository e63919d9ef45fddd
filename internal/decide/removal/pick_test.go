package removal

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestPick(t *testing.T) {
	ofKind := func(kind *workload.Kind) *workload.Workload {
		return &workload.Workload{Meta: workload.Meta{Ref: kind.Ref("shop", "web")}}
	}
	startingAt := func(ordinal int32) *workload.Workload {
		w := ofKind(workload.StatefulSet)
		w.Ordinals = &workload.Ordinals{Start: ordinal}
		return w
	}
	podOn := func(name, node string) *workload.Pod {
		return &workload.Pod{Meta: workload.Meta{Ref: workload.PodKind.Ref("shop", name)}, Node: node}
	}
	pods := []*workload.Pod{podOn("web-1", "a"), podOn("web-2", "b"), podOn("web-3", "b")}
	for name, test := range map[string]struct {
		workload *workload.Workload
		count    int32
		want     string
		isKnown  bool
	}{
		"a Deployment thins out the crowded node": {ofKind(workload.Deployment), 2, "web-2", true},
		"a ReplicaSet of its own does not":        {ofKind(workload.ReplicaSet), 2, "web-1", true},
		"none is surplus":                         {ofKind(workload.Deployment), 9, "", true},
		"the highest ordinals":                    {startingAt(1), 1, "web-2 web-3", true},
		"the largest ordinals":                    {startingAt(1), math.MaxInt32, "", true},
		"a kind with its own order":               {ofKind(workload.CloneSet), 2, "web-1", false},
		"all pods of any kind":                    {ofKind(workload.CloneSet), 0, "web-1 web-2 web-3", true},
	} {
		given := slices.Clone(pods)
		going, isKnown := Pick(inventory.New(inventory.Origin{}, time.Time{}), test.workload, given, test.count)
		var names []string
		for _, pod := range going {
			names = append(names, pod.Name)
		}
		if got := strings.Join(names, " "); got != test.want || isKnown != test.isKnown {
			t.Errorf("%s: got %q and %t, want %q and %t", name, got, isKnown, test.want, test.isKnown)
		}
		if !slices.Equal(given, pods) {
			t.Errorf("%s: the pods were reordered", name)
		}
	}
}

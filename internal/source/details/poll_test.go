package details

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestUrgentWorkloadsTakeTurnsAndANewOneGoesFirst(t *testing.T) {
	const reads = 5
	urgent := sets.New[workload.Ref]()
	for i := range reads * maxNarrowLists {
		urgent.Insert(workload.Deployment.Ref("shop", fmt.Sprint("service-", i)))
	}
	var p Poll
	read := sets.New[workload.Ref]()
	for range reads {
		turn := p.takeTurns(urgent)
		if len(turn) > maxNarrowLists {
			t.Fatalf("%d workloads in one read", len(turn))
		}
		read.Insert(turn...)
	}
	if !read.Equal(urgent) {
		t.Errorf("never read: %v", urgent.Difference(read))
	}
	web := workload.Deployment.Ref("shop", "web")
	if turn := p.takeTurns(urgent.Insert(web)); turn[0] != web {
		t.Errorf("got %v, want web first", turn)
	}
	if turn := p.takeTurns(sets.New(web)); !slices.Equal(turn, []workload.Ref{web}) {
		t.Errorf("got %v, want only what is still urgent", turn)
	}
}

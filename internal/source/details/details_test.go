package details

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// fleet returns a reader of the Pods of some Deployments, each with two pods of which so many are ready.
func fleet(size int, ready int32) *reader {
	inv := inventory.New(inventory.Origin{Live: true}, time.Now())
	for i := range size {
		name := fmt.Sprint("web-", i)
		w := &workload.Workload{Replicas: 2, Current: 2, Ready: ready, Observed: true}
		w.Ref = workload.Deployment.Ref("shop", name)
		w.PodSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
		inv.Put(w)
	}
	return newReader(inv, Request{Topics: Pods, Workloads: inv.TopLevel(), Namespaces: []string{""}})
}

func countCached(queries []cluster.Query) (cached int) {
	for _, query := range queries {
		if query.Cached {
			cached++
		}
	}
	return cached
}

func TestListsOfPodsAreBounded(t *testing.T) {
	for name, tc := range map[string]struct {
		workloads             int
		ready                 int32
		wantLists, wantCached int
	}{
		"all are ready":                    {workloads: 100, ready: 2},
		"a few are short":                  {workloads: maxNarrowLists, ready: 1, wantLists: maxNarrowLists},
		"more than a few are short":        {workloads: maxNarrowLists + 1, ready: 1, wantLists: 1, wantCached: 1},
		"too many for a few selectors are": {workloads: maxNarrowLists*maxValues + 1, ready: 1, wantLists: 1},
	} {
		queries := fleet(tc.workloads, tc.ready).firstRound()
		if len(queries) != tc.wantLists || countCached(queries) != tc.wantCached {
			t.Errorf("%s: %d lists, of which %d are cached", name, len(queries), countCached(queries))
		}
	}
}

func TestPodsThatTheCacheLacksAreReadAgainWithoutIt(t *testing.T) {
	for name, tc := range map[string]struct{ workloads, wantLists int }{
		"the first round was uncached": {maxNarrowLists, 0},
		"the first round was cached":   {maxNarrowLists + 1, 1},
	} {
		r := fleet(tc.workloads, 1)
		r.inv.MarkRead(workload.PodKind)
		queries := r.uncachedPodQueries(r.firstRound())
		if len(queries) != tc.wantLists || countCached(queries) != 0 {
			t.Errorf("%s: got %+v", name, queries)
		}
	}
}

func TestTheCallersOwnListOfPodsIsTheOnlyOne(t *testing.T) {
	r := fleet(3, 1)
	r.With = []cluster.Query{{Kind: workload.PodKind, Namespace: "shop"}}
	if got := r.firstRound(); !slices.Equal(got, r.With) {
		t.Errorf("got %+v", got)
	}
}

func TestTheReleaseOfAnAutoscalerIsReadToo(t *testing.T) {
	for _, topic := range []Topic{Appliers, Releases, Detail} {
		r := fleet(1, 2)
		r.Topics = topic
		autoscaler := &workload.Autoscaler{}
		autoscaler.Ref = workload.HPAKind.Ref("shop", "web")
		autoscaler.Target = r.Workloads[0]
		autoscaler.Annotations = map[string]string{"meta.helm.sh/release-name": "scaling"}
		r.inv.Put(autoscaler)
		isForRelease := func(query cluster.Query) bool { return strings.Contains(query.LabelSelector, "name in (scaling)") }
		if queries := r.firstRound(); !slices.ContainsFunc(queries, isForRelease) {
			t.Errorf("topic %d: got %+v", topic, queries)
		}
	}
}

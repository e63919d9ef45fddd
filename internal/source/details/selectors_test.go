package details

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// randomFleet returns up to 700 workloads, whose selectors have one to three labels. A few values are empty.
func randomFleet(random *rand.Rand) []*workload.Workload {
	keys := []string{"app", "tier", "example.test/track"}
	workloads := make([]*workload.Workload, 1+random.IntN(700))
	for i := range workloads {
		matchLabels := map[string]string{}
		for _, key := range keys[:1+random.IntN(len(keys))] {
			matchLabels[key] = fmt.Sprint("v", i)
			if random.IntN(20) == 0 {
				matchLabels[key] = ""
			}
		}
		workloads[i] = &workload.Workload{PodSelector: &metav1.LabelSelector{MatchLabels: matchLabels}}
	}
	return workloads
}

func TestMergedSelectorsAreFewAndMissNoPod(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	narrow := 0
	for range 200 {
		workloads := randomFleet(random)
		var merged []labels.Selector
		for _, selector := range mergeSelectors(workloads) {
			parsed, err := labels.Parse(selector)
			if err != nil {
				t.Fatal(err)
			}
			merged = append(merged, parsed)
		}
		if !merged[0].Matches(labels.Set{"app": "another"}) {
			narrow++
		}
		for _, w := range workloads {
			matchesPods := func(s labels.Selector) bool { return s.Matches(labels.Set(w.PodSelector.MatchLabels)) }
			if len(merged) > maxNarrowLists || !slices.ContainsFunc(merged, matchesPods) {
				t.Fatalf("%d selectors for the pods of %v", len(merged), w.PodSelector)
			}
		}
	}
	if narrow < 50 {
		t.Errorf("only %d fleets had selectors narrower than all pods", narrow)
	}
}

func TestUnlikeSelectorsDoNotListAllPods(t *testing.T) {
	workloads := []*workload.Workload{{PodSelector: &metav1.LabelSelector{
		MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "job", Operator: metav1.LabelSelectorOpExists}},
	}}}
	for i := range maxNarrowLists + 1 {
		matchLabels := map[string]string{"name": fmt.Sprint(i), fmt.Sprint("key", i): "x"}
		workloads = append(workloads, &workload.Workload{PodSelector: &metav1.LabelSelector{MatchLabels: matchLabels}})
	}
	want := []string{"job", "name in (0,1,2,3,4,5,6,7,8)"}
	if got := mergeSelectors(workloads); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

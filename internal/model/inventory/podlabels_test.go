package inventory

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// editAtRandom puts and deletes pods and Deployments, and returns the pod labels of those that remain.
func editAtRandom(t *rapid.T, inv *Inventory) map[workload.Ref]labels.Set {
	kinds := rapid.SampledFrom([]*workload.Kind{workload.Deployment, workload.PodKind})
	namespaces := rapid.SampledFrom([]string{"x", "y"})
	names := rapid.StringMatching(`[a-f]`)
	labelSets := rapid.MapOfN(rapid.SampledFrom([]string{"a", "b", "c"}), rapid.SampledFrom([]string{"", "1", "2"}), 1, 3)

	remaining := map[workload.Ref]labels.Set{}
	for range rapid.IntRange(0, 40).Draw(t, "edits") {
		kind := kinds.Draw(t, "kind")
		ref := kind.Ref(namespaces.Draw(t, "namespace"), names.Draw(t, "name"))
		deletes := rapid.IntRange(0, 4).Draw(t, "delete") == 4
		if deletes {
			inv.Delete(ref)
			delete(remaining, ref)
			continue
		}
		set := labelSets.Draw(t, "labels")
		remaining[ref] = set
		if kind == workload.PodKind {
			inv.Put(&workload.Pod{Meta: workload.Meta{Ref: ref, Labels: set}})
		} else {
			inv.Put(&workload.Workload{Meta: workload.Meta{Ref: ref}, Template: workload.Template{Labels: set}})
		}
	}
	return remaining
}

func TestLabelIndexAgreesWithBruteForce(t *testing.T) {
	requirement := rapid.StringMatching(`[abc](=|=1|!=1| in \(1,2\)| in \(2,2\)| notin \(2\))?|![abc]`)
	rapid.Check(t, func(t *rapid.T) {
		inv := inventoryOf(fromFiles)
		labelsByRef := editAtRandom(t, inv)
		selector, err := labels.Parse(requirement.Draw(t, "first") + "," + requirement.Draw(t, "second"))
		if err != nil {
			t.Fatal(err)
		}
		var got, want []workload.Ref
		for ref, set := range labelsByRef {
			if ref.Namespace == "x" && selector.Matches(set) {
				want = append(want, ref)
			}
		}
		for w := range inv.TemplatesMatching("x", selector) {
			got = append(got, w.Ref)
		}
		for pod := range inv.PodsMatching("x", selector) {
			got = append(got, pod.Ref)
		}
		slices.SortFunc(got, workload.CompareRefs)
		slices.SortFunc(want, workload.CompareRefs)
		if !slices.Equal(got, want) {
			t.Fatalf("%s matches %v, want %v", selector, got, want)
		}
	})
}

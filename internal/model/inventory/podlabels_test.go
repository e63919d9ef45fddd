package inventory

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestLabelIndexAgreesWithBruteForce(t *testing.T) {
	namespace, name := rapid.SampledFrom([]string{"x", "y"}), rapid.StringMatching(`[a-f]`)
	labelSet := rapid.MapOfN(rapid.SampledFrom([]string{"a", "b", "c"}), rapid.SampledFrom([]string{"", "1", "2"}), 1, 3)
	requirement := rapid.StringMatching(`[abc](=|=1|!=1| in \(1,2\)| in \(2,2\)| notin \(2\))?|![abc]`)
	rapid.Check(t, func(t *rapid.T) {
		inv, truth := New(Origin{}, time.Time{}), map[workload.Ref]labels.Set{}
		for range rapid.IntRange(0, 40).Draw(t, "edits") {
			kind := rapid.SampledFrom([]*workload.Kind{workload.Deployment, workload.PodKind}).Draw(t, "kind")
			ref, set := kind.Ref(namespace.Draw(t, "namespace"), name.Draw(t, "name")), labelSet.Draw(t, "labels")
			switch truth[ref] = set; {
			case rapid.IntRange(0, 4).Draw(t, "delete") == 4:
				inv.Delete(ref)
				delete(truth, ref)
			case kind == workload.PodKind:
				inv.Put(&workload.Pod{Meta: workload.Meta{Ref: ref, Labels: set}})
			default:
				inv.Put(&workload.Workload{Meta: workload.Meta{Ref: ref}, Template: workload.Template{Labels: set}})
			}
		}
		selector, err := labels.Parse(requirement.Draw(t, "first") + "," + requirement.Draw(t, "second"))
		if err != nil {
			t.Fatal(err)
		}
		var got, want []workload.Ref
		for ref, set := range truth {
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

package install

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestOnlyCrowdedNamespacesThatAreNotExemptAreNamed(t *testing.T) {
	counts := map[string]int{"small": crowdedFrom - 1, "shop": crowdedFrom, "batch": 2 * crowdedFrom, "exempt": crowdedFrom}
	var scales []metav1.PartialObjectMetadata
	for namespace, count := range counts {
		for range count {
			scales = append(scales, metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}})
		}
	}
	got := crowdedNamespaces(scales, []metav1.PartialObjectMetadata{{ObjectMeta: metav1.ObjectMeta{Name: "exempt"}}})
	want := []string{"batch", "shop"}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

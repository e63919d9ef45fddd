package install

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestCrowded(t *testing.T) {
	var scales []metav1.PartialObjectMetadata
	for namespace, count := range map[string]int{"small": crowd - 1, "shop": crowd, "batch": 2 * crowd, "exempt": crowd} {
		scales = append(scales, slices.Repeat([]metav1.PartialObjectMetadata{{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}}}, count)...)
	}
	got := crowded(scales, []metav1.PartialObjectMetadata{{ObjectMeta: metav1.ObjectMeta{Name: "exempt"}}})
	if want := []string{"batch", "shop"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

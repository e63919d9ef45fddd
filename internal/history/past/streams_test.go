package past

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestEditedAutoscalersShareTheLists(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	l := &lookBack{inv: inventory.New(inventory.Origin{}, now)}
	edit := metav1.ManagedFieldsEntry{Manager: v1alpha1.FieldManager, Operation: metav1.ManagedFieldsOperationUpdate, Time: &metav1.Time{Time: now}}
	walkFrom := func(object workload.Object) *walk {
		return &walk{stream: &stream{Replay: mirror.Replay{Versions: []mirror.Version{{Object: object}}}}}
	}
	for edited, want := range map[int]int{1: maxListsForMove, fewWorkloads: 24} {
		var walks []*walk
		for i := range fewWorkloads {
			autoscaler := &workload.Autoscaler{}
			if i < edited {
				autoscaler.ManagedFields = workload.ManagedFields{edit}
			}
			walks = append(walks, walkFrom(autoscaler), walkFrom(&workload.Workload{}))
		}
		l.shareLists(walks)
		total := 0
		for _, w := range walks {
			total += w.lists
		}
		if total > maxLists || walks[0].lists != want {
			t.Errorf("%d edited: %d lists in all, and %d for an edited one, want %d", edited, total, walks[0].lists, want)
		}
	}
}

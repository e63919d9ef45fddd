package history

import (
	"slices"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/evidence"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

func TestAPollThatPartlyFailsKeepsOnlyWhatItCouldNotRead(t *testing.T) {
	inv, last := inventory.New(inventory.Origin{}, time.Time{}), polled{}
	pod := func(namespace, name string) workload.Ref { return workload.PodKind.Ref(namespace, name) }
	read := func(pods ...workload.Ref) *inventory.Inventory {
		part := inv.Subset(workload.Deployment.Ref("open", "web"), workload.Deployment.Ref("closed", "web"))
		for _, ref := range pods {
			part.Put(&workload.Pod{Meta: workload.Meta{Ref: ref}})
		}
		return part
	}
	last.replace(inv, read(pod("open", "old"), pod("closed", "old"), pod("recovered", "old")), evidence.Pods)
	partial := read(pod("open", "new"))
	partial.MarkUnread(workload.PodKind, "forbidden")
	last.replace(inv, partial, evidence.Pods)
	if got, want := inv.Refs(workload.PodKind.Matches), []workload.Ref{pod("closed", "old"), pod("open", "new")}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

package apply

import (
	"strings"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// The cluster is the zero value, so a call that went ahead would panic.
func TestUnfitSnapshotsAreRefusedBeforeAnyRequest(t *testing.T) {
	for name, tc := range map[string]struct {
		origin    inventory.Origin
		namespace string
		want      string
	}{
		"files, for a real write": {inventory.Origin{}, "shop", "only a client dry run"},
		"drift alone":             {inventory.Origin{Live: true}, "shop", "snapshot.DepthFindings"},
		"no namespace":            {inventory.Origin{Live: true}, "", "namespace is empty"},
	} {
		t.Run(name, func(t *testing.T) {
			ref := workload.Deployment.Ref(tc.namespace, "web")
			seen := inventory.New(tc.origin, time.Time{})
			seen.Put(&workload.Workload{Meta: workload.Meta{Ref: ref}})
			change := Adopt(t.Context(), new(snapshot.Cluster), seen, ref, AdoptOptions{})
			if change.Outcome != Failed || !strings.Contains(change.Message, tc.want) {
				t.Errorf("got %s: %s; want a failure about %q", change.Outcome, change.Message, tc.want)
			}
		})
	}
}

package writer

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestAManifestUnderReviewFollowsTheAppliedOne(t *testing.T) {
	sets, omits := &workload.Workload{Replicas: 3}, &workload.Workload{Replicas: 1, OmitsReplicas: true}
	helm3, helm4 := workload.FieldOwner{Manager: "helm"}, workload.FieldOwner{Manager: "helm", ServerSide: true}
	scaled, handover := workload.FieldOwner{Manager: "kubectl", ViaScale: true}, workload.FieldOwner{Manager: "handover-to-hpa", ServerSide: true}
	for name, test := range map[string]struct {
		owners []workload.FieldOwner
		next   *workload.Workload
		want   []Manifest
	}{
		"Helm 3 changes the count": {[]workload.FieldOwner{helm3}, sets, []Manifest{{Name: "Helm, in next.yaml", Style: Patched, Replicas: 3}}},
		"Helm 3 takes it out":      {[]workload.FieldOwner{helm3}, omits, []Manifest{{Name: "Helm, as last applied", Style: Patched, Replicas: 20, OmittedBy: "next.yaml"}}},
		"Helm 4 takes it out":      {[]workload.FieldOwner{helm4}, omits, []Manifest{{Name: "Helm, as last applied", Style: ServerSide, Replicas: 20, OmittedBy: "next.yaml"}}},
		"after a handover":         {[]workload.FieldOwner{helm4, handover}, omits, []Manifest{}},
		"no record, and a count":   {[]workload.FieldOwner{scaled}, sets, []Manifest{{Name: "next.yaml", Style: Unrecorded, Replicas: 3}}},
		"no record, and no count":  {[]workload.FieldOwner{scaled}, omits, nil},
	} {
		stored := &workload.Workload{Replicas: 20, Ownership: workload.Ownership{FieldOwners: test.owners}}
		if diff := cmp.Diff(test.want, Manifests(inventory.New(inventory.Origin{}, time.Time{}), stored.WithManifest(test.next, "next.yaml")), cmpopts.IgnoreFields(Manifest{}, "Tool")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

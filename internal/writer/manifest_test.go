package writer

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

func TestAManifestUnderReviewFollowsTheAppliedOne(t *testing.T) {
	sets, omits := &workload.Workload{Replicas: 3}, &workload.Workload{Replicas: 1, OmitsReplicas: true}
	helm3, helm4 := workload.Claim{Manager: "helm"}, workload.Claim{Manager: "helm", Applied: true}
	scaled, handover := workload.Claim{Manager: "kubectl", ViaScale: true}, workload.Claim{Manager: "handover-to-hpa", Applied: true}
	for name, test := range map[string]struct {
		owners []workload.Claim
		next   *workload.Workload
		want   []Manifest
	}{
		"Helm 3 changes the count": {[]workload.Claim{helm3}, sets, []Manifest{{"Helm, in next.yaml", Patched, 3, ""}}},
		"Helm 3 takes it out":      {[]workload.Claim{helm3}, omits, []Manifest{{"Helm, as last applied", Patched, 20, "next.yaml"}}},
		"Helm 4 takes it out":      {[]workload.Claim{helm4}, omits, []Manifest{{"Helm, as last applied", ServerSide, 20, "next.yaml"}}},
		"after a handover":         {[]workload.Claim{helm4, handover}, omits, []Manifest{}},
		"no record, and a count":   {[]workload.Claim{scaled}, sets, []Manifest{{"next.yaml", Unrecorded, 3, ""}}},
		"no record, and no count":  {[]workload.Claim{scaled}, omits, nil},
	} {
		stored := &workload.Workload{Replicas: 20, Authorship: workload.Authorship{Claims: test.owners}}
		if diff := cmp.Diff(test.want, Manifests(stored.WithManifest(test.next, "next.yaml"))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

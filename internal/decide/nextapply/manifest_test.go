package nextapply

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

func TestAppliedManifests(t *testing.T) {
	byHPA := workload.FieldOwner{Manager: "kube-controller-manager", ViaScale: true}
	byScale := workload.FieldOwner{Manager: "kubectl", ViaScale: true}
	byHelm4 := workload.FieldOwner{Manager: "helm", ServerSide: true, Time: time.Unix(1, 0)}
	web := func(replicas int32, owners ...workload.FieldOwner) *workload.Workload {
		return &workload.Workload{Replicas: replicas, Ownership: workload.Ownership{HasManagedFields: true, FieldOwners: owners}}
	}
	lastApplied := func(w *workload.Workload) *workload.Workload {
		w.LastApplied = new(int32(2))
		return w
	}
	for name, test := range map[string]struct {
		workload *workload.Workload
		want     []Manifest
	}{
		"a scale is no manifest":          {web(3, byScale), nil},
		"Helm 4":                          {web(3, byHelm4), []Manifest{{Name: "Helm", Style: ServerSide, Replicas: 3}}},
		"Helm 3":                          {web(3, workload.FieldOwner{Manager: "helm"}), []Manifest{{Name: "Helm", Style: Patched, Replicas: 3}}},
		"Helm 3 owns the default of 1":    {web(1, workload.FieldOwner{Manager: "helm"}), []Manifest{{Name: "Helm", Style: Patched, Count: NotKnown}}},
		"KEDA is no applier":              {web(3, workload.FieldOwner{Manager: "keda"}), nil},
		"client-side apply, since scaled": {lastApplied(web(5, byHPA)), []Manifest{{Name: "kubectl apply", Style: LastApplied, Replicas: 2}}},
	} {
		if got := Manifests(inventory.New(inventory.Origin{}, time.Time{}), test.workload); !cmp.Equal(got, test.want, cmpopts.IgnoreFields(Manifest{}, "Tool")) {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

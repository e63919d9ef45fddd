package nextapply

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

type owner = workload.FieldOwner

var (
	byKubectl    = owner{Manager: "kubectl-client-side-apply"}
	byServerSide = owner{Manager: "kubectl", ServerSide: true}
	byHelm3      = owner{Manager: "helm"}
	byHelm4      = owner{Manager: "helm", ServerSide: true}
	byFlux       = owner{Manager: "kustomize-controller", ServerSide: true}
	byScale      = owner{Manager: "kubectl", ViaScale: true}
	byHandover   = owner{Manager: "handover-to-hpa", ServerSide: true}
)

// web returns a Deployment with the owners of its count.
func web(replicas int32, owners ...owner) *workload.Workload {
	w := &workload.Workload{Replicas: replicas, Ownership: workload.Ownership{HasManagedFields: true, FieldOwners: owners}}
	w.Ref = workload.Deployment.Ref("shop", "web")
	return w
}

// appliedBy adds the manager of the rest of the spec.
func appliedBy(applier owner, w *workload.Workload) *workload.Workload {
	w.OtherManagers = append(w.OtherManagers, applier)
	return w
}

func lastApplied(replicas int32, w *workload.Workload) *workload.Workload {
	w.HasLastApplied, w.LastApplied = true, &replicas
	return w
}

func emptyInventory() *inventory.Inventory { return inventory.New(inventory.Origin{}, time.Time{}) }

func TestTheTableOfAnApply(t *testing.T) {
	clientSide := Method{}
	serverSide := Method{ServerSide: true}
	for name, test := range map[string]struct {
		method Method
		field  Field
		want   Result
	}{
		"the live value":                   {serverSide, Field{InManifest: true, IsLive: true, OwnedByOther: true}, Kept},
		"another's value, client-side":     {clientSide, Field{InManifest: true, OwnedByOther: true}, Overwritten},
		"another's value, server-side":     {serverSide, Field{InManifest: true, OwnedByOther: true}, Conflicted},
		"another's value, forced":          {Method{ServerSide: true, Force: true}, Field{InManifest: true, OwnedByOther: true}, Overwritten},
		"nobody's value, server-side":      {serverSide, Field{InManifest: true}, Overwritten},
		"unchanged, on a custom kind":      {Method{IgnoresLive: true}, Field{InManifest: true, InPrevious: true, IsAsPrevious: true}, Kept},
		"changed, on a custom kind":        {Method{IgnoresLive: true}, Field{InManifest: true, InPrevious: true}, Overwritten},
		"taken out, client-side":           {clientSide, Field{InPrevious: true, OwnedByOther: true}, Removed},
		"taken out by its only owner":      {serverSide, Field{OwnedByApplier: true}, Removed},
		"taken out by one of two owners":   {serverSide, Field{InPrevious: true, OwnedByApplier: true, OwnedByOther: true}, Kept},
		"in neither manifest, but its own": {clientSide, Field{OwnedByApplier: true}, Kept},
	} {
		if got := test.method.Apply(test.field); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestWhoAppliesNext(t *testing.T) {
	later := func(entry owner) owner {
		entry.Time = time.Unix(1, 0)
		return entry
	}
	restarter := later(owner{Manager: "restarter", ServerSide: true, IsPartial: true})
	for name, test := range map[string]struct {
		workload *workload.Workload
		named    ApplierName
		want     []ApplierName
	}{
		"no record":                      {web(3, byScale), "", []ApplierName{Kubectl, ServerSide}},
		"no record, but named":           {web(3, byScale), Helm4, []ApplierName{Helm4}},
		"kubectl":                        {lastApplied(3, web(3, byKubectl)), "", []ApplierName{Kubectl}},
		"kubectl, then server-side":      {lastApplied(3, web(3, byKubectl, later(byServerSide))), "", []ApplierName{ServerSide}},
		"kubectl, then a handover":       {lastApplied(3, web(3, byKubectl, later(byHandover))), "", []ApplierName{Kubectl}},
		"Helm, then a few fields":        {appliedBy(restarter, web(3, byHelm3)), "", []ApplierName{Helm3}},
		"Helm, then kubectl by hand":     {appliedBy(later(byKubectl), web(3, byHelm4)), "", []ApplierName{Helm4}},
		"Helm 4 on a release of Helm 3":  {web(3, byHelm3), Helm4, []ApplierName{Helm3}},
		"Helm 3 on a release of Helm 4":  {web(3, byHelm4), Helm3, []ApplierName{Helm3}},
		"a release moved to server-side": {web(3, byHelm3), ServerSide, []ApplierName{Helm4}},
	} {
		var got []ApplierName
		for _, applier := range Appliers(emptyInventory(), test.workload, nil, Options{Applier: test.named}) {
			got = append(got, applier.Name())
		}
		if !cmp.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

// shown is what a report shows of a Manifest, with the result of its next apply.
type shown struct {
	Name     string
	Count    Count
	Replicas int32
	Result   Result
}

func manifestsOf(w *workload.Workload) (all []shown) {
	for _, manifest := range Manifests(emptyInventory(), w) {
		one := shown{Name: manifest.Name, Count: manifest.Count}
		if manifest.HasReplicas() {
			one.Replicas = manifest.Replicas
			one.Result = manifest.predict(w).Result
		}
		all = append(all, one)
	}
	return all
}

func TestAppliedManifests(t *testing.T) {
	for name, test := range map[string]struct {
		workload *workload.Workload
		want     []shown
	}{
		"a scale is no manifest":       {web(3, byScale), nil},
		"KEDA is no applier":           {web(3, owner{Manager: "keda"}), nil},
		"Helm 4":                       {web(3, byHelm4), []shown{{"Helm", Sets, 3, Kept}}},
		"Helm 3":                       {web(3, byHelm3), []shown{{"Helm", Sets, 3, Kept}}},
		"Helm 3 owns the default of 1": {web(1, byHelm3), []shown{{Name: "Helm", Count: NotKnown}}},
		"Flux may have copied it":      {web(3, byFlux), []shown{{"Flux", MaySet, 3, Kept}}},
		"kubectl, since scaled":        {lastApplied(2, web(5, byScale)), []shown{{"kubectl apply", Sets, 2, Overwritten}}},
		"kubectl moved to server-side, since scaled": {
			lastApplied(2, appliedBy(byServerSide, web(5, byScale))), []shown{{"kubectl apply --server-side", Sets, 2, Conflicted}},
		},
	} {
		if diff := cmp.Diff(test.want, manifestsOf(test.workload)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAManifestUnderReviewFollowsTheAppliedOne(t *testing.T) {
	three := workload.StatedCount{Replicas: 3}
	omitted := workload.StatedCount{Replicas: 1, IsOmitted: true}
	null := workload.StatedCount{Replicas: 1, IsNull: true}
	for name, test := range map[string]struct {
		stored *workload.Workload
		next   workload.StatedCount
		want   []shown
	}{
		"Helm 3 changes the count": {web(20, byHelm3), three, []shown{{"Helm, in next.yaml", Sets, 3, Overwritten}}},
		"Helm 3 takes it out":      {web(20, byHelm3), omitted, []shown{{"Helm, as last applied", Sets, 20, Removed}}},
		"Helm 3 may have had it":   {appliedBy(byHelm3, web(20, byScale)), omitted, []shown{{Name: "next.yaml", Count: MayClear}}},
		"Helm 4 takes it out":      {web(20, byHelm4), omitted, []shown{{"Helm, as last applied", Sets, 20, Removed}}},
		"Helm 4 after a scale":     {appliedBy(byHelm4, web(20, byScale)), three, []shown{{"next.yaml", Sets, 3, Conflicted}}},
		"Helm 4 after a handover":  {web(20, byHelm4, byHandover), omitted, []shown{{Name: "Helm, in next.yaml", Count: Omits}}},
		"a count with no value":    {appliedBy(byHelm3, web(20, byScale)), null, []shown{{"next.yaml", Sets, 1, Overwritten}}},
		"no record, and a count":   {web(20, byScale), three, []shown{{"next.yaml", Sets, 3, Conflicted}}},
		"no record, and no count":  {web(20, byScale), omitted, nil},
	} {
		test.stored.Overlay = &workload.Overlay{Count: test.next, File: "next.yaml"}
		if diff := cmp.Diff(test.want, manifestsOf(test.stored)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestWhatResetsMovedBounds(t *testing.T) {
	for name, test := range map[string]struct {
		kind    *workload.Kind
		applier owner
		want    string
	}{
		"kubectl":                  {workload.HPAKind, byKubectl, "kubectl apply resets"},
		"server-side":              {workload.HPAKind, byServerSide, "fails with a conflict"},
		"Helm 3":                   {workload.HPAKind, byHelm3, "rollback resets the bounds of its autoscaler. To keep"},
		"Helm 3 on a ScaledObject": {workload.ScaledObjectKind, byHelm3, "only where it changes them"},
		"Helm 4":                   {workload.HPAKind, byHelm4, "rollback now fails with a conflict"},
		"Flux":                     {workload.HPAKind, byFlux, ""},
		"kapp":                     {workload.HPAKind, owner{Manager: "kapp"}, "kapp resets"},
		"kubectl autoscale":        {workload.HPAKind, owner{Manager: "kubectl-autoscale"}, ""},
	} {
		autoscaler := &workload.Autoscaler{}
		autoscaler.Ref = test.kind.Ref("shop", "web")
		autoscaler.OtherManagers = []owner{test.applier}
		autoscaler.HasLastApplied = test.applier == byKubectl
		if got := WhyBoundsReset(autoscaler); !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestLeavingReplicasOutIsCalledSafeOnlyIfARecordShowsThat(t *testing.T) {
	byArgoCD := owner{Manager: "argocd-controller"}
	edited := web(3, byArgoCD)
	edited.HasLastApplied = true
	for name, test := range map[string]struct {
		workload *workload.Workload
		isSafe   bool
	}{
		"Argo CD's annotation has replicas": {lastApplied(3, web(3, byArgoCD)), false},
		"Argo CD's annotation lacks them":   {edited, true},
		"Argo CD has left no annotation":    {web(3, byArgoCD), false},
	} {
		advice := RecordedManifests(test.workload)[0].Advice(test.workload)
		if strings.Contains(advice, "the count stays") != test.isSafe {
			t.Errorf("%s: got %q", name, advice)
		}
	}
}

func TestAManifestUnderReviewIsNotBlamedForAnEarlierDrop(t *testing.T) {
	w := appliedBy(byHelm3, web(1))
	w.Annotations = map[string]string{"meta.helm.sh/release-name": "shop"}
	revision := func(number int32, status string, replicas *int32) *workload.HelmRevision {
		r := &workload.HelmRevision{Release: "shop", Number: number, Status: status}
		r.Ref = workload.HelmRevisionKind.Ref("shop", "shop."+status)
		r.Workloads = map[workload.Ref]workload.Rendered{w.Ref: {Replicas: replicas}}
		return r
	}
	inv := emptyInventory()
	inv.Put(w, revision(1, helmSuperseded, new(int32(5))), revision(2, helmDeployed, nil))
	inv.MarkRead(workload.HelmRevisionKind)
	if Clearing(Manifests(inv, w)) == nil {
		t.Fatal("revision 2 is not taken to have dropped the count")
	}
	w.Overlay = &workload.Overlay{Count: workload.StatedCount{Replicas: 5}, File: "next.yaml"}
	if blamed := Clearing(Manifests(inv, w)); blamed != nil {
		t.Errorf("%s, which has replicas, is taken to have dropped the count", blamed.Name)
	}
}

func TestAnExemptionHoldsInADumpWithoutManagedFields(t *testing.T) {
	w := web(20)
	w.HasManagedFields = false
	w.Labels = map[string]string{"kustomize.toolkit.fluxcd.io/name": "shop"}
	w.Overlay = &workload.Overlay{Count: workload.StatedCount{Replicas: 3}, File: "next.yaml"}
	if got := PredictCount(emptyInventory(), w, Options{}); got.Doubt != RecordMissing {
		t.Errorf("with no exemption: got %+v", got)
	}
	w.Annotations = map[string]string{"kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent"}
	if diff := cmp.Diff([]shown{{Name: "Flux Kustomization shop", Count: KeepsLive}}, manifestsOf(w)); diff != "" {
		t.Errorf("with an exemption (-want +got):\n%s", diff)
	}
	if got := PredictCount(emptyInventory(), w, Options{Applier: Kubectl}); got.Result != Overwritten {
		t.Errorf("for a named kubectl: got %+v", got)
	}
}

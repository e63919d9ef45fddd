package tools

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

type owner = workload.FieldOwner

// marked describes the Deployment web by what other tools leave on it.
type marked struct {
	replicas            int32
	labels, annotations map[string]string
	// managers own its count.
	managers []string
}

func (m marked) workload() *workload.Workload {
	w := &workload.Workload{Replicas: m.replicas}
	w.Ref = workload.Deployment.Ref("shop", "web")
	w.Labels, w.Annotations = m.labels, m.annotations
	for _, manager := range m.managers {
		w.FieldOwners = append(w.FieldOwners, owner{Manager: manager})
	}
	return w
}

// view has some workloads, and knows that there are no others if it isComplete.
type view struct {
	workloads  map[workload.Ref]*workload.Workload
	isComplete bool
}

func (v view) Workload(ref workload.Ref) *workload.Workload { return v.workloads[ref] }
func (v view) IsKnownMissing(ref workload.Ref) bool         { return v.isComplete && v.workloads[ref] == nil }

func TestAppliersAreRecognised(t *testing.T) {
	type marks = map[string]string
	const trackingID = "argocd.argoproj.io/tracking-id"
	inRelease := marks{helmReleaseAnnotation: "shop"}
	ofHelmRelease := marks{"helm.toolkit.fluxcd.io/name": "shop"}
	chartLabel := marks{"app.kubernetes.io/instance": "shop"}
	for name, test := range map[string]struct {
		marked marked
		want   []string
	}{
		"kubectl is no tool":         {marked{managers: []string{ClientSideApply}}, nil},
		"KEDA applies nothing":       {marked{managers: []string{"keda"}}, nil},
		"Helm":                       {marked{annotations: inRelease}, []string{"Helm release shop"}},
		"Flux running Helm":          {marked{annotations: inRelease, labels: ofHelmRelease}, []string{"Flux HelmRelease shop"}},
		"Helm by hand under Flux":    {marked{annotations: inRelease, labels: ofHelmRelease, managers: []string{"helm"}}, []string{"Helm release shop", "Flux HelmRelease shop"}},
		"Argo CD":                    {marked{annotations: marks{trackingID: "shop:apps/Deployment:shop/web"}}, []string{"Argo CD application shop"}},
		"a copied tracking id":       {marked{annotations: marks{trackingID: "shop:x.io/Kafka:shop/web"}}, nil},
		"a chart's label alone":      {marked{labels: chartLabel}, nil},
		"that label under Argo CD":   {marked{labels: chartLabel, managers: []string{"argocd-controller"}}, []string{"Argo CD application shop"}},
		"Karmada":                    {marked{labels: marks{"karmada.io/managed": "true"}}, []string{"Karmada"}},
		"a manager with some suffix": {marked{managers: []string{"pulumi-kubernetes-1a2b"}}, []string{"Pulumi"}},
	} {
		w := test.marked.workload()
		var got []string
		for _, tool := range Appliers(w) {
			got = append(got, tool.Title(w))
		}
		if !cmp.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestWhereAToolKeepsItsRecords(t *testing.T) {
	w := marked{
		labels:      map[string]string{"helm.toolkit.fluxcd.io/name": "shop", "helm.toolkit.fluxcd.io/namespace": "flux"},
		annotations: map[string]string{helmReleaseAnnotation: "shop", "argocd.argoproj.io/tracking-id": "team_shop:apps/Deployment:shop/web"},
	}.workload()
	if _, namespaces := HelmRelease(w); !cmp.Equal(namespaces, []string{"shop", "flux"}) {
		t.Errorf("Helm's records are in %v", namespaces)
	}
	if got := argoCD.Source(w); got != workload.ApplicationKind.Ref("team", "shop") {
		t.Errorf("the Application is %+v", got)
	}
	if got := fluxKustomization.Source(w); got != (workload.Ref{}) {
		t.Errorf("there is no Kustomization, but got %+v", got)
	}
}

func TestWhichExemptionsCannotBeSeenOnTheWorkload(t *testing.T) {
	for tool, want := range map[*Tool]bool{
		Helm: false, fluxHelmRelease: false, karmada: false, spinnaker: false,
		argoCD: true, fluxKustomization: true, ByManager("Terraform"): true,
	} {
		if got := tool.HidesExemption(); got != want {
			t.Errorf("%s: got %t, want %t", tool.Name, got, want)
		}
	}
}

func TestWriters(t *testing.T) {
	for _, test := range []struct {
		entry    owner
		name     string
		isDeploy bool
	}{
		{owner{Manager: ClientSideApply}, "kubectl apply", true},
		{owner{Manager: KubectlManager, ServerSide: true}, "kubectl apply --server-side", true},
		{owner{Manager: KubectlManager, ViaScale: true}, "kubectl scale", false},
		{owner{Manager: "kubectl-replace"}, "kubectl replace", true},
		{owner{Manager: "kubectl-edit"}, "kubectl edit", false},
		{owner{Manager: workload.HPAManager, ViaScale: true}, "an HPA", false},
		{owner{Manager: "helm"}, "Helm", true},
		{owner{Manager: kubeGreenManager, ServerSide: true}, "kube-green", false},
		{owner{Manager: "acme"}, "acme", false},
		{owner{}, "an unnamed client", false},
	} {
		name := WriterName(marked{}.workload(), test.entry)
		if isDeploy := IsDeploy(test.entry); name != test.name || isDeploy != test.isDeploy {
			t.Errorf("%+v: got %q and a deploy: %t", test.entry, name, isDeploy)
		}
	}
}

func TestHolds(t *testing.T) {
	primary := &workload.Workload{}
	primary.Ref = workload.Deployment.Ref("shop", "web-primary")
	primary.Controller = &workload.Owner{Ref: workload.Ref{Group: "flagger.app", Kind: "Canary"}}
	withPrimary := view{workloads: map[workload.Ref]*workload.Workload{primary.Ref: primary}}
	byFlagger := marked{managers: []string{flaggerManager}}
	saved := map[string]string{downscalerSavedAnnotation: "4"}
	for name, test := range map[string]struct {
		view   view
		marked marked
		want   string
	}{
		"a plain workload":               {marked: marked{replicas: 3}},
		"a downscaler at night":          {marked: marked{replicas: 1, annotations: saved}, want: "a downscaler at 1"},
		"a downscaler that was undone":   {marked: marked{replicas: 4, annotations: saved}, want: "a downscaler at 0"},
		"kube-green asleep":              {marked: marked{managers: []string{kubeGreenManager}}, want: "kube-green at 0"},
		"kube-green awake":               {marked: marked{replicas: 3, managers: []string{kubeGreenManager}}},
		"Flagger between releases":       {view: withPrimary, want: "Flagger at 0"},
		"Flagger during a canary":        {view: withPrimary, marked: marked{replicas: 2}, want: "Flagger"},
		"Flagger's primary was not read": {marked: byFlagger, want: "Flagger at 0"},
		"Flagger's Canary was deleted":   {view: view{isComplete: true}, marked: byFlagger},
	} {
		var got string
		if hold := HoldOn(test.view, test.marked.workload()); hold != nil {
			got = hold.Name
			if hold.Replicas != nil {
				got += fmt.Sprintf(" at %d", *hold.Replicas)
			}
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestKarmadaRevertsUnlessToldToRetain(t *testing.T) {
	member := marked{labels: map[string]string{"karmada.io/managed": "true"}}.workload()
	if WhyReverted(member) == "" {
		t.Error("a write to a member's copy is taken to last")
	}
	member.Labels[karmadaRetainLabel] = "true"
	if why := WhyReverted(member); why != "" {
		t.Errorf("with the label: %s", why)
	}
}

func TestKEDAIsIdleOnlyIfItWillWake(t *testing.T) {
	inactive := new(false)
	for name, test := range map[string]struct {
		minimum int32
		keda    workload.KEDA
		want    bool
	}{
		"at a minimum of 0": {0, workload.KEDA{Active: inactive}, true},
		"at its idle count": {2, workload.KEDA{Active: inactive, IdleAt: new(int32(0))}, true},
		"below its minimum": {2, workload.KEDA{Active: inactive}, false},
		"not polled yet":    {0, workload.KEDA{}, false},
		"active":            {0, workload.KEDA{Active: new(true)}, false},
		"paused":            {0, workload.KEDA{Active: inactive, ScaleOutPaused: true}, false},
		"failing":           {0, workload.KEDA{Active: inactive, SomeTriggersFail: true}, false},
	} {
		if got := IsIdle(&workload.Autoscaler{Min: test.minimum, KEDA: test.keda}, 0); got != test.want {
			t.Errorf("%s: got %t, want %t", name, got, test.want)
		}
	}
}

func TestAScaledObjectAndItsHPAGoTogether(t *testing.T) {
	autoscaler := func(kind *workload.Kind, name, scaledObject string, minimum, maximum int32) *workload.Autoscaler {
		return &workload.Autoscaler{Meta: workload.Meta{Ref: kind.Ref("shop", name)}, ScaledObject: scaledObject, Min: minimum, Max: maximum}
	}
	scaledObject := autoscaler(workload.ScaledObjectKind, "web", "web", 0, 50)
	itsHPA := autoscaler(workload.HPAKind, "keda-hpa-web", "web", 2, 30)
	plain := autoscaler(workload.HPAKind, "plain", "", 2, 30)

	merged := MergeKEDA([]*workload.Autoscaler{scaledObject, itsHPA, plain})
	if len(merged) != 2 || merged[0].Ref != itsHPA.Ref || merged[0].Min != 0 || merged[1] != plain {
		t.Errorf("merged into %+v", merged)
	}
	if synced, ok := AfterKEDASync(itsHPA, scaledObject); !ok || synced.Min != 1 || synced.Max != 50 {
		t.Errorf("its HPA becomes %+v", synced)
	}
	if synced, ok := AfterKEDASync(plain, scaledObject); ok {
		t.Errorf("another HPA becomes %+v", synced)
	}
}

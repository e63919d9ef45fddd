package nextapply

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func decodeYAML(t *testing.T, kind *workload.Kind, text string) workload.Object {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	object, err := workload.Decode(workload.Encoded{APIVersion: kind.APIVersion(kind.Versions[0]), Kind: kind.Name, Data: data, DefaultNamespace: "shop"})
	if err != nil {
		t.Fatal(err)
	}
	return object
}

const (
	ofFlux   = "labels: {kustomize.toolkit.fluxcd.io/name: shop}"
	ofArgoCD = "labels: {argocd.argoproj.io/instance: shop}"
)

func TestAnApplyOverMovedBoundsGoesByTheToolsRules(t *testing.T) {
	const (
		byManager    = "ignoreDifferences: [{group: '*', kind: '*', managedFieldsManagers: [servicescale]}], "
		respects     = "syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}"
		byAnnotation = "ignore: [{paths: [/spec/minReplicas, /spec/maxReplicas], target: {annotationSelector: servicescale.dev/bounds}}]"
		both, oneMax = "minReplicas: 1, maxReplicas: 3", "maxReplicas: 3"
	)
	for name, test := range map[string]struct {
		kind                 *workload.Kind
		spec, manifest, want string
	}{
		"Argo CD, with no rule":    {workload.ApplicationKind, "", both, "1 to 3"},
		"Argo CD, with half of it": {workload.ApplicationKind, byManager, both, "1 to 3"},
		"Argo CD, with the rule":   {workload.ApplicationKind, byManager + respects, both, "kept"},
		"Argo CD, with no minimum": {workload.ApplicationKind, byManager + respects, oneMax, "kept"},
		"Argo CD, with neither":    {workload.ApplicationKind, "", oneMax, "rejected"},
		"Argo CD, with Replace":    {workload.ApplicationKind, "syncPolicy: {syncOptions: [Replace=true]}", oneMax, "1 to 3"},
		"Flux, with no rule":       {workload.KustomizationKind, "", both, "1 to 3"},
		"Flux, with the rule":      {workload.KustomizationKind, byAnnotation, both, "kept"},
		"Flux, despite the rule":   {workload.KustomizationKind, byAnnotation, oneMax, "rejected"},
	} {
		labels, manager := ofFlux, "kustomize-controller"
		if test.kind == workload.ApplicationKind {
			labels, manager = ofArgoCD, "argocd-controller"
		}
		const target = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, "
		inv := emptyInventory()
		inv.Put(decodeYAML(t, test.kind, "{metadata: {name: shop}, spec: {"+test.spec+"}}"), decodeYAML(t, workload.HPAKind,
			"{metadata: {name: web, "+labels+", annotations: {servicescale.dev/bounds: '{}'}, managedFields: ["+
				"{manager: "+manager+", operation: Apply, fieldsV1: {f:spec: {f:scaleTargetRef: {}}}}, "+
				"{manager: servicescale, operation: Update, fieldsV1: {f:spec: {f:minReplicas: {}, f:maxReplicas: {}}}}]}, "+
				"spec: {"+target+"minReplicas: 5, maxReplicas: 5}}"))
		manifest := decodeYAML(t, workload.HPAKind, "{metadata: {name: web}, spec: {"+target+test.manifest+"}}")
		prediction := PredictMerge(inv, workload.Manifest{Object: manifest.(workload.Deployable)}, nil, Options{})
		got := "kept"
		if after, ok := prediction.After.(*workload.Autoscaler); ok {
			got = fmt.Sprintf("%d to %d", after.Min, after.Max)
		} else if prediction.Failure != "" {
			got = "rejected"
		}
		if got != test.want || prediction.Doubt != "" {
			t.Errorf("%s: got %s, want %s: %+v", name, got, test.want, prediction)
		}
	}
}

func TestLeavingReplicasOutOfGit(t *testing.T) {
	const byArgoCD, byFlux = "argocd-application-controller, operation: Update", "kustomize-controller, operation: Apply"
	for name, test := range map[string]struct {
		kind                        *workload.Kind
		labels, manager, spec, says string
	}{
		"Replace":     {workload.ApplicationKind, ofArgoCD, byArgoCD, "syncPolicy: {syncOptions: [Replace=true]}", "has Replace=true"},
		"no rule":     {workload.KustomizationKind, ofFlux, byFlux, "", "drops to the default of 1"},
		"spec.ignore": {workload.KustomizationKind, ofFlux, byFlux, "ignore: [{paths: [/spec/replicas]}]", "the whole Kustomization fails"},
	} {
		inv := emptyInventory()
		inv.Put(decodeYAML(t, test.kind, "{metadata: {name: shop}, spec: {"+test.spec+"}}"))
		w := decodeYAML(t, workload.Deployment, "{metadata: {name: web, "+test.labels+", managedFields: [{manager: "+test.manager+
			", fieldsV1: {f:spec: {f:selector: {}, f:replicas: {}}}}]}, spec: {replicas: 4}}").(*workload.Workload)
		w.Overlay = &workload.Overlay{Count: workload.StatedCount{Replicas: 1, IsOmitted: true}}
		prediction := PredictCount(inv, w, Options{})
		if prediction.Result == Kept || !strings.Contains(prediction.Describe(), test.says) {
			t.Errorf("%s: got %q", name, prediction.Describe())
		}
		if advice := prediction.Advice(); strings.Contains(advice, "ake replicas out") {
			t.Errorf("%s: a sync in between would make this a drop: %s", name, advice)
		}
	}
}

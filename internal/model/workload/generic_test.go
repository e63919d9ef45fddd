package workload_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func decodeGeneric(t *testing.T, fields string) *workload.Generic {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte("{metadata: {name: it, namespace: shop, generation: 3}, " + fields + "}"))
	if err != nil {
		t.Fatal(err)
	}
	generic, err := workload.DecodeGeneric(workload.Encoded{APIVersion: "example.test/v1", Kind: "Thing", Data: data})
	if err != nil {
		t.Fatal(err)
	}
	return generic
}

func TestWhatAGenericRefersTo(t *testing.T) {
	for spec, want := range map[string]bool{
		"scaleTargetRef: {kind: Deployment, name: web}":            true,
		"scaleTargetRef: {name: web}":                              true,
		"rules: [{on: {kind: deployment, name: web}}]":             true,
		"deploymentName: web":                                      true,
		"targets: [deploy/web]":                                    true,
		"target: shop/web":                                         true,
		"target: other/web":                                        false,
		"targetRef: {kind: Service, name: web}":                    false,
		"targetRef: {kind: Deployment, name: web, namespace: lab}": false,
		"excludeRef: [{kind: Deployment, name: web}]":              false,
		"secretRef: {name: web}":                                   false,
		"template: {spec: {target: web}}":                          false,
	} {
		if got := decodeGeneric(t, "spec: {"+spec+"}").RefersTo(workload.Deployment.Ref("shop", "web")); got != want {
			t.Errorf("%s: got %t", spec, got)
		}
	}
}

func TestWhatAGenericSelects(t *testing.T) {
	for spec, want := range map[string]bool{
		"selector: {matchLabels: {app: web}}":    true,
		"selector: {app: web}":                   true,
		"selector: {labelSelectors: {app: web}}": true,
		"podSelector: {}":                        false,
		"nodeSelector: {app: web}":               false,
		"selector: {matchLabels: {app: web}, matchExpressions: [{key: tier, operator: Exists}]}": false,
	} {
		selectors := decodeGeneric(t, "spec: {"+spec+"}").Selectors
		if got := len(selectors) == 1 && selectors[0].Matches(labels.Set{"app": "web"}); got != want {
			t.Errorf("%s: got %v", spec, selectors)
		}
	}
}

func TestAGenericKeepsNoSecret(t *testing.T) {
	generic := decodeGeneric(t, "spec: {replicas: 2, password: s3cret, replicationUser: s3cret, replicationPassword: 53231, passwords: {replication: s3cret, mode: s3cret}, replicaSource: 'db://u:s3cret@h', "+
		"containers: [{env: [{name: SCHEDULE, schedule: s3cret}]}]}")
	if kept := fmt.Sprintf("%+v", generic); strings.Contains(kept, "s3cret") || len(generic.Settings) > 1 || generic.Setting("spec.replicas") != "2" {
		t.Errorf("got %s", kept)
	}
}

func TestTheSizesOfAGeneric(t *testing.T) {
	generic := decodeGeneric(t, "spec: {nodeSets: [{name: hot, count: 4}], instances: 3, storage: {size: 5}, disk: {size: 10Gi}}, status: {replicas: 9}")
	want := []workload.Size{{Path: "spec.instances", Replicas: 3}, {Path: "spec.nodeSets[hot].count", Replicas: 4}}
	if diff := cmp.Diff(want, generic.Sizes()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAPendingChange(t *testing.T) {
	for status, want := range map[string]bool{
		"":                       false,
		"observedGeneration: 3":  false,
		"observedGeneration: 2":  true,
		"observedGeneration: ab": false,
		"conditions: [{type: Ready, observedGeneration: 2}]":                                    true,
		"conditions: [{type: Ready, observedGeneration: 3}, {type: Up, observedGeneration: 1}]": false,
	} {
		if got := decodeGeneric(t, "status: {"+status+"}").HasPendingChange(); got != want {
			t.Errorf("%s: got %t", status, got)
		}
	}
}

func FuzzDecodeGeneric(f *testing.F) {
	f.Add(`{"metadata":{"name":"a"},"spec":{"replicas":1,"selector":{"matchLabels":{"a":1}},"x":[[{"name":"n","size":2}]]},"status":"ok"}`)
	f.Add(`{"metadata":{"name":"a"},"spec":[],"status":{"conditions":[null,7,{"type":"Ready","status":false}],"selector":"("}}`)
	f.Fuzz(func(t *testing.T, data string) {
		generic, err := workload.DecodeGeneric(workload.Encoded{APIVersion: "example.test/v1", Kind: "Thing", Data: []byte(data)})
		if err != nil {
			return
		}
		if w := generic.AsWorkload(workload.Counts{}, nil); w.Name == "" || w.Ready > w.Current {
			t.Errorf("got %+v", w)
		}
	})
}

func TestAGenericKeepsWhatOnlySoundsSecret(t *testing.T) {
	generic := decodeGeneric(t, "spec: {pauseReconciliation: true, tokenService: {replicas: 2}, policies: [{containerName: auth-api, mode: Auto}]}")
	for _, path := range []string{"spec.pauseReconciliation", "spec.tokenService.replicas", "spec.policies[auth-api].mode"} {
		if generic.Setting(path) == "" {
			t.Errorf("no %s in %v", path, generic.Settings)
		}
	}
}

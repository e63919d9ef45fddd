package policy

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// kind is a version of a kind that the hold covers.
type kind struct {
	*workload.Kind
	version string
	// fields give its size.
	fields []string
	// rest is the YAML of the other fields of its spec.
	rest string
}

const (
	template = `template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "app:v1"}]}}`
	pods     = `selector: {matchLabels: {app: web}}, ` + template
	target   = `scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}`
)

var (
	deployment   = workloadKind(workload.Deployment, "v1")
	rollout      = workloadKind(workload.Rollout, "v1alpha1")
	hpaV1        = kind{workload.HPAKind, "v1", []string{"minReplicas", "maxReplicas"}, target}
	hpaV2        = kind{workload.HPAKind, "v2", []string{"minReplicas", "maxReplicas"}, target}
	scaledObject = kind{workload.ScaledObjectKind, "v1alpha1", []string{"minReplicaCount", "maxReplicaCount", "idleReplicaCount"}, target}

	autoscalerKinds = []kind{hpaV1, hpaV2, scaledObject}
)

func workloadKind(of *workload.Kind, version string) kind {
	rest := pods
	if of == workload.ReplicationController {
		rest = template
	}
	return kind{of, version, []string{workload.ReplicasField}, rest}
}

// workloadKinds returns every version of every workload kind.
func workloadKinds() (kinds []kind) {
	for _, each := range workload.Kinds() {
		for _, version := range each.Versions {
			kinds = append(kinds, workloadKind(each, version))
		}
	}
	return kinds
}

func (k kind) String() string { return k.Name + "." + k.version }

func (k kind) resource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: k.Group, Version: k.version, Resource: k.Resource}
}

// size has the values of a kind's fields, in order and with spaces between, as in "10" or "3 30".
// A field that is left out is "none", or missing at the end.
type size string

// valuesOf returns a size by field, without those that are left out.
func (k kind) valuesOf(s size) map[string]string {
	values := map[string]string{}
	for i, value := range strings.Fields(string(s)) {
		if value != "none" {
			values[k.fields[i]] = value
		}
	}
	return values
}

// sizeFrom makes a size from the value of each field, which is empty if it is left out.
func (k kind) sizeFrom(valueOf func(field string) string) size {
	var values []string
	for _, field := range k.fields {
		value := valueOf(field)
		if value == "" {
			value = "none"
		}
		values = append(values, value)
	}
	for len(values) > 1 && values[len(values)-1] == "none" {
		values = values[:len(values)-1]
	}
	return size(strings.Join(values, " "))
}

package cluster

import (
	"encoding/json"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// undecodable returns an inventory.Undecodable in place of an object that failed to decode. Only a custom
// resource can hold what its type does not allow, so for a built-in kind or broken JSON it returns the cause.
func undecodable(kind *workload.Kind, data []byte, cause error) (workload.Object, error) {
	if kind.BuiltIn {
		return nil, cause
	}
	var object struct {
		Metadata struct{ Namespace, Name, ResourceVersion string }
	}
	if json.Unmarshal(data, &object) != nil {
		return nil, cause
	}
	meta := workload.Meta{
		Ref:             kind.Ref(object.Metadata.Namespace, object.Metadata.Name),
		ResourceVersion: object.Metadata.ResourceVersion,
	}
	placeholder := &inventory.Undecodable{Meta: meta, Err: cause}
	if kind == workload.ServiceScaleKind {
		placeholder.Target = targetOf(data, meta.Namespace)
	}
	return placeholder, nil
}

// targetOf returns the target of a ServiceScale in JSON, or the zero Ref unless its targetRef is complete.
func targetOf(data []byte, namespace string) workload.Ref {
	var serviceScale struct {
		Spec struct{ TargetRef v1alpha1.TargetRef }
	}
	if json.Unmarshal(data, &serviceScale) != nil {
		return workload.Ref{}
	}
	target := serviceScale.Spec.TargetRef
	if target.APIVersion == "" || target.Kind == "" || target.Name == "" {
		return workload.Ref{}
	}
	return workload.NewRef(target.APIVersion, target.Kind, namespace, target.Name)
}

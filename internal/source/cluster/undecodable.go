package cluster

import (
	"encoding/json"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// undecodable returns a stand-in for an object, or else the cause. Only custom
// resources, which come as JSON, can hold what their type does not allow.
func undecodable(kind *workload.Kind, data []byte, cause error) (workload.Object, error) {
	var object struct {
		Metadata struct{ Namespace, Name, ResourceVersion string }
	}
	if kind.BuiltIn || json.Unmarshal(data, &object) != nil {
		return nil, cause
	}
	meta := workload.Meta{Ref: kind.Ref(object.Metadata.Namespace, object.Metadata.Name), ResourceVersion: object.Metadata.ResourceVersion}
	standIn := &inventory.Undecodable{Meta: meta, Err: cause}
	var serviceScale struct {
		Spec struct{ TargetRef v1alpha1.TargetRef }
	}
	if kind == workload.ServiceScaleKind && json.Unmarshal(data, &serviceScale) == nil {
		if target := serviceScale.Spec.TargetRef; target.APIVersion != "" && target.Kind != "" && target.Name != "" {
			standIn.Target = workload.NewRef(target.APIVersion, target.Kind, meta.Namespace, target.Name)
		}
	}
	return standIn, nil
}

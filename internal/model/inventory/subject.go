package inventory

import (
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Subject names the workload that a result is about.
type Subject struct {
	Metadata Metadata `json:"metadata"`
	// Context is the kubeconfig context, for a result from a cluster.
	Context string             `json:"context,omitempty"`
	Target  v1alpha1.TargetRef `json:"target"`
}

// Metadata is a workload's namespace and name.
type Metadata struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Ref returns the workload that the result is about.
func (s *Subject) Ref() workload.Ref {
	return workload.NewRef(s.Target.APIVersion, s.Target.Kind, s.Metadata.Namespace, s.Target.Name)
}

// Subject names a workload as results do. The workload need not be in the inventory.
func (inv *Inventory) Subject(ref workload.Ref) Subject {
	return Subject{
		Metadata: Metadata{Namespace: ref.Namespace, Name: ref.Name},
		Context:  inv.Origin().Context,
		Target:   inv.targetRef(ref),
	}
}

// targetRef adds an apiVersion to a reference. It takes that from the workload,
// or else from its ServiceScale, or else from the description of its kind.
func (inv *Inventory) targetRef(ref workload.Ref) v1alpha1.TargetRef {
	if w := inv.Workload(ref); w != nil {
		return w.TargetRef()
	}
	if serviceScale := inv.ServiceScale(ref); serviceScale != nil {
		return serviceScale.Spec.TargetRef
	}
	target := v1alpha1.TargetRef{Kind: ref.Kind, Name: ref.Name}
	if kind := workload.KindOf(ref); kind != nil {
		target.APIVersion = kind.APIVersion(kind.Versions[0])
	}
	return target
}

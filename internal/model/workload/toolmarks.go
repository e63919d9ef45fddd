package workload

import (
	"maps"
	"slices"
	"strings"
)

// ToolMarks is what an object shows of the tools that write it: its labels, its
// annotations and its field managers.
type ToolMarks struct {
	*Meta
	*Ownership
}

// Deployable is an object that a deploy tool may apply, and that has a say in a
// count: a *Workload, an *Autoscaler or a *ServiceScale.
type Deployable interface {
	Object
	ToolMarks() ToolMarks
}

// ToolMarks implements Deployable.
func (w *Workload) ToolMarks() ToolMarks {
	return ToolMarks{Meta: &w.Meta, Ownership: &w.Ownership}
}

// ToolMarks implements Deployable.
func (a *Autoscaler) ToolMarks() ToolMarks {
	return ToolMarks{Meta: &a.Meta, Ownership: &a.Ownership}
}

// MayBeCommitted reports whether Argo CD or Flux may deploy the ServiceScale. It spares most callers the cost of ToolMarks.
func (s *ServiceScale) MayBeCommitted() bool {
	isOfTool := func(key string) bool {
		return strings.HasPrefix(key, "argocd.argoproj.io/") || strings.Contains(key, ".fluxcd.io/") || key == "app.kubernetes.io/instance"
	}
	return slices.ContainsFunc(slices.AppendSeq(slices.Collect(maps.Keys(s.Labels)), maps.Keys(s.Annotations)), isOfTool)
}

// ToolMarks implements Deployable. It decodes the ApplyRecord, so keep the result.
func (s *ServiceScale) ToolMarks() ToolMarks {
	managers := s.ApplyRecord.OwnersOf()
	ownership := &Ownership{
		HasManagedFields: managers != nil,
		OtherManagers:    managers,
		HasLastApplied:   s.ApplyRecord.LastApplied(&s.Meta) != nil,
		Annotations:      s.Annotations,
	}
	return ToolMarks{Meta: &s.Meta, Ownership: ownership}
}

package nextapply

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// exemption says whether a tool has been told to keep a workload's live count.
type exemption int

const (
	notExempt exemption = iota
	// mayBeExempt means that the tool has such a setting, which could not be read.
	mayBeExempt
	exempt
)

// fillSource sets Source, and the part of the Method that follows from it.
func (a *Applier) fillSource(inv *inventory.Inventory, object workload.Deployable) {
	if !a.Tool.IsGitOps() {
		return
	}
	marks := object.ToolMarks()
	a.Source = inv.GitOps(a.Tool.Source(object), marks.Ref)
	if a.Source != nil && a.Source.Is(workload.ApplicationKind) {
		a.Replaces = a.Source.ArgoCD.Replaces(marks.Annotations)
	}
}

// hasUnreadExemptions reports whether the tool may keep a live value by a setting that was not read.
func (a *Applier) hasUnreadExemptions() bool {
	return a.Source == nil || a.Source.HasUnreadRules && a.Source.KeepsIgnored
}

// MissingExemption names the setting with which the tool would keep a workload's live count, less any part that it is known to have.
func (a *Applier) MissingExemption(w *workload.Workload) string {
	isApplication := a.Source != nil && a.Source.Is(workload.ApplicationKind)
	switch {
	case a.Tool == nil:
		return ""
	case isApplication && a.Source.KeepsIgnored && a.Source.HasUnreadRules:
		return "a rule in argocd-cm, or ignoreDifferences for this workload"
	case isApplication && a.Source.KeepsIgnored:
		return "ignoreDifferences for this workload"
	case isApplication && a.Source.Ignores(w.CountField()):
		return "RespectIgnoreDifferences=true"
	}
	return a.Tool.Exemption
}

// exemption looks for the setting on the workload and in the tool's source.
func (a *Applier) exemption(w *workload.Workload) exemption {
	if a.Tool == nil {
		return notExempt
	}
	sourceExempts := a.Source != nil && a.Source.KeepsLive(w.CountField())
	if sourceExempts || a.Tool.Exempts(w) {
		return exempt
	}
	if a.hasUnreadExemptions() && a.Tool.HidesExemption() {
		return mayBeExempt
	}
	return notExempt
}

// areAllToolsExempt reports whether tools apply a workload, and each has been told to keep the live count.
func areAllToolsExempt(inv *inventory.Inventory, w *workload.Workload) bool {
	deployers := tools.Appliers(w)
	for _, tool := range deployers {
		if newDeployer(inv, tool, w).exemption(w) != exempt {
			return false
		}
	}
	return len(deployers) > 0
}

// KeepsBounds reports whether a tool has been told to leave the bounds that the reconciler has moved as they are.
func KeepsBounds(inv *inventory.Inventory, tool *tools.Tool, autoscaler *workload.Autoscaler) bool {
	record, _ := autoscaler.Record()
	if record == nil || record.Own.Equal(record.Written) || !slices.Contains(tools.Appliers(autoscaler), tool) {
		return false
	}
	d := newDeployer(inv, tool, autoscaler)
	keeps := func(name string, own, written *int32) bool {
		return ptr.Equal(own, written) || d.Source != nil && d.Source.KeepsLive(autoscaler.BoundField(name))
	}
	minField, maxField, _ := autoscaler.BoundFields()
	return tool.Exempts(autoscaler) ||
		keeps(minField, record.Own.Min, record.Written.Min) && keeps(maxField, record.Own.Max, record.Written.Max)
}

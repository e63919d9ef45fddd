package nextapply

import (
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

// sourceOf returns the Argo CD or Flux object that drives a tool, if it was read. tool may be nil.
func sourceOf(inv *inventory.Inventory, tool *tools.Tool, w *workload.Workload) *workload.GitOps {
	if tool == nil {
		return nil
	}
	return inv.GitOps(tool.Source(w), w.Ref)
}

// exemptionOf looks for the setting on the workload and in the tool's source. Both tool and source may be nil.
func exemptionOf(tool *tools.Tool, source *workload.GitOps, w *workload.Workload) exemption {
	if tool == nil {
		return notExempt
	}
	sourceExempts := source != nil && source.KeepsLive(w.CountField())
	if sourceExempts || tool.Exempts(w) {
		return exempt
	}
	hasUnreadRules := source == nil || source.HasUnreadRules && source.KeepsIgnored
	if hasUnreadRules && tool.HidesExemption() {
		return mayBeExempt
	}
	return notExempt
}

// areAllToolsExempt reports whether tools apply a workload, and each has been told to keep the live count.
func areAllToolsExempt(inv *inventory.Inventory, w *workload.Workload) bool {
	deployers := tools.Appliers(w)
	for _, tool := range deployers {
		if exemptionOf(tool, sourceOf(inv, tool, w), w) != exempt {
			return false
		}
	}
	return len(deployers) > 0
}

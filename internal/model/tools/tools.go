// Package tools holds what is known of the other tools that act on a workload, a
// file for each: how it is recognised, what it wants, and what a write of ours
// does to it. To add one, describe it as a Tool and list it in tools.
package tools

import (
	"cmp"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Tool is an outside tool. All but its Name is optional.
type Tool struct {
	Name string
	// Managers are the field managers that it writes under, and ManagerPrefix starts those that it makes up.
	Managers      []string
	ManagerPrefix string
	// Applies marks a tool that writes a manifest again and again, and Forces one that no conflict stops.
	Applies, Forces bool
	// WritesLastApplied marks one that applies as kubectl does, or with it.
	WritesLastApplied bool
	// Exemption is the setting with which it keeps the live count. Where the workload cannot
	// show that setting, a count that the tool applied is no proof of one in its manifest.
	Exemption string
	// BoundsExemption is the one with which it leaves an autoscaler's bounds as they are.
	BoundsExemption string

	// instance names the tool's own object behind a workload, such as "release shop",
	// and source refers to it if it can be read. marks is for a tool that names none.
	instance func(*workload.Workload) string
	source   func(*workload.Workload) workload.Ref
	marks    func(*workload.Workload) bool
	// exempts reports that the workload itself asks the tool to keep the live count.
	exempts func(*workload.Workload) bool
	// holds is for a tool that takes a workload down on purpose.
	holds func(View, *workload.Workload) *Hold
	// forbids says why a ServiceScale must not write a workload, and reverts
	// why a write will not last.
	forbids func(View, *workload.Workload) string
	reverts func(*workload.Workload) string
}

var tools = slices.Concat([]*Tool{Helm, ArgoCD, fluxKustomization, fluxHelmRelease, keda, flagger, Karmada, spinnaker, kubeGreen, downscaler}, otherAppliers)

// View is what has been read around a workload.
type View interface {
	Workload(workload.Ref) *workload.Workload
	IsKnownMissing(workload.Ref) bool
}

// ByManager returns the tool behind a field manager, or nil.
func ByManager(manager string) *Tool {
	for _, tool := range tools {
		if tool.writesAs(manager) {
			return tool
		}
	}
	return nil
}

// Instance names the tool's object behind a workload, if the workload says.
func (t *Tool) Instance(w *workload.Workload) string {
	if t.instance == nil {
		return ""
	}
	return t.instance(w)
}

// Title returns "Helm release shop", or only "Helm".
func (t *Tool) Title(w *workload.Workload) string {
	return strings.TrimSpace(t.Name + " " + t.Instance(w))
}

func named(kind, name string) string {
	if name == "" {
		return ""
	}
	return kind + " " + name
}

// WhyForbidden says why a ServiceScale must not write a workload, if a tool rules that out.
func WhyForbidden(view View, w *workload.Workload) (why string) {
	for _, tool := range tools {
		if tool.forbids != nil {
			why = cmp.Or(why, tool.forbids(view, w))
		}
	}
	return why
}

// WhyReverted says why a write to a workload will not last, if a tool will revert it.
func WhyReverted(w *workload.Workload) (why string) {
	for _, tool := range tools {
		if tool.reverts != nil {
			why = cmp.Or(why, tool.reverts(w))
		}
	}
	return why
}

func (t *Tool) writesAs(manager string) bool {
	return slices.Contains(t.Managers, manager) || t.ManagerPrefix != "" && strings.HasPrefix(manager, t.ManagerPrefix)
}

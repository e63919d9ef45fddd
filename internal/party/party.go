// Package party holds what is known of the other tools that act on a workload, a
// file for each: how it is recognised, what it wants, and what a write of ours
// does to it. To add one, describe it as a Tool and list it in tools.
package party

import (
	"cmp"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// Tool is an outside tool. All but its Name is optional.
type Tool struct {
	Name string
	// Managers are the field managers that it writes under.
	Managers []string
	// Applies marks a tool that writes a manifest again and again.
	Applies bool
	// instance names the tool's own object behind a workload, such as "release shop".
	instance func(*workload.Workload) string
	// forbids says why a ServiceScale must not write a workload, and reverts
	// why a write will not last.
	forbids func(View, *workload.Workload) string
	reverts func(*workload.Workload) string
}

var tools = slices.Concat([]*Tool{Helm, ArgoCD, fluxKustomization, fluxHelmRelease, keda, flagger, karmada}, otherAppliers)

// View is what has been read around a workload.
type View interface {
	Workload(workload.Ref) *workload.Workload
	IsKnownMissing(workload.Ref) bool
}

// ByManager returns the tool behind a field manager, or nil.
func ByManager(manager string) *Tool {
	for _, tool := range tools {
		if slices.Contains(tool.Managers, manager) {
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

// Package tools holds what is known of the other tools that act on a workload, a file for
// each: how the tool is recognised, and what it wants. To add one, describe it as a Tool and
// list it in known. Package nextapply says what a tool's next apply does.
package tools

import (
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Tool is an outside tool. All but its Name is optional.
type Tool struct {
	Name string
	// Managers are the field managers that it writes under.
	Managers []string
	// ManagerPrefix starts the names of the field managers that it generates.
	ManagerPrefix string
	// Applies reports that it writes a manifest again and again.
	Applies bool
	// Forces reports that no conflict stops its apply.
	Forces bool
	// WritesLastApplied reports that it keeps its manifest in kubectl's last-applied annotation.
	WritesLastApplied bool
	// Exemption is the setting with which it keeps the live count. Where the workload cannot
	// show that setting, a count that the tool applied is no proof of a count in its manifest.
	Exemption string
	// BoundsExemption is the setting with which it leaves an autoscaler's bounds as they are.
	BoundsExemption string
	// ValidatesBeforeIgnoring reports that it makes a dry run of the manifest as it is, which no ignore rule can save.
	ValidatesBeforeIgnoring bool
	// UndoesKubectl reports that it removes each field that kubectl has written in its objects.
	UndoesKubectl bool
	// SizesOnPurpose reports that scaling workloads down is its job.
	SizesOnPurpose bool

	// instance names the tool's own object behind an object, such as "release shop", or returns "".
	instance func(workload.ToolMarks) string
	// source refers to that object, if it is of a kind that can be read.
	source func(workload.ToolMarks) workload.Ref
	// manages recognises the objects of a tool that has no instance.
	manages func(workload.ToolMarks) bool
	// exempts reports that the object itself tells the tool to keep the live count.
	exempts func(workload.ToolMarks) bool
	// holds returns the tool's Hold on a workload, or nil.
	holds func(View, *workload.Workload) *Hold
	// forbids says why a ServiceScale must not write a workload, or returns "".
	forbids func(View, *workload.Workload) string
	// reverts says why a write to a workload will not last, or returns "".
	reverts func(*workload.Workload) string
}

// known lists every tool. Where several fit an object, the earlier is named first.
var known = slices.Concat(
	[]*Tool{Helm, argoCD, fluxKustomization, fluxHelmRelease, keda, flagger, karmada, spinnaker, kubeGreen, downscaler},
	otherAppliers,
)

// View is what has been read around a workload.
type View interface {
	Workload(workload.Ref) *workload.Workload
	IsKnownMissing(workload.Ref) bool
}

// ByManager returns the tool behind a field manager, or nil.
func ByManager(manager string) *Tool {
	for _, tool := range known {
		if tool.writesAs(manager) {
			return tool
		}
	}
	return nil
}

// SizesOnPurpose reports whether a field manager is that of a tool whose job is to scale workloads down.
func SizesOnPurpose(manager string) bool {
	tool := ByManager(manager)
	return tool != nil && tool.SizesOnPurpose || manager == argoRolloutsManager
}

func (t *Tool) writesAs(manager string) bool {
	isGenerated := t.ManagerPrefix != "" && strings.HasPrefix(manager, t.ManagerPrefix)
	return isGenerated || slices.Contains(t.Managers, manager)
}

// Title returns "Helm release shop", or only "Helm" if the object does not name the release.
func (t *Tool) Title(object workload.Deployable) string {
	return strings.TrimSpace(t.Name + " " + t.instanceOn(object.ToolMarks()))
}

// instanceOn names the tool's own object, such as "release shop", if the marks do.
func (t *Tool) instanceOn(marks workload.ToolMarks) string {
	if t.instance == nil {
		return ""
	}
	return t.instance(marks)
}

// instanceName returns "KIND NAME", or "" if there is no name.
func instanceName(kind, name string) string {
	if name == "" {
		return ""
	}
	return kind + " " + name
}

// WhyForbidden says why a ServiceScale must not write a workload, if a tool rules that out.
func WhyForbidden(view View, w *workload.Workload) string {
	for _, tool := range known {
		if tool.forbids == nil {
			continue
		}
		if why := tool.forbids(view, w); why != "" {
			return why
		}
	}
	return ""
}

// WhyReverted says why a write to a workload will not last, if a tool will revert it.
func WhyReverted(w *workload.Workload) string {
	for _, tool := range known {
		if tool.reverts == nil {
			continue
		}
		if why := tool.reverts(w); why != "" {
			return why
		}
	}
	return ""
}

// hasManager reports whether one of the entries is that of a field manager.
func hasManager(entries []workload.FieldOwner, manager string) bool {
	return slices.ContainsFunc(entries, func(entry workload.FieldOwner) bool { return entry.Manager == manager })
}

package tools

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// otherAppliers are known by their field manager alone. Terraform's typed resources go by its maker's name.
var otherAppliers = []*Tool{
	{Name: "Terraform", Managers: []string{"Terraform", "HashiCorp"}, Applies: true, Exemption: "ignore_changes"},
	{Name: "Pulumi", ManagerPrefix: "pulumi-kubernetes", Applies: true, Exemption: "ignoreChanges"},
	{Name: "kapp", Managers: []string{"kapp"}, Applies: true},
	{Name: "werf", Managers: []string{"werf"}, Applies: true},
}

// Appliers returns the tools that apply a workload, by its labels, annotations and field managers.
func Appliers(w *workload.Workload) (appliers []*Tool) {
	for _, tool := range tools {
		if tool.Applies && (tool.Marks(w) || tool.EntryOn(w) != nil) {
			appliers = append(appliers, tool)
		}
	}
	// A HelmRelease is Flux running Helm.
	if slices.Contains(appliers, fluxHelmRelease) && Helm.EntryOn(w) == nil {
		return slices.DeleteFunc(appliers, func(tool *Tool) bool { return tool == Helm })
	}
	return appliers
}

// LastApplier returns the tool that wrote kubectl's last-applied annotation, or nil for kubectl itself.
func LastApplier(w *workload.Workload) *Tool {
	for _, tool := range Appliers(w) {
		if tool.WritesLastApplied {
			return tool
		}
	}
	return nil
}

// Marks reports whether the workload has the tool's labels or annotations.
func (t *Tool) Marks(w *workload.Workload) bool {
	return t.Instance(w) != "" || t.marks != nil && t.marks(w)
}

// EntryOn returns the tool's latest managedFields entry for the workload's spec, or nil.
func (t *Tool) EntryOn(w *workload.Workload) (latest *workload.FieldOwner) {
	var at time.Time
	for _, entries := range [][]workload.FieldOwner{w.FieldOwners, w.OtherManagers} {
		for i := range entries {
			if entry := &entries[i]; t.writesAs(entry.Manager) && !entry.Time.Before(at) {
				latest, at = entry, entry.Time
			}
		}
	}
	return latest
}

// Source refers to the object that drives the tool; the zero Ref if there is none. It may lack a namespace.
func (t *Tool) Source(w *workload.Workload) workload.Ref {
	if t.source == nil || t.Instance(w) == "" {
		return workload.Ref{}
	}
	return t.source(w)
}

// Exempts reports whether the workload asks the tool to keep the live count.
func (t *Tool) Exempts(w *workload.Workload) bool { return t.exempts != nil && t.exempts(w) }

// HidesExemption reports whether the tool may keep the live count by a setting that the workload does not show.
func (t *Tool) HidesExemption() bool {
	return t.Exemption != "" && (t.exempts == nil || t.source != nil)
}

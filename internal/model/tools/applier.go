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

// Appliers returns the tools that apply an object, by its labels, annotations and field managers.
func Appliers(object workload.Deployable) []*Tool {
	marks := object.ToolMarks()
	var appliers []*Tool
	for _, tool := range known {
		if tool.Applies && tool.isShownBy(marks) {
			appliers = append(appliers, tool)
		}
	}
	// Flux runs Helm for a HelmRelease, so Helm's annotations alone show no second tool.
	if slices.Contains(appliers, fluxHelmRelease) && Helm.latestEntry(marks) == nil {
		return slices.DeleteFunc(appliers, func(tool *Tool) bool { return tool == Helm })
	}
	return appliers
}

// isShownBy reports whether an object has the tool's labels, annotations or field manager.
func (t *Tool) isShownBy(marks workload.ToolMarks) bool {
	if t.manages != nil && t.manages(marks) {
		return true
	}
	return t.instanceOn(marks) != "" || t.latestEntry(marks) != nil
}

// LastApplier returns the tool that wrote kubectl's last-applied annotation, or nil for kubectl itself.
func LastApplier(object workload.Deployable) *Tool {
	for _, tool := range Appliers(object) {
		if tool.WritesLastApplied {
			return tool
		}
	}
	return nil
}

// EntryOn returns the tool's latest managedFields entry for the object's spec, or nil.
func (t *Tool) EntryOn(object workload.Deployable) *workload.FieldOwner {
	return t.latestEntry(object.ToolMarks())
}

func (t *Tool) latestEntry(marks workload.ToolMarks) *workload.FieldOwner {
	var latest *workload.FieldOwner
	var latestTime time.Time
	for _, entries := range [][]workload.FieldOwner{marks.FieldOwners, marks.OtherManagers} {
		for i := range entries {
			entry := &entries[i]
			if t.writesAs(entry.Manager) && !entry.Time.Before(latestTime) {
				latest, latestTime = entry, entry.Time
			}
		}
	}
	return latest
}

// Source refers to the Argo CD or Flux object that drives the tool. It is the zero Ref
// if there is none, and may lack a namespace.
func (t *Tool) Source(object workload.Deployable) workload.Ref {
	return t.sourceOn(object.ToolMarks())
}

func (t *Tool) sourceOn(marks workload.ToolMarks) workload.Ref {
	if t.source == nil || t.instanceOn(marks) == "" {
		return workload.Ref{}
	}
	return t.source(marks)
}

// IsGitOps reports whether the tool is Argo CD or Flux, which apply without being asked. t may be nil.
func (t *Tool) IsGitOps() bool { return t != nil && t.source != nil }

// Exempts reports whether a label or an annotation of an object tells the tool to keep its live count or bounds.
func (t *Tool) Exempts(object workload.Deployable) bool {
	return t.exempts != nil && t.exempts(object.ToolMarks())
}

// HidesExemption reports whether the tool may keep the live count by a setting that the workload does not show.
func (t *Tool) HidesExemption() bool {
	isSetOnlyOnWorkload := t.exempts != nil && t.source == nil
	return t.Exemption != "" && !isSetOnlyOnWorkload
}

// MayApplyLiveValues reports whether an entry belongs to a tool that can be told to apply a field as it finds it.
// Such a tool can come to own a value that is in no manifest.
func MayApplyLiveValues(owner workload.FieldOwner) bool {
	tool := ByManager(owner.Manager)
	return tool != nil && (tool.BoundsExemption != "" || tool.Exemption != "")
}

package inspect

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// checkManifests reports each manifest whose next apply undoes a count that someone else sets.
func checkManifests(e *examination) {
	w := e.workload
	isRunByTool := e.hold != nil && !e.hold.IsDownscaler
	if isRunByTool {
		return
	}
	sizer, code := e.sizer()
	if why := tools.WhyReverted(w); why != "" && sizer != "" {
		e.add(code, SeverityWarning, e.kubectl("get", workload.Arg(w.Ref), "--show-labels"), "%s sizes it, but %s", sizer, why)
		return
	}
	for i := range e.manifests {
		manifest := &e.manifests[i]
		switch {
		case !e.mayChangeCount(manifest), e.isHeld():
		case code == CodeManifestFightsServiceScale && manifest.KeepsReconciledCount(w):
		case sizer == "":
			e.addIfManifestDiffers(manifest)
		default:
			e.addManifestFights(manifest, sizer, code)
		}
	}
}

// sizer names the ServiceScale or the autoscalers that set the count, with the code for a manifest
// that fights them. The name is empty if nothing sizes the workload.
func (e *examination) sizer() (name string, code Code) {
	if e.serviceScale != nil && e.decision.BoundsPlan == nil && !e.decision.AtRest {
		return "ServiceScale " + e.serviceScale.Name, CodeManifestFightsServiceScale
	}
	return strings.Join(writer.Titles(e.autoscalers), " or "), CodeManifestFightsAutoscaler
}

// mayChangeCount reports whether there is a sign that a manifest's next apply writes a count of its own.
func (e *examination) mayChangeCount(manifest *nextapply.Manifest) bool {
	if manifest.Count != nextapply.MaySet {
		return manifest.Count == nextapply.Sets || manifest.Count == nextapply.MayClear
	}
	// A tool that applied the very count which someone else wrote has most likely copied it.
	wroteLast := tools.ByManager(e.lastWriter.Manager) == manifest.Tool && e.lastWriter.Through == ""
	return wroteLast || manifest.Replicas != e.workload.Replicas
}

// addManifestFights reports a manifest that undoes the count of a ServiceScale or an autoscaler.
func (e *examination) addManifestFights(manifest *nextapply.Manifest, sizer string, code Code) {
	fix := e.commandToShowManagedFields()
	switch manifest.Count {
	case nextapply.MaySet:
		e.add(code, SeverityInfo, fix, "%s sizes it, and %s", sizer, e.describeDoubtfulApply(manifest))
	case nextapply.MayClear:
		e.add(code, SeverityInfo, fix, "%s sizes it, and %s", sizer, manifest.NextApply(e.workload))
	default:
		e.add(code, SeverityWarning, fix, "%s sizes it, but %s", sizer, e.describeFight(manifest))
	}
}

// describeFight says what a manifest has, what its next apply does, and how to prevent that.
// It leaves out when and how where IntentWillBeReset says so.
func (e *examination) describeFight(manifest *nextapply.Manifest) string {
	undo, isUndone := e.resolution.Step(v1alpha1.IntentUndo)
	if isUndone && undo.AtLeast != nil && len(e.autoscalers) == 0 {
		// This is what undo itself advises.
		correction := fmt.Sprintf("set replicas: %d there", *undo.AtLeast)
		return text.Sentences(describeCountOf(manifest), e.describeNextApply(manifest), correction)
	}
	if e.hasResetBy(manifest) {
		return text.Sentences(describeCountOf(manifest), manifest.NextApply(e.workload))
	}
	return text.Sentences(describeCountOf(manifest), e.describeNextApply(manifest), manifest.Advice(e.workload))
}

func describeCountOf(manifest *nextapply.Manifest) string {
	return fmt.Sprintf("its manifest (%s) has replicas: %d", manifest.Name, manifest.Replicas)
}

// describeNextApply says what a manifest's next apply does to the count, and when, if that is known.
func (e *examination) describeNextApply(manifest *nextapply.Manifest) string {
	next := manifest.NextApply(e.workload)
	if manifest.Schedule() == "" || manifest.OmittedBy != "" {
		return next
	}
	return next + ". That happens " + manifest.Schedule()
}

// describeDoubtfulApply is for a tool that has applied a count, and may have been told to keep the live one.
func (e *examination) describeDoubtfulApply(manifest *nextapply.Manifest) string {
	return fmt.Sprintf("%s applied replicas: %d. It may keep the live count, with %s. If not, %s",
		manifest.Name, manifest.Replicas, manifest.MissingExemption(e.workload), e.describeNextApply(manifest))
}

// hasResetBy reports whether IntentWillBeReset says what to do about a manifest's count.
func (e *examination) hasResetBy(manifest *nextapply.Manifest) bool {
	if e.serviceScale == nil || e.decision.BoundsPlan != nil || manifest.Source == nil {
		return false
	}
	return slices.ContainsFunc(e.sizeResets(), func(reset nextapply.Reset) bool {
		return reset.Source == manifest.Source.Ref && reset.Timing > nextapply.SettingsUnread
	})
}

// addIfManifestDiffers reports a manifest that would change the count of a workload which nothing else is known to size.
func (e *examination) addIfManifestDiffers(manifest *nextapply.Manifest) {
	w := e.workload
	isSizedByOwner := w.Controller != nil || e.inv.RolloutUsing(w.Ref) != nil
	switch {
	case isSizedByOwner:
	case e.hold != nil:
		e.addIfDownscalerSavedItsOwnCount(manifest)
	case manifest.Replicas != w.Replicas || manifest.OmittedBy != "" || manifest.MayConflict():
		e.addManifestDiffers(manifest)
	}
}

// addIfDownscalerSavedItsOwnCount reports a downscaler that will restore the count of its downtime, which is below the manifest's.
func (e *examination) addIfDownscalerSavedItsOwnCount(manifest *nextapply.Manifest) {
	hold, count := e.hold, e.workload.Replicas
	savedDowntimeCount := hold.Restores != nil && *hold.Restores == count && *hold.Replicas == count
	if savedDowntimeCount && count < manifest.Replicas {
		e.add(CodeManifestDiffers, SeverityWarning, e.commandToShowManagedFields(),
			"it will stay at %d, although %s. The annotation %s has saved the count of its downtime as the one to restore. "+
				"Correct the annotation, or apply the manifest again",
			*hold.Restores, describeCountOf(manifest), hold.SavedIn)
	}
}

// addManifestDiffers reports that a manifest's next apply changes the count. The finding is only Info if the change
// is in doubt, or if an autoscaler that was not read set the count.
func (e *examination) addManifestDiffers(manifest *nextapply.Manifest) {
	w := e.workload
	next := e.describeNextApply(manifest)
	fix := e.commandToShowManagedFields()
	lastOwner, _ := w.LastOwner()
	switch {
	case manifest.Count == nextapply.MayClear:
		e.add(CodeManifestDiffers, SeverityInfo, fix, "it is set to %d, and %s", w.Replicas, manifest.NextApply(w))
	case tools.IsAutoscaler(lastOwner) && !e.inv.WasListed(workload.HPAKind):
		e.add(CodeManifestFightsAutoscaler, SeverityInfo, e.kubectl("get", "hpa"),
			"an autoscaler that was not read set it to %d, but %s", w.Replicas, text.Sentences(describeCountOf(manifest), next))
	case manifest.Count == nextapply.MaySet:
		e.add(CodeManifestDiffers, SeverityInfo, fix, "it is set to %d, and %s", w.Replicas, e.describeDoubtfulApply(manifest))
	case e.wasChangedOnItsWay(manifest):
		e.add(CodeManifestDiffers, SeverityWarning, e.inv.Origin().Command("", "get", "mutatingwebhookconfigurations"),
			"it is set to %d, although %s and nobody has written the count since. "+
				"So a mutating webhook or policy probably changed it, and will change it again", w.Replicas, describeCountOf(manifest))
	case manifest.OmittedBy != "":
		e.add(CodeManifestDiffers, SeverityWarning, fix,
			"it is set to %d, and its manifest (%s) has replicas, so %s", w.Replicas, manifest.Name, next)
	default:
		e.add(CodeManifestDiffers, SeverityWarning, fix,
			"it is set to %d, but %s. If %[1]d is meant to last, put it in the manifest",
			w.Replicas, text.Sentences(describeCountOf(manifest), next))
	}
}

// wasChangedOnItsWay reports whether the apply of a manifest is on record as the last write of a count that it does not have.
func (e *examination) wasChangedOnItsWay(manifest *nextapply.Manifest) bool {
	w := e.workload
	owner, isRecorded := w.LastOwner()
	if !isRecorded || len(w.FieldOwners) > 1 || w.Overlay != nil || e.serviceScale != nil {
		return false
	}
	if manifest.IsHelm() {
		isDeployed := manifest.Release != nil && manifest.Release.Status == ""
		return isDeployed && tools.ByManager(owner.Manager) == tools.Helm
	}
	return owner.Manager == tools.ClientSideApply && ptr.Equal(w.LastApplied, &manifest.Replicas)
}

// commandToShowManagedFields returns the command that shows who owns the workload's fields.
func (e *examination) commandToShowManagedFields() string {
	return e.kubectl("get", workload.Arg(e.ref), "-o", "yaml", "--show-managed-fields")
}

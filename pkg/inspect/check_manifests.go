package inspect

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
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
	return text.Few(writer.Titles(e.autoscalers)), CodeManifestFightsAutoscaler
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
	next := manifest.NextApply(e.workload)
	fix := e.commandToShowManagedFields()
	switch manifest.Count {
	case nextapply.MaySet:
		e.add(code, SeverityInfo, fix, "%s sizes it, and %s applied replicas: %d; unless it keeps the live count, with %s, %s",
			sizer, manifest.Name, manifest.Replicas, manifest.MissingExemption(e.workload), next)
	case nextapply.MayClear:
		e.add(code, SeverityInfo, fix, "%s sizes it, and %s", sizer, next)
	default:
		if !e.hasResetBy(manifest) {
			next += ". " + manifest.Advice(e.workload)
		}
		e.add(code, SeverityWarning, fix, "%s sizes it, but its manifest (%s) has replicas: %d, so %s",
			sizer, manifest.Name, manifest.Replicas, next)
	}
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
	case manifest.Replicas != w.Replicas || manifest.OmittedBy != "":
		e.addManifestDiffers(manifest)
	}
}

// addIfDownscalerSavedItsOwnCount reports a downscaler that will restore the count of its downtime, which is below the manifest's.
func (e *examination) addIfDownscalerSavedItsOwnCount(manifest *nextapply.Manifest) {
	hold, count := e.hold, e.workload.Replicas
	savedDowntimeCount := hold.Restores != nil && *hold.Restores == count && *hold.Replicas == count
	if savedDowntimeCount && count < manifest.Replicas {
		e.add(CodeManifestDiffers, SeverityWarning, e.commandToShowManagedFields(),
			"%s holds %d, the count of its downtime, so it will stay there although its manifest (%s) has replicas: %d; "+
				"correct the annotation, or apply the manifest again",
			hold.SavedIn, *hold.Restores, manifest.Name, manifest.Replicas)
	}
}

// addManifestDiffers reports that a manifest's next apply changes the count. The finding is only Info if the change
// is in doubt, or if an autoscaler that was not read set the count.
func (e *examination) addManifestDiffers(manifest *nextapply.Manifest) {
	w := e.workload
	next := manifest.NextApply(w)
	fix := e.commandToShowManagedFields()
	lastOwner, _ := w.LastOwner()
	switch {
	case manifest.Count == nextapply.MayClear:
		e.add(CodeManifestDiffers, SeverityInfo, fix, "it is set to %d, and %s", w.Replicas, next)
	case tools.IsAutoscaler(lastOwner) && !e.inv.WasListed(workload.HPAKind):
		e.add(CodeManifestFightsAutoscaler, SeverityInfo, e.kubectl("get", "hpa"),
			"an autoscaler that was not read set it to %d, but its manifest (%s) has replicas: %d, so %s",
			w.Replicas, manifest.Name, manifest.Replicas, next)
	case manifest.Count == nextapply.MaySet:
		e.add(CodeManifestDiffers, SeverityInfo, fix,
			"it is set to %d, and %s applied replicas: %d; unless it keeps the live count, with %s, %s",
			w.Replicas, manifest.Name, manifest.Replicas, manifest.MissingExemption(e.workload), next)
	case manifest.OmittedBy != "":
		e.add(CodeManifestDiffers, SeverityWarning, fix,
			"it is set to %d, and its manifest (%s) has replicas, so %s", w.Replicas, manifest.Name, next)
	default:
		e.add(CodeManifestDiffers, SeverityWarning, fix,
			"it is set to %d, but its manifest (%s) has replicas: %d, so %s; if %[1]d is meant to last, put it in the manifest",
			w.Replicas, manifest.Name, manifest.Replicas, next)
	}
}

// commandToShowManagedFields returns the command that shows who owns the workload's fields.
func (e *examination) commandToShowManagedFields() string {
	return e.kubectl("get", workload.Arg(e.ref), "-o", "yaml", "--show-managed-fields")
}

package inspect

import (
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/autoscaling"
	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// checkDeployFailures reports Argo CD or Flux failing on the workload, its autoscalers or its ServiceScale.
func checkDeployFailures(e *examination) {
	objects := e.sizedObjects()
	if e.serviceScale != nil && e.serviceScale.MayBeCommitted() {
		objects = append(objects, e.serviceScale)
	}
	for _, object := range objects {
		for _, failure := range nextapply.Failures(e.inv, object) {
			e.add(CodeDeployBlocked, SeverityError, e.commandToShowSource(failure.Source), "%s is failing on %s: %s%s",
				failure.Title, object.Metadata().Ref, failure.Message, e.blameOnIntents(object))
		}
	}
}

// blameOnIntents returns the end of a message about a failed apply, if that is of an autoscaler whose bounds the intents have moved.
func (e *examination) blameOnIntents(object workload.Deployable) string {
	autoscaler, isAutoscaler := object.(*workload.Autoscaler)
	if !isAutoscaler || !autoscaler.HasRecord() || e.inv.HoldOn(&autoscaler.Meta) != nil {
		return ""
	}
	return ". Intents have moved its bounds. End them, or set both bounds in Git"
}

// sizedObjects returns the workload, and then its boundsObjects.
func (e *examination) sizedObjects() []workload.Deployable {
	objects := []workload.Deployable{e.workload}
	for _, autoscaler := range e.boundsObjects() {
		objects = append(objects, autoscaler)
	}
	return objects
}

// boundsObjects returns the HPAs and ScaledObjects that hold the bounds of the workload's autoscalers.
func (e *examination) boundsObjects() (objects []*workload.Autoscaler) {
	for _, autoscaler := range e.autoscalers {
		if object := bounds.ObjectOf(e.inv, autoscaler); object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

// checkResets reports each deploy tool that will undo the size that the intents give, or the intents themselves.
func checkResets(e *examination) {
	if e.workload == nil {
		return
	}
	resets := append(nextapply.IntentResets(e.inv, e.serviceScale), e.sizeResets()...)
	if !e.isHeld() {
		e.addIfHelmResetsBounds()
	}
	for _, reset := range resets {
		e.addReset(&reset)
	}
}

// sizeResets says what deploy tools do to the size that the intents give.
func (e *examination) sizeResets() []nextapply.Reset {
	return plan.SizeResets(e.inv, e.serviceScale, &e.decision, e.labelledObject() != nil)
}

func (e *examination) addReset(reset *nextapply.Reset) {
	const format = "%s. To prevent that, %s"
	fix := e.commandToShowSource(reset.Source)
	remedy := plan.Remedy(e.inv, e.serviceScale, reset)
	// A steady is usually stated in Git in place of a count, so a doubt about that count is no cause for alarm.
	isDoubtAboutSteady := !reset.IsCertain && !reset.IsOfIntent && !intent.AnyToHold(e.serviceScale.Spec, e.inv.Now())
	switch {
	case reset.Timing == nextapply.SettingsUnread, isDoubtAboutSteady:
		e.addIfControllerReportedFight(reset)
	case reset.Timing != nextapply.BlocksDeploys:
		e.add(CodeIntentWillBeReset, SeverityWarning, fix, format, reset.Description, remedy)
		e.addIfControllerReportedFight(reset)
	case e.decision.BoundsPlan.HasWantedBounds() && !e.hasFound(CodeDeployBlocked):
		e.add(CodeDeployBlocked, SeverityError, fix, format, reset.Description, remedy)
	}
}

// addIfControllerReportedFight reports a fight with a tool that still resets the size, or may, between two of its rounds.
func (e *examination) addIfControllerReportedFight(reset *nextapply.Reset) {
	if reset.Timing == nextapply.AtDeploy || e.hasFound(CodeWritersFighting) {
		return
	}
	for _, event := range slices.Backward(e.inv.Events(&e.serviceScale.Meta)) {
		if event.Reason == workload.ReasonWritersFighting && e.inv.AsOf().Sub(event.Time) < fight.Window {
			e.add(CodeWritersFighting, SeverityWarning, e.plugin("watch"), "%s", event.Message)
			return
		}
	}
}

// addIfHelmResetsBounds reports moved bounds of an autoscaler that is part of a release.
func (e *examination) addIfHelmResetsBounds() {
	boundsPlan := e.decision.BoundsPlan
	if boundsPlan == nil || boundsPlan.BoundsObject == nil || !boundsPlan.MovesFields() || !boundsPlan.HasWantedBounds() {
		return
	}
	autoscaler := boundsPlan.BoundsObject
	if why := nextapply.WhyBoundsReset(autoscaler); why != "" && tools.Helm.EntryOn(autoscaler) != nil {
		fix := e.kubectl("get", autoscaling.KubectlArg(autoscaler), "-o", "yaml", "--show-managed-fields")
		e.add(CodeIntentWillBeReset, SeverityWarning, fix, "%s", why)
	}
}

// checkHeldOutOfSync reports an Application that takes the held size for drift.
func checkHeldOutOfSync(e *examination) {
	for _, object := range e.sizedObjects() {
		meta := object.Metadata()
		if e.inv.HoldOn(meta) == nil {
			continue
		}
		source := e.inv.GitOpsOf(object)
		if source == nil || source.Frozen || source.ArgoCD.ComparesAfterAdmission || source.Resources[meta.Ref] != workload.OutOfSync {
			continue
		}
		e.add(CodeApplicationOutOfSync, SeverityInfo, e.commandToShowSource(source.Ref),
			"Argo CD application %s shows %s as OutOfSync while its size is held. That slows its self-heals. "+
				"To keep it Synced, annotate the Application with %s: ServerSideDiff=true,IncludeMutationWebhook=true",
			source.Name, meta.Ref, workload.CompareOptionsAnnotation)
		return
	}
}

// checkStillIgnoredCount reports a count that Argo CD or Flux ignores only because of what a ServiceScale that is gone has left.
func checkStillIgnoredCount(e *examination) {
	w := e.workload
	if w == nil || !w.HasMarks() {
		return
	}
	// With no autoscaler, a ServiceScale that is at work keeps annotations on the workload.
	isReleased := !e.mayHaveServiceScale() || len(e.autoscalers) == 0 && w.AppliedAnnotations().Generation == ""
	source := e.inv.GitOpsOf(w)
	if isReleased && source != nil && source.Ignores(w.CountField()) && !source.Ignores(w.WithoutMarks().CountField()) {
		e.add(CodeOutOfSync, SeverityWarning, e.plugin("release"),
			"its ServiceScale was released or deleted, but has left annotations or field ownership behind. "+
				"So %s still ignores the count, and a change of count in Git is not deployed", sourceTitle(source))
	}
}

// checkStillIgnoredBounds reports bounds that no intent gives, and that Argo CD ignores because the reconciler still owns them.
func checkStillIgnoredBounds(e *examination) {
	for _, autoscaler := range e.boundsObjects() {
		// ManagedFields are kept only for an object on which the reconciler has an entry.
		if autoscaler.HasRecord() || autoscaler.ManagedFields == nil {
			continue
		}
		source := e.inv.GitOpsOf(autoscaler)
		minField, maxField, _ := autoscaler.BoundFields()
		isIgnoredAsOurs := func(name string) bool {
			field := autoscaler.BoundField(name)
			return source.Ignores(field) && !source.Ignores(field.WithoutMarks())
		}
		if source == nil || !slices.ContainsFunc([]string{minField, maxField}, isIgnoredAsOurs) {
			continue
		}
		cause := "the record of its own bounds is gone"
		if source.ArgoCD.Replaces(autoscaler.Annotations) {
			cause = "Replace=true removed the record of its own bounds"
		}
		fix := e.plugin("release")
		if e.serviceScale != nil {
			fix = e.plugin("apply")
		}
		e.add(CodeOutOfSync, SeverityWarning, fix,
			"%s still has the bounds %d to %d that an intent gave it, since %s. "+
				"Git's bounds do not come back, because %s ignores fields that servicescale owns",
			autoscaler.Title(), autoscaler.Min, autoscaler.Max, cause, sourceTitle(source))
	}
}

// isHeld reports whether the hold keeps the workload's size against deploys.
func (e *examination) isHeld() bool { return e.heldObject() != nil }

func (e *examination) hasFound(code Code) bool {
	return slices.ContainsFunc(e.found, func(finding Finding) bool { return finding.Code == code })
}

// sourceTitle returns "Argo CD application shop" or "Flux Kustomization shop".
func sourceTitle(source *workload.GitOps) string {
	if source.Is(workload.ApplicationKind) {
		return "Argo CD application " + source.Name
	}
	return "Flux " + source.KindAndName()
}

// commandToShowSource returns the command that prints an Application, a Kustomization or a HelmRelease.
func (e *examination) commandToShowSource(source workload.Ref) string {
	if source.Namespace == "" {
		return e.commandToShowManagedFields()
	}
	return e.inv.Origin().Command(source.Namespace, "get", strings.ToLower(source.Kind)+"."+source.Group+"/"+source.Name, "-o", "yaml")
}

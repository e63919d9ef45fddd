package nextapply

import (
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// repeatBounds is the only way to keep moved bounds through an upgrade that is run by hand.
const repeatBounds = "give each upgrade the autoscaler's live bounds"

// ruleToKeep says how to make Argo CD or Flux leave a field as it is, and starts with a verb. The rule covers the field
// only while it is the reconciler's or an autoscaler's, or else only this one object. Settings that are there are left out.
func (a *Applier) ruleToKeep(field workload.SpecField) string {
	switch {
	case a.Tool == tools.Helm:
		return repeatBounds
	case a.IsHelm():
		return a.ruleForHelmRelease(field)
	case a.Tool.WritesLastApplied:
		return a.ruleForApplication(field)
	}
	return "add " + fluxRule(field) + " to the Kustomization's spec.ignore"
}

func (a *Applier) ruleForApplication(field workload.SpecField) string {
	var missing []string
	if a.Source == nil || !a.Source.Ignores(field) {
		missing = append(missing, argoCDRule(field)+" to the Application's ignoreDifferences")
	}
	if a.Source == nil || !a.Source.KeepsIgnored {
		missing = append(missing, "RespectIgnoreDifferences=true to the Application's syncOptions")
	}
	return "add " + text.List(missing)
}

// ruleForHelmRelease gives the rule that stops the correction of drift. No setting keeps an upgrade from writing the field.
func (a *Applier) ruleForHelmRelease(field workload.SpecField) string {
	correctsField := a.Source == nil || a.Source.CorrectsDrift && !a.Source.Ignores(field)
	if !correctsField {
		return "give the chart's values that size"
	}
	return "add " + fluxRule(field) + " to the HelmRelease's driftDetection.ignore. That lasts until its next upgrade"
}

func argoCDRule(field workload.SpecField) string {
	object := field.Object
	for _, owner := range field.Owners {
		if owner.IsReconciler() {
			return `{group: "*", kind: "*", managedFieldsManagers: [` + v1alpha1.FieldManager + "]}"
		}
		if tools.IsAutoscaler(owner) {
			return fmt.Sprintf("{group: %q, kind: %s, managedFieldsManagers: [%s]}", object.Group, object.Kind, owner.Manager)
		}
	}
	return fmt.Sprintf("{group: %q, kind: %s, name: %s, jsonPointers: [/spec/%s]}", object.Group, object.Kind, object.Name, field.Path[0])
}

func fluxRule(field workload.SpecField) string {
	paths := "/spec/" + field.Path[0]
	mark := v1alpha1.ReplicasAnnotation
	switch {
	case field.Object.Is(workload.HPAKind):
		paths, mark = "/spec/minReplicas, /spec/maxReplicas", v1alpha1.BoundsAnnotation
	case field.Object.Is(workload.ScaledObjectKind):
		paths, mark = "/spec/minReplicaCount, /spec/maxReplicaCount, /spec/idleReplicaCount", v1alpha1.BoundsAnnotation
	}
	target := "annotationSelector: " + mark
	if _, isMarked := field.Annotations[mark]; !isMarked {
		// The name is a regular expression there.
		target = "kind: " + field.Object.Kind + ", name: " + strings.ReplaceAll(field.Object.Name, ".", `\.`)
	}
	return "{paths: [" + paths + "], target: {" + target + "}}"
}

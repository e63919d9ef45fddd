package tools

import (
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

var fluxKustomization = &Tool{
	Name:            "Flux",
	Managers:        []string{"kustomize-controller"},
	Applies:         true,
	Forces:          true,
	Exemption:       "spec.ignore for this workload's /spec/replicas",
	BoundsExemption: "spec.ignore for their paths, with annotationSelector: servicescale.dev/bounds",
	instance:        fluxInstance(workload.KustomizationKind),
	source:          fluxSource(workload.KustomizationKind),
	exempts:         isSkippedByKustomization,

	ValidatesBeforeIgnoring: true,
	UndoesKubectl:           true,
}

var fluxHelmRelease = &Tool{
	Name:            "Flux",
	Managers:        []string{"helm-controller"},
	Applies:         true,
	Forces:          true,
	BoundsExemption: "driftDetection.ignore for their paths, such as /spec/minReplicas, though an upgrade still resets them",
	instance:        fluxInstance(workload.HelmReleaseKind),
	source:          fluxSource(workload.HelmReleaseKind),
}

// isSkippedByKustomization reports whether a label or an annotation tells Flux not to apply the object again.
func isSkippedByKustomization(marks workload.ToolMarks) bool {
	has := func(name, value string) bool {
		key := workload.KustomizationKind.Group + "/" + name
		return strings.EqualFold(marks.Annotations[key], value) || strings.EqualFold(marks.Labels[key], value)
	}
	// Flux looks for the first two on the live object too, but for IfNotPresent only in Git.
	isAppliedOnce := has("ssa", "IfNotPresent") && !marks.FluxPolicyIsLiveOnly
	return has("reconcile", "disabled") || has("ssa", "Ignore") || isAppliedOnce
}

// SkipsDriftOf reports whether a label or an annotation keeps an object out of a HelmRelease's drift detection.
func (t *Tool) SkipsDriftOf(object workload.Deployable) bool {
	if t != fluxHelmRelease {
		return false
	}
	marks := object.ToolMarks()
	key := workload.HelmReleaseKind.Group + "/driftDetection"
	return marks.Annotations[key] == "disabled" || marks.Labels[key] == "disabled"
}

// fluxInstance returns a Tool's instance function for one of Flux's kinds, which label what they apply.
func fluxInstance(kind *workload.Kind) func(workload.ToolMarks) string {
	nameLabel := kind.Group + "/name"
	return func(marks workload.ToolMarks) string { return instanceName(kind.Name, marks.Labels[nameLabel]) }
}

// fluxSource returns a Tool's source function for one of Flux's kinds.
func fluxSource(kind *workload.Kind) func(workload.ToolMarks) workload.Ref {
	return func(marks workload.ToolMarks) workload.Ref {
		return kind.Ref(marks.Labels[kind.Group+"/namespace"], marks.Labels[kind.Group+"/name"])
	}
}

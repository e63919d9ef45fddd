package tools

import (
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Kruise Rollouts releases a Deployment in batches. It pauses the Deployment and
// runs a canary beside it, or steers its surge, or sets paused and Recreate to
// switch the Deployment controller off and sizes the ReplicaSets itself, by the
// same annotations. See pkg/controller/batchrelease/control in
// https://github.com/openkruise/rollouts/tree/9dd6279dff3549d10a26c33e9f5a537320d29d2d
const (
	// kruiseProgressingAnnotation is set by its webhook, which pauses the Deployment,
	// and kruiseControlAnnotation once the batches begin.
	kruiseProgressingAnnotation = "rollouts.kruise.io/in-progressing"
	kruiseControlAnnotation     = "batchrelease.rollouts.kruise.io/control-info"
	// kruiseSizesLabel stays when one release gives way to the next.
	kruiseSizesLabel = "rollouts.kruise.io/controlled-by-advanced-deployment-controller"
	// kruiseCanaryLabel names the Deployment whose spec, selector included, a canary copies.
	kruiseCanaryLabel = "rollouts.kruise.io/canary-deployment"
)

// IsUnderKruiseRollouts reports whether Kruise Rollouts is releasing the workload.
func IsUnderKruiseRollouts(w *workload.Workload) bool {
	isAnnotated := w.Annotations[kruiseProgressingAnnotation] != "" || w.Annotations[kruiseControlAnnotation] != ""
	return isAnnotated || w.Labels[kruiseSizesLabel] == "true"
}

// IsSizedByKruiseRollouts reports whether Kruise Rollouts sizes a Deployment's
// ReplicaSets in place of the Deployment controller. After a scale it brings
// their total to the new count.
func IsSizedByKruiseRollouts(w *workload.Workload) bool {
	return w.Strategy != nil && w.Strategy.Recreate && w.Paused && IsUnderKruiseRollouts(w)
}

// SharesKruiseRelease reports whether two Deployments are a stable one and its
// canary, or two canaries of one. other is nil if ref was not read.
func SharesKruiseRelease(w *workload.Workload, ref workload.Ref, other *workload.Workload) bool {
	if !w.Is(workload.Deployment) || !workload.Deployment.Matches(ref) {
		return false
	}
	stable := kruiseStableName(w)
	if other != nil {
		return kruiseStableName(other) == stable
	}
	// A canary's name is generated from the stable one's.
	isNamedAsCanary := IsUnderKruiseRollouts(w) && strings.HasPrefix(ref.Name, stable+"-")
	return ref.Name == stable || isNamedAsCanary
}

// kruiseStableName names the Deployment that a canary copies. Any other Deployment stands for itself.
func kruiseStableName(w *workload.Workload) string {
	if name := w.Labels[kruiseCanaryLabel]; name != "" {
		return name
	}
	return w.Name
}

package tools

import "github.com/servicescale/kubectl-servicescale/internal/model/workload"

const knativeGroup = "serving.knative.dev"

// SpeaksForPods reports whether a failure of an owner can be about the pods beneath it. It is false for Knative's
// Service and Configuration, which report on their latest Revision, and for a Revision that no route uses any more.
func SpeaksForPods(owner *workload.Generic) bool {
	if owner.Group != knativeGroup {
		return true
	}
	return owner.Kind == "Revision" && owner.Labels[knativeGroup+"/routingState"] != "reserve"
}

// HowToKeepPods says how to size the workload of an owner that has no size, if that is known for its kind.
func HowToKeepPods(owner workload.Ref) string {
	if owner.Group != knativeGroup {
		return ""
	}
	return "Knative sizes it by its traffic. Settings such as autoscaling.knative.dev/min-scale go in the template of its Service"
}

package history

import (
	"strconv"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Quiet is how long the product must have left the cluster alone. It is longer
// than the controller's pauses between passes in a soak.
const Quiet = 2 * time.Second

// Unsettled returns the violations that more time might mend.
func (h *History) Unsettled() []Violation {
	var found violations
	s := h.final()
	for _, scale := range s.where(func(o *Object) bool { return o.Kind == ServiceScale }) {
		want, _ := count(scale.Spec, h.End)
		status, target := scale.Status, s.target(scale.Name)
		switch {
		case target == nil:
			found.add(Converges, "%s has no target", scale)
		case !s.serves(target, want) || target.ObservedGeneration != target.Generation:
			found.add(Converges, "%s asks for %d pods; it should have settled with %d ready", target, target.Replicas, want)
		case target.Annotations[v1alpha1.GenerationAnnotation] != scale.stamp():
			found.add(Converges, "%s does not carry generation %d", target, scale.Generation)
		case status.WorkflowStatus != v1alpha1.WorkflowSucceeded || status.ObservedGeneration != scale.Generation ||
			status.DesiredReplicas == nil || *status.DesiredReplicas != want || status.Replicas != want:
			found.add(Converges, "the status of %s does not say that generation %d succeeded with %d", scale, scale.Generation, want)
		}
	}
	for _, deployment := range s.where(func(o *Object) bool { return o.Kind == Deployment && !awaitsDowntime(s, o) }) {
		for _, rs := range s.activeSets(deployment) {
			if desired := rs.Annotations[DesiredAnnotation]; desired != strconv.Itoa(int(deployment.Replicas)) {
				found.add(RepairsMinimal, "%s still has desired-replicas %s, not %d", rs, desired, deployment.Replicas)
			} else if rs.Image != deployment.Image {
				found.add(Converges, "the rollout of %s has not finished", deployment)
			}
		}
	}
	if quiet := h.End.Sub(h.LastWrite); quiet < Quiet {
		found.add(Converges, "the product was still writing %s before the end", quiet.Round(time.Millisecond))
	}
	return found
}

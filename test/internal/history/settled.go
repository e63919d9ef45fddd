package history

import (
	"cmp"
	"strconv"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Quiet is how long the product must have left the cluster alone. It is longer
// than the controller's pauses between passes in a soak.
const Quiet = 2 * time.Second

// Unsettled returns the violations that more time might end.
func (h *History) Unsettled() []Violation {
	var found violations
	h.followOwners()
	s := h.final()
	for _, scale := range s.where(func(o *Object) bool { return o.Kind == ServiceScale }) {
		want, _ := count(scale.Spec, h.End)
		status, target, hpa := scale.Status, s.target(scale.Name), s.hpa(scale.Name)
		if hpa != nil {
			want = under(scale.Spec, clamp(h.Load, &hpa.own.Min, &hpa.own.Max), h.End)
			if why := hpa.whyUnsteered(scale, h.End); why != "" {
				found.add(BoundsKept, "%s %s", hpa, why)
			}
		}
		switch {
		case target == nil:
			found.add(Converges, "%s has no target", scale)
		case !s.serves(target, want) || target.ObservedGeneration != target.Generation:
			found.add(Converges, "%s asks for %d pods; it should have settled with %d ready", target, target.Replicas, want)
		case hpa == nil && target.carries() != scale.stamp():
			found.add(Converges, "%s does not carry generation %d", target, scale.Generation)
		case status.WorkflowStatus != v1alpha1.WorkflowSucceeded || status.ObservedGeneration != scale.Generation ||
			status.DesiredReplicas == nil || *status.DesiredReplicas != want || status.Replicas != want:
			found.add(Converges, "the status of %s does not say that generation %d succeeded with %d", scale, scale.Generation, want)
		}
	}
	for _, deployment := range s.where(func(o *Object) bool { return o.isTarget() && !awaitsDowntime(s, o) }) {
		for _, rs := range s.activeSets(deployment) {
			if desired := cmp.Or(rs.Annotations[DesiredAnnotation], rs.Annotations[RolloutAnnotation]); desired != strconv.Itoa(int(deployment.Replicas)) {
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

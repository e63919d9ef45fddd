package plan

import (
	"fmt"
	"maps"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Shrinking some workloads deletes the volume claims of their pods. That takes consent, which
// is checked three times: before an edit is stored, before a count is written, and before a release.

func dataLoss(from, to int32) string {
	return fmt.Sprintf("shrinking from %d to %d deletes the volume claims of the pods that go", from, to)
}

// warnOfClaims tells someone who adopts a workload that its shrinks will take consent. w may be nil.
func warnOfClaims(r *Result, w *workload.Workload) {
	if w != nil && w.DeletesClaims {
		r.Warn("shrinking it deletes volume claims, so an intent shrinks it only if it was set with --allow-data-loss")
	}
}

// describeDataLoss says which claims the resize deletes with no stored consent. It is empty if there are none.
func (p *Plan) describeDataLoss() string {
	deletesClaims := p.Target.DeletesClaims && p.shrinks()
	if !deletesClaims || p.hasStoredConsent() {
		return ""
	}
	return dataLoss(p.Target.Replicas, p.Count())
}

// hasStoredConsent reports whether the cause of the shrink was stored with --allow-data-loss.
// That cause is the latest edit, an intent that has expired, or an intent in force.
func (p *Plan) hasStoredConsent() bool {
	shrink := intent.Shrink{
		Spec:  p.followedSpec(),
		Since: p.lastWrittenAt(),
		Now:   p.View.Now(),
		To:    p.Resolution.Count,
		Limit: p.mostPodsUnder,
	}
	if shrink.FollowsExpiryWithoutConsent() {
		return false
	}
	expiryHasConsent := p.hasCountOfThisGeneration() && shrink.FollowsExpiryWithConsent()
	return p.hasUnspentConsentOfEdit() || expiryHasConsent || shrink.IsAskedWithConsent()
}

// lastWrittenAt returns when the reconciler last wrote the count, or the bounds of an autoscaled
// workload. It returns the zero time if that is not known.
func (p *Plan) lastWrittenAt() time.Time {
	fields := p.Target.ManagedFields
	if p.BoundsPlan != nil && p.BoundsPlan.BoundsObject != nil {
		fields = p.BoundsPlan.BoundsObject.ManagedFields
	}
	writtenAt, _ := fields.WrittenAt()
	return writtenAt
}

// hasUnspentConsentOfEdit reports whether the latest edit was stored with consent, and has yet to have
// its resize. That resize spends the consent, whoever writes the count afterwards.
func (p *Plan) hasUnspentConsentOfEdit() bool {
	serviceScale := p.ServiceScale
	if serviceScale.Annotations[v1alpha1.AllowDataLossAnnotation] != serviceScale.GenerationID() {
		return false
	}
	// Another writer may erase the target's annotations, so the status will do as the record of the resize too.
	// A status that withholds a shrink shows that the consent was spent by then.
	status := &serviceScale.Status
	wasReached := status.WorkflowStatus != v1alpha1.WorkflowFailed || serviceScale.ReadyReason() == ReasonDataLoss
	isSpentByStatus := status.ObservedGeneration == serviceScale.Generation && wasReached
	return !isSpentByStatus && !p.hasWrittenThisGeneration()
}

// hasCountOfThisGeneration reports whether the target's count is one that these
// very intents gave, before any of them expired.
func (p *Plan) hasCountOfThisGeneration() bool {
	followsIntents := p.BoundsPlan != nil || p.SetBy == owners.Reconciler
	return followsIntents && p.hasWrittenThisGeneration()
}

// hasWrittenThisGeneration reports whether the target, or its autoscaler, shows a completed write of this generation.
func (p *Plan) hasWrittenThisGeneration() bool {
	if p.BoundsPlan != nil {
		return p.BoundsPlan.HasCompletedGeneration()
	}
	return p.Target.AppliedAnnotations().Generation == p.ServiceScale.GenerationID()
}

// mostPodsUnder returns the most pods that the workload could have if the ServiceScale had another spec.
// It is not ok if that spec gives no count.
func (p *Plan) mostPodsUnder(spec v1alpha1.ServiceScaleSpec) (count int32, ok bool) {
	var resolution intent.Resolution
	now := p.View.Now()
	switch {
	case p.BoundsPlan != nil:
		highest := intent.BoundsUnder(spec, now, v1alpha1.AutoscalerBounds(p.BoundsPlan.Own)).Max
		resolution = intent.ResolveUnderAutoscaler(spec, now, min(highest, intent.MaxCount))
	case p.Repointed != nil:
		resolution = intent.ResolveRepointed(spec, now)
	default:
		resolution = intent.Resolve(spec, now)
	}
	return resolution.Count, resolution.Err == nil
}

// describeDataLossOfRelease says which claims an autoscaler would delete once a release gives it back a
// maximum below the count. It is empty if there are none, or if there is stored consent. w and stored may be nil.
func describeDataLossOfRelease(
	view *inventory.Inventory, w *workload.Workload, boundsObject *workload.Autoscaler, stored *workload.ServiceScale,
) string {
	if w == nil || !w.DeletesClaims {
		return ""
	}
	isRepointed := stored != nil && boundsObject.Target == stored.Ref
	getsMaximumBack := boundsObject.HasRecord() || isRepointed
	ownMax := bounds.OwnRange(view, boundsObject).Max
	if !getsMaximumBack || ownMax >= w.Replicas {
		return ""
	}
	if stored != nil && isRaisedWithConsent(stored.Spec, view.Now(), ownMax) {
		return ""
	}
	return fmt.Sprintf("%s gets its own maximum back, and %s", boundsObject.Title(), dataLoss(w.Replicas, ownMax))
}

// isRaisedWithConsent reports whether the intents in force raise an autoscaler's
// maximum, and only intents with consent do.
func isRaisedWithConsent(spec v1alpha1.ServiceScaleSpec, now time.Time, ownMax int32) bool {
	raises := func(spec v1alpha1.ServiceScaleSpec) bool {
		return intent.ResolveUnderAutoscaler(spec, now, ownMax).Count > ownMax
	}
	withoutConsent := spec.DeepCopy()
	maps.DeleteFunc(withoutConsent.Intents, func(_ string, in v1alpha1.Intent) bool { return in.AllowDataLoss })
	return raises(spec) && !raises(*withoutConsent)
}

package plan

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func dataLoss(from, to int32) string {
	return fmt.Sprintf("shrinking from %d to %d deletes the volume claims of the pods that go", from, to)
}

// describeDataLoss is empty unless the resize deletes claims with no stored consent.
func (p *Plan) describeDataLoss() string {
	deletesClaims := p.Target.DeletesClaims && p.Count() < p.Target.Replicas
	if !deletesClaims || p.hasStoredConsent() {
		return ""
	}
	return dataLoss(p.Target.Replicas, p.Count())
}

// hasStoredConsent reports that whatever brings the shrink about was stored with --allow-data-loss:
// the latest edit, an intent in force, or one that has expired.
func (p *Plan) hasStoredConsent() bool {
	s := p.ServiceScale
	shrink := intent.Shrink{Spec: p.followedSpec(), Since: p.lastWrittenAt(), Now: p.View.Now(), To: p.Resolution.Count, Limit: p.mostPodsUnder}
	if shrink.FollowsExpiryWithoutConsent() {
		return false
	}
	editHasConsent := s.Annotations[v1alpha1.AllowDataLossAnnotation] == s.GenerationID() && !p.hasCarriedOutEdit()
	expiryHasConsent := p.hasCountOfThisGeneration() && shrink.FollowsExpiryWithConsent()
	return editHasConsent || expiryHasConsent || shrink.IsAskedWithConsent()
}

// lastWrittenAt is when the reconciler wrote the count or the bounds that are there; zero if that is not known.
func (p *Plan) lastWrittenAt() time.Time {
	fields := p.Target.ManagedFields
	if p.BoundsPlan != nil && p.BoundsPlan.BoundsObject != nil {
		fields = p.BoundsPlan.BoundsObject.ManagedFields
	}
	written, _ := fields.WrittenAt()
	return written
}

// hasCarriedOutEdit reports that the latest edit has had its resize, which spends its consent, whoever has
// written the count since. A rival may erase the annotations, so the status will do as the record too.
func (p *Plan) hasCarriedOutEdit() bool {
	s := p.ServiceScale
	wasReached := s.Status.WorkflowStatus != v1alpha1.WorkflowFailed || s.ReadyReason() == ReasonDataLoss
	if s.Status.ObservedGeneration == s.Generation && wasReached {
		return true
	}
	return p.hasWrittenThisGeneration()
}

// hasCountOfThisGeneration reports that the count is one which these very intents gave, before any of them expired.
func (p *Plan) hasCountOfThisGeneration() bool {
	return p.hasWrittenThisGeneration() && (p.BoundsPlan != nil || p.SetBy == owners.Reconciler)
}

func (p *Plan) hasWrittenThisGeneration() bool {
	generation := p.ServiceScale.GenerationID()
	if s := p.BoundsPlan; s != nil {
		return s.BoundsObject != nil && s.BoundsObject.Annotations[v1alpha1.GenerationAnnotation] == generation && !s.IsResizing()
	}
	return p.Target.AppliedAnnotations().Generation == generation
}

// mostPodsUnder returns the most pods that other intents would leave the workload.
func (p *Plan) mostPodsUnder(spec v1alpha1.ServiceScaleSpec) (count int32, ok bool) {
	var r intent.Resolution
	switch now := p.View.Now(); {
	case p.BoundsPlan != nil:
		r = intent.ResolveUnder(spec, now, min(p.BoundsPlan.Own.Max, intent.MaxCount))
	case p.Repointed != nil:
		r = intent.ResolveRepointed(spec, now)
	default:
		r = intent.Resolve(spec, now)
	}
	return r.Count, r.Err == nil
}

// allowsDataLoss reports consent by the flag, or in each intent that the edit changes.
func (e *Edit) allowsDataLoss() bool {
	lacksConsent := func(in v1alpha1.Intent) bool { return !in.AllowDataLoss }
	changed := slices.Collect(maps.Values(e.changed))
	return e.opts.AllowDataLoss || len(changed) > 0 && !slices.ContainsFunc(changed, lacksConsent)
}

// storeConsent puts --allow-data-loss on the intents that the edit writes, where a controller finds it.
func (e *Edit) storeConsent() {
	if !e.opts.AllowDataLoss {
		return
	}
	e.Set = maps.Clone(e.Set)
	for name, in := range e.Set {
		in.AllowDataLoss = true
		e.Set[name] = in
	}
}

// storeConsentOfEdit covers a shrink that no intent in force asks for, as after a removal.
func (e *Edit) storeConsentOfEdit() {
	if !e.allowsDataLoss() || !e.mayDeleteClaims() {
		return
	}
	e.Annotate(v1alpha1.AllowDataLossAnnotation, e.After.GenerationID())
	e.After = e.After.WithEdit(intent.Edit{Annotations: e.Annotations})
}

// checkDataLoss withholds an edit that deletes claims, now or when it expires, before it is stored.
// before is nil for a new ServiceScale.
func (e *Edit) checkDataLoss(before *workload.ServiceScale) {
	if e.allowsDataLoss() || !e.mayDeleteClaims() {
		return
	}
	// It is known to delete no claim only beside the intents that were read.
	e.IfUnchanged = true
	will := resolve(e.view, e.After)
	if will.Err != nil {
		return
	}
	harm := e.describeShrink(before, will.Count)
	if harm == "" {
		harm = e.describeShrinkAtExpiry(will.Count)
	}
	if harm != "" {
		e.withhold(Harm{Reason: ReasonDataLoss, Flag: flagAllowDataLoss, Description: harm})
	}
}

func (e *Edit) describeShrink(before *workload.ServiceScale, to int32) string {
	was := intent.Resolution{Err: intent.ErrNoBaseline}
	if before != nil {
		was = resolve(e.view, before)
	}
	wasSuspended := before != nil && before.Spec.Suspend
	resumes := wasSuspended && !e.After.Spec.Suspend
	if was.Err == nil && to >= was.Count && !resumes {
		return ""
	}
	w := e.view.Workload(e.After.Target())
	switch {
	case w == nil:
		return e.describeUnreadClaims()
	case to < w.Replicas:
		return dataLoss(w.Replicas, to)
	case was.Err == nil && !wasSuspended && w.AppliedAnnotations() != before.AnnotationsFor(was.Count):
		return fmt.Sprintf("it may be growing to %d, and %s", was.Count, dataLoss(was.Count, to))
	}
	return ""
}

// describeShrinkAtExpiry is for an expiry that a controller would withhold, so that the intent would never end.
func (e *Edit) describeShrinkAtExpiry(from int32) string {
	for _, name := range slices.Sorted(maps.Keys(e.changed)) {
		in := e.changed[name]
		if in.ExpiresAt == nil || in.AllowDataLoss || intent.HasExpired(in, e.view.Now()) {
			continue
		}
		to, ok := e.Plan(e.After).mostPodsUnder(intent.Unset(name).Apply(e.After.Spec))
		if !ok || to >= from {
			continue
		}
		if e.view.Workload(e.After.Target()) == nil {
			return e.describeUnreadClaims()
		}
		return fmt.Sprintf("when intent %s expires, %s", name, dataLoss(from, to))
	}
	return ""
}

func (e *Edit) describeUnreadClaims() string {
	return "the " + e.After.Target().Kind + " could not be read, so it is not known whether shrinking deletes its volume claims"
}

// mayDeleteClaims is true too for a workload that could not be read, if its kind can.
func (e *Edit) mayDeleteClaims() bool {
	ref := e.After.Target()
	if w := e.view.Workload(ref); w != nil {
		return w.DeletesClaims
	}
	kind := workload.KindOf(ref)
	return kind != nil && kind.HasClaimTemplates && e.view.Origin().Live && !e.view.IsKnownMissing(ref)
}

// describeDataLossOfRelease is for an autoscaler that gets back a maximum below the count.
// stored may be nil.
func describeDataLossOfRelease(view *inventory.Inventory, w *workload.Workload, holder *workload.Autoscaler, stored *workload.ServiceScale) string {
	ownMax := bounds.OwnRange(holder).Max
	getsSayBack := holder.HasRecord() || stored != nil && holder.Target == stored.Ref
	if w == nil || !w.DeletesClaims || !getsSayBack || ownMax >= w.Replicas {
		return ""
	}
	if stored != nil && isRaisedWithConsent(view, stored, ownMax) {
		return ""
	}
	return fmt.Sprintf("%s gets its own maximum back, and %s", holder.Title(), dataLoss(w.Replicas, ownMax))
}

// isRaisedWithConsent reports that the intents in force raise an autoscaler's maximum, and that only those with consent do.
func isRaisedWithConsent(view *inventory.Inventory, stored *workload.ServiceScale, ownMax int32) bool {
	raises := func(spec v1alpha1.ServiceScaleSpec) bool {
		return intent.ResolveUnder(spec, view.Now(), ownMax).Count > ownMax
	}
	withoutConsent := stored.Spec.DeepCopy()
	maps.DeleteFunc(withoutConsent.Intents, func(_ string, in v1alpha1.Intent) bool { return in.AllowDataLoss })
	return raises(stored.Spec) && !raises(*withoutConsent)
}

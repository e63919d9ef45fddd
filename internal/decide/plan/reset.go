package plan

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// SizeResets says what deploy tools do to the size that a decision gives, with the hold on it or without. The worst is first.
func SizeResets(view *inventory.Inventory, serviceScale *workload.ServiceScale, decision *bounds.Decision, isHeld bool) []nextapply.Reset {
	w := view.Workload(serviceScale.Target())
	requested := intent.Requested(serviceScale.Spec, view.Now())
	isUndecided := decision.Resolution.Err != nil || decision.Unread != nil || decision.ConflictingAutoscalers != nil
	if w == nil || len(requested) == 0 || isUndecided || serviceScale.Spec.Suspend {
		return nil
	}
	size := &nextapply.Size{ServiceScale: serviceScale, Workload: w, Ends: lastExpiry(requested), IsHeld: isHeld}
	boundsPlan := decision.BoundsPlan
	switch {
	case boundsPlan == nil:
		count := decision.Resolution.Count
		size.Min, size.Max = count, count
		size.Marks = serviceScale.AnnotationsFor(count).Map()
	case boundsPlan.Err != nil, boundsPlan.BoundsObject == nil, !boundsPlan.Moves():
		return nil
	default:
		size.Min, size.Max = boundsPlan.Wanted.Min, boundsPlan.Wanted.Max
		size.Autoscaler = boundsPlan.BoundsObject
		size.Own, size.Wanted = boundsPlan.Specs()
	}
	return nextapply.Resets(view, size)
}

// lastExpiry returns when the last of the intents expires, or zero if one never does.
func lastExpiry(intents map[string]v1alpha1.Intent) (last time.Time) {
	for _, in := range intents {
		if in.ExpiresAt == nil {
			return time.Time{}
		}
		if in.ExpiresAt.After(last) {
			last = in.ExpiresAt.Time
		}
	}
	return last
}

// Remedy says what makes a write last in spite of a reset. It starts with a verb.
func Remedy(view *inventory.Inventory, serviceScale *workload.ServiceScale, reset *nextapply.Reset) string {
	policy := view.HoldPolicy()
	mayInstallHold := policy != inventory.HoldInForce && policy != inventory.HoldNotServed
	wouldHoldHelp := intent.AnyToHold(serviceScale.Spec, view.Now()) && !reset.IsOfIntent && !reset.Recreates
	if !mayInstallHold || !wouldHoldHelp {
		return reset.Remedy
	}
	return reset.Remedy + ". Or run kubectl servicescale install to add the hold, if the cluster serves MutatingAdmissionPolicy"
}

// resetHarms returns a Harm for each reset that the tool makes by itself, or that stops it from deploying.
func resetHarms(view *inventory.Inventory, serviceScale *workload.ServiceScale, resets []nextapply.Reset) (harms Harms) {
	for _, reset := range resets {
		if reset.Timing >= nextapply.Unprompted {
			remedy := "to make it hold, " + Remedy(view, serviceScale, &reset)
			harms = append(harms, Harm{Reason: ReasonReset, Flag: flagAllowReset, Description: reset.Description, Remedy: remedy})
		}
	}
	return harms
}

// warnOfResets says until when a write that goes ahead holds.
func warnOfResets(r *Result, view *inventory.Inventory, serviceScale *workload.ServiceScale, resets []nextapply.Reset) {
	for _, reset := range resets {
		until := "it will not hold: "
		switch reset.Timing {
		case nextapply.SettingsUnread:
			until = "it may hold only until the next sync: "
		case nextapply.AtDeploy:
			until = "it holds until the next deploy: "
		case nextapply.BlocksDeploys:
			until = "until it ends, "
		case nextapply.Never, nextapply.Unprompted:
		}
		r.Warn(until + reset.Description + ". To make it hold, " + Remedy(view, serviceScale, &reset))
	}
}

// Resets says what deploy tools will do to this plan's size, the worst first.
func (p *Plan) Resets() []nextapply.Reset {
	return SizeResets(p.View, p.ServiceScale, &p.Decision, p.IsHeld())
}

// NeedsDeployRecords reports whether the plan may change once the view has the target's Helm release, Application or Kustomization.
func (p *Plan) NeedsDeployRecords() bool {
	return p.needsOwnersRecord() || p.mayBlockDeploys() || p.hasUndoneManifest()
}

// mayBlockDeploys reports whether the plan would write bounds that stop a deploy tool, unless settings that the view lacks prevent that.
func (p *Plan) mayBlockDeploys() bool {
	movesBounds := p.Blocker == nil && p.BoundsPlan != nil && !p.BoundsPlan.HasWantedBounds()
	return movesBounds && slices.ContainsFunc(p.Resets(), func(reset nextapply.Reset) bool { return reset.MayBlockDeploys })
}

// findResetHarms returns the resets for which the write is withheld: there are none with consent, by the flag or on an intent.
func (p *Plan) findResetHarms() Harms {
	requested := slices.Collect(maps.Values(intent.Requested(p.ServiceScale.Spec, p.View.Now())))
	hasConsent := p.opts.AllowReset || slices.ContainsFunc(requested, func(in v1alpha1.Intent) bool { return in.AllowReset })
	if hasConsent || p.followsExpiry() {
		return nil
	}
	return resetHarms(p.View, p.ServiceScale, p.Resets())
}

// followsExpiry reports whether an intent has expired since the reconciler last wrote the size, so that the write ends that intent.
func (p *Plan) followsExpiry() bool {
	written := p.lastWrittenAt()
	if written.IsZero() {
		return false
	}
	for _, in := range p.ServiceScale.Spec.Intents {
		if intent.HasExpired(in, p.View.Now()) && !in.ExpiresAt.Time.Before(written) {
			return true
		}
	}
	return false
}

// addResetConsentToIntents puts --allow-reset on the intents that the edit changes, where a controller and a later apply find it.
func (e *Edit) addResetConsentToIntents() {
	if !e.opts.AllowReset {
		return
	}
	e.Set = maps.Clone(e.Set)
	for name := range e.changed {
		if in := e.Set[name]; !intent.IsRecorded(in) {
			in.AllowReset = true
			e.Set[name] = in
		}
	}
}

// withholdIfReset withholds an edit whose intents Argo CD or Flux would undo by itself, or that would stop
// it from deploying. For any other reset it warns. An edit that only removes intents is never withheld.
func (e *Edit) withholdIfReset() {
	if len(e.changed) == 0 {
		return
	}
	decision := bounds.Decide(e.view, e.After, e.view.Now())
	var resets []nextapply.Reset
	if e.Before != nil {
		resets = nextapply.EditResets(e.view, e.Before, e.changed)
	}
	// The plan is made only if the hold has something to prevent.
	if ofSize := SizeResets(e.view, e.After, &decision, false); len(ofSize) > 0 {
		ofSize = SizeResets(e.view, e.After, &decision, e.Plan(e.After).IsHeld())
		resets = nextapply.WorstFirst(append(resets, ofSize...))
	}
	lacksConsent := func(in v1alpha1.Intent) bool { return !in.AllowReset }
	if !e.opts.AllowReset && slices.ContainsFunc(slices.Collect(maps.Values(e.changed)), lacksConsent) {
		for _, harm := range resetHarms(e.view, e.After, resets) {
			e.withhold(harm)
		}
	}
	if !e.IsWithheld() {
		warnOfResets(&e.Result, e.view, e.After, resets)
		e.noteWhatIsInGit(&decision)
	}
}

// noteWhatIsInGit adds to the edit the annotation that says which fields Git has, since the write will hide that.
func (e *Edit) noteWhatIsInGit(decision *bounds.Decision) {
	w := e.view.Workload(e.After.Target())
	if w == nil {
		return
	}
	var autoscaler *workload.Autoscaler
	if decision.BoundsPlan != nil {
		autoscaler = cmp.Or(decision.BoundsPlan.BoundsObject, decision.BoundsPlan.Autoscaler)
	}
	inGit := nextapply.InGit(e.view, e.After, w, autoscaler)
	if inGit != e.After.Annotations[v1alpha1.InGitAnnotation] {
		e.annotate(v1alpha1.InGitAnnotation, inGit)
	}
}

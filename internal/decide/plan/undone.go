package plan

import (
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// The intent undo stands in for a correction of the manifest, and ends by itself once that has been deployed.

// hasUndoneManifest reports whether undo has reversed what a manifest did, and the size has yet to be given back.
// The plan then depends on the deploy tool's record, since a correction to the live size changes nothing else.
func (p *Plan) hasUndoneManifest() bool {
	return p.Target != nil && !p.AtRest && p.ServiceScale.HasUndoneManifest()
}

// AwaitsManifest reports whether the intent undo is in force, and so waits for the manifest to be corrected.
func (p *Plan) AwaitsManifest() bool {
	if !p.hasUndoneManifest() || !p.isInCharge() || p.ServiceScale.Spec.Suspend {
		return false
	}
	_, isInForce := intent.Requested(p.ServiceScale.Spec, p.View.Now())[v1alpha1.IntentUndo]
	return isInForce
}

// EndsUndo reports whether the intent undo is to be removed, because the manifest now asks for as much.
func (p *Plan) EndsUndo() bool {
	if !p.AwaitsManifest() {
		return false
	}
	undo := p.ServiceScale.Spec.Intents[v1alpha1.IntentUndo]
	if undo.Bounds != nil {
		return p.BoundsPlan != nil && p.hasOwnBoundsOf(undo)
	}
	asked, isKnown := intent.RecordedSteady(p.followedSpec())
	isAutoscaled := p.IsDirect() || p.Repointed != nil
	if isAutoscaled {
		asked, isKnown = nextapply.CountInManifests(p.View, p.Target)
	}
	return isKnown && isAsMuch(undo, asked)
}

// isAsMuch reports whether a count satisfies the floor or the cap of an intent.
func isAsMuch(in v1alpha1.Intent, count int32) bool {
	if in.AtMost != nil {
		return count <= *in.AtMost
	}
	return in.AtLeast != nil && count >= *in.AtLeast
}

// hasOwnBoundsOf reports whether the autoscaler's own bounds are back at an intent's, or beyond them in its direction.
func (p *Plan) hasOwnBoundsOf(in v1alpha1.Intent) bool {
	own := p.BoundsPlan.Own
	if in.AtMost != nil {
		return own.Min <= in.Bounds.Min && own.Max <= in.Bounds.Max
	}
	return own.Min >= in.Bounds.Min && own.Max >= in.Bounds.Max
}

package plan

import (
	"k8s.io/utils/ptr"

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

// EndOfUndo returns the edit that removes the intent undo. It is not due until the manifest asks for as much as that intent.
func (p *Plan) EndOfUndo() (edit intent.Edit, isDue bool) {
	if !p.AwaitsManifest() {
		return intent.Edit{}, false
	}
	undo := p.ServiceScale.Spec.Intents[v1alpha1.IntentUndo]
	edit = p.OwnersEdit()
	edit.Unset = []string{v1alpha1.IntentUndo}
	edit.IfUnchanged = true
	if undo.Bounds != nil {
		return edit, p.BoundsPlan != nil && p.hasOwnBoundsOf(undo)
	}

	steady, isRecorded := intent.RecordedSteady(p.followedSpec())
	followsSteady := isRecorded && !p.IsDirect() && p.Repointed == nil
	if followsSteady && isAsMuch(undo, steady) {
		return edit, true
	}
	asked, isKnown := p.countInManifests()
	if !isKnown || !isAsMuch(undo, asked) {
		return intent.Edit{}, false
	}
	if followsSteady {
		// The deploy asked for the live count, so it left no change for steady to follow.
		edit.Set = intent.RecordSteady(asked).Set
	}
	return edit, true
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

// countInManifests returns the count that the target's manifests ask for. It is not known unless they all certainly ask for the same.
func (p *Plan) countInManifests() (count int32, isKnown bool) {
	var asked *int32
	for _, manifest := range nextapply.Manifests(p.View, p.Target) {
		if manifest.Count != nextapply.Sets || manifest.Replicas != ptr.Deref(asked, manifest.Replicas) {
			return 0, false
		}
		asked = new(manifest.Replicas)
	}
	return ptr.Deref(asked, 0), asked != nil
}

package plan

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// FollowsOwners reports that the recorded steady is to be stored anew, before any count is written.
// Once the count is written, the workload no longer shows what its owners asked for.
func (p *Plan) FollowsOwners() bool {
	return p.Steady != nil && !p.IsStop && p.isInCharge()
}

// followedSpec is the spec that the count comes from: the stored one, with the steady that the owners ask for.
func (p *Plan) followedSpec() v1alpha1.ServiceScaleSpec {
	if p.Steady == nil {
		return p.ServiceScale.Spec
	}
	return p.Follow(p.ServiceScale.Spec)
}

// isInCharge is true of a suspended ServiceScale and of a withheld write too.
func (p *Plan) isInCharge() bool {
	return p.Blocker == nil || !slices.Contains([]string{ReasonDuplicateTarget, ReasonTargetUnsupported, ReasonTargetMissing}, p.Blocker.Reason)
}

// NotesTarget reports that the ServiceScale is to note the uid of its workload. While a
// write is withheld it keeps the old one, by which a new workload is known to be new.
func (p *Plan) NotesTarget() bool {
	if p.Target == nil || p.Target.UID == "" || p.ServiceScale.TargetUID() == p.Target.UID {
		return false
	}
	if p.AtRest {
		return p.isInCharge()
	}
	return p.Blocker == nil && p.Unread == nil && !p.Writes()
}

// OwnersEdit brings the ServiceScale up to date with its workload: it FollowsOwners and NotesTarget.
func (p *Plan) OwnersEdit() intent.Edit {
	var edit intent.Edit
	if p.FollowsOwners() {
		edit = intent.RecordSteady(*p.Steady)
	}
	if p.NotesTarget() {
		edit.Annotate(v1alpha1.TargetUIDAnnotation, string(p.Target.UID))
	}
	return edit
}

// LetsGo reports that no mark of the reconciler's is to stay on the workload.
func (p *Plan) LetsGo() bool { return p.AtRest && p.Blocker == nil }

// NeedsFence reports that someone may be about to write the count of an intent that has ended
// unreconciled. At rest no count is written, so it takes a write of its own to make theirs fail.
// ownEdits counts the generations that the caller has made by following the owners.
func (p *Plan) NeedsFence(ownEdits int64) bool {
	if p.BoundsPlan != nil {
		// The autoscaler has a fence of its own.
		return false
	}
	unreconciled := p.ServiceScale.Generation - p.ServiceScale.Status.ObservedGeneration - ownEdits
	hasExpired := slices.ContainsFunc(p.Resolution.Steps, func(step intent.Step) bool { return step.State == intent.Expired })
	return unreconciled > 1 || unreconciled == 1 && hasExpired
}

func (p *Plan) setAtRest(conditions *[]metav1.Condition, v Progress) {
	if !p.LetsGo() || v.Reason == ReasonResizing {
		meta.RemoveStatusCondition(conditions, v1alpha1.ConditionAtRest)
		return
	}
	meta.SetStatusCondition(conditions, metav1.Condition{
		Type: v1alpha1.ConditionAtRest, Status: metav1.ConditionTrue, Reason: "NoIntentInForce",
		Message:            "the count is left to the workload's owners",
		ObservedGeneration: p.ServiceScale.Generation, LastTransitionTime: metav1.NewTime(p.View.Now()),
	})
}

// startFromRest returns the ServiceScale that the edit is laid on. One that is at rest is first
// brought up to date, so that new intents start from the live count and find no old marks.
func (e *Edit) startFromRest() *workload.ServiceScale {
	laysIntents := len(e.Set) > 0 || e.MinReplicas != nil || e.MaxReplicas != nil
	if !laysIntents {
		return e.Before
	}
	p := New(e.view, e.Before, e.opts)
	e.WasAtRest = p.AtRest && p.isInCharge()
	_, statesSteady := e.Set[v1alpha1.IntentSteady]
	if !e.WasAtRest || statesSteady {
		return e.Before
	}
	removesMarks := p.LetsGo() && p.Target.HasMarks() && !e.opts.Defer
	e.SettlesFirst = p.FollowsOwners() || p.NotesTarget() || removesMarks
	if p.FollowsOwners() {
		was, _ := intent.RecordedSteady(e.Before.Spec)
		e.FollowedNote = fmt.Sprintf("intent steady %s from %d to %d, the count that %s set since it was recorded",
			e.opts.tense("moved", "would move"), was, *p.Steady, p.lastWriter())
	}
	if removesMarks {
		e.view = e.view.Subset(p.Target.Ref)
		e.view.Put(p.Target.WithoutMarks())
	}
	return e.Before.WithEdit(p.OwnersEdit())
}

// Package plan decides what to write to a workload and its ServiceScale, and what
// to withhold. It sends no request, so a dry run is a plan that is not carried out.
//
// There are five kinds of decision:
//
//   - An [Edit] is a checked change of a ServiceScale's spec, such as a new intent.
//   - A [Plan] is what one reconcile writes to the workload, its autoscaler and the status.
//   - An [Adoption] puts a workload under a ServiceScale.
//   - A [Release] takes it out again.
//   - A [Direct] write changes a count or bounds with no intent.
//
// Options are what the caller permits. The zero value is the cautious one.
//
// The package uses these terms:
//
//   - A recorded steady is the intent "steady" as "adopt" writes it: a copy of the count that the
//     workload's owners last asked for. It follows that count, and is not enforced.
//   - A direct autoscaler is an HPA or a ScaledObject that targets the workload itself. Intents move its bounds.
//   - A repointed autoscaler targets the ServiceScale instead, as "adopt --autoscaler" arranges. It keeps its
//     own bounds, and writes its count as the intent "autoscaler".
//   - An intent is in force until it expires or is removed.
//   - Marks are the annotations and labels that the reconciler writes with a count.
package plan

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Options are the permissions and circumstances that a plan is made under.
type Options struct {
	// AllowDowntime permits a resize that may stop every pod of a stuck rollout.
	AllowDowntime bool
	// AllowDataLoss permits a shrink that deletes volume claims.
	AllowDataLoss bool
	// AllowReset permits a write that Argo CD or Flux will undo by itself, or that stops it from deploying.
	AllowReset bool
	// Overwrite permits lowering a person's count, ending their stop, repeating a drop, and replacing another author's intent.
	Overwrite bool
	// Repairs is a recent change of the workload's size that an intent may be set to repair, or nil.
	Repairs *workload.Repair
	// BackOff describes a fight with another writer. While it is set, a count that was
	// already written is not written again.
	BackOff string
	// Defer leaves the target to the controller.
	Defer bool
	// DryRun changes only the tense of what is said.
	DryRun bool
	// isStored marks the prediction of what a controller will make of an edit that was stored.
	isStored bool
	// isDenied marks a Defer that was not asked for: the user may not write the target.
	isDenied bool
}

// tense returns the wording for a dry run, or else the wording for what has happened.
func (o *Options) tense(happened, would string) string {
	if o.DryRun {
		return would
	}
	return happened
}

// Plan is the decision for one ServiceScale's target.
type Plan struct {
	View *inventory.Inventory
	// ServiceScale is nil only within a Direct write.
	ServiceScale *workload.ServiceScale
	// Target is nil if it is missing or unread.
	Target *workload.Workload
	bounds.Decision
	Diagnosis drift.Diagnosis
	// Blocker, if any, rules out a write. Waiting will not remove it.
	Blocker *Progress
	// Harms are the causes of a Blocker that flags would remove.
	Harms Harms

	opts Options
	// podsLeft are the target's unfinished pods, if hasListedPods.
	podsLeft      []*workload.Pod
	hasListedPods bool
}

// New decides from one view, at the view's time.
func New(view *inventory.Inventory, serviceScale *workload.ServiceScale, opts Options) *Plan {
	p := &Plan{
		View:         view,
		ServiceScale: serviceScale,
		Target:       view.Workload(serviceScale.Target()),
		Decision:     bounds.Decide(view, serviceScale, view.Now()),
		opts:         opts,
	}
	if p.Target != nil && workload.MayDrift(p.Target.Ref) {
		p.Diagnosis = drift.Diagnose(view, p.Target)
	}
	p.Blocker = cmp.Or(p.findBlocker(), p.findAutoscalerBlocker())
	if p.Blocker != nil {
		// Nothing is written for an autoscaler that targets the ServiceScale either.
		p.InitialAutoscalerCount = nil
		p.Repointed = nil
		return p
	}
	p.withholdIfHarmful()
	return p
}

// Count returns the count to write: what the intents give or, if going that low
// takes --overwrite, the larger count that a person had raised the workload to.
func (p *Plan) Count() int32 {
	if p.returnsToRaisedCount() {
		return *p.RaisedTo
	}
	return p.Resolution.Count
}

// returnsToRaisedCount reports whether the intents had taken the workload past a person's count, and
// now give less than that count. Without permission to overwrite, the workload shrinks only that far.
func (p *Plan) returnsToRaisedCount() bool {
	if p.RaisedTo == nil || p.opts.Overwrite || p.SetBy.IsPerson() || p.Resolution.Err != nil {
		return false
	}
	return p.Resolution.Count < *p.RaisedTo && p.Target.Replicas != *p.RaisedTo
}

// Resizes reports whether the target's count is known to differ from Count.
func (p *Plan) Resizes() bool {
	isKnown := p.Target != nil && p.Resolution.Err == nil && p.Unread == nil
	return isKnown && p.Target.Replicas != p.Count()
}

// shrinks reports whether Count is below the target's count. The plan must have a Target.
func (p *Plan) shrinks() bool { return p.Count() < p.Target.Replicas }

// Writes reports whether there is anything to write to the target or its autoscaler, if only the annotations.
func (p *Plan) Writes() bool {
	if p.BoundsPlan != nil {
		writesCount := p.Blocker == nil && p.Resizes()
		return writesCount || p.BoundsWrite() != nil
	}
	if p.Blocker != nil || p.Target == nil || p.Unread != nil || p.AtRest {
		return false
	}
	return p.Resizes() || !p.isTargetMarked()
}

// IsSettled reports whether a reconcile would find nothing to do: no write, no check for drift or pods, and no new status.
func (p *Plan) IsSettled() bool {
	needsRead := (p.Target == nil || p.Unread != nil) && p.Blocker == nil
	if needsRead || p.ServiceScale.CheckUnderstood() != nil {
		return false
	}
	switch {
	case p.Writes(), p.hasBoundsToFinish(), p.hasRepointedToPrepare():
		return false
	case p.FollowsOwners(), p.UpdatesAnnotations(), p.hasYetToLetGo():
		return false
	case p.hasLabelsToWrite(), p.needsOwnersRecord(), p.AwaitsManifest():
		return false
	case p.needsDriftCheck(), p.Progress().Reason == ReasonPodsRemaining:
		return false
	}
	return equality.Semantic.DeepEqual(p.Status(p.Progress()), p.ServiceScale.Status)
}

// command returns a command line of the plugin for the target, to suggest as the next step.
func (p *Plan) command(verb string, flags ...string) string {
	if p.Target != nil {
		return p.View.Origin().PluginCommand(verb, p.Target.Ref, flags...)
	}
	return p.View.Origin().PluginCommand(verb, p.ServiceScale.Target(), flags...)
}

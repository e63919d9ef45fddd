package undo

import (
	"cmp"
	"fmt"
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// The reasons for which an undo is Skipped.
const (
	reasonNotOnRecord = "NotOnRecord"
	reasonByIntent    = "ChangedByIntent"
	reasonByTool      = "ChangedByTool"
	reasonOutOfBounds = "OutsideBounds"
	reasonNoIntent    = "NoIntentNeeded"
)

// method is the way in which a change is reversed.
type method int

const (
	// writesNothing is for a change that is reversed already, or that undo does not reverse.
	writesNothing method = iota
	// writesBack writes the earlier count or bounds, as a person would.
	writesBack
	// setsIntent sets the intent undo, since the next deploy would repeat the change.
	setsIntent
	// reconciles writes what the intents in force give, which is the earlier size.
	reconciles
)

// decision is how the last change of one workload is reversed.
type decision struct {
	method method
	// refusal says why nothing is written. It is nil if nothing needs to be.
	refusal *plan.Progress
	// size is for writesBack, and intent and repair are for setsIntent.
	size   plan.Size
	intent v1alpha1.Intent
	repair workload.Repair
	// happened says what the change was, and advice what is left to do once it is reversed.
	happened, advice string
	// fix is a further command to suggest, or empty.
	fix string
}

// subject is a workload with all that its undo is decided from.
type subject struct {
	Request
	view *inventory.Inventory
	// permissions are the flags of the command.
	permissions plan.Options
	workload    *workload.Workload
	// autoscaler is the HPA or the ScaledObject that has its bounds; nil unless there is exactly one.
	autoscaler *workload.Autoscaler
	// intents is the plan for its intents, with permission to overwrite; nil unless some are in force.
	intents *plan.Plan
	change  *change
}

// record is what is known of a workload's past.
type record struct {
	// entries are oldest first.
	entries []*history.Entry
	// drop is nil unless the workload is in one. It may rest on evidence that makes no entry, such as the deletion of pods.
	drop *drop.Drop
}

// decide works out how to reverse the last change of a workload that the view has.
func decide(view *inventory.Inventory, w *workload.Workload, past record, request Request, permissions plan.Options) decision {
	s := newSubject(view, w, request, permissions)
	if s.CoversDrop {
		past.drop = cmp.Or(past.drop, s.dropSeenByCaller())
		if past.drop == nil {
			return decision{advice: fmt.Sprintf("it has %d now and is in no drop, so there is nothing to undo", w.Replicas)}
		}
		s.To = new(s.atLeastMinimum(past.drop.From))
	}
	s.change = s.findChange(past)
	if s.change == nil {
		const message = "no change of its size is on record for the last hour. If it needs another count all the same, add --to N"
		return refuse(reasonNotOnRecord, message, s.command("history"))
	}
	happened := s.describeChange()
	s.leaveOutBoundsThatStay()
	d := s.reverse()
	d.happened = happened
	return d
}

func newSubject(view *inventory.Inventory, w *workload.Workload, request Request, permissions plan.Options) *subject {
	s := &subject{Request: request, view: view, permissions: permissions, workload: w}
	if autoscalers := view.AutoscalersOf(w.Ref); len(autoscalers) == 1 {
		s.autoscaler = bounds.ObjectOf(view, autoscalers[0])
	}
	serviceScale := view.ServiceScale(w.Ref)
	isEnforced := serviceScale != nil && !serviceScale.Spec.Suspend && len(intent.Requested(serviceScale.Spec, view.Now())) > 0
	if isEnforced {
		s.intents = plan.New(view, serviceScale, plan.Options{Overwrite: true})
	}
	return s
}

// dropSeenByCaller returns the drop that the request tells of, or nil if there is none or the workload is out of it.
func (s *subject) dropSeenByCaller() *drop.Drop {
	live := s.workload.Replicas
	if s.DroppedFrom == nil || !drop.IsHalved(*s.DroppedFrom, live) {
		return nil
	}
	return &drop.Drop{From: *s.DroppedFrom, To: live, By: writer.Last(s.view, s.workload)}
}

// atLeastMinimum raises a count to the autoscaler's minimum, if there is one.
func (s *subject) atLeastMinimum(count int32) int32 {
	if s.autoscaler == nil {
		return count
	}
	return max(count, s.autoscaler.Min)
}

// reverse decides by the kind of writer that made the change.
func (s *subject) reverse() decision {
	if s.change.isUndone {
		return s.leaveAsItIs()
	}
	switch s.change.role {
	case writer.RoleIntent:
		return s.refuseChangeOfIntent()
	case writer.RoleAutoscaler:
		const message = "its autoscaler chose that count, and would choose it again. Set a floor instead"
		return refuse(reasonByTool, message, s.commandToSetFloor())
	case writer.RoleTool:
		return refuse(reasonByTool, "that tool is doing its job, and would do it again. Change the size there", s.command("explain"))
	case writer.RolePerson, writer.RoleManifest:
	}
	if s.change.bounds != nil && !s.hasAutoscalerOf(s.change.bounds) {
		return refuse(reasonNotOnRecord, "that autoscaler is gone, or is no longer its only one", s.command("explain"))
	}
	size, isKnown := s.earlierSize()
	switch {
	case !isKnown:
		return s.refuseForLackOfEarlierSize()
	case s.isReversed(size):
		return s.leaveAsItIs()
	}
	if refusal, isRefused := s.refuseIfHarmful(size); isRefused {
		return refusal
	}
	isGivenByIntents := s.isGivenByIntents(size)
	if !isGivenByIntents && s.isRuledOutByIntents(size) {
		return s.refuseForIntentInForce(size)
	}
	switch {
	case !isGivenByIntents && s.needsIntent(size):
		return s.setIntent(size)
	case s.Lifetime > 0 || s.permissions.Defer:
		return refuse(reasonNoIntent, "the earlier size is written back with no new intent, so leave out --for and --reconcile=false", "")
	case isGivenByIntents:
		return decision{method: reconciles, advice: "its intents give the earlier size, so it gets that again"}
	}
	return s.writeBack(size)
}

// needsIntent reports whether the change is a manifest's, and an intent can reverse it without doing more. A cap
// would also keep an autoscaler from growing, and no intent moves the bounds of one that targets the ServiceScale.
func (s *subject) needsIntent(size plan.Size) bool {
	switch {
	case s.change.role != writer.RoleManifest:
		return false
	case s.change.bounds != nil:
		return !s.isRepointed()
	}
	return s.autoscaler == nil || size.Replicas > s.workload.Replicas
}

// isRepointed reports whether the workload's autoscaler targets its ServiceScale, as "adopt --autoscaler" arranges.
func (s *subject) isRepointed() bool {
	return s.autoscaler != nil && s.autoscaler.Target != s.workload.Ref
}

// isReversed reports whether the workload has as much as the change took, or has lost what it added.
func (s *subject) isReversed(size plan.Size) bool {
	if size.Replicas != s.workload.Replicas {
		return false
	}
	if s.change.bounds == nil || s.autoscaler.Bounds.Equal(size.Bounds) {
		return true
	}
	// Under the intent undo, the minimum is its floor.
	isHeldByUndo := s.hasUndoIntent() && !s.intents.IsOutOfSync(s.workload)
	return isHeldByUndo && ptr.Equal(s.intents.ServiceScale.Spec.Intents[v1alpha1.IntentUndo].Bounds, boundsOf(size))
}

// boundsOf returns the bounds of a size that has some, with their defaults filled in.
func boundsOf(size plan.Size) *v1alpha1.AutoscalerBounds {
	minimum, maximum := size.Bounds.Range(workload.KindOf(size.Autoscaler))
	return &v1alpha1.AutoscalerBounds{Min: minimum, Max: maximum}
}

func (s *subject) leaveAsItIs() decision {
	d := decision{advice: fmt.Sprintf("it has %d now, so there is nothing to undo", s.workload.Replicas)}
	if s.hasUndoIntent() {
		d.advice = "intent undo has reversed that already"
	}
	s.suggestEarlierCount(&d, s.workload.Replicas)
	return d
}

// refuseIfHarmful withholds an undo that takes permission: it overrules break-glass, repeats a drop, or shrinks one of several workloads.
func (s *subject) refuseIfHarmful(size plan.Size) (d decision, isRefused bool) {
	if s.permissions.Overwrite {
		return decision{}, false
	}
	// most is the most pods that the workload may have afterwards.
	most := size.Replicas
	shrinks := size.Replicas < s.workload.Replicas
	if s.change.bounds != nil {
		most = boundsOf(size).Max
		shrinks = shrinks || most < s.autoscaler.Max
	}
	previous := lastChange(s.change.earlier)
	followsDrop := s.To == nil && previous != nil && previous.isDrop()
	repeatsDrop := shrinks && followsDrop && drop.IsHalved(*previous.from, most)
	var why string
	switch {
	case s.intents != nil && s.intents.SetBy == owners.BreakGlass:
		why = "that was a break-glass write"
	case repeatsDrop:
		why = "that repaired a drop, in which " + previous.describe()
	case shrinks && s.IsOneOfSeveral:
		why = fmt.Sprintf("it would have no more than %d, and the command covers several clusters", most)
	default:
		return decision{}, false
	}
	message := "nothing was written, because " + why + ". To go ahead, run the same command with --overwrite"
	return refuse(plan.ReasonOverwrite, message, ""), true
}

// isGivenByIntents reports whether a reconcile alone reverses a change of the count.
func (s *subject) isGivenByIntents(size plan.Size) bool {
	if s.intents == nil || s.change.bounds != nil || !s.intents.Resizes() {
		return false
	}
	given := s.intents.Count()
	grows := size.Replicas > s.workload.Replicas
	return given == size.Replicas || grows && given > size.Replicas
}

// isRuledOutByIntents reports whether a floor, a cap or a pin in force forbids the count that the workload is to get.
func (s *subject) isRuledOutByIntents(size plan.Size) bool {
	if s.intents == nil || size.Replicas == s.workload.Replicas {
		return false
	}
	return s.resolveOthersAt(size.Replicas).Count != size.Replicas
}

// resolveOthersAt returns what the intents other than undo make of a count.
func (s *subject) resolveOthersAt(count int32) intent.Resolution {
	others := intent.Unset(v1alpha1.IntentUndo).Apply(s.intents.ServiceScale.Spec)
	return intent.ResolveUnderAutoscaler(others, s.view.Now(), count)
}

// writeBack reverses a change with no intent.
func (s *subject) writeBack(size plan.Size) decision {
	if s.change.bounds == nil && !s.isWithinBounds(size.Replicas) {
		message := fmt.Sprintf("%s allows %d to %d, and would change a count of %d at once. An intent moves its bounds",
			s.autoscaler.Title(), s.autoscaler.Min, s.autoscaler.Max, size.Replicas)
		return refuse(reasonOutOfBounds, message, s.command("set", "--adopt", "--pin", strconv.Itoa(int(size.Replicas))))
	}
	d := decision{method: writesBack, size: size}
	s.suggestEarlierCount(&d, size.Replicas)
	d.advice = cmp.Or(d.advice, s.describeNextDeploy(size))
	return d
}

// isWithinBounds reports whether no autoscaler rules a count out. At 0 an autoscaler is off.
func (s *subject) isWithinBounds(count int32) bool {
	if s.autoscaler == nil || count == 0 {
		return true
	}
	return s.autoscaler.Min <= count && count <= s.autoscaler.Max
}

// setIntent reverses a manifest's change.
func (s *subject) setIntent(size plan.Size) decision {
	live := s.workload.Replicas
	in := v1alpha1.Intent{Reason: cmp.Or(s.Reason, "reverses a deploy by "+s.change.Writer.Describe())}
	if s.Lifetime > 0 {
		in.ExpiresAt = intent.ExpiryAfter(s.view.Now(), s.Lifetime)
	}
	if s.change.bounds != nil && s.needsBounds(size) {
		in.Bounds = boundsOf(size)
	}
	// The floor or the cap is what the hold keeps through deploys.
	switch {
	case size.Replicas > live:
		in.AtLeast = new(size.Replicas)
	case in.Bounds == nil:
		in.AtMost = new(size.Replicas)
	case s.wereBoundsOnlyRaised(in.Bounds):
		in.AtMost = new(in.Bounds.Max)
	default:
		in.AtLeast = new(max(in.Bounds.Min, s.floorOfOlderUndo()))
	}
	missesLowerCount := s.To != nil && *s.To < live && !ptr.Equal(in.AtMost, s.To)
	if missesLowerCount {
		const message = "within the earlier bounds its autoscaler chooses the count, so leave out --to. For a lower count, set a cap"
		return refuse(reasonByTool, message, s.command("set", "--adopt", "--intent", "oncall", "--at-most", history.Count(s.To)))
	}
	repair := workload.Repair{From: size.Replicas, To: ptr.Deref(s.change.to, live), By: s.change.Writer.Describe()}
	return decision{method: setsIntent, size: size, intent: in, repair: repair, advice: s.describeCorrection(size, in)}
}

// needsBounds reports whether an intent needs bounds to give a size. A floor alone will do if the own bounds are no lower.
func (s *subject) needsBounds(size plan.Size) bool {
	isFloorEnough := size.Replicas > s.workload.Replicas && s.wereBoundsOnlyRaised(boundsOf(size))
	return !isFloorEnough
}

// wereBoundsOnlyRaised reports whether neither of the autoscaler's own bounds is below an earlier one.
func (s *subject) wereBoundsOnlyRaised(earlier *v1alpha1.AutoscalerBounds) bool {
	own := bounds.OwnRange(s.view, s.autoscaler)
	return own.Min >= earlier.Min && own.Max >= earlier.Max
}

func (s *subject) hasUndoIntent() bool {
	if s.intents == nil {
		return false
	}
	_, isInForce := intent.Requested(s.intents.ServiceScale.Spec, s.view.Now())[v1alpha1.IntentUndo]
	return isInForce
}

// floorOfOlderUndo returns the floor of the intent undo that a new one replaces, or 0.
func (s *subject) floorOfOlderUndo() int32 {
	if !s.hasUndoIntent() {
		return 0
	}
	return ptr.Deref(s.intents.ServiceScale.Spec.Intents[v1alpha1.IntentUndo].AtLeast, 0)
}

func refuse(reason, message, fix string) decision {
	refusal := plan.Failed(reason, message)
	refusal.Fix = fix
	return decision{refusal: &refusal}
}

func (s *subject) command(verb string, flags ...string) string {
	return s.view.Origin().PluginCommand(verb, s.workload.Ref, flags...)
}

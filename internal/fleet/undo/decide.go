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
	if request.CoversDrop && past.drop != nil {
		request.To = &past.drop.From
	}
	s := newSubject(view, w, request, permissions)
	s.change = s.findChange(past)
	if s.change == nil {
		return s.refuseForLackOfRecord("no change of its size is on record for the last hour")
	}
	d := s.reverse()
	d.happened = s.describeChange()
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

// reverse decides by the kind of writer that made the change.
func (s *subject) reverse() decision {
	switch s.change.role {
	case writer.RoleIntent:
		return s.refuseChangeOfIntent()
	case writer.RoleAutoscaler:
		return refuse(reasonByTool, "its autoscaler chose that count, and would choose it again. Set a floor instead", s.commandToSetFloor())
	case writer.RoleTool:
		return refuse(reasonByTool, "that tool is doing its job, and would do it again. Change the size there", s.command("explain"))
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
	switch {
	case s.isGivenByIntents(size):
		return decision{method: reconciles, advice: "its intents give the earlier size, so it gets that again"}
	case s.change.role == writer.RoleManifest:
		return s.setIntent(size)
	}
	return s.writeBack(size)
}

// isReversed reports whether the workload has as much as the change took, or has lost what it added.
func (s *subject) isReversed(size plan.Size) bool {
	live := s.workload.Replicas
	isHeldByUndo := s.hasUndoIntent() && !s.intents.IsOutOfSync(s.workload)
	if s.To == nil && isHeldByUndo && s.change.role == writer.RoleManifest {
		return true
	}
	hasBounds := s.change.bounds == nil || s.autoscaler.Bounds.Equal(size.Bounds)
	return hasBounds && size.Replicas == live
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
	shrinks := size.Replicas < s.workload.Replicas
	previous := lastChange(s.change.earlier)
	repeatsDrop := shrinks && s.To == nil && previous != nil && previous.isDrop() && drop.IsHalved(*previous.from, size.Replicas)
	var why string
	switch {
	case s.intents != nil && s.intents.SetBy == owners.BreakGlass:
		why = "that was a break-glass write"
	case repeatsDrop:
		why = "that repaired a drop, in which " + previous.describe()
	case shrinks && s.IsOneOfSeveral:
		why = fmt.Sprintf("it would shrink to %d, and the command covers several clusters", size.Replicas)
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

// writeBack reverses a person's change.
func (s *subject) writeBack(size plan.Size) decision {
	if s.Lifetime > 0 || s.permissions.Defer {
		const message = "the earlier size is written back with no intent, so leave out --for and --reconcile=false"
		return refuse(reasonNoIntent, message, "")
	}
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
	switch {
	case s.change.bounds != nil:
		s.limitToBounds(&in, size)
	case size.Replicas > live:
		in.AtLeast = new(size.Replicas)
	default:
		in.AtMost = new(size.Replicas)
	}
	repair := workload.Repair{From: size.Replicas, To: ptr.Deref(s.change.to, live), By: s.change.Writer.Describe()}
	return decision{method: setsIntent, size: size, intent: in, repair: repair, advice: s.describeCorrection(size)}
}

// limitToBounds makes an intent give the autoscaler its earlier bounds. Its floor or cap is what the hold keeps through deploys.
func (s *subject) limitToBounds(in *v1alpha1.Intent, size plan.Size) {
	minimum, maximum := size.Bounds.Range(workload.KindOf(size.Autoscaler))
	in.Bounds = &v1alpha1.AutoscalerBounds{Min: minimum, Max: maximum}
	wereOnlyRaised := s.autoscaler.Min >= minimum && s.autoscaler.Max >= maximum
	switch {
	case size.Replicas > s.workload.Replicas:
		in.AtLeast = new(size.Replicas)
	case wereOnlyRaised:
		in.AtMost = new(maximum)
	default:
		in.AtLeast = new(minimum)
	}
}

func (s *subject) hasUndoIntent() bool {
	if s.intents == nil {
		return false
	}
	_, isInForce := intent.Requested(s.intents.ServiceScale.Spec, s.view.Now())[v1alpha1.IntentUndo]
	return isInForce
}

func refuse(reason, message, fix string) decision {
	refusal := plan.Failed(reason, message)
	refusal.Fix = fix
	return decision{refusal: &refusal}
}

func (s *subject) command(verb string, flags ...string) string {
	return s.view.Origin().PluginCommand(verb, s.workload.Ref, flags...)
}

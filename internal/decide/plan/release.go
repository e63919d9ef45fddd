package plan

import (
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Release takes a workload out from under its ServiceScale.
type Release struct {
	// Restart, if set, ends the reconciler's own stop first, while the size to return to is still on record.
	Restart *Edit
	// EndsLeftoverStop reports a stop whose ServiceScale has been deleted.
	EndsLeftoverStop bool
	// Autoscalers are to be pointed back at the workload.
	Autoscalers []*workload.Autoscaler
	// Restores are the HPAs and ScaledObjects that get their own bounds back, or may have to.
	Restores []*workload.Autoscaler
	// Writes is false if there is neither a ServiceScale nor an annotation to remove.
	Writes bool
	// Result has notes that are true only once it has been carried out.
	Result Result
}

// NewRelease plans a release. stored is nil for a workload that has only its annotations left.
func NewRelease(view *inventory.Inventory, ref workload.Ref, stored *workload.ServiceScale, opts Options) (*Release, error) {
	r := &Release{Result: NewResult(view, ref)}
	if r.Writes = stored != nil || HasLeftovers(view, ref); !r.Writes {
		r.Result.Note("it has no ServiceScale")
		return r, nil
	}
	if stored != nil {
		if err := checkReleasable(view, stored); err != nil {
			return nil, err
		}
	}
	if refusal := r.planSize(view, ref, stored, opts); refusal != nil {
		r.Writes = false
		r.Result.Skip(refusal)
		return r, nil
	}
	for _, holder := range r.Restores {
		if err := describeRestore(&r.Result, holder, &opts); err != nil {
			return nil, err
		}
	}
	if stored != nil {
		r.describeDeletion(view, stored, &opts)
	}
	released := opts.tense("released", "it would be released")
	if ptr.Equal(r.Result.From, r.Result.To) {
		r.Result.Note(released + " at its present size")
	} else {
		r.Result.Outcome = OutcomeScaled
		r.Result.Note(released + " and started, since nothing else would end its stop")
	}
	if opts.DryRun {
		r.Result.Outcome = OutcomePlanned
	}
	return r, nil
}

// planSize works out the size that the release leaves, and returns the reason to withhold it, if there is one.
func (r *Release) planSize(view *inventory.Inventory, ref workload.Ref, stored *workload.ServiceScale, opts Options) *Progress {
	w := view.Workload(ref)
	for _, a := range view.AutoscalersOf(ref) {
		holder := bounds.BoundsObjectOf(view, a)
		if holder == nil {
			continue
		}
		r.Restores = append(r.Restores, holder)
		if harm := describeDataLossOfRelease(view, w, holder, stored); harm != "" && !opts.AllowDataLoss {
			return new(Failed(ReasonDataLoss, "not released, because "+harm+"; to go ahead, run release with "+flagAllowDataLoss))
		}
		if count, restarts := bounds.Restart(holder, w); restarts {
			r.Result.To = &count
		}
	}
	if stored == nil {
		return r.planStart(view, w)
	}
	if !New(view, stored, opts).holdsOwnStop() {
		return nil
	}
	restart := &Edit{Edit: intent.Unset(intent.Temporary(stored.Spec)...), Before: stored, Writer: "release", view: view, opts: opts}
	restart.IfUnchanged = true
	restart.After = stored.WithEdit(restart.Edit)
	restart.Result = r.Result
	p := restart.Plan(restart.After)
	if p.Blocker != nil && (p.Resolution.Err != nil || p.Count() > 0) {
		refusal := *p.Blocker
		refusal.Message = "not released, because it would stay at 0: " + refusal.Message
		return &refusal
	}
	if p.Count() > 0 {
		r.Restart = restart
		r.Result.To = new(p.Count())
	}
	return nil
}

// planStart ends a stop that has outlasted its ServiceScale.
func (r *Release) planStart(view *inventory.Inventory, w *workload.Workload) *Progress {
	size, isStopped := owners.LeftStopped(w)
	if !isStopped || !ptr.Equal(r.Result.From, r.Result.To) {
		return nil
	}
	if size == nil {
		const message = "not released, because it would stay at 0, and the size from before its stop is not on record; scale it with kubectl first"
		return new(Failed(ReasonNoBaseline, message).withFix(view.Origin().PluginCommand("history", w.Ref)))
	}
	r.EndsLeftoverStop = true
	r.Result.To = size
	return nil
}

// holdsOwnStop reports a 0 that is the reconciler's to end.
func (p *Plan) holdsOwnStop() bool {
	if p.BoundsPlan != nil {
		return p.BoundsPlan.IsStopped()
	}
	return p.Target != nil && p.Target.Replicas == 0 && p.SetBy == owners.Reconciler && !p.AtRest
}

func (r *Release) describeDeletion(view *inventory.Inventory, stored *workload.ServiceScale, opts *Options) {
	r.Result.Intents = view
	r.Result.Warn(describeWayBack(view, stored, r.Restart != nil))
	if isInChart(stored) {
		r.Result.Warn("ServiceScale " + stored.Name + " is in a chart, so the next Helm upgrade creates it again; take it out of the chart")
	}
	r.Autoscalers = view.Autoscalers(stored.Ref)
	for _, a := range r.Autoscalers {
		noteRepointed(&r.Result, a, stored.Target(), stored.Spec.TargetRef.APIVersion, opts)
	}
}

// HasLeftovers reports the marks that a release removes, on the workload or its autoscaler.
func HasLeftovers(view *inventory.Inventory, ref workload.Ref) bool {
	w := view.Workload(ref)
	return w != nil && w.HasMarks() && !w.IsRevision() || len(bounds.Recorded(view, view.Autoscalers(ref))) > 0
}

func describeRestore(r *Result, holder *workload.Autoscaler, opts *Options) error {
	write, err := bounds.Restore(holder)
	if write == nil {
		return err
	}
	if write.Record != nil {
		r.Note(fmt.Sprintf("%s %s its own bounds of %s again", holder.Title(), opts.tense("has", "would have"), bounds.OwnRange(holder)))
	}
	warnOfIdle(r, write, opts)
	return nil
}

func checkReleasable(view *inventory.Inventory, stored *workload.ServiceScale) error {
	if all := view.ServiceScales(stored.Target()); len(all) > 1 {
		return fmt.Errorf("ServiceScale %s targets it too and would take over; delete that first, after a look at its intents: %s",
			all[1].Name, view.Origin().Command(stored.Namespace, "get", all[1].String(), "-o", "yaml"))
	}
	for _, a := range bounds.Autoscalers(view, stored.Ref) {
		if !tools.CanRepoint(a) {
			return fmt.Errorf("%s targets the ServiceScale, and would stop scaling without it; first set its spec.scaleTargetRef to %s",
				a.Title(), workload.DescribeTarget(stored.Spec.TargetRef))
		}
	}
	if d := bounds.Decide(view, stored, view.Now()); d.Unread != nil {
		return fmt.Errorf("its autoscaler could not get its own bounds back, because %s could not be read", d.Unread.Resource)
	}
	_, autoscaled := stored.Spec.Intents[v1alpha1.IntentAutoscaler]
	if why, unread := view.WhyUnread(workload.HPAKind); unread && autoscaled {
		return fmt.Errorf("its HPA could not be pointed back, because HPAs could not be read: %s", why)
	}
	return nil
}

// describeWayBack is empty unless a temporary intent is in force, or its count still
// is. The ServiceScale is then the only record of the steady size.
func describeWayBack(view *inventory.Inventory, stored *workload.ServiceScale, restarts bool) string {
	var all []string
	temporary := intent.Temporary(stored.Spec)
	inForce := false
	d := bounds.Decide(view, stored, view.Now())
	for _, step := range d.Resolution.Steps {
		all = append(all, fmt.Sprintf("%s (%s)", step.Name, intent.Describe(step.Intent)))
		if step.Result != nil && slices.Contains(temporary, step.Name) {
			inForce = true
		}
	}
	if d.BoundsPlan != nil || d.ConflictingAutoscalers != nil || d.AtRest || restarts {
		// The size needs no way back: it is, or is about to be, the one that its owners ask for.
		if inForce {
			return "releasing deletes the intents " + text.List(all)
		}
		return ""
	}
	warning := "releasing deletes the intents " + text.List(all) + ", and nothing will return it to its steady size"
	p := New(view, stored, Options{})
	w := p.Target
	steady := intent.ResolveLasting(p.followedSpec(), view.Now())
	differs := w != nil && steady.Err == nil && steady.Count != w.Replicas
	if !inForce && (!differs || p.WasSetByOther()) {
		return ""
	}
	if !differs {
		return warning
	}
	restore := []string{"scale", workload.Arg(w.Ref), fmt.Sprint("--current-replicas=", w.Replicas), fmt.Sprint("--replicas=", steady.Count)}
	if w.DeletesClaims && steady.Count < w.Replicas {
		warning, restore = warning+"; "+dataLoss(w.Replicas, steady.Count), append(restore, "--dry-run=server")
	}
	return fmt.Sprintf("%s; to restore the size of %d, run: %s", warning, steady.Count, view.Origin().Command(w.Namespace, restore...))
}

// MayHaveWriteUnderWay reports intents that no reconcile had completed when their ServiceScale was deleted.
// released may be nil.
func MayHaveWriteUnderWay(released *workload.ServiceScale) bool {
	if released == nil || released.Autoscaled() != nil {
		return false
	}
	return released.Status.ObservedGeneration < released.Generation
}

package plan

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Release takes a workload out from under its ServiceScale.
type Release struct {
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
	r, w := &Release{Result: NewResult(view, ref)}, view.Workload(ref)
	if r.Writes = stored != nil || HasLeftovers(view, ref); !r.Writes {
		r.Result.Note("it has no ServiceScale")
		return r, nil
	}
	for _, a := range view.AutoscalersOf(ref) {
		if holder := bounds.HolderOf(view, a); holder != nil {
			r.Restores = append(r.Restores, holder)
			if err := describeRestore(&r.Result, holder, &opts); err != nil {
				return nil, err
			}
			warnOfStop(&r.Result, view, holder, w, stored)
		}
	}
	if stored != nil {
		if err := checkReleasable(view, stored); err != nil {
			return nil, err
		}
		r.Result.Intents, r.Autoscalers = view, view.Autoscalers(stored.Ref)
		r.Result.Warn(describeWayBack(view, stored))
		if isInChart(stored) {
			r.Result.Warn("ServiceScale " + stored.Name + " is in a chart, so the next Helm upgrade creates it again; take it out of the chart")
		}
		for _, a := range r.Autoscalers {
			noteRepointed(&r.Result, a, ref, stored.Spec.TargetRef.APIVersion, &opts)
		}
	}
	r.Result.Note(opts.tense("released", "it would be released") + " at its present size")
	if opts.DryRun {
		r.Result.Outcome = OutcomePlanned
	}
	return r, nil
}

// HasLeftovers reports the annotations that a release removes, on the workload or its autoscaler.
func HasLeftovers(view *inventory.Inventory, ref workload.Ref) bool {
	w := view.Workload(ref)
	return w != nil && w.AppliedAnnotations() != workload.AppliedAnnotations{} || len(bounds.Recorded(view, view.Autoscalers(ref))) > 0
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

// warnOfStop also asks the ServiceScale, which may be nil, since an HPA that was replaced has no record.
func warnOfStop(r *Result, view *inventory.Inventory, holder *workload.Autoscaler, w *workload.Workload, stored *workload.ServiceScale) {
	record, _ := holder.Record()
	stopped := record != nil && record.StoppedFrom != nil
	if !stopped && stored != nil {
		s := bounds.Decide(view, stored, view.Now()).Steering
		stopped = s != nil && s.IsStopped()
	}
	if stopped && w != nil && w.Replicas == 0 && holder.Is(workload.HPAKind) {
		start := view.Origin().Command(w.Namespace, "scale", workload.Arg(w.Ref), "--current-replicas=0", fmt.Sprint("--replicas=", max(bounds.OwnRange(holder).Min, 1)))
		r.Warn("it stays at 0, where " + holder.Title() + " is off; to start it, run: " + start)
	}
}

func checkReleasable(view *inventory.Inventory, stored *workload.ServiceScale) error {
	if all := view.ServiceScales(stored.Target()); len(all) > 1 {
		return fmt.Errorf("ServiceScale %s targets it too and would take over; delete that first, after a look at its intents: %s",
			all[1].Name, view.Origin().Command(stored.Namespace, "get", all[1].String(), "-o", "yaml"))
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
func describeWayBack(view *inventory.Inventory, stored *workload.ServiceScale) string {
	var all, temporary []string
	inForce := false
	d := bounds.Decide(view, stored, view.Now())
	for _, step := range d.Resolution.Steps {
		all = append(all, fmt.Sprintf("%s (%s)", step.Name, intent.Describe(step.Intent)))
		lasting := step.Name == v1alpha1.IntentAutoscaler || step.Name == v1alpha1.IntentSteady || step.Replicas != nil && step.Priority <= 0
		if !lasting || step.ExpiresAt != nil {
			temporary, inForce = append(temporary, step.Name), inForce || step.Result != nil
		}
	}
	if d.Steering != nil || d.Rivals != nil {
		// The autoscaler is the way back.
		if inForce {
			return "releasing deletes the intents " + text.List(all)
		}
		return ""
	}
	warning := "releasing deletes the intents " + text.List(all) + ", and nothing will return it to its steady size"
	w, steady := view.Workload(stored.Target()), intent.Resolve(intent.Unset(temporary...).Apply(stored.Spec), view.Now())
	differs := w != nil && steady.Err == nil && steady.Count != w.Replicas
	if !inForce && (!differs || New(view, stored, Options{}).WasSetByOther()) {
		return ""
	} else if !differs {
		return warning
	}
	restore := []string{"scale", workload.Arg(w.Ref), fmt.Sprint("--current-replicas=", w.Replicas), fmt.Sprint("--replicas=", steady.Count)}
	if w.DeletesClaims && steady.Count < w.Replicas {
		warning, restore = warning+"; "+dataLoss(w.Replicas, steady.Count), append(restore, "--dry-run=server")
	}
	return fmt.Sprintf("%s; to restore the size of %d, run: %s", warning, steady.Count, view.Origin().Command(w.Namespace, restore...))
}

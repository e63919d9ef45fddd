package plan

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// reasonChanged says that a Direct write was withheld because its workload is no longer as it was seen. It is never stored.
const reasonChanged = "ChangedMeanwhile"

// Size is a count for a workload and, if Autoscaler is set, bounds for that HPA or ScaledObject.
type Size struct {
	Replicas   int32
	Autoscaler workload.Ref
	Bounds     workload.Bounds
}

// Direct is a write of a Size with no intent, such as a person makes with kubectl. It needs no ServiceScale.
type Direct struct {
	// Target is set if its count is to be written, and Autoscaler if its bounds are.
	Target     *workload.Workload
	Autoscaler *workload.Autoscaler
	// Result is Skipped if nothing may be written.
	Result Result
}

// NewDirect plans a write of a size that was chosen from the view seen. It withholds the write if the
// view current has another size than that, or if the write would do harm without permission.
func NewDirect(seen, current *inventory.Inventory, target workload.Ref, size Size, opts Options) *Direct {
	d := &Direct{Result: NewResult(seen, target)}
	if why := WhyUnscalable(current, target); why != "" {
		d.Result.Skip(new(Failed(ReasonTargetUnsupported, why)))
		return d
	}
	if what := whatChanged(seen, current, target, size); what != "" {
		history := current.Origin().PluginCommand("history", target)
		d.Result.Skip(new(Failed(reasonChanged, "nothing was written, because "+what).withFix(history)))
		return d
	}

	d.Result.To = new(size.Replicas)
	p := newPlanOfCount(current, target, size.Replicas, opts)
	// Where bounds are written back, the autoscaler may have changed the count meanwhile. Pods that it has added stay.
	hasGrownPastSize := p.shrinks() && p.Target.Replicas != seen.Workload(target).Replicas
	if hasGrownPastSize {
		d.Result.To = new(p.Target.Replicas)
	} else if p.Resizes() {
		if harms := p.findHarmsOfDirectWrite(); len(harms) > 0 {
			d.Result.Skip(new(refusalFor(harms, harms.Flags())))
			return d
		}
		d.Target = p.Target
		p.noteSideEffectsOfResize(&d.Result)
		warnOfRevertingTools(&d.Result, p.Target)
	}
	if autoscaler := autoscalerIn(current, size); autoscaler != nil && !autoscaler.Bounds.Equal(size.Bounds) {
		d.Autoscaler = autoscaler
		minimum, maximum := size.Bounds.Range(workload.KindOf(autoscaler.Ref))
		d.Result.Note(fmt.Sprintf("%s %s the bounds %d to %d", autoscaler.Title(), opts.tense("has", "would have"), minimum, maximum))
	}
	return d
}

// newPlanOfCount returns a plan with no ServiceScale, for the questions that depend only on the workload and a count.
func newPlanOfCount(view *inventory.Inventory, target workload.Ref, count int32, opts Options) *Plan {
	p := &Plan{View: view, Target: view.Workload(target), opts: opts}
	p.Resolution.Count = count
	if workload.MayDrift(target) {
		p.Diagnosis = drift.Diagnose(view, p.Target)
	}
	return p
}

func autoscalerIn(view *inventory.Inventory, size Size) *workload.Autoscaler {
	autoscaler, _ := view.Get(size.Autoscaler).(*workload.Autoscaler)
	return autoscaler
}

// whatChanged says how the size that is to be replaced differs between two views. It is empty if it does
// not, or if it has already become the wanted size, as after a write whose reply was lost.
func whatChanged(seen, current *inventory.Inventory, target workload.Ref, size Size) string {
	before := seen.Workload(target)
	now := current.Workload(target)
	if now == nil || now.UID != before.UID {
		return "it has just been deleted"
	}
	seenAutoscaler := autoscalerIn(seen, size)
	if seenAutoscaler == nil {
		if now.Replicas != before.Replicas && now.Replicas != size.Replicas {
			return fmt.Sprintf("its count has just changed from %d to %d", before.Replicas, now.Replicas)
		}
		return ""
	}
	autoscaler := autoscalerIn(current, size)
	if autoscaler == nil || autoscaler.UID != seenAutoscaler.UID {
		return seenAutoscaler.Title() + " has just been deleted"
	}
	if !autoscaler.Bounds.Equal(seenAutoscaler.Bounds) && !autoscaler.Bounds.Equal(size.Bounds) {
		return fmt.Sprintf("%s has just been given the bounds %d to %d", autoscaler.Title(), autoscaler.Min, autoscaler.Max)
	}
	return ""
}

// findHarmsOfDirectWrite returns each harm that the resize would do, and that the options do not permit.
// No intent is stored, so only the flags can give consent.
func (p *Plan) findHarmsOfDirectWrite() Harms {
	var harms Harms
	if downtime := p.describeDowntime(); downtime != "" && !p.opts.AllowDowntime {
		harms = append(harms, downtimeHarm(downtime))
	}
	if p.Target.DeletesClaims && p.shrinks() && !p.opts.AllowDataLoss {
		harms = append(harms, dataLossHarm(dataLoss(p.Target.Replicas, p.Count())))
	}
	return harms
}

// AfterDirect returns the plan by which a workload is followed after a Direct write of a count. Its LiveProgress
// says whether the pods are there. It has a Blocker if the workload is gone, or if someone has changed the count again.
func AfterDirect(view *inventory.Inventory, target workload.Ref, written int32) *Plan {
	w := view.Workload(target)
	if w == nil {
		return &Plan{View: view, Blocker: new(Failed(ReasonTargetMissing, target.String()+" was deleted"))}
	}
	p := newPlanOfCount(view, target, w.Replicas, Options{})
	isAutoscaled := len(view.AutoscalersOf(target)) > 0
	if w.Replicas != written && !isAutoscaled {
		message := fmt.Sprintf("%s has since set it to %d", p.lastWriter(), w.Replicas)
		p.Blocker = new(Failed(reasonChanged, message).withFix(p.command("history")))
	}
	return p
}

package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// After a drop from 20 to 3, the workload's owners ask for 3. An intent that takes it back to 20 lies over
// that 3, so its end would repeat the drop. The ServiceScale notes the repair, and that shrink is withheld.

// annotateRepair notes on the ServiceScale that the edit's intent repairs the change in the options, if it does.
func (e *Edit) annotateRepair() {
	if e.opts.Repairs == nil || len(e.changed) != 1 || e.IsWithheld() {
		return
	}
	repair := *e.opts.Repairs
	repair.Intent = slices.Collect(maps.Keys(e.changed))[0]
	after := resolve(e.view, e.After)
	endsDrop := after.Err == nil && !drop.IsHalved(repair.From, after.Count)
	// A stated steady is the new normal size, and is not meant to end.
	isOverride := repair.Intent != v1alpha1.IntentSteady
	if repair.Intent == v1alpha1.IntentUndo || endsDrop && isOverride {
		e.annotate(v1alpha1.RepairAnnotation, repair.String())
	}
}

// withholdIfDropRepeats withholds the removal of an intent if that would repeat a drop, so that the intent goes on
// protecting the workload. With permission, it has the edit forget the repair, so that a controller may shrink it too.
func (e *Edit) withholdIfDropRepeats() {
	if len(e.Unset) == 0 || e.After.Repair() == nil {
		return
	}
	harm := e.Plan(e.After).repeatedDropHarm()
	switch {
	case harm.Description == "":
	case e.opts.Overwrite:
		e.annotate(v1alpha1.RepairAnnotation, "")
	default:
		e.withhold(harm)
	}
}

// repeatedDropHarm returns the harm of a shrink that repeats a repaired drop. It has no description if there is none.
func (p *Plan) repeatedDropHarm() Harm {
	repair := p.ServiceScale.Repair()
	if repair == nil || !p.Resizes() || !p.shrinks() || !p.repeatsDrop(repair) {
		return Harm{}
	}
	harm := overwriteHarm(describeRepeatedDrop(repair))
	switch {
	case repair.Intent == v1alpha1.IntentUndo:
		harm.Remedy = "to keep its size, first correct its manifest and deploy that"
	case p.BoundsPlan != nil:
		harm.Remedy = "to keep its size, first raise the maximum of " + p.BoundsPlan.Autoscaler.Title()
	default:
		harm.Remedy = fmt.Sprintf("to keep %d, deploy that count first, or run release", p.Target.Replicas)
	}
	return harm
}

// repeatsDrop reports whether the plan's count is as low as a drop, only because the intent
// that repaired it has ended. A count that another intent asks for is no such repeat.
func (p *Plan) repeatsDrop(repair *workload.Repair) bool {
	spec := p.ServiceScale.Spec
	now := p.View.Now()
	_, isStillRepaired := intent.Requested(spec, now)[repair.Intent]
	if isStillRepaired || !isDropAgain(repair, p.Count()) {
		return false
	}
	hadItNotDropped := intent.Resolve(intent.WithOwnersAsking(spec, repair.From), now)
	if p.BoundsPlan != nil {
		hadItNotDropped = intent.ResolveUnderAutoscaler(spec, now, repair.From)
	}
	return hadItNotDropped.Count > p.Count()
}

// isDropAgain reports whether a repaired change was a drop, and a count is low enough to be that drop again.
func isDropAgain(repair *workload.Repair, count int32) bool {
	return drop.IsHalved(repair.From, repair.To) && drop.IsHalved(repair.From, count)
}

func describeRepeatedDrop(repair *workload.Repair) string {
	return fmt.Sprintf("that repeats the drop from %d to %d by %s, which intent %s repaired", repair.From, repair.To, repair.By, repair.Intent)
}

// describeDropOfRelease says which drop an autoscaler would repeat once a release gives it
// its own maximum back. It is empty if there is none. w and stored may be nil.
func describeDropOfRelease(
	view *inventory.Inventory, w *workload.Workload, boundsObject *workload.Autoscaler, stored *workload.ServiceScale,
) string {
	if w == nil || stored == nil {
		return ""
	}
	repair := stored.Repair()
	ownMax := bounds.OwnRange(view, boundsObject).Max
	if repair == nil || ownMax >= w.Replicas || !isDropAgain(repair, ownMax) {
		return ""
	}
	return fmt.Sprintf("%s gets its own maximum of %d back, and %s", boundsObject.Title(), ownMax, describeRepeatedDrop(repair))
}

// forgetsRepair reports whether the ServiceScale has come to rest with a repair still on record.
func (p *Plan) forgetsRepair() bool {
	return p.AtRest && p.isInCharge() && p.ServiceScale.Annotations[v1alpha1.RepairAnnotation] != ""
}

package plan

import (
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// checkDataLoss stops a spec before it is stored, where a controller would act on it without asking.
func (e *Edit) checkDataLoss(before, after *workload.ServiceScale) {
	was, will := intent.Resolution{Err: intent.ErrNoBaseline}, resolve(e.view, after)
	if before != nil {
		was = resolve(e.view, before)
	}
	wasSuspended := before != nil && before.Spec.Suspend
	if e.opts.AllowDataLoss || will.Err != nil || was.Err == nil && will.Count >= was.Count && (!wasSuspended || after.Spec.Suspend) {
		return
	}
	ref := after.Target()
	var harm string
	switch w := e.view.Workload(ref); {
	case w != nil && w.DeletesClaims && will.Count < w.Replicas:
		harm = dataLoss(w.Replicas, will.Count)
	case w != nil && w.DeletesClaims && was.Err == nil && !wasSuspended && w.AppliedAnnotations() != before.AnnotationsFor(was.Count):
		harm = fmt.Sprintf("it may be growing to %d, and %s", was.Count, dataLoss(was.Count, will.Count))
	case e.mayHaveUnreadClaims():
		harm = "the " + ref.Kind + " could not be read, so it is not known whether shrinking deletes its volume claims"
	default:
		return
	}
	e.Result.To, e.withholds = &will.Count, true
	e.Result.Skip(new(Failed(ReasonDataLoss, "nothing was written, because "+harm+"; to go ahead, run the same command with "+strings.Join(e.Needs(), " "))))
}

func (e *Edit) mayHaveUnreadClaims() bool {
	ref := e.After.Target()
	kind := workload.KindOf(ref)
	return e.view.Workload(ref) == nil && kind != nil && kind.HasClaimTemplates && e.view.Origin().Live && !e.view.IsKnownMissing(ref)
}

// GuardsClaims reports an edit that is known to delete no claim only beside the intents that were read.
func (e *Edit) GuardsClaims() bool {
	w := e.view.Workload(e.After.Target())
	return !e.opts.AllowDataLoss && (w != nil && w.DeletesClaims || e.mayHaveUnreadClaims())
}

// CheckClaimsAgain withholds the edit if, beside intents that were stored meanwhile, it deletes claims.
func (e *Edit) CheckClaimsAgain(stored *workload.ServiceScale) {
	e.checkDataLoss(stored, stored.WithSpec(WithFailovers(stored, e.Edit, e.view.Now()).Apply(stored.Spec)))
	if w := e.view.Workload(stored.Target()); e.withholds && w != nil {
		e.Result.From = new(w.Replicas)
	}
}

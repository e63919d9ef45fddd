package controller

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
)

// parallelRepairs is small because each repair may start a rollout.
const parallelRepairs = 4

func (t *term) healPeriodically(ctx context.Context) {
	if t.Heal == HealNone {
		return
	}
	for ctx.Err() == nil {
		t.healOnce(ctx)
		cluster.Sleep(ctx, t.HealInterval)
	}
}

// healOnce repairs each drifted workload that the healer covers.
func (t *term) healOnce(ctx context.Context) {
	drifted := map[workload.Ref]bool{}
	t.mirror.Read(func(inv *inventory.Inventory) {
		for w := range inventory.Each[*workload.Workload](inv) {
			isCovered := workload.MayDrift(w.Ref) && t.heals(inv, w.Ref)
			if isCovered && drift.Diagnose(inv, w).NeedsRepair() {
				drifted[w.Ref] = true
			}
		}
	})
	t.reportedRepairs.keepOnly(drifted)
	parallel.Each(parallelRepairs, slices.Collect(maps.Keys(drifted)), func(ref workload.Ref) {
		if ctx.Err() == nil && t.holdsLease() {
			t.repair(ctx, ref)
		}
	})
}

// heals reports whether the healer covers a workload. It never covers a suspended one,
// and so covers none while the ServiceScales have not been listed.
func (o *Options) heals(inv *inventory.Inventory, deployment workload.Ref) bool {
	if o.Heal == HealNone || !o.owns(inv, deployment) || !inv.WasListed(workload.ServiceScaleKind) {
		return false
	}
	if serviceScale := inv.ServiceScale(deployment); serviceScale != nil {
		return !serviceScale.Spec.Suspend
	}
	return o.Heal == HealAll
}

// repair heals one workload. It plans from the mirror first, so that a withheld repair costs no request.
func (t *term) repair(ctx context.Context, deployment workload.Ref) {
	view := t.view(deployment)
	// A ServiceScale that could not be read may suspend the workload.
	_, isUnread := view.WhyUnread(workload.ServiceScaleKind)
	if isUnread || !t.heals(view, deployment) {
		return
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()
	for _, repair := range heal.Plan(view, heal.Options{}) {
		if repair.Outcome == heal.Planned && !t.Shadow {
			repair = heal.Apply(ctx, t.client, deployment, heal.Options{})
		}
		t.reportRepair(deployment, &repair)
	}
}

// reportRepair logs and counts a repair. One that is withheld or only planned comes up
// again at each pass, so it is reported only when its message changes.
func (t *term) reportRepair(deployment workload.Ref, repair *heal.Repair) {
	wasNeedless := repair.Outcome == heal.Skipped && len(repair.Patches) == 0
	if wasNeedless || errors.Is(repair.Err, context.Canceled) {
		return
	}
	willRecur := repair.Outcome == heal.Skipped || repair.Outcome == heal.Planned
	if willRecur && !t.reportedRepairs.recordIfNew(deployment, repair.Message) {
		return
	}
	t.metrics.repairs.WithLabelValues(string(repair.Outcome)).Inc()
	log := t.logAbout(deployment).With("drift", string(repair.Drift), "message", repair.Message)
	switch repair.Outcome {
	case heal.Healed:
		log.Info("Healed")
	case heal.Planned:
		log.Info("Would heal")
	case heal.Skipped:
		log.Warn("Withheld a repair")
	case heal.Failed:
		log.Error("Cannot heal")
	}
}

package apply

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// IsSettled reports whether the snapshot leaves Reconcile nothing to write: no
// count, no repair and no status. It sends no request, so a caller that follows
// the cluster, and looks again after each change, costs nothing at rest.
func IsSettled(seen *snapshot.Snapshot, ref snapshot.Ref, opts Options) bool {
	view := (*inventory.Inventory)(seen)
	scale := view.ServiceScale(workload.Ref(ref))
	if scale == nil || scale.CheckUnderstood() != nil {
		return false
	}
	p := newPlan(view, scale, opts)
	if p.target == nil && p.obstacle == nil || p.writes() || p.mayLeaveDrift() && (p.hasUnverifiedResize() || !view.Covers(workload.ReplicaSet)) {
		return false
	}
	return equality.Semantic.DeepEqual(p.status(p.judge()), scale.Status)
}

// backOff withholds only a count that was already written for this generation,
// so a new intent or an expiry still takes effect. A rival may erase the
// annotations, and the status may lag, so either will do as the record.
func (p *plan) backOff(fight string) *obstacle {
	status := p.scale.Status
	reported := status.ObservedGeneration == p.scale.Generation && status.DesiredReplicas != nil && *status.DesiredReplicas == p.count()
	if fight == "" || !reported && p.target.Stamp() != p.scale.StampFor(p.count()) {
		return nil
	}
	return &obstacle{reasonWritersFighting, fmt.Sprintf("%s; it is put back to %d only after a pause; have the other writer set an intent, and see: %s",
		fight, p.count(), p.command("explain"))}
}

package controller

import (
	"time"

	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// The queue's priorities. A count to write goes before any status, so neither a
// start among thousands of ServiceScales nor a failover's pods delay an intent.
const (
	priorityBacklog = iota - 1
	priorityStatus
	priorityCount
)

// enqueueAll queues every adopted workload as backlog, and every one that a deleted ServiceScale has left its marks on.
func (t *term) enqueueAll(inv *inventory.Inventory) {
	for serviceScale := range inventory.Each[*workload.ServiceScale](inv) {
		t.enqueueIfAdopted(inv, serviceScale.Target(), priorityBacklog)
	}
	for autoscaler := range inventory.Each[*workload.Autoscaler](inv) {
		t.enqueueIfOrphaned(inv, autoscaler)
	}
	for w := range inventory.Each[*workload.Workload](inv) {
		t.enqueueIfLeftLabelled(inv, w)
	}
}

// enqueueIfLeftLabelled queues a workload that is held or guarded for a ServiceScale that is gone.
func (t *term) enqueueIfLeftLabelled(inv *inventory.Inventory, w *workload.Workload) {
	if w.IsHeldOrGuarded() && inv.ServiceScale(w.Ref) == nil {
		t.enqueue(w.Ref, priorityStatus)
	}
}

// enqueueAffected queues the workloads that a change of an object may concern. The object may be nil.
func (t *term) enqueueAffected(inv *inventory.Inventory, object workload.Object) {
	switch object := object.(type) {
	case *workload.ServiceScale:
		// The workload is queued even if it has no ServiceScale left, so that it is forgotten.
		t.enqueue(object.Target(), t.priority(inv, object.Target(), priorityStatus))
	case *inventory.Undecodable:
		t.enqueueIfAdopted(inv, object.Ref, priorityStatus)
		t.enqueueIfAdopted(inv, object.Target, priorityStatus)
	case *workload.Autoscaler:
		if serviceScale := inv.ServiceScale(object.Target); serviceScale != nil {
			t.enqueueIfAdopted(inv, serviceScale.Target(), priorityStatus)
		}
		t.enqueueIfOrphaned(inv, object)
	case *workload.Workload:
		t.enqueueIfAdopted(inv, object.Ref, priorityStatus)
		t.enqueueIfLeftLabelled(inv, object)
		if attached, ok := inventory.AttachedTo(object); ok {
			t.enqueueIfAdopted(inv, attached, priorityStatus)
		}
	}
}

// enqueueIfOrphaned queues an autoscaler's target if its bounds were moved by a ServiceScale that is gone.
func (t *term) enqueueIfOrphaned(inv *inventory.Inventory, autoscaler *workload.Autoscaler) {
	if autoscaler.HasRecord() && inv.ServiceScale(autoscaler.Target) == nil {
		t.enqueue(autoscaler.Target, priorityCount)
	}
}

func (t *term) enqueueIfAdopted(inv *inventory.Inventory, target workload.Ref, usualPriority int) {
	if inv.ServiceScale(target) != nil {
		t.enqueue(target, t.priority(inv, target, usualPriority))
	}
}

func (t *term) enqueue(target workload.Ref, priority int) {
	t.queue.AddWithOpts(priorityqueue.AddOpts{Priority: &priority}, target)
}

// priority returns priorityCount for a workload that has a count to write, and the usual priority for any other.
func (t *term) priority(inv *inventory.Inventory, target workload.Ref, usual int) int {
	if isOutOfSync(inv, target, t.client.Now()) {
		return priorityCount
	}
	return usual
}

// isOutOfSync reports whether a workload's count or bounds differ from what its intents give.
func isOutOfSync(inv *inventory.Inventory, target workload.Ref, now time.Time) bool {
	w := inv.Workload(target)
	serviceScale := inv.ServiceScale(target)
	if w == nil || serviceScale == nil || serviceScale.Spec.Suspend {
		return false
	}
	decision := bounds.Decide(inv, serviceScale, now)
	return decision.IsOutOfSync(w)
}

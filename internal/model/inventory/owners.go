package inventory

import (
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Owns reports whether a pod that matches a workload's selector is its own, rather than that of another
// workload with the same labels. It returns true in doubt, as when the pod's ReplicaSet was not read.
func (inv *Inventory) Owns(w *workload.Workload, pod *workload.Pod) bool {
	if workload.KindOf(w.Ref) == nil {
		// An operator may run its pods through workloads of its own.
		return true
	}
	isInReplicaSet := pod.Controller != nil && workload.ReplicaSet.Matches(pod.Controller.Ref)
	if w.HasReplicaSets() && isInReplicaSet {
		replicaSet := inv.Workload(pod.Controller.Ref)
		return replicaSet == nil || replicaSet.IsControlledBy(&w.Meta)
	}
	return pod.IsControlledBy(&w.Meta)
}

// WorkloadBehind returns the workload that an autoscaler targets, or that runs a pod or a revision.
// That workload may not have been read. For any other object it returns ref itself.
func (inv *Inventory) WorkloadBehind(ref workload.Ref) workload.Ref {
	switch object := inv.objects[ref].(type) {
	case *workload.Autoscaler:
		if serviceScale, ok := inv.objects[object.Target].(*workload.ServiceScale); ok {
			return serviceScale.Target()
		}
		return object.Target
	case *workload.Pod:
		if object.Controller != nil {
			return inv.WorkloadRunning(object)
		}
	case *workload.Workload:
		if object.IsRevision() && inv.Workload(object.Controller.Ref) != nil {
			return object.Controller.Ref
		}
	}
	return ref
}

// WorkloadRunning returns the workload behind a pod that has a controller, or that controller if no more is known.
func (inv *Inventory) WorkloadRunning(pod *workload.Pod) workload.Ref {
	controller := pod.Controller.Ref
	if inv.Workload(controller) != nil {
		return inv.WorkloadBehind(controller)
	}
	if workload.ReplicaSet.Matches(controller) {
		if owner := inv.guessOwnerOfReplicaSet(controller, pod); owner != nil {
			return owner.Ref
		}
	}
	return controller
}

// guessOwnerOfReplicaSet returns the likely owner of a pod's ReplicaSet that was not read, or nil.
// A revision is named "<owner>-<hash>", and its owner selects the pod.
func (inv *Inventory) guessOwnerOfReplicaSet(replicaSet workload.Ref, pod *workload.Pod) *workload.Workload {
	lastDash := strings.LastIndex(replicaSet.Name, "-")
	if lastDash <= 0 {
		return nil
	}
	ownerName := replicaSet.Name[:lastDash]
	for _, kind := range workload.Kinds() {
		candidate := inv.Workload(kind.Ref(replicaSet.Namespace, ownerName))
		if candidate != nil && kind.HasReplicaSets && inv.mayRun(candidate, pod) {
			return candidate
		}
	}
	return nil
}

// mayRun reports whether a pod can be a workload's. A Rollout often has the name and
// the selector of the Deployment in its workloadRef, so only Argo's label tells their pods apart.
func (inv *Inventory) mayRun(w *workload.Workload, pod *workload.Pod) bool {
	belongsToRollout := len(inv.RolloutsReferencing(w.Ref)) > 0 && pod.Labels.Has(workload.RolloutHashLabel)
	return !belongsToRollout && w.Selector().Matches(pod.Labels)
}

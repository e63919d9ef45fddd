package plan

import (
	"strconv"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/internal/writer"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// WasSetByOther reports whether the count differs from what the last reconcile
// left. No one record is enough: "rollout undo" restores old annotations, the
// status may lag the target, and managedFields can be erased.
func (p *Plan) WasSetByOther() bool {
	if p.wasSetByReconciler() {
		return false
	}
	status := p.ServiceScale.Status
	generation, stamped := p.stampedGeneration()
	// A reconcile that met a blocker wrote no stamp. After any other, one from
	// an earlier generation was restored and says nothing of the last write.
	unwritten := status.WorkflowStatus == v1alpha1.WorkflowFailed && p.StoredReason() != ReasonOverwrite
	restored := generation < status.ObservedGeneration && !unwritten
	if written, ok := workload.ParseCount(p.Target.Stamp().Replicas); stamped && !restored && ok && written == p.Target.Replicas {
		return false
	}
	if status.DesiredReplicas == nil {
		return stamped
	}
	return *status.DesiredReplicas != p.Target.Replicas || generation > status.ObservedGeneration
}

// stampedGeneration is not ok unless the target's stamp is this ServiceScale's.
func (p *Plan) stampedGeneration() (generation int64, ok bool) {
	uid, number, _ := strings.Cut(p.Target.Stamp().Generation, "/")
	generation, err := strconv.ParseInt(number, 10, 64)
	if err != nil || uid == "" || uid != string(p.ServiceScale.UID) {
		return 0, false
	}
	return generation, true
}

func (p *Plan) wasSetByReconciler() bool {
	claim, ok := writer.LastClaim(p.Target)
	return ok && claim.Manager == v1alpha1.FieldManager
}

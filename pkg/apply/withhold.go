package apply

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/drift"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/internal/writer"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// findReasonToWithhold names every harm of a resize at once, so that one more
// command is enough to go ahead.
func (p *plan) findReasonToWithhold(opts Options) *obstacle {
	var withheld *obstacle
	var harms, flags []string
	withhold := func(reason, flag, harm string) {
		if withheld == nil {
			withheld = &obstacle{reason: reason}
		}
		harms, flags = append(harms, harm), append(flags, flag)
	}
	from, shrinks := p.target.Replicas, p.count() < p.target.Replicas
	if !opts.AllowDowntime && p.diagnosis.Downtime {
		withhold(reasonDowntime, "--allow-downtime",
			"a resize releases its stuck rollout ("+p.diagnosis.Waiting+"), which with strategy Recreate stops every pod")
	} else if !opts.AllowDowntime && p.diagnosis.Verdict == drift.Unknown && p.target.Strategy.Recreate {
		withhold(reasonDowntime, "--allow-downtime", "without its ReplicaSets it is not known whether a resize releases a Recreate rollout")
	}
	// A workload that was created at 0 was not stopped by anyone.
	starts := from == 0 && p.target.Generation != 1
	if !opts.Overwrite && (shrinks && !opts.Enforce || starts) && p.wasSetByOther() {
		withhold(reasonOverwrite, "--overwrite",
			fmt.Sprintf("%s set it to %d since the last reconcile", writer.Last(p.view, p.target).Describe(), from))
	}
	if !opts.AllowDataLoss && shrinks && p.target.DeletesClaims {
		withhold(reasonDataLoss, "--allow-data-loss", dataLoss(from, p.count()))
	}
	switch {
	case withheld == nil:
	case opts.DryRun != DryRunNone:
		// "apply" would act on the stored intents, not on the ones being tried.
		withheld.message = fmt.Sprintf("it would not be scaled to %d, because %s; to go ahead, add %s",
			p.count(), strings.Join(harms, ", and "), strings.Join(flags, " "))
	default:
		withheld.message = fmt.Sprintf("not scaled to %d, because %s; to preview going ahead, run: %s",
			p.count(), strings.Join(harms, ", and "), p.command("apply", flags...))
	}
	return withheld
}

func dataLoss(from, to int32) string {
	return fmt.Sprintf("shrinking from %d to %d deletes the volume claims of the pods that go", from, to)
}

// wasSetByOther reports whether the count differs from what the last reconcile
// left. No one record is enough: "rollout undo" restores old annotations, the
// status may lag the target, and managedFields can be erased.
func (p *plan) wasSetByOther() bool {
	if p.wasSetByReconciler() {
		return false
	}
	status := p.scale.Status
	generation, stamped := p.stampedGeneration()
	// A reconcile that met an obstacle wrote no stamp. After any other, one from
	// an earlier generation was restored and says nothing of the last write.
	unwritten := status.WorkflowStatus == v1alpha1.WorkflowFailed && p.storedReason() != reasonOverwrite
	restored := generation < status.ObservedGeneration && !unwritten
	if written, ok := workload.ParseCount(p.target.Stamp().Replicas); stamped && !restored && ok && written == p.target.Replicas {
		return false
	}
	if status.DesiredReplicas == nil {
		return stamped
	}
	return *status.DesiredReplicas != p.target.Replicas || generation > status.ObservedGeneration
}

// stampedGeneration is not ok unless the target's stamp is this ServiceScale's.
func (p *plan) stampedGeneration() (generation int64, ok bool) {
	uid, number, _ := strings.Cut(p.target.Stamp().Generation, "/")
	generation, err := strconv.ParseInt(number, 10, 64)
	if err != nil || uid == "" || uid != string(p.scale.UID) {
		return 0, false
	}
	return generation, true
}

func (p *plan) wasSetByReconciler() bool {
	claim, ok := writer.LastClaim(p.target)
	return ok && claim.Manager == v1alpha1.FieldManager
}

package apply

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/drift"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/internal/writer"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// The reasons of the Ready condition. docs/intents.md lists them.
const (
	reasonReady = "Ready"

	reasonOutOfSync   = "OutOfSync"
	reasonResizing    = "Resizing"
	reasonNotObserved = "NotObserved"
	reasonPodsPending = "PodsNotReady"

	reasonDuplicateTarget   = "DuplicateTarget"
	reasonTargetMissing     = "TargetMissing"
	reasonTargetUnsupported = "TargetUnsupported"
	reasonSuspended         = "Suspended"
	reasonNoBaseline        = "NoBaseline"
	reasonCountRefused      = "CountRefused"
	reasonDowntime          = "DowntimeWithheld"
	reasonOverwrite         = "OverwriteWithheld"
	reasonDataLoss          = "DataLossWithheld"
	reasonRolloutStuck      = "RolloutStuck"
	reasonDeadlineExceeded  = "ProgressDeadlineExceeded"
)

// obstacle is something that waiting will not mend.
type obstacle struct {
	reason, message string
}

// plan is the decision for one ServiceScale, made from one view and no I/O.
type plan struct {
	view       *inventory.Inventory
	scale      *workload.ServiceScale
	target     *workload.Workload // nil if missing or unread
	resolution intent.Resolution
	diagnosis  drift.Diagnosis
	// obstacle, if any, rules out a write.
	obstacle *obstacle
}

func newPlan(view *inventory.Inventory, scale *workload.ServiceScale, opts Options) *plan {
	p := &plan{view: view, scale: scale, target: view.Workload(scale.Target()), resolution: intent.Resolve(scale.Spec, view.Now())}
	if p.target != nil && p.target.Is(workload.Deployment) {
		p.diagnosis = drift.Diagnose(view, p.target)
	}
	if p.obstacle = p.findObstacle(); p.obstacle == nil && p.resizes() {
		p.obstacle = p.findReasonToWithhold(opts)
	}
	return p
}

func (p *plan) count() int32 { return p.resolution.Count }

func (p *plan) resizes() bool {
	return p.target != nil && p.resolution.Err == nil && p.target.Replicas != p.count()
}

// writes includes a write of the annotations alone.
func (p *plan) writes() bool {
	return p.obstacle == nil && p.target != nil && (p.resizes() || p.target.Stamp() != p.scale.StampFor(p.count()))
}

func (p *plan) command(verb string, flags ...string) string {
	return p.view.Origin().PluginCommand(verb, p.scale.Target(), flags...)
}

func (p *plan) findObstacle() *obstacle {
	ref := p.scale.Target()
	if acting := p.view.ServiceScale(ref); acting != nil && acting.Name != p.scale.Name {
		return &obstacle{reasonDuplicateTarget, fmt.Sprintf("the older ServiceScale %s acts on %s, so %s does nothing; move its intents and delete it",
			acting.Name, ref, p.scale.Name)}
	}
	if why := whyUnscalable(p.view, ref); why != "" {
		return &obstacle{reasonTargetUnsupported, why}
	}
	switch err := p.resolution.Err; {
	case p.view.IsKnownMissing(ref):
		return &obstacle{reasonTargetMissing, ref.String() + " does not exist; create it, or delete ServiceScale " + p.scale.Name}
	case p.target == nil && !p.view.Origin().Live:
		return &obstacle{reasonTargetMissing, fmt.Sprintf("%s of namespace %s is not in the files; add a dump of it", ref, ref.Namespace)}
	case p.target != nil && p.target.Deleting:
		return &obstacle{reasonTargetMissing, ref.String() + " is being deleted"}
	case p.scale.Spec.Suspend:
		return &obstacle{reasonSuspended, "it is suspended, so the count stays as it is; to go ahead, run: " + p.command("resume")}
	case errors.Is(err, intent.ErrNoBaseline):
		return &obstacle{reasonNoBaseline, err.Error() + " and the size is left as it is; set one with --replicas"}
	case err != nil:
		return &obstacle{reasonCountRefused, err.Error()}
	}
	return nil
}

// whyUnscalable is empty for a workload that a ServiceScale may write.
func whyUnscalable(view *inventory.Inventory, ref workload.Ref) string {
	if !workload.IsListed(ref) {
		return ref.Qualified() + " says too little about readiness to be scaled by a ServiceScale; it can only be inspected"
	}
	if w := view.Workload(ref); w != nil && w.Controller != nil {
		return fmt.Sprintf("%s controls %s and would undo each write; change the size there", w.Controller.Ref, ref)
	}
	if rollout := view.RolloutUsing(ref); rollout != nil {
		return fmt.Sprintf("%s runs the pods of %s; scale that instead", rollout.Ref, ref)
	}
	return ""
}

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
	if !opts.Overwrite && shrinks && p.wasSetByOther() {
		withhold(reasonOverwrite, "--overwrite",
			fmt.Sprintf("%s set it to %d since the last reconcile", writer.Last(p.view, p.target).Describe(), from))
	}
	if !opts.AllowDataLoss && shrinks && deletesClaims(p.target) {
		withhold(reasonDataLoss, "--allow-data-loss", dataLoss(from, p.count()))
	}
	if withheld != nil {
		withheld.message = fmt.Sprintf("not scaled to %d, because %s; to go ahead, run: %s",
			p.count(), strings.Join(harms, ", and "), p.command("apply", flags...))
	}
	return withheld
}

func deletesClaims(w *workload.Workload) bool {
	return w.Ordinals != nil && w.Ordinals.DeletesClaims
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
	stamp, last := p.target.Stamp(), p.scale.Status.DesiredReplicas
	stamped := p.scale.UID != "" && strings.HasPrefix(stamp.Generation, string(p.scale.UID)+"/")
	if written, ok := workload.ParseCount(stamp.Replicas); stamped && ok && written == p.target.Replicas {
		return false
	}
	if last == nil {
		return stamped
	}
	return *last != p.target.Replicas || p.stampIsNewerThanStatus()
}

func (p *plan) stampIsNewerThanStatus() bool {
	generation, ok := strings.CutPrefix(p.target.Stamp().Generation, string(p.scale.UID)+"/")
	n, err := strconv.ParseInt(generation, 10, 64)
	return ok && err == nil && n > p.scale.Status.ObservedGeneration
}

func (p *plan) wasSetByReconciler() bool {
	claim, ok := writer.LastClaim(p.target)
	return ok && claim.Manager == v1alpha1.FieldManager
}

package apply

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/drift"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/party"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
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
	reasonWriteRefused      = workload.ReasonWriteRefused
	reasonWritersFighting   = "WritersFighting"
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
	p := &plan{view: view, scale: scale, target: view.Workload(scale.Target()), resolution: scale.Resolve(view.Now())}
	if p.target != nil && p.target.Is(workload.Deployment) {
		p.diagnosis = drift.Diagnose(view, p.target)
	}
	if p.obstacle = p.findObstacle(); p.obstacle == nil && p.resizes() {
		p.obstacle = cmp.Or(p.findReasonToWithhold(opts), p.backOff(opts.BackOff))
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
		return &obstacle{reasonDuplicateTarget, fmt.Sprintf("the older ServiceScale %s acts on %s, so %s does nothing; move its intents to %[1]s and remove it",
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
		return &obstacle{reasonSuspended, "it is suspended, so the count stays as it is; to preview resuming it, run: " + p.command("resume")}
	case errors.Is(err, intent.ErrNoBaseline):
		return &obstacle{reasonNoBaseline, err.Error() + " and the size is left as it is; set one with --replicas"}
	case err != nil:
		return &obstacle{reasonCountRefused, err.Error()}
	}
	return nil
}

// whyUnscalable is empty for a workload that a ServiceScale may write.
func whyUnscalable(view *inventory.Inventory, ref workload.Ref) string {
	w := view.Workload(ref)
	switch rollout := view.RolloutUsing(ref); {
	case !workload.IsListed(ref):
		return whyUnsupported(ref, w != nil)
	case w != nil && w.Controller != nil:
		return fmt.Sprintf("%s controls %s and would undo each write; change the size there", w.Controller.Ref, ref)
	case w != nil && party.IsFlaggerTarget(view, w):
		return fmt.Sprintf("Flagger scales %s up for each release and back to 0, and a ServiceScale would undo each canary; size it through its Canary's autoscaler", ref)
	case rollout != nil:
		return fmt.Sprintf("%s runs the pods of %s; scale that instead", rollout.Ref, ref)
	}
	return ""
}

// whyUnsupported tells a misspelt kind from another project's kind of the same
// name, such as OpenKruise's Advanced StatefulSet.
func whyUnsupported(ref workload.Ref, exists bool) string {
	meant := workload.KindCalled(ref.Kind)
	switch {
	case meant == nil || meant == workload.ServiceScaleKind:
		return ref.Qualified() + " says too little about readiness to be scaled by a ServiceScale; it can only be inspected"
	case exists || strings.Contains(ref.Group, ".") && ref.Group != meant.Group:
		return fmt.Sprintf("%s cannot be adopted: the %s of %s is not a kind that a ServiceScale can scale, so it can only be inspected", ref.Qualified(), ref.Kind, ref.Group)
	}
	return fmt.Sprintf("%s is not a kind that a ServiceScale can scale; for a %s, write targetRef with apiVersion %s and kind %[2]s",
		ref.Qualified(), meant.Name, meant.APIVersion(meant.Versions[0]))
}

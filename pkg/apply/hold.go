package apply

import (
	"context"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
)

// probeHold finds out whether the hold is in force in the target's namespace, and notes that in the view. That the
// policy exists does not prove it. A client dry run sends the probe only if the policy could not be read.
func (op *operation) probeHold(ctx context.Context) {
	if op.client == nil || op.hasProbedHold || !op.view.Origin().Live {
		return
	}
	known := op.view.HoldPolicy()
	isKnownWellEnough := known == inventory.HoldInForce && op.opts.DryRun == DryRunClient
	if known.IsAbsent() || isKnownWellEnough {
		return
	}
	op.hasProbedHold = true
	if answer := op.client.ProbeHold(ctx, op.target.Namespace, op.serviceScale); answer != inventory.HoldUnknown {
		op.view.SetHoldPolicy(answer)
	}
}

// probeHoldIfNeeded probes the hold if the ServiceScale has an intent to hold.
func (op *operation) probeHoldIfNeeded(ctx context.Context) {
	if intent.Holder(op.serviceScale.Resolve(op.view.Now())) != "" {
		op.probeHold(ctx)
	}
}

// readOwnersRecord adds to the view the target's Helm release, Application or Kustomization, if a plan needs that.
// It reports whether it read anything. An operation tries once; a record that may not be read stays missing.
func (op *operation) readOwnersRecord(ctx context.Context, p *plan.Plan) (hasRead bool, err error) {
	if op.client == nil || op.hasReadOwnersRecord || !p.NeedsOwnersRecord() {
		return false, nil
	}
	op.hasReadOwnersRecord = true
	op.view.Put(p.Target)
	request := details.Request{Topics: details.Appliers, Workloads: []workload.Ref{op.target}, Namespaces: []string{op.target.Namespace}}
	return true, details.Read(ctx, op.client, op.view, request)
}

// writeLabels writes the labels that no count or bounds have carried, and gives the plan the ServiceScale as stored.
// A user who may not write an object leaves its labels to the controller.
func (r *reconciler) writeLabels(ctx context.Context, p *plan.Plan) error {
	if lift := p.HoldToLift(); lift != nil {
		_, err := r.client.WriteBounds(ctx, lift, r.asReconciler())
		if err := r.warnIfDenied(r.explainWrite(ctx, sentPatch{ref: lift.BoundsObject.Ref}, err), p, lift.BoundsObject.Ref); err != nil {
			return err
		}
	}
	if labels := p.AutoscalerLabels(); labels != nil {
		autoscaler := p.BoundsPlan.BoundsObject
		_, err := cluster.Merge(ctx, r.client, autoscaler, cluster.Patch{Labels: labels}, r.asReconciler())
		if err := r.warnIfDenied(r.explainWrite(ctx, sentPatch{ref: autoscaler.Ref}, err), p, autoscaler.Ref); err != nil {
			return err
		}
	}
	if p.RelabelsTarget() {
		patch := cluster.Patch{Labels: p.TargetLabels(), ManagedFields: p.TargetManagedFields()}
		_, err := cluster.Merge(ctx, r.client, p.Target, patch, r.asReconciler())
		if err := r.warnIfDenied(r.explainWrite(ctx, sentPatch{ref: r.target}, err), p, r.target); err != nil {
			return err
		}
	}
	return r.labelServiceScale(ctx, p)
}

// warnIfDenied turns the denial of a patch of labels into a warning if the hold is at stake, and otherwise ignores it.
func (r *reconciler) warnIfDenied(err error, p *plan.Plan, ref workload.Ref) error {
	if !isDenied(err) {
		return err
	}
	if p.IsHeld() || p.Target.Hold() != nil {
		r.change.Warn("you may not patch " + ref.String() + ", so its hold against deploys stays as it was until the next reconcile")
	}
	return nil
}

func (r *reconciler) labelServiceScale(ctx context.Context, p *plan.Plan) error {
	labels := p.ServiceScaleLabels()
	if labels == nil {
		return nil
	}
	reply, err := cluster.Merge(ctx, r.client, p.ServiceScale, cluster.Patch{Labels: labels}, r.asReconciler())
	if err != nil {
		return ignoreDenial(r.explainWrite(ctx, sentPatch{ref: p.ServiceScale.Ref}, err))
	}
	r.serviceScale = reply.Object
	p.ServiceScale = reply.Object
	return nil
}

package apply

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// reportStatus is the last phase. It removes the records that a finished change does not need, and writes the status.
func (r *reconciler) reportStatus(ctx context.Context, p *plan.Plan) error {
	if err := r.listPodsOfStop(ctx, p, p.Progress()); err != nil {
		return err
	}
	isDriftUnchecked := r.mustCheckDrift(p) && r.isUnobserved(p)
	progress := progressForStatus(p.Progress(), isDriftUnchecked)
	if r.mayNotListPods && r.writes.mayHaveResized && progress.RestsOnPods() {
		// What the status says of pods is from before this resize.
		progress = plan.StopUnconfirmed()
	}
	if !isDriftUnchecked {
		if err := r.finishRecords(ctx, p); err != nil {
			return err
		}
	}
	if err := r.writeLabels(ctx, p); err != nil {
		return err
	}
	if p.UpdatesAnnotations() {
		if err := r.storeAnnotations(ctx, p); err != nil {
			return err
		}
	}
	if err := r.reportProgress(ctx, p, progress); err != nil {
		return err
	}
	if isDriftUnchecked && !r.mode.noWait {
		r.warnOfUncheckedDrift()
	}
	return nil
}

// progressForStatus returns a plan's progress as it is to be stored. A stored reason of Resizing
// tells the next reconcile to check for drift, so it is given exactly when that check is still due.
func progressForStatus(progress plan.Progress, isDriftUnchecked bool) plan.Progress {
	if isDriftUnchecked {
		return plan.Progressing(plan.ReasonResizing, progress.Message)
	}
	if progress.Reason == plan.ReasonResizing {
		progress.Reason = plan.ReasonNotObserved
	}
	return progress
}

// finishRecords completes the autoscaler's record, and removes the marks of a workload that is at rest.
func (r *reconciler) finishRecords(ctx context.Context, p *plan.Plan) error {
	if p.HasWrittenBounds() {
		if err := r.finishBounds(ctx, p); err != nil {
			return err
		}
	}
	if p.LetsGo() {
		return r.unmarkAtRest(ctx, p)
	}
	return nil
}

// reportProgress puts the progress in the ServiceScale's status, in the change, and in an Event if it is news.
func (r *reconciler) reportProgress(ctx context.Context, p *plan.Plan, progress plan.Progress) error {
	if err := r.writeStatus(ctx, p.ServiceScale, p.Status(progress)); err != nil {
		return err
	}
	r.setProgress(progress)
	if p.Blocker != nil {
		r.recordBlocker(ctx, p)
	} else {
		r.recordScaled(ctx, p)
	}
	return nil
}

func (r *reconciler) setProgress(progress plan.Progress) {
	r.progress = progress
	r.change.WorkflowStatus = progress.Workflow
	r.change.Reason = progress.Reason
}

// writeStatus writes a status if it differs from the stored one. A user who may not write it gets only a warning.
func (r *reconciler) writeStatus(ctx context.Context, serviceScale *workload.ServiceScale, status v1alpha1.ServiceScaleStatus) error {
	if equality.Semantic.DeepEqual(status, serviceScale.Status) {
		return nil
	}
	reply, err := r.client.WriteStatus(ctx, serviceScale, status)
	switch {
	case err == nil:
		r.serviceScale = reply.Object
		return nil
	case apierrors.IsForbidden(err):
		r.change.Warn("you may not write the ServiceScale's status, so it is out of date until the next reconcile")
		return nil
	case apierrors.IsNotFound(err):
		return r.notAdopted()
	}
	return fmt.Errorf("cannot write the status of %s: %w", serviceScale.Ref, err)
}

// reportRejection puts a rejection in the status and an Event, where those who
// wait for the count will look.
func (r *reconciler) reportRejection(ctx context.Context, rejection *rejectedError) {
	refusal := plan.Failed(plan.ReasonWriteRefused, rejection.Error())
	r.setProgress(refusal)
	p := rejection.plan
	p.Blocker = &refusal

	rejectedGeneration := p.ServiceScale.Generation
	err := cluster.Retry(ctx, func() error {
		reply, err := r.readServiceScale(ctx)
		if err != nil {
			return err
		}
		// A webhook's wording may differ each time, and each new status would trigger another try by the controller.
		_, isReported := reply.Object.Rejection(p.Count())
		if isReported || reply.Object.Generation != rejectedGeneration {
			return nil
		}
		p.ServiceScale = reply.Object
		return r.reportProgress(ctx, p, refusal)
	})
	if err != nil {
		r.change.Warn("the status does not show the rejection: " + err.Error())
	}
}

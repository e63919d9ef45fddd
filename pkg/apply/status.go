package apply

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// reportStatus is the last phase. A resize whose drift is unchecked stays Resizing,
// which tells the next reconcile to check it.
func (r *reconciler) reportStatus(ctx context.Context, p *plan.Plan) error {
	progress := p.Progress()
	unchecked := r.checksDrift(p) && r.isUnobserved(p)
	if unchecked {
		progress = plan.Progressing(plan.ReasonResizing, progress.Message)
	} else if progress.Reason == plan.ReasonResizing {
		progress.Reason = plan.ReasonNotObserved
	}
	if !unchecked && p.HasWrittenBounds() {
		if err := r.finishBounds(ctx, p); err != nil {
			return err
		}
	}
	if !unchecked && p.LetsGo() {
		if err := r.letGo(ctx, p); err != nil {
			return err
		}
	}
	if p.NotesTarget() {
		if err := r.noteTarget(ctx, p); err != nil {
			return err
		}
	}
	if err := r.writeStatus(ctx, p, progress); err != nil {
		return err
	}
	if unchecked && !r.opts.NoWait {
		r.result.Warn("the " + r.target.Kind + " controller has not acted yet, so drift was not checked; check later with: " + r.command("heal"))
	}
	return nil
}

func (r *reconciler) setProgress(progress plan.Progress) {
	r.progress, r.change.WorkflowStatus, r.result.Reason = progress, progress.Workflow, progress.Reason
}

func (r *reconciler) writeStatus(ctx context.Context, p *plan.Plan, progress plan.Progress) error {
	if status := p.Status(progress); !equality.Semantic.DeepEqual(status, p.ServiceScale.Status) {
		reply, err := r.client.WriteStatus(ctx, p.ServiceScale, status)
		switch {
		case err == nil:
			r.serviceScale = reply.Object
		case apierrors.IsForbidden(err):
			r.result.Warn("you may not write the ServiceScale's status, so it is out of date until the next reconcile")
		case apierrors.IsNotFound(err):
			return r.notAdopted()
		default:
			return fmt.Errorf("cannot write the status of %s: %w", p.ServiceScale.Ref, err)
		}
	}
	r.setProgress(progress)
	r.recordStatusEvent(ctx, p)
	return nil
}

// reportRejection puts a rejection in the status and an Event, where those who
// wait for the count will look.
func (r *reconciler) reportRejection(ctx context.Context, rejection *rejectedError) {
	p := rejection.plan
	p.Blocker = new(plan.Failed(plan.ReasonWriteRefused, rejection.Error()))
	r.setProgress(*p.Blocker)
	generation := p.ServiceScale.Generation
	err := cluster.Retry(ctx, func() error {
		reply, err := r.readServiceScale(ctx)
		if err != nil {
			return err
		}
		// A webhook's wording may differ each time, and each status would cause another try.
		if _, reported := reply.Object.Rejection(p.Count()); reported || reply.Object.Generation != generation {
			return nil
		}
		p.ServiceScale = reply.Object
		return r.writeStatus(ctx, p, *p.Blocker)
	})
	if err != nil {
		r.result.Warn("the status does not show the rejection: " + err.Error())
	}
}

package apply

import (
	"context"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// refusedError is a write of the target that admission rejected or changed.
type refusedError struct {
	plan *plan
	error
}

func (e *refusedError) Unwrap() error { return e.error }

// reportRefusal puts the refusal in the status and an Event, where those who
// wait for the count will look.
func (r *reconciler) reportRefusal(ctx context.Context, refused *refusedError) {
	p := refused.plan
	p.obstacle = &obstacle{reasonWriteRefused, refused.Error()}
	r.last, r.verdict, r.change.Reason = p, p.judge(), reasonWriteRefused
	if r.opts.DryRun != DryRunNone {
		return
	}
	r.change.WorkflowStatus = v1alpha1.WorkflowFailed
	generation := p.scale.Generation
	err := cluster.Retry(ctx, func() error {
		reply, err := r.readScale(ctx)
		if err != nil {
			return err
		}
		// A webhook's wording may differ each time, and each status would cause another try.
		if _, reported := reply.Object.Rejection(p.count()); reported || reply.Object.Generation != generation {
			return nil
		}
		p.scale = reply.Object
		return r.writeStatus(ctx, p, r.verdict)
	})
	if err != nil {
		r.change.warn("the status does not show the rejection: " + err.Error())
	}
}

package apply

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// AdoptOptions qualify an adoption.
type AdoptOptions struct {
	DryRun DryRun
	// Autoscaler seeds the autoscaler intent in place of steady, and points the
	// workload's HPA at the ServiceScale. Without it, an autoscaler stays in charge
	// of the workload, and intents move its bounds.
	Autoscaler bool
	// Confirmed goes ahead although no controller is running to pass on the
	// HPA's number, or although autoscalers could not be read.
	Confirmed bool
	// NoWait is as in Options. It has no effect together with Autoscaler.
	NoWait bool
}

// Adopt puts a workload under a ServiceScale at its present size. It restarts no
// pod and repairs no drift. Run again, it finishes an adoption that was cut short.
func Adopt(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, opts AdoptOptions) Change {
	op := begin(c, snap, ref, Options{DryRun: opts.DryRun, NoWait: opts.NoWait && !opts.Autoscaler})
	return op.end((&adoption{operation: op, AdoptOptions: opts, taken: map[workload.Ref]bool{}}).run(ctx))
}

type adoption struct {
	*operation
	AdoptOptions
	// taken holds the names that others took after the snapshot was loaded.
	taken map[workload.Ref]bool
}

func (a *adoption) plan() (*plan.Adoption, error) {
	isTaken := func(ref workload.Ref) bool { return a.taken[ref] || a.all.Get(ref) != nil }
	return plan.Adopt(a.view, a.target, a.serviceScale, isTaken, plan.AdoptOptions{Autoscaler: a.Autoscaler, Confirmed: a.Confirmed, DryRun: a.DryRun != DryRunNone})
}

func (a *adoption) run(ctx context.Context) error {
	if err := a.checkUsable(); err != nil {
		return err
	}
	p, err := a.plan()
	if err != nil {
		return err
	}
	const risk = "autoscaling will depend on a running controller, and no live controller Lease was found"
	risky := p.InitialSpec != nil && a.Autoscaler && a.client != nil && !a.hasController(ctx)
	switch a.result = p.Result; {
	case risky && !a.Confirmed && a.DryRun == DryRunNone:
		return errors.New(risk + `; install one with the flag --image of "install", or add --yes`)
	case a.DryRun == DryRunClient:
		if a.result = p.Preview(); p.InitialSpec != nil {
			a.serviceScale = p.InitialSpec.After
		}
	case p.InitialSpec == nil:
		err = a.finishEarlier(ctx)
	default:
		err = a.carryOut(ctx)
	}
	if err != nil {
		return err
	}
	if risky {
		a.result.Warn(risk)
	}
	if p.Autoscaler != nil {
		a.view.Delete(p.Autoscaler.Ref)
	}
	a.warnOfRivals(a.serviceScale)
	return nil
}

// finishEarlier is for a workload that has its ServiceScale. It makes the first reconcile, if there was none.
func (a *adoption) finishEarlier(ctx context.Context) error {
	p := plan.New(a.view, a.serviceScale, plan.Options{})
	wasReconciled := a.serviceScale.Status.ObservedGeneration > 0 && a.serviceScale.ReadyReason() != plan.ReasonWriteRefused
	hasWork := p.Writes() || p.BoundsPlan != nil || p.LetsGo()
	if wasReconciled || !hasWork || a.DryRun != DryRunNone {
		return nil
	}
	r := a.newReconciler(nil)
	r.keepSize = true
	_, err := r.run(ctx)
	if errors.Is(err, errSizeMoved) {
		a.result.To, err = a.result.From, nil
	}
	return err
}

func (a *adoption) carryOut(ctx context.Context) error {
	p, err := a.recordSize(ctx)
	if err != nil {
		return err
	}
	if hpa := p.Autoscaler; hpa != nil {
		if a.DryRun == DryRunNone && a.serviceScale.Status.Selector == "" {
			return fmt.Errorf("%s is unchanged, because it would halt on a ServiceScale without status.selector; "+
				"run the command again as someone who may write the workload and servicescales/status", hpa.Title())
		}
		if err := a.repoint(ctx, hpa, a.serviceScale.Ref, v1alpha1.APIVersion); err != nil {
			return err
		}
		if err := a.reconcileRepointed(ctx, p); err != nil {
			return err
		}
	}
	p.Conclude(&a.result, a.serviceScale)
	return nil
}

// reconcileRepointed is the first reconcile in which the autoscaler intent counts.
func (a *adoption) reconcileRepointed(ctx context.Context, p *plan.Adoption) error {
	if a.DryRun != DryRunNone || !tools.CanRepoint(p.Autoscaler) {
		return nil
	}
	if err := a.refreshTarget(ctx); err != nil {
		return err
	}
	r := &reconciler{operation: a.operation, keepSize: !p.Raises}
	_, err := r.run(ctx)
	if _, denied := errors.AsType[deniedError](err); denied || errors.Is(err, errSizeMoved) {
		return nil
	}
	return err
}

// recordSize seeds the intent and has the status written. If the size moves
// meanwhile, the seed follows it.
func (a *adoption) recordSize(ctx context.Context) (*plan.Adoption, error) {
	const attempts = 5
	before := a.serviceScale
	for range attempts {
		// A controller would write the seed at once, so it must not be an old size.
		if err := a.refreshTarget(ctx); err != nil {
			return nil, err
		}
		p, stored, err := a.storeSeed(ctx, before)
		if err != nil {
			return nil, err
		} else if stored.Object == nil {
			continue
		}
		if p.LeavesIntentToChart() && a.DryRun == DryRunNone {
			if stored, err = a.disown(ctx, stored); err != nil {
				return nil, err
			}
		}
		a.result = p.Result
		err = a.annotate(ctx, p, stored)
		// Other intents may account for a difference, and are not adoption's to apply.
		if moved := errors.Is(err, errSizeMoved); !moved || len(a.serviceScale.Spec.Intents) > 1 || p.DirectAutoscaler != nil {
			if moved {
				err = nil
			}
			return p, err
		}
	}
	return nil, fmt.Errorf("%w, again and again; see who writes it with: %s", errSizeMoved, a.command("watch"))
}

// storeSeed plans as if no earlier attempt had been made. The reply is empty if
// the name has just been taken for another workload.
func (a *adoption) storeSeed(ctx context.Context, before *workload.ServiceScale) (p *plan.Adoption, stored cluster.ServiceScaleReply, err error) {
	created := a.serviceScale
	a.serviceScale = before
	p, err = a.plan()
	if a.serviceScale = created; err != nil {
		return nil, stored, err
	}
	p.InitialSpec.Before = created
	samePlan := func(plan.Options) (*plan.Edit, error) { return p.InitialSpec, nil }
	if _, stored, err = a.store(ctx, p.InitialSpec, samePlan); !apierrors.IsAlreadyExists(err) {
		return p, stored, err
	}
	// Someone else was quicker, or only the reply to the create was lost.
	if stored, err = cluster.Get[*workload.ServiceScale](ctx, a.client, p.InitialSpec.After.Ref); err == nil && stored.Object.Target() != a.target {
		a.taken[stored.Object.Ref], stored.Object = true, nil
	}
	return p, stored, err
}

// disown leaves a new ServiceScale's intent with no field manager, unless it has been edited since.
func (a *adoption) disown(ctx context.Context, created cluster.ServiceScaleReply) (cluster.ServiceScaleReply, error) {
	reply := created
	err := cluster.Retry(ctx, func() (err error) {
		if a.serviceScale = created.Object; reply.Object == nil {
			if reply, err = a.readServiceScale(ctx); err != nil {
				return err
			}
		}
		if reply.Object.Generation == 1 {
			reply, err = a.client.DisownIntents(ctx, reply.Object)
		}
		return err
	})
	return reply, err
}

// annotate is the reconcile after the seed. Whoever may not write the workload leaves it to the controller.
func (a *adoption) annotate(ctx context.Context, p *plan.Adoption, stored cluster.ServiceScaleReply) (err error) {
	decided := a.decide(a.view, stored)
	if a.NoWait && decided.LetsGo() && decided.BoundsPlan == nil && a.DryRun == DryRunNone {
		// There is nothing to write but the status, which the reconcile after the caller's own edit does.
		return nil
	}
	if a.DryRun == DryRunServer {
		a.result.Outcome = plan.OutcomePlanned
		if planned := p.InitialSpec.Plan(stored.Object); p.Raises || !planned.Resizes() {
			err = a.tryEdit(ctx, p.InitialSpec, stored.Object, func(r *plan.Result) { planned.DescribeBlocker(r) })
		}
	} else {
		r := a.newReconciler(&stored)
		r.keepSize = !p.Raises
		_, err = r.run(ctx)
	}
	if _, denied := errors.AsType[deniedError](err); denied {
		p.InitialSpec.PreviewDenied(&a.result, stored.Object)
		return nil
	}
	return err
}

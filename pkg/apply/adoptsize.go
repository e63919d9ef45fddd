package apply

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// errPlanAgain means that nothing was stored, because the adoption met someone else's write.
var errPlanAgain = errors.New("the adoption must be planned again")

// recordSize stores the workload's size as the ServiceScale's first intent, and reconciles.
// It starts again if the size moves meanwhile, or if someone else's write has outdated the plan.
// It returns the plan of the attempt that succeeded.
func (a *adopter) recordSize(ctx context.Context) (*plan.Adoption, error) {
	const maxAttempts = 5
	// Each attempt plans as if no earlier attempt had been made.
	original := a.serviceScale
	for range maxAttempts {
		// A controller would write the intent's count at once, so that must not be an old size.
		if err := a.refreshTarget(ctx); err != nil {
			return nil, err
		}
		adoption, err := a.planAdoption(original)
		if err != nil {
			return nil, err
		}
		stored, err := a.storeInitialSpec(ctx, adoption)
		if errors.Is(err, errPlanAgain) {
			continue
		}
		if err != nil {
			return nil, err
		}

		a.change.Result = adoption.Result
		err = a.reconcileInitialSpec(ctx, adoption, stored)
		if !errors.Is(err, errSizeMoved) {
			return adoption, err
		}
		// Other intents or an autoscaler may account for the difference, and that is not adoption's to write.
		if len(a.serviceScale.Spec.Intents) > 1 || adoption.DirectAutoscaler != nil {
			return adoption, nil
		}
	}
	return nil, fmt.Errorf("%w, again and again; see who writes it with: %s", errSizeMoved, a.command("watch"))
}

// storeInitialSpec creates the ServiceScale, or edits it if it exists already. It may return errPlanAgain.
func (a *adopter) storeInitialSpec(ctx context.Context, adoption *plan.Adoption) (cluster.ServiceScaleReply, error) {
	edit := adoption.InitialSpec
	if edit == nil {
		// The workload has its ServiceScale, and the autoscaler to repoint has gone since the snapshot.
		return cluster.ServiceScaleReply{}, errors.New("its autoscaler changed while it was being adopted; run the command again")
	}
	// An earlier attempt may have created the ServiceScale.
	edit.Before = a.serviceScale
	_, stored, err := a.store(ctx, edit, fixedPlanner(edit))
	if err == nil && edit.IsWithheld() {
		// After a conflict, store found that the edit replaces an intent with an author. The reply is empty.
		return stored, errPlanAgain
	}
	if apierrors.IsAlreadyExists(err) {
		// Someone else was quicker, or only the reply to the create was lost.
		stored, err = a.readExisting(ctx, edit.After.Ref)
	}
	if err != nil {
		return stored, err
	}
	if adoption.LeavesIntentToChart() && !a.opts.isDryRun() {
		return a.disownIntents(ctx, stored)
	}
	return stored, nil
}

// readExisting reads a ServiceScale that could not be created because it exists.
// If it targets another workload, its name is noted as taken and the error is errPlanAgain.
func (a *adopter) readExisting(ctx context.Context, ref workload.Ref) (cluster.ServiceScaleReply, error) {
	existing, err := cluster.Get[*workload.ServiceScale](ctx, a.client, ref)
	if err != nil {
		return existing, err
	}
	if existing.Object.Target() != a.target {
		a.takenNames[existing.Object.Ref] = true
		return existing, errPlanAgain
	}
	return existing, nil
}

// disownIntents removes the field manager of a new ServiceScale's intent, so that a chart can take
// the intent over without a conflict. It leaves alone a ServiceScale that has been edited since.
func (a *adopter) disownIntents(ctx context.Context, created cluster.ServiceScaleReply) (cluster.ServiceScaleReply, error) {
	a.serviceScale = created.Object
	latest := created
	attempts := 0
	err := cluster.Retry(ctx, func() (err error) {
		attempts++
		if attempts > 1 {
			latest, err = a.readServiceScale(ctx)
			if err != nil {
				return err
			}
		}
		if latest.Object.Generation == 1 {
			latest, err = a.client.DisownIntents(ctx, latest.Object)
		}
		return err
	})
	return latest, err
}

// reconcileInitialSpec makes the first reconcile of a ServiceScale, or checks it in a server dry run.
// A user who may not write the workload leaves that reconcile to the controller.
func (a *adopter) reconcileInitialSpec(ctx context.Context, adoption *plan.Adoption, stored cluster.ServiceScaleReply) error {
	p := a.planFrom(a.view, stored)
	writesOnlyStatus := p.LetsGo() && p.BoundsPlan == nil

	var err error
	switch {
	case a.opts.DryRun == DryRunServer:
		err = a.checkInitialSpecOnServer(ctx, adoption, stored.Object)
	case a.adoptOpts.Internal.NoWait && writesOnlyStatus:
		// The reconcile after the caller's own edit writes the status.
		return nil
	default:
		_, err = a.newReconciler(mode{ownEdit: &stored, keepSize: !adoption.Raises}).run(ctx)
	}
	if isDenied(err) {
		adoption.InitialSpec.FillDeniedPreview(&a.change.Result, stored.Object)
		return nil
	}
	return err
}

// checkInitialSpecOnServer sends the writes of the first reconcile as a server dry run.
func (a *adopter) checkInitialSpecOnServer(ctx context.Context, adoption *plan.Adoption, stored *workload.ServiceScale) error {
	a.change.Outcome = Planned
	p := adoption.InitialSpec.Plan(stored)
	if p.Resizes() && !adoption.Raises {
		// A real adoption would not write this count.
		return nil
	}
	if err := a.checkEditOnServer(ctx, adoption.InitialSpec, stored); err != nil {
		return err
	}
	p.FillBlocker(&a.change.Result)
	return nil
}

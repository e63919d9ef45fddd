package apply

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/internal/writer"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func recordSteady(w *workload.Workload) cluster.SpecEdit {
	return cluster.SpecEdit{Set: map[string]v1alpha1.Intent{v1alpha1.IntentSteady: intent.Recorded(w.Replicas)}, IfUnchanged: true}
}

// hasStaleSteady reports whether someone else has scaled a workload whose only
// effective intent is a steady that nobody stated. Their count is then its size.
func (p *plan) hasStaleSteady() bool {
	steady := p.scale.Spec.Intents[v1alpha1.IntentSteady]
	if p.target == nil || p.scale.Spec.Suspend || !intent.IsRecorded(steady) || p.storedReason() == reasonWritersFighting {
		return false
	}
	followed := intent.Resolve(edited(p.scale.Spec, recordSteady(p.target)), p.view.Now())
	return p.resolution.Baseline == v1alpha1.IntentSteady && p.count() == *steady.Replicas && followed.Count == p.target.Replicas && p.wasSetByOther()
}

// laysOnSteady reports whether an edit adds intents that work on steady.
func laysOnSteady(edit cluster.SpecEdit) bool {
	_, statesSteady := edit.Set[v1alpha1.IntentSteady]
	return len(edit.Set) > 0 && !statesSteady
}

// steadyFollows is false under a controller, which is about to revert the live count.
func (op *operation) steadyFollows(ctx context.Context, edit cluster.SpecEdit) bool {
	if !laysOnSteady(edit) || !newPlan(op.seen, op.scale, op.opts).hasStaleSteady() {
		return false
	}
	if op.client == nil {
		return true
	}
	running, _ := op.client.HasController(ctx, op.target.Namespace, op.seen.Workload(op.target))
	return !running
}

// followLiveCount adopts the workload again at its present size. That is a step of
// its own, so that a command which is killed after it finds nothing foreign.
func (op *operation) followLiveCount(ctx context.Context, stored, proposed *workload.ServiceScale) error {
	was := *stored.Spec.Intents[v1alpha1.IntentSteady].Replicas
	if op.followed = true; op.opts.DryRun == DryRunNone {
		if err := cluster.Retry(ctx, func() error { return op.rewriteSteady(ctx) }); err != nil || !op.followed {
			return err
		}
	}
	w := op.seen.Workload(op.target)
	if op.change.From = new(w.Replicas); w.Replicas != was {
		op.change.say(fmt.Sprintf("intent steady %s from %d to %d, the count that %s set since it was recorded",
			op.tense("moved", "would move"), was, w.Replicas, writer.Last(op.seen, w).Describe()))
	}
	switch starts := w.Replicas == 0 && proposed.Resolve(op.seen.Now()).Count > 0; {
	case starts, op.opts.Defer:
		// The count stays someone else's, so starting the workload still takes --overwrite.
	case op.opts.DryRun != DryRunNone:
		op.opts.Overwrite = true
	default:
		annotate := &operation{client: op.client, opts: Options{NoWait: true}, target: op.target, seen: op.seen, scale: op.scale}
		r := &reconciler{operation: annotate, edited: new(op.asSeen()), keepSize: true}
		if err := r.run(ctx); err != nil && !errors.Is(err, errSizeMoved) {
			return err
		} else if r.written != nil {
			op.seen.Put(r.written)
		}
	}
	return nil
}

// rewriteSteady decides again from fresh reads, so that it never replaces a steady
// that someone has just stated.
func (op *operation) rewriteSteady(ctx context.Context) error {
	target, err := cluster.Get[*workload.Workload](ctx, op.client, op.target)
	if err != nil {
		return err
	}
	reply, err := op.readScale(ctx)
	if err != nil {
		return err
	}
	op.seen.Put(target.Object, reply.Object)
	op.scale = reply.Object
	if op.followed = newPlan(op.seen, op.scale, op.opts).hasStaleSteady(); !op.followed {
		return nil
	}
	if reply, err = op.client.EditSpec(ctx, op.scale, recordSteady(target.Object), op.write(op.intentManager(v1alpha1.IntentSteady))); err == nil {
		op.scale = reply.Object
	}
	return err
}

// warnOfLostCount is for a count that someone else set and no intent records.
func (op *operation) warnOfLostCount(edit cluster.SpecEdit) {
	p := newPlan(op.seen, op.scale, op.opts)
	if op.followed || !laysOnSteady(edit) || p.scale.Spec.Suspend || !p.resizes() || !p.wasSetByOther() || p.resolution.Baseline == "" {
		return
	}
	live := p.target.Replicas
	op.change.warn(fmt.Sprintf("the count of %d that %s set will be lost: the other intents give %d, and it returns there; to preview keeping it, run: %s",
		live, writer.Last(op.seen, p.target).Describe(), p.count(), op.command("set", "--intent", p.resolution.Baseline, "--replicas", strconv.Itoa(int(live)))))
}

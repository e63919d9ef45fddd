package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Set replaces one intent whole and reconciles. It refuses, writing nothing, an
// intent that would be ignored, tie with another baseline, or give too large a count.
func Set(ctx context.Context, c *snapshot.Cluster, seen *snapshot.Snapshot, ref snapshot.Ref, name string, in v1alpha1.Intent, opts Options) Change {
	op := begin(c, seen, workload.Ref(ref), opts)
	if err := cmp.Or(intent.Validate(name, in), checkExpiry(name, in), op.checkAdopted()); err != nil {
		return op.end(err)
	}
	edit := cluster.SpecEdit{Set: map[string]v1alpha1.Intent{name: in}}
	if err := op.checkIntent(name, edited(op.scale.Spec, edit)); err != nil {
		return op.end(err)
	}
	err := op.edit(ctx, edit, name)
	if err == nil && op.change.claim.set != nil {
		op.noteEffects(edit.Set)
	}
	return op.end(err)
}

// Unset removes one intent and reconciles, even if the intent was already gone.
func Unset(ctx context.Context, c *snapshot.Cluster, seen *snapshot.Snapshot, ref snapshot.Ref, name string, opts Options) Change {
	op := begin(c, seen, workload.Ref(ref), opts)
	if err := cmp.Or(intent.ValidateName(name), op.checkAdopted()); err != nil {
		return op.end(err)
	}
	if _, ok := op.scale.Spec.Intents[name]; !ok {
		op.change.say("there was no intent " + name)
	}
	if name == v1alpha1.IntentAutoscaler && len(op.seen.Autoscalers(op.scale.Ref)) > 0 {
		op.change.warn("an autoscaler still targets the ServiceScale, and cannot work without this intent")
	}
	return op.end(op.edit(ctx, cluster.SpecEdit{Unset: []string{name}}, name))
}

// Suspend stops all reconcilers from writing the target.
func Suspend(ctx context.Context, c *snapshot.Cluster, seen *snapshot.Snapshot, ref snapshot.Ref, opts Options) Change {
	op := begin(c, seen, workload.Ref(ref), opts)
	if err := op.checkAdopted(); err != nil {
		return op.end(err)
	}
	already := op.scale.Spec.Suspend
	err := op.edit(ctx, cluster.SpecEdit{Suspend: new(true)}, "suspend")
	if change := &op.change; err == nil && change.Reason == reasonSuspended {
		// That nothing is written is what was asked for.
		change.Outcome, change.To = Unchanged, change.From
		change.Message = op.tense("suspended, with its intents kept", "it would be suspended, with its intents kept") +
			"; the count is then left alone until it is resumed; to preview that, run: " + op.command("resume")
		if opts.DryRun != DryRunNone && !already {
			change.Outcome = Planned
		}
	}
	return op.end(err)
}

// Resume undoes Suspend and reconciles.
func Resume(ctx context.Context, c *snapshot.Cluster, seen *snapshot.Snapshot, ref snapshot.Ref, opts Options) Change {
	op := begin(c, seen, workload.Ref(ref), opts)
	if err := op.checkAdopted(); err != nil {
		return op.end(err)
	}
	return op.end(op.edit(ctx, cluster.SpecEdit{Suspend: new(false)}, "suspend"))
}

// edited returns the spec that an edit would leave.
func edited(spec v1alpha1.ServiceScaleSpec, edit cluster.SpecEdit) v1alpha1.ServiceScaleSpec {
	spec = intent.Merge(spec, v1alpha1.ServiceScaleSpec{MinReplicas: edit.MinReplicas, MaxReplicas: edit.MaxReplicas})
	maps.Copy(spec.Intents, edit.Set)
	for _, name := range edit.Unset {
		delete(spec.Intents, name)
	}
	if edit.Suspend != nil {
		spec.Suspend = *edit.Suspend
	}
	return spec
}

// edit checks an edit, writes it under the writer's field manager, and reconciles.
func (op *operation) edit(ctx context.Context, edit cluster.SpecEdit, writer string) error {
	stored := op.scale
	follows := op.steadyFollows(ctx, edit)
	if follows {
		op.scale = stored.WithSpec(edited(stored.Spec, recordSteady(op.seen.Workload(op.target))))
	}
	proposed := op.scale.WithSpec(edited(op.scale.Spec, withFailovers(op.scale, edit, op.seen.Now())))
	if ok, err := op.checkProposal(proposed); !ok {
		return err
	}
	if follows {
		if err := op.followLiveCount(ctx, stored, proposed); err != nil {
			return err
		}
	}
	op.warnOfLostCount(edit)
	op.warnOfNeighbours()
	op.change.claim.set, op.change.claim.unset = edit.Set, edit.Unset
	differs := !equality.Semantic.DeepEqual(proposed.Spec, stored.Spec)
	reply := cluster.ScaleReply{Object: proposed, Time: op.seen.Now()}
	if op.opts.DryRun == DryRunClient {
		proposed.Writers = maps.Clone(proposed.Writers)
		maps.DeleteFunc(proposed.Writers, func(name string, _ workload.Claim) bool { _, set := edit.Set[name]; return set })
	} else {
		if follows && op.opts.DryRun == DryRunServer {
			edit.Set = maps.Clone(edit.Set)
			edit.Set[v1alpha1.IntentSteady] = proposed.Spec.Intents[v1alpha1.IntentSteady]
		}
		var err error
		if reply, err = op.editSpec(ctx, edit, writer); err != nil {
			return err
		}
	}
	err := op.reconcileAfter(ctx, reply)
	if !differs && op.change.Outcome == Planned && equality.Semantic.DeepEqual(op.change.From, op.change.To) {
		op.change.Outcome = Unchanged
	}
	return err
}

// editSpec may send the edit twice, which does no more than sending it once.
func (op *operation) editSpec(ctx context.Context, edit cluster.SpecEdit, writer string) (reply cluster.ScaleReply, err error) {
	var sent cluster.SpecEdit
	err = cluster.Retry(ctx, func() (err error) {
		if sent.IfUnchanged {
			if reply, err = op.readScale(ctx); err != nil {
				return err
			}
			op.scale = reply.Object
		}
		sent = withFailovers(op.scale, edit, op.seen.Now())
		reply, err = op.client.EditSpec(ctx, op.scale, sent, op.write(op.intentManager(writer)))
		return err
	})
	switch {
	case apierrors.IsNotFound(err):
		return reply, op.notAdopted()
	case err != nil:
		return reply, fmt.Errorf("cannot write %s: %w", op.scale.Ref, err)
	}
	return reply, cmp.Or(reply.Object.CheckUnderstood(), checkStored(reply.Object, sent))
}

// checkStored fails if admission changed what an edit asks.
func checkStored(stored *workload.ServiceScale, sent cluster.SpecEdit) error {
	want := edited(stored.Spec, sent)
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(sent.Set)), sent.Unset) {
		if got, asked := intent.Describe(stored.Spec.Intents[name]), intent.Describe(want.Intents[name]); got != asked {
			return fmt.Errorf("admission changed intent %s of %s from %s to %s; the workload was not written, but a controller will act on that", name, stored.Ref, asked, got)
		}
	}
	if want.Suspend != stored.Spec.Suspend || !ptr.Equal(want.MinReplicas, stored.Spec.MinReplicas) || !ptr.Equal(want.MaxReplicas, stored.Spec.MaxReplicas) {
		return fmt.Errorf("admission changed the suspend, minReplicas or maxReplicas that was sent to %s", stored.Ref)
	}
	return nil
}

func (op *operation) intentManager(writer string) string {
	return cmp.Or(op.opts.FieldManager, v1alpha1.FieldManager+"-"+writer)
}

// reconcileAfter follows the operation's own write of the ServiceScale.
func (op *operation) reconcileAfter(ctx context.Context, reply cluster.ScaleReply) error {
	op.scale = reply.Object
	r := &reconciler{operation: op, edited: &reply}
	var err error
	if op.opts.Defer {
		r.deferWrite()
	} else {
		err = r.run(ctx)
	}
	// Neither a failure nor a withheld write takes the edit back.
	switch {
	case op.opts.DryRun != DryRunNone, errors.Is(err, ErrNotAdopted), errors.Is(err, cluster.ErrReplaced):
	case err != nil:
		op.change.say(op.saved() + ", but it was not fully reconciled")
	case op.change.Outcome == Skipped:
		op.change.Message = op.saved() + "; " + op.change.Message
	}
	return err
}

func (op *operation) saved() string {
	what := "the change"
	if len(op.change.claim.set) == 1 {
		what = "the intent"
	}
	return what + op.tense(" is saved", " would be saved")
}

// checkProposal stops a spec before it is stored, where a controller would act on
// it without asking. It is not ok, with no error, for a write that is withheld.
func (op *operation) checkProposal(proposed *workload.ServiceScale) (ok bool, err error) {
	if err := intent.ValidateSpec(proposed.Spec); err != nil {
		return false, err
	}
	after := intent.Resolve(proposed.Spec, op.seen.Now())
	before := intent.Resolution{Err: intent.ErrNoBaseline}
	if op.scale != nil {
		before = op.scale.Resolve(op.seen.Now())
	}
	if errors.Is(after.Err, intent.ErrTooLarge) && !errors.Is(before.Err, intent.ErrTooLarge) {
		return false, fmt.Errorf("%w; nothing was written", after.Err)
	}
	resumes := op.scale != nil && op.scale.Spec.Suspend && !proposed.Spec.Suspend
	lowers := after.Err == nil && (before.Err != nil || after.Count < before.Count || resumes)
	if kind := workload.KindOf(op.target); !lowers || op.opts.AllowDataLoss || kind == nil || !kind.HasClaimTemplates {
		return true, nil
	}
	var harm string
	switch w := op.seen.Workload(op.target); {
	case w != nil && w.DeletesClaims && after.Count < w.Replicas:
		harm = dataLoss(w.Replicas, after.Count)
	case w == nil && op.seen.Origin().Live && !op.seen.IsKnownMissing(op.target):
		harm = "the " + op.target.Kind + " could not be read, so it is not known whether shrinking deletes its volume claims"
	default:
		return true, nil
	}
	op.change.To = new(after.Count)
	op.change.skip(&obstacle{reasonDataLoss, "nothing was written, because " + harm + "; to go ahead, run the same command with --allow-data-loss"})
	return false, nil
}

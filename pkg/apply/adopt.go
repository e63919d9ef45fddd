package apply

import (
	"context"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/internal/writer"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// AdoptOptions qualify an adoption.
type AdoptOptions struct {
	DryRun DryRun
	// Autoscaler seeds the autoscaler intent in place of steady, and points the
	// workload's HPA at the ServiceScale. An autoscaled workload needs it.
	Autoscaler bool
	// Confirmed goes ahead although no controller is running to pass on the
	// HPA's number, or although autoscalers could not be read.
	Confirmed bool
	// NoWait is as in Options. It has no effect together with Autoscaler.
	NoWait bool
}

// Adopt puts a workload under a ServiceScale at its present size. It restarts no
// pod and repairs no drift. Run again, it finishes an adoption that was cut short.
func Adopt(ctx context.Context, c *snapshot.Cluster, seen *snapshot.Snapshot, ref snapshot.Ref, opts AdoptOptions) Change {
	a := &adoption{
		operation: begin(c, seen, workload.Ref(ref), Options{DryRun: opts.DryRun, NoWait: opts.NoWait && !opts.Autoscaler}),
		whole:     (*inventory.Inventory)(seen), wish: opts, seed: v1alpha1.IntentSteady,
	}
	if opts.Autoscaler {
		a.seed = v1alpha1.IntentAutoscaler
	}
	err := a.run(ctx)
	if a.change.Outcome != Scaled && a.change.Reason != reasonWriteRefused && !a.raises {
		a.change.To = a.change.From
	}
	return a.end(err)
}

type adoption struct {
	*operation
	whole *inventory.Inventory
	wish  AdoptOptions
	// seed names the intent that records the present size.
	seed string
	// floor is the autoscaler's minimum, and raises reports a workload that is below it.
	floor  int32
	raises bool
}

func (a *adoption) run(ctx context.Context) error {
	if err := a.checkUsable(); err != nil {
		return err
	}
	autoscalers := a.seen.Autoscalers(a.target)
	if a.scale != nil && (!a.wish.Autoscaler || len(autoscalers) == 0) {
		return a.finishEarlier(ctx)
	}
	if err := a.checkAdoptable(ctx, autoscalers); err != nil {
		return err
	}
	if err := a.recordSize(ctx); err != nil {
		return err
	}
	if len(autoscalers) == 1 {
		if a.opts.DryRun == DryRunNone && a.scale.Status.Selector == "" {
			return fmt.Errorf("%s is unchanged, because it would halt on a ServiceScale without status.selector; "+
				"run the command again as someone who may write the workload and servicescales/status", autoscalers[0].Title())
		}
		if err := a.point(ctx, autoscalers[0], a.scale.Ref, v1alpha1.APIVersion); err != nil {
			return err
		}
		a.seen.Delete(autoscalers[0].Ref)
		if baseline := a.scale.Resolve(a.seen.Now()).Baseline; baseline != "" {
			a.change.warn(fmt.Sprintf("the autoscaler cannot go below intent %s; to preview removing that, run: %s",
				baseline, a.command("unset", "--intent", baseline)))
		}
	}
	a.warnOfRivals(a.scale)
	return nil
}

// finishEarlier is for a workload that has its ServiceScale. Until that is first
// reconciled, nothing would tell a later "kubectl scale" from the adopted size.
func (a *adoption) finishEarlier(ctx context.Context) error {
	p := a.decide(a.seen, a.asSeen())
	a.change.say("it is already under ServiceScale " + a.scale.Name)
	if _, seeded := a.scale.Spec.Intents[a.seed]; a.wish.Autoscaler && !seeded {
		a.change.warn("no autoscaler targets it, so --autoscaler changes nothing")
	}
	a.warnOfRivals(a.scale)
	if a.scale.Status.ObservedGeneration > 0 && p.storedReason() != reasonWriteRefused || !p.writes() || p.resizes() || a.opts.DryRun != DryRunNone {
		return nil
	}
	if err := (&reconciler{operation: a.operation, keepSize: true}).run(ctx); !errors.Is(err, errSizeMoved) {
		return err
	}
	return nil
}

func (a *adoption) checkAdoptable(ctx context.Context, autoscalers []*workload.Autoscaler) error {
	if why := whyUnscalable(a.seen, a.target); why != "" {
		return errors.New(why)
	}
	names := text.Few(writer.Titles(autoscalers))
	whyUnread, unread := a.seen.WhyUnread(workload.HPAKind)
	switch w := a.seen.Workload(a.target); {
	case w == nil || w.Deleting:
		return errors.New("it does not exist, is being deleted or could not be read")
	case unread && !a.wish.Confirmed:
		return fmt.Errorf("cannot tell whether it is autoscaled, because HPAs could not be read (%s); if it is not, add --yes", whyUnread)
	case len(autoscalers) > 1:
		return fmt.Errorf("%s all size it; keep one, then adopt it with --autoscaler", names)
	case len(autoscalers) == 1 && !a.wish.Autoscaler:
		return fmt.Errorf("%s sizes it and would fight a steady count; to preview keeping it autoscaled, run: %s", names, a.command("adopt", "--autoscaler"))
	case len(autoscalers) == 1:
		a.floor = autoscalers[0].Min
	case a.wish.Autoscaler:
		a.change.warn("no autoscaler targets it, so the autoscaler intent is a floor until one targets the ServiceScale")
	}
	if !a.wish.Autoscaler || a.client == nil {
		return nil
	}
	if running, _ := a.client.HasController(ctx, a.target.Namespace, a.seen.Workload(a.target)); !running {
		const risk = "autoscaling will depend on a running controller, and no live controller Lease was found"
		if !a.wish.Confirmed && a.opts.DryRun == DryRunNone {
			return errors.New(risk + `; install one with the flag --image of "install", or add --yes`)
		}
		a.change.warn(risk)
	}
	return nil
}

// recordSize seeds the intent and has the status written. If the size moves
// meanwhile, the seed follows it.
func (a *adoption) recordSize(ctx context.Context) error {
	const attempts = 4
	for range attempts {
		reply, err := a.writeSeed(ctx)
		if err != nil {
			return err
		}
		a.scale = reply.Object
		err = (&reconciler{operation: a.operation, edited: &reply, keepSize: !a.raises}).run(ctx)
		if !errors.Is(err, errSizeMoved) {
			a.change.say(fmt.Sprintf("%s as ServiceScale %s, with its size recorded as the intent %s",
				a.tense("adopted", "it would be adopted"), a.scale.Name, a.seed))
			return err
		}
		if len(a.scale.Spec.Intents) > 1 {
			// Other intents account for the difference, and are not adoption's to apply.
			return nil
		}
	}
	return fmt.Errorf("%w, again and again; see who writes it with: %s", errSizeMoved, a.command("watch"))
}

func (a *adoption) writeSeed(ctx context.Context) (cluster.ScaleReply, error) {
	if a.opts.DryRun != DryRunClient {
		// A controller would write the seed at once, so it must not be an old size.
		fresh, err := cluster.Get[*workload.Workload](ctx, a.client, a.target)
		if err != nil {
			return cluster.ScaleReply{}, err
		}
		a.seen.Put(fresh.Object)
	}
	w := a.seen.Workload(a.target)
	a.change.From = new(w.Replicas)
	seed := map[string]v1alpha1.Intent{a.seed: intent.Recorded(w.Replicas)}
	if a.wish.Autoscaler {
		seed[a.seed] = v1alpha1.Intent{Replicas: new(max(w.Replicas, a.floor))}
	}
	if a.raises = w.Replicas < a.floor; a.raises && w.Replicas == 0 {
		return cluster.ScaleReply{}, fmt.Errorf("it is stopped: its autoscaler's minimum of %d would start it, and an intent of 0 would switch the autoscaler off; adopt it while it runs", a.floor)
	}
	if a.scale == nil {
		return a.createScale(ctx, w, seed)
	}
	edit := cluster.SpecEdit{Set: seed}
	if a.opts.DryRun == DryRunClient {
		return cluster.ScaleReply{Object: a.scale.WithSpec(edited(a.scale.Spec, edit)), Time: a.seen.Now()}, nil
	}
	return a.editSpec(ctx, edit, a.seed)
}

// createScale uses the workload's name where it is free, and else adds its kind.
func (a *adoption) createScale(ctx context.Context, w *workload.Workload, seed map[string]v1alpha1.Intent) (cluster.ScaleReply, error) {
	names := []string{w.Name, w.Name + "-" + strings.ToLower(w.Kind)}
	for _, name := range names {
		ref := workload.ServiceScaleKind.Ref(w.Namespace, name)
		if a.whole.Get(ref) != nil {
			continue
		}
		reply, err := a.store(ctx, &workload.ServiceScale{
			Meta: workload.Meta{Ref: ref}, Spec: v1alpha1.ServiceScaleSpec{TargetRef: w.TargetRef(), Intents: seed},
		})
		if !apierrors.IsAlreadyExists(err) {
			return reply, err
		}
		// Someone else was quicker, or only the reply to the create was lost.
		if reply, err = cluster.Get[*workload.ServiceScale](ctx, a.client, ref); err != nil || reply.Object.Target() == a.target {
			return reply, err
		}
	}
	return cluster.ScaleReply{}, fmt.Errorf("the ServiceScale names %s are taken; write a manifest with another and use \"apply -f\"", text.List(names))
}

// point makes an HPA scale another object. KEDA would undo that on its own HPA,
// so for KEDA it only says what to change.
func (op *operation) point(ctx context.Context, hpa *workload.Autoscaler, to workload.Ref, apiVersion string) error {
	target := v1alpha1.TargetRef{APIVersion: apiVersion, Kind: to.Kind, Name: to.Name}
	if _, isKEDA := hpa.ScaledObject(); isKEDA {
		op.change.warn(hpa.Title() + " is unchanged: set its spec.scaleTargetRef to " + workload.DescribeTarget(target))
		return nil
	}
	if op.opts.DryRun != DryRunClient {
		err := cluster.Retry(ctx, func() error {
			fresh, err := cluster.Get[*workload.Autoscaler](ctx, op.client, hpa.Ref)
			switch {
			case err != nil || fresh.Object.Target == to:
				return err
			case fresh.Object.Target != hpa.Target:
				return fmt.Errorf("someone has just pointed it at %s", fresh.Object.Target)
			}
			if fresh, err = cluster.Merge(ctx, op.client, fresh.Object, cluster.Patch{ScaleTargetRef: &target}, op.write(v1alpha1.FieldManager)); err == nil && fresh.Object.Target != to {
				return fmt.Errorf("admission pointed it at %s", fresh.Object.Target)
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("cannot point %s at %s; run the command again to finish: %w", hpa.Title(), to, err)
		}
	}
	op.change.say(fmt.Sprintf("%s %s %s, so change its manifest to match", hpa.Title(), op.tense("now targets", "would target"), to))
	return nil
}

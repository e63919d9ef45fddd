package apply

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// operation is one call of an exported function.
type operation struct {
	client *cluster.Client
	opts   Options
	target workload.Ref
	// seen is the operation's own copy of the snapshot's part about the target.
	seen *inventory.Inventory
	// scale is the latest ServiceScale known; nil if there is none.
	scale *workload.ServiceScale
	// now is the server's time at the latest decision.
	now time.Time
	// followed reports that the steady intent took over the count that someone else set.
	followed bool
	change   Change
}

// begin accepts a reference to a workload or to a ServiceScale.
func begin(c *snapshot.Cluster, seen *snapshot.Snapshot, ref workload.Ref, opts Options) *operation {
	whole := (*inventory.Inventory)(seen)
	op := &operation{client: (*cluster.Client)(c), opts: opts, target: ref, scale: whole.ServiceScale(ref)}
	if op.scale != nil {
		op.target = op.scale.Target()
	}
	op.seen = whole.Around(op.target)
	op.change = Change{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: "ScaleChange"},
		Subject:  inspect.SubjectOf(seen, snapshot.Ref(op.target)),
		Intents:  []inspect.Intent{},
		Outcome:  Unchanged,
	}
	if w := op.seen.Workload(op.target); w != nil {
		op.change.From, op.change.To = new(w.Replicas), new(w.Replicas)
	}
	return op
}

// end returns the change, failed if there is an error.
func (op *operation) end(err error) Change {
	switch {
	case err == nil:
	case apierrors.IsConflict(err) && !cluster.IsRejection(err):
		op.change.fail(fmt.Errorf("it kept changing while it was being scaled (%w); see who else writes it with: %s", err, op.command("explain")))
	case errors.Is(err, cluster.ErrNotServed):
		op.change.fail(op.notInstalled())
	default:
		op.change.fail(err)
	}
	return op.change
}

func (op *operation) command(verb string, flags ...string) string {
	return op.seen.Origin().PluginCommand(verb, op.target, flags...)
}

// tense keeps a dry run from claiming that something happened.
func (op *operation) tense(happened, would string) string {
	if op.opts.DryRun != DryRunNone {
		return would
	}
	return happened
}

func (op *operation) notInstalled() error {
	return fmt.Errorf("%w; install it with: %s", ErrNotInstalled, op.seen.Origin().Command("", "servicescale", "install"))
}

// checkUsable fails unless it is known which ServiceScales there are.
func (op *operation) checkUsable() error {
	live := op.seen.Origin().Live
	if (op.client == nil || !live) && op.opts.DryRun != DryRunClient {
		return errors.New("without a cluster and a snapshot of it, only a client dry run is possible")
	}
	if op.target.Namespace == "" {
		return errors.New("the workload's namespace is empty")
	}
	if op.seen.Lacks(workload.ServiceScaleKind) {
		return op.notInstalled()
	}
	if why, unread := op.seen.WhyUnread(workload.ServiceScaleKind); unread {
		return fmt.Errorf("cannot list servicescales in namespace %s: %s", op.target.Namespace, why)
	}
	if live && !op.seen.Covers(workload.ServiceScaleKind) {
		return errors.New("the snapshot leaves out ServiceScales and autoscalers; load one of snapshot.DepthFindings")
	}
	if op.scale != nil {
		return op.scale.CheckUnderstood()
	}
	return nil
}

func (op *operation) checkAdopted() error {
	if err := op.checkUsable(); err != nil || op.scale != nil {
		return err
	}
	return op.notAdopted()
}

func (op *operation) notAdopted() error {
	return fmt.Errorf("%w; adopt it first; to preview that, run: %s", ErrNotAdopted, op.command("adopt"))
}

func (op *operation) write(manager string) cluster.Write {
	return cluster.Write{FieldManager: manager, DryRun: op.opts.DryRun == DryRunServer}
}

// readTarget returns a view with the target as it is now, and the rest as seen.
func (op *operation) readTarget(ctx context.Context) (*inventory.Inventory, error) {
	view := inventory.New(op.seen.Origin(), op.seen.Now())
	if workload.IsListed(op.target) {
		fresh, err := op.client.ReadFamily(ctx, op.target)
		switch {
		case err == nil:
			view = fresh
		case apierrors.IsNotFound(err) || errors.Is(err, cluster.ErrNotServed):
			view.MarkRead(workload.KindOf(op.target))
		default:
			return nil, err
		}
	}
	for _, object := range inventory.All[workload.Object](op.seen) {
		if w, isWorkload := object.(*workload.Workload); !isWorkload || w.Ref != op.target && !w.IsRevision() {
			view.Put(object)
		}
	}
	return view, nil
}

// readScale reads the ServiceScale uncached.
func (op *operation) readScale(ctx context.Context) (cluster.ScaleReply, error) {
	reply, err := cluster.Get[*workload.ServiceScale](ctx, op.client, op.scale.Ref)
	switch {
	case apierrors.IsNotFound(err):
		return reply, op.notAdopted()
	case err == nil && reply.Object.UID != op.scale.UID:
		return reply, fmt.Errorf("%s: %w", op.scale.Ref, cluster.ErrReplaced)
	case err == nil:
		return reply, reply.Object.CheckUnderstood()
	}
	return reply, err
}

// decide makes a plan and has the change describe it.
func (op *operation) decide(view *inventory.Inventory, reply cluster.ScaleReply) *plan {
	op.scale, op.now = reply.Object, reply.Time
	view.Put(op.scale)
	view.SetNow(reply.Time)
	p := newPlan(view, op.scale, op.opts)

	c := &op.change
	c.Generation, c.claim.scaleName, c.claim.scaleUID = op.scale.Generation, op.scale.Name, op.scale.UID
	if p.obstacle != nil && p.obstacle.reason == reasonDuplicateTarget {
		// The report would list the other ServiceScale's intents.
		c.To = c.From
		return p
	}
	c.Intents = inspect.Workload((*snapshot.Snapshot)(view), snapshot.Ref(op.target)).Intents
	if c.From == nil && p.target != nil {
		c.From = new(p.target.Replicas)
	}
	if c.To = c.From; p.resolution.Err == nil {
		c.To = new(p.count())
	}
	return p
}

// asSeen stands in for a read in a client dry run.
func (op *operation) asSeen() cluster.ScaleReply {
	return cluster.ScaleReply{Object: op.scale, Time: op.seen.Now()}
}

package apply

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/drift"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Reconcile brings a workload to the count that its intents give, repairs any
// drift that this leaves, and writes the ServiceScale's status. ref names the
// workload or a ServiceScale. When all is as it should be, it writes nothing.
func Reconcile(ctx context.Context, c *snapshot.Cluster, seen *snapshot.Snapshot, ref snapshot.Ref, opts Options) Change {
	op := begin(c, seen, workload.Ref(ref), opts)
	if err := op.checkAdopted(); err != nil {
		return op.end(err)
	}
	if op.scale.UID == "" || !op.seen.Origin().Live {
		// It is a proposal from a file, and this is its review.
		op.warnOfRivals(op.scale)
	}
	return op.end((&reconciler{operation: op}).run(ctx))
}

const (
	// patience is how long a write waits to be observed by the target's controller.
	patience = 5 * time.Second
	// maxWrites bounds writing one generation again and again against a rival.
	maxWrites = 3
)

// reconciler makes passes, each a read and a decision, until one has nothing
// left to do but report.
type reconciler struct {
	*operation
	// edited is the reply to the caller's own write of the ServiceScale. It
	// serves as the first pass's uncached read.
	edited *cluster.ScaleReply
	// keepSize is for adoption, which neither resizes nor repairs.
	keepSize bool

	passes, writes int
	// before and written are the target around this reconcile's latest write.
	before, written *workload.Workload
	resized         bool
	outOfPatience   bool

	// last and verdict are what the final pass reported.
	last    *plan
	verdict verdict
}

// errSizeMoved stops a reconcile with keepSize that would have to resize.
var errSizeMoved = errors.New("its size changed while it was being adopted")

func (r *reconciler) run(ctx context.Context) error {
	if r.opts.DryRun == DryRunClient {
		r.conclude(r.decide(r.seen, r.asSeen()))
		return nil
	}
	pass := func() (done bool, err error) {
		err = cluster.Retry(ctx, func() error {
			if done, err = r.pass(ctx); apierrors.IsConflict(err) {
				r.change.StaleReads++
			}
			return err
		})
		return done, err
	}
	done, err := pass()
	if !done && err == nil && !r.opts.NoWait {
		done, err = cluster.Poll(ctx, patience, pass)
	}
	for r.outOfPatience = true; !done && err == nil; {
		done, err = pass()
	}
	if refused, ok := errors.AsType[*refusedError](err); ok {
		r.reportRefusal(ctx, refused)
	}
	return err
}

// read is the fence: the target first, then the ServiceScale uncached. Whoever
// writes a newer decision in between changes the target's resourceVersion, so
// this one's write fails, and no older decision lands on a newer one.
func (r *reconciler) read(ctx context.Context) (view *inventory.Inventory, reply cluster.ScaleReply, err error) {
	r.passes++
	if view = r.seen; !r.usesSeen() {
		if view, err = r.readTarget(ctx); err != nil {
			return nil, reply, err
		}
	}
	if r.edited != nil && (view == r.seen || r.opts.DryRun == DryRunServer) {
		return view, *r.edited, nil
	}
	reply, err = r.readScale(ctx)
	return view, reply, err
}

// usesSeen reports whether this pass decides from the snapshot. The
// resourceVersion guards the target but not its ReplicaSets, so where they
// decide on downtime they are read afresh.
func (r *reconciler) usesSeen() bool {
	w := r.seen.Workload(r.target)
	return r.passes == 1 && w != nil && (w.Strategy == nil || !w.Strategy.Recreate && r.seen.Covers(workload.ReplicaSet))
}

func (r *reconciler) pass(ctx context.Context) (done bool, err error) {
	view, reply, err := r.read(ctx)
	if apierrors.IsForbidden(err) {
		return true, r.leaveToController(err)
	} else if err != nil {
		return false, err
	}
	p := r.decide(view, reply)
	switch {
	case r.keepSize && p.resizes() && !r.predatesOwnWrite(p):
		return false, errSizeMoved
	case r.predatesOwnWrite(p):
		r.change.StaleReads++
		p.obstacle = nil
	case p.writes():
		if done, err := r.writeTarget(ctx, p); done || err != nil || !r.opts.NoWait {
			return done, err
		}
	case r.opts.DryRun == DryRunServer:
		r.conclude(p)
		return true, nil
	}
	return r.report(ctx, p)
}

// predatesOwnWrite reports whether a view is older than this reconcile's write.
func (r *reconciler) predatesOwnWrite(p *plan) bool {
	return r.written != nil && p.target != nil && p.target.UID == r.written.UID && p.resolution.Err == nil &&
		(p.target.ResourceVersion == r.before.ResourceVersion || p.target.Generation < r.written.Generation)
}

func (r *reconciler) writeTarget(ctx context.Context, p *plan) (done bool, err error) {
	stamp := p.scale.StampFor(p.count())
	if r.written == nil || r.written.Stamp() != stamp {
		r.writes = 0
	}
	if r.writes == maxWrites {
		return false, fmt.Errorf("something reverted each of %d writes of %s; see who with: %s", maxWrites, r.target, r.command("explain"))
	}
	reply, err := cluster.Merge(ctx, r.client, p.target, cluster.Patch{
		Replicas: new(p.count()),
		Annotations: cluster.Values(map[string]string{
			v1alpha1.GenerationAnnotation: stamp.Generation, v1alpha1.ReplicasAnnotation: stamp.Replicas,
		}),
	}, r.write(v1alpha1.FieldManager))
	switch {
	case apierrors.IsForbidden(err) && r.client.IsDeniedPatch(ctx, r.target):
		return true, r.leaveToController(err)
	case apierrors.IsNotFound(err) && !cluster.IsRejection(err):
		return false, cluster.Changed(r.target)
	case err != nil:
		// If only the reply was lost, the next pass must still look for drift.
		r.resized = r.resized || p.resizes() && cluster.IsTransient(err)
		if cluster.IsRejection(err) {
			return false, &refusedError{p, fmt.Errorf("the cluster rejected %s for %s: %w", text.Count(p.count(), "replica"), r.target, err)}
		}
		return false, fmt.Errorf("cannot write %s: %w", r.target, err)
	case reply.Object.Replicas != p.count():
		r.change.To = new(reply.Object.Replicas)
		return false, &refusedError{p, fmt.Errorf("admission changed the count of %s from the %d that was sent to %d", r.target, p.count(), reply.Object.Replicas)}
	case r.opts.DryRun == DryRunServer:
		r.conclude(p)
		return true, nil
	}
	r.writes++
	// The permission was for the count of that moment, not for one that someone sets next.
	r.opts.Overwrite = false
	r.before, r.written = p.target, reply.Object
	if p.resizes() {
		r.noteResize(ctx, p)
	}
	// Only an edit, whose caller has more to write, leaves a resize out of the status.
	// Without that record a rival who also erases the stamp would go unnoticed, and a
	// status that already has this count would hide the resize and may say Succeeded.
	last := p.scale.Status.DesiredReplicas
	statusLags := last == nil || *last != p.count()
	if r.opts.NoWait && (!p.resizes() || r.edited != nil && statusLags) {
		r.conclude(p)
		return true, nil
	}
	return false, nil
}

// report looks for drift and writes the status, once the view is good enough.
func (r *reconciler) report(ctx context.Context, p *plan) (done bool, err error) {
	v := p.judge()
	verifies := p.mayLeaveDrift() && !r.keepSize && (r.resized || p.hasUnverifiedResize())
	unsettled := v.reason == reasonResizing || v.reason == reasonNotObserved || verifies && p.diagnosis.Verdict == drift.Transient
	awaited := r.written != nil || verifies
	switch {
	case unsettled && awaited && !r.outOfPatience && !r.opts.NoWait:
		return false, nil
	case unsettled && verifies:
		v = progressing(reasonResizing, v.message)
	case unsettled && v.reason == reasonResizing:
		v.reason = reasonNotObserved
	case r.usesSeen() && r.needsLiveView(p, v, verifies):
		return false, nil
	case verifies && p.diagnosis.NeedsRepair() && (r.change.Repair == nil || r.change.Repair.Err != nil):
		repair := heal.Apply(ctx, (*snapshot.Cluster)(r.client), snapshot.Ref(r.target), heal.Options{AllowDowntime: r.opts.AllowDowntime})
		r.change.Repair = &repair
		if repair.Err != nil {
			return false, fmt.Errorf("it was scaled, but the drift that this left could not be repaired: %w", repair.Err)
		}
		return false, nil
	}
	if err := r.writeStatus(ctx, p, v); err != nil {
		return false, err
	}
	r.conclude(p)
	r.last, r.verdict = p, v
	r.change.WorkflowStatus, r.change.Reason = v.status, v.reason
	if unsettled && verifies && !r.opts.NoWait {
		r.change.warn("the Deployment controller has not acted yet, so drift was not checked; check later with: " + r.command("heal"))
	}
	return true, nil
}

// needsLiveView reports whether the snapshot is too weak a ground for a verdict.
// A caller with NoWait follows the target and calls again, so for it the snapshot
// will do until something is to be vouched for.
func (r *reconciler) needsLiveView(p *plan, v verdict, verifies bool) bool {
	stored := p.scale.Status
	news := v.status != stored.WorkflowStatus || stored.ObservedGeneration != p.scale.Generation
	return !r.opts.NoWait || verifies || news && v.status != v1alpha1.WorkflowProgressing
}

func (r *reconciler) writeStatus(ctx context.Context, p *plan, v verdict) error {
	status := p.status(v)
	if !equality.Semantic.DeepEqual(status, p.scale.Status) {
		reply, err := r.client.WriteStatus(ctx, p.scale, status)
		switch {
		case err == nil:
			r.scale = reply.Object
		case apierrors.IsForbidden(err):
			r.change.warn("you may not write the ServiceScale's status, so it is out of date until the next reconcile")
		case apierrors.IsNotFound(err):
			return r.notAdopted()
		default:
			return fmt.Errorf("cannot write the status of %s: %w", p.scale.Ref, err)
		}
	}
	r.recordEvents(ctx, p, status)
	return nil
}

package apply

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// operation is one call of an exported function.
type operation struct {
	// client is conn, opened.
	conn   *snapshot.Cluster
	client *cluster.Client
	opts   Options
	target workload.Ref
	// all is the caller's snapshot, and view the operation's own copy of its part about the target.
	all, view *inventory.Inventory
	// serviceScale is the latest one known; nil if there is none.
	serviceScale *workload.ServiceScale

	// result is what is to be said, and change holds the rest until end puts the two together.
	result plan.Result
	change Change
}

// begin accepts a reference to a workload or to a ServiceScale.
func begin(c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, opts Options) *operation {
	op := &operation{conn: c, client: c, all: snap, opts: opts, target: ref}
	if op.serviceScale = op.all.ServiceScale(op.target); op.serviceScale != nil {
		op.target = op.serviceScale.Target()
	}
	op.view = op.all.Subset(op.target)
	op.result = plan.NewResult(op.view, op.target)
	op.change = Change{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: "ScaleChange"},
		Subject:  snap.Subject(op.target),
		Intents:  []inspect.Intent{},
	}
	return op
}

// aside returns an operation on the same target, whose result does not become this one's.
func (op *operation) aside(opts Options) *operation {
	return &operation{conn: op.conn, client: op.client, opts: opts, target: op.target, view: op.view, serviceScale: op.serviceScale}
}

// inspect reports on the target as a view shows it.
func (op *operation) inspect(view *inventory.Inventory) inspect.Report {
	return inspect.Workload(view, op.target)
}

// end returns the change, failed if there is an error.
func (op *operation) end(err error) Change {
	r, c := &op.result, op.change
	switch {
	case apierrors.IsConflict(err) && !cluster.IsRejection(err):
		r.Fail(fmt.Errorf("it kept changing while it was being scaled (%w); see who else writes it with: %s", err, op.command("explain")))
	case errors.Is(err, cluster.ErrNotServed):
		r.Fail(op.notInstalled())
	default:
		r.Fail(err)
	}
	c.Outcome, c.From, c.To, c.Reason = Outcome(r.Outcome), r.From, r.To, r.Reason
	c.Message, c.Detail, c.Fix, c.Warnings, c.Err = r.Message(), r.Detail(), r.Fix, r.Warnings, r.Err
	if r.Intents != nil {
		report := op.inspect(r.Intents)
		if c.Intents = report.Intents; c.Bounds == nil || report.Bounds == nil || c.Bounds.Desired != report.Bounds.Desired {
			c.Bounds = report.Bounds
		}
		c.Generation = r.Intents.ServiceScale(op.target).Generation
	}
	return c
}

func (op *operation) command(verb string, flags ...string) string {
	return op.view.Origin().PluginCommand(verb, op.target, flags...)
}

func (op *operation) notInstalled() error {
	return fmt.Errorf("%w; install it with: %s", ErrNotInstalled, op.view.Origin().Command("", "servicescale", "install"))
}

func (op *operation) notAdopted() error {
	return fmt.Errorf("%w; adopt it first; to preview that, run: %s", ErrNotAdopted, op.command("adopt"))
}

// checkUsable fails unless it is known which ServiceScales there are, and this one is understood.
func (op *operation) checkUsable() error {
	live := op.view.Origin().Live
	switch why, unread := op.view.WhyUnread(workload.ServiceScaleKind); {
	case (op.client == nil || !live) && op.opts.DryRun != DryRunClient:
		return errors.New("without a cluster and a snapshot of it, only a client dry run is possible")
	case op.target.Namespace == "":
		return errors.New("the workload's namespace is empty")
	case op.view.NotServed(workload.ServiceScaleKind):
		return op.notInstalled()
	case unread:
		return fmt.Errorf("cannot list servicescales in namespace %s: %s", op.target.Namespace, why)
	case live && !op.view.WasListed(workload.ServiceScaleKind):
		return errors.New("the snapshot leaves out ServiceScales and autoscalers; load one of snapshot.DepthFindings")
	case op.serviceScale != nil:
		return op.serviceScale.CheckUnderstood()
	}
	return nil
}

func (op *operation) checkAdopted() error {
	if err := op.checkUsable(); err != nil || op.serviceScale != nil {
		return err
	}
	return op.notAdopted()
}

// as says how a write is sent. Under DryRunServer, that is as a dry run.
func (op *operation) as(manager string) cluster.Write {
	return cluster.Write{FieldManager: manager, DryRun: op.opts.DryRun == DryRunServer}
}

// hasController is false if that cannot be found out.
func (op *operation) hasController(ctx context.Context) bool {
	if op.client == nil {
		return false
	}
	running, _ := op.client.HasController(ctx, op.target.Namespace, op.view.Workload(op.target))
	return running
}

// lacksController is false if that cannot be found out.
func (op *operation) lacksController(ctx context.Context) bool {
	return op.client != nil && op.client.LacksController(ctx, op.target.Namespace, op.view.Workload(op.target))
}

// warnOfRivals passes on the findings about whatever will undo a ServiceScale's writes.
func (op *operation) warnOfRivals(serviceScale *workload.ServiceScale) {
	op.view.Put(serviceScale)
	for _, f := range op.inspect(op.view).Findings {
		if f.Code == inspect.CodeManifestFightsServiceScale || f.Code == inspect.CodeMultipleAutoscalers || f.Code == inspect.CodeManifestFightsAutoscaler && f.Severity != inspect.SeverityInfo {
			op.result.Warn(f.Message + ". Next: " + f.Fix)
		}
	}
}

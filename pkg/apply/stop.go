package apply

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/otherpods"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// listPodsOfStop gives a plan its target's pods, if its progress rests on them.
// A denial is no error, since a controller may list them.
func (op *operation) listPodsOfStop(ctx context.Context, p *plan.Plan, progress plan.Progress) error {
	if !progress.RestsOnPods() || p.Target == nil {
		return nil
	}
	err := op.listPods(ctx, p)
	if apierrors.IsForbidden(err) {
		op.mayNotListPods = true
		return nil
	}
	return err
}

// listPods gives a plan the pods that its target's selector matches. The plan must have a Target.
func (op *operation) listPods(ctx context.Context, p *plan.Plan) error {
	pods, err := op.client.ListUnfinishedPods(ctx, p.Target.Namespace, p.Target.Selector().String())
	if err != nil {
		return fmt.Errorf("cannot tell whether its pods are gone: %w", err)
	}
	p.SetPods(pods)
	return nil
}

// checkStopCanBeConfirmed fails if a wait for a count of 0 has no way to learn that the pods are gone.
func (w *waiter) checkStopCanBeConfirmed(ctx context.Context, p *plan.Plan, progress plan.Progress) error {
	isAtZero := p.Target != nil && p.Target.Replicas == 0
	if isAtZero && progress.Workflow == v1alpha1.WorkflowSucceeded && tools.IsKarmadaTemplate(p.Target) {
		return errors.New("it is set to 0, but Karmada runs its pods in other clusters. Check there that they are gone")
	}
	if !w.mayNotListPods || !progress.RestsOnPods() || w.mayHaveController {
		return nil
	}
	// With no controller, nothing keeps the status up to date.
	if w.lacksController(ctx) {
		return errors.New("it is set to 0, but you may not list pods, and no controller runs to confirm that they are gone. " +
			"Have someone who may list pods run: " + w.command("wait"))
	}
	w.mayHaveController = true
	return nil
}

// namePodsLeft makes the latest progress name the pods that a wait for a count of 0 has timed out on.
func (w *waiter) namePodsLeft(ctx context.Context) {
	p := w.latestPlan
	if p.Target == nil {
		return
	}
	if w.mayNotListPods {
		w.latest.Message += ". You may not list pods, so it takes a controller to confirm that they are gone"
		return
	}
	// Without a list, the counters' message has to do.
	if w.latest.Reason == plan.ReasonPodsPending && w.listPods(ctx, p) == nil && p.DescribePodsLeft() != "" {
		w.latest.Message = p.DescribePodsLeft()
	}
	words := []string{"get", "pods", "-o", "wide"}
	if selector := p.Target.Selector().String(); selector != "" {
		words = append(words, "-l", selector)
	}
	w.latest.Fix = w.client.Origin().Command(w.target.Namespace, words...)
}

// OtherPods is the pods of a namespace that a stop does not control, grouped by what runs them.
type OtherPods = otherpods.Summary

// NameOtherPods fills in OtherPods in each change from a Wait for a count of 0, with one list for each namespace.
// The pods of all those changes are left out. The first change of each namespace also gets a warning that names the rest.
func NameOtherPods(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, changes []Change) {
	const maxParallelLists = 8
	stops := map[string][]*Change{}
	for i := range changes {
		if change := &changes[i]; change.Internal.isAwaitedStop {
			stops[change.Metadata.Namespace] = append(stops[change.Metadata.Namespace], change)
		}
	}
	parallel.Each(maxParallelLists, slices.Collect(maps.Keys(stops)), func(namespace string) {
		nameOtherPodsIn(ctx, c, snap, namespace, stops[namespace])
	})
}

func nameOtherPodsIn(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, namespace string, stops []*Change) {
	pods, err := c.ListUnfinishedPods(ctx, namespace, "")
	if err != nil {
		stops[0].Warn(fmt.Sprintf("other pods may still run in namespace %s. They could not be listed: %v", namespace, err))
		return
	}
	var cronJobs map[workload.Ref]workload.Ref
	if slices.ContainsFunc(pods, isOfJob) {
		// Without this list, a CronJob's pod is named after its Job.
		cronJobs, _ = c.ListControllersOfJobs(ctx, namespace)
	}
	var stopped []workload.Ref
	for _, stop := range stops {
		stopped = append(stopped, stop.Ref())
	}
	others := otherpods.Summarize(snap, pods, cronJobs, stopped)
	for _, stop := range stops {
		stop.OtherPods = others
	}
	stops[0].Warn(others.Warning(namespace))
}

func isOfJob(pod *workload.Pod) bool {
	return pod.Controller != nil && workload.JobKind.Matches(pod.Controller.Ref)
}

// isAwaitingStop reports whether the count is 0, and the wait has come as far as the pods.
func (w *waiter) isAwaitingStop() bool {
	isForPods := w.latest.RestsOnPods() || w.latest.Reason == plan.ReasonPodsPending
	return isForPods && ptr.Equal(w.change.To, new(int32(0)))
}

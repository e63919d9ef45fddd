package failover

import (
	"context"
	"fmt"
	"sync"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// controllerNeed is why a failover relies on a controller.
type controllerNeed struct {
	// purpose completes "it takes a controller", and advice says what to do if there is none.
	purpose, advice string
	// steps are those that rely on it.
	steps []*Step
}

// CheckController refuses a failover that relies on a controller, if it is known that none is running.
func (r *Run) CheckController(ctx context.Context) {
	client := r.Batch.Cluster
	if client == nil || r.Refusal != nil {
		return
	}
	need := r.findControllerNeed(ctx)
	lacking := filterInParallel(need.steps, func(step *Step) bool {
		return client.LacksController(ctx, step.ref.Namespace, r.snap.Workload(step.ref))
	})
	if len(lacking) > 0 {
		r.Refusal = fmt.Errorf("nothing was changed: it takes a controller %s, and none is running for %s. %s",
			need.purpose, fewNames(lacking), need.advice)
	}
}

// findControllerNeed returns the steps that rely on a controller: to end the
// failover, or to scale the workloads for a caller who does not or may not.
func (r *Run) findControllerNeed(ctx context.Context) controllerNeed {
	steps := r.stepsWhere(func(step *Step) bool { return step.verb == setIntent })
	switch {
	case r.expiresAt != nil:
		return controllerNeed{
			purpose: "to end the failover",
			advice:  "Leave out --for and end it with failback, or start a controller",
			steps:   steps,
		}
	case r.options.Defer:
		return controllerNeed{
			purpose: "to scale the workloads",
			advice:  "Leave out --reconcile=false, or start a controller",
			steps:   steps,
		}
	case r.options.DryRun == apply.DryRunClient:
		// A client dry run asks the server nothing about writes.
		return controllerNeed{}
	}
	rights := &patchRights{client: r.Batch.Cluster, namespace: r.Scope.Namespace, denials: map[patchTarget]func() bool{}}
	return controllerNeed{
		purpose: "to scale workloads that you may not scale yourself",
		advice:  "Run it as someone who may, or start a controller",
		steps:   filterInParallel(steps, func(step *Step) bool { return rights.mayNotScale(ctx, r.snap, step.ref) }),
	}
}

// filterInParallel returns the steps that keep is true of, in order. keep may send requests.
func filterInParallel(steps []*Step, keep func(*Step) bool) []*Step {
	var kept []*Step
	for i, isKept := range parallel.Map(workers, steps, keep) {
		if isKept {
			kept = append(kept, steps[i])
		}
	}
	return kept
}

// patchRights finds out what the caller may not patch. It is safe for concurrent use, and asks the server nothing twice.
type patchRights struct {
	client *cluster.Client
	// namespace is the run's; empty for all.
	namespace string

	mutex sync.Mutex
	// denials holds a function for each question, which asks the server on its first call.
	denials map[patchTarget]func() bool
}

// patchTarget is an object, or with no name every object of a kind.
type patchTarget struct {
	ref         workload.Ref
	subresource string
}

// mayNotScale reports whether the caller lacks a right that scaling a workload takes. The caller must be able
// to patch the workload or, if it is autoscaled, its scale subresource and the object that holds the bounds.
func (p *patchRights) mayNotScale(ctx context.Context, snap *inventory.Inventory, ref workload.Ref) bool {
	autoscalers := bounds.Autoscalers(snap, ref)
	if len(autoscalers) != 1 {
		return p.mayNotPatch(ctx, ref, "")
	}
	if p.mayNotPatch(ctx, ref, "scale") {
		return true
	}
	boundsObject := bounds.ObjectOf(snap, autoscalers[0])
	return boundsObject != nil && p.mayNotPatch(ctx, boundsObject.Ref, "")
}

// mayNotPatch reports whether the caller may not patch an object. To save requests, it asks about the whole
// kind first, and about the object's namespace or the object only where the wider answer was no.
func (p *patchRights) mayNotPatch(ctx context.Context, ref workload.Ref, subresource string) bool {
	kind := workload.KindOf(ref)
	widestFirst := []workload.Ref{kind.Ref(p.namespace, ""), kind.Ref(ref.Namespace, ""), ref}
	for _, scope := range widestFirst {
		if !p.isDenied(ctx, patchTarget{ref: scope, subresource: subresource}) {
			return false
		}
	}
	return true
}

// isDenied reports whether the server denies a patch of the target. Only the first call for a target sends a request.
func (p *patchRights) isDenied(ctx context.Context, target patchTarget) bool {
	p.mutex.Lock()
	ask := p.denials[target]
	if ask == nil {
		ask = sync.OnceValue(func() bool { return p.client.IsDeniedPatch(ctx, target.ref, target.subresource) })
		p.denials[target] = ask
	}
	p.mutex.Unlock()
	return ask()
}

package failover

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// CheckController refuses a failover that relies on a controller where it is known that none
// is running: to end it, or to scale the workloads for a caller who does not or may not.
func (u *Run) CheckController(ctx context.Context) {
	steps := u.where(func(step *Step) bool { return step.verb == setIntent })
	if u.Cluster == nil || u.Refusal != nil {
		return
	}
	var needs, next string
	switch {
	case u.expiresAt != nil:
		needs = "to end it"
		next = "leave out --for and end it with failback, or start a controller first"
	case u.options.Defer:
		needs = "to scale the workloads"
		next = "leave out --reconcile=false, or start a controller first"
	case u.options.DryRun == apply.DryRunClient:
		// It asks the server nothing about writes.
		return
	default:
		needs = "to scale workloads that you may not scale yourself"
		next = "run it as someone who may, or start a controller first"
		steps = u.deniedSteps(ctx, steps)
	}
	client := u.Cluster
	lacking := parallel.Map(workers, steps, func(step *Step) string {
		if client.LacksController(ctx, step.ref.Namespace, u.inv.Workload(step.ref)) {
			return qualifiedName(step.ref)
		}
		return ""
	})
	lacking = slices.DeleteFunc(lacking, func(name string) bool { return name == "" })
	if len(lacking) > 0 {
		u.Refusal = fmt.Errorf("the plan is refused and nothing was changed, because it takes a controller %s, and none is running for %s; %s", needs, text.Few(lacking), next)
	}
}

// deniedSteps returns those whose workload the caller may not scale. It asks once for each
// kind, and about a namespace or a workload only where the wider answer was no.
func (u *Run) deniedSteps(ctx context.Context, steps []*Step) []*Step {
	client := u.Cluster
	type question struct {
		ref         workload.Ref
		subresource string
	}
	var mutex sync.Mutex
	answers := map[question]func() bool{}
	isDenied := func(ref workload.Ref, subresource string) bool {
		q := question{ref, subresource}
		mutex.Lock()
		if answers[q] == nil {
			answers[q] = sync.OnceValue(func() bool { return client.IsDeniedPatch(ctx, ref, subresource) })
		}
		answer := answers[q]
		mutex.Unlock()
		return answer()
	}
	mayNotWrite := func(ref workload.Ref, subresource string) bool {
		kind := workload.KindOf(ref)
		return isDenied(kind.Ref(u.Scope.Namespace, ""), subresource) && isDenied(kind.Ref(ref.Namespace, ""), subresource) && isDenied(ref, subresource)
	}
	denied := parallel.Map(workers, steps, func(step *Step) *Step {
		autoscalers := bounds.Autoscalers(u.inv, step.ref)
		if len(autoscalers) != 1 {
			return stepIf(mayNotWrite(step.ref, ""), step)
		}
		holder := bounds.BoundsObjectOf(u.inv, autoscalers[0])
		return stepIf(mayNotWrite(step.ref, "scale") || holder != nil && mayNotWrite(holder.Ref, ""), step)
	})
	return slices.DeleteFunc(denied, func(step *Step) bool { return step == nil })
}

func stepIf(holds bool, step *Step) *Step {
	if holds {
		return step
	}
	return nil
}

package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Manifest creates a ServiceScale, or lays a manifest over the stored one. It
// removes nothing, and writes the autoscaler intent only if there is none.
// autoscalers are those that target the ServiceScale or its workload.
func Manifest(view *inventory.Inventory, stored, wanted *workload.ServiceScale, autoscalers []*workload.Autoscaler, opts Options) (*Edit, error) {
	for _, name := range slices.Sorted(maps.Keys(wanted.Spec.Intents)) {
		if err := checkExpiry(name, wanted.Spec.Intents[name]); err != nil {
			return nil, err
		}
	}
	spec, target := wanted.Spec, wanted.Target()
	e := &Edit{Before: stored, view: view, opts: opts, Result: NewResult(view, target)}
	e.Edit = intent.Edit{Set: maps.Collect(maps.All(spec.Intents)), MinReplicas: spec.MinReplicas, MaxReplicas: spec.MaxReplicas}
	if spec.Suspend {
		e.Suspend = new(true)
	}
	raised := e.seedAutoscaler(autoscalers)
	if w := view.Workload(target); raised != "" && w != nil && w.Replicas == 0 {
		return nil, errStopped
	}
	// Unchanged intents are sent too, in case the view is stale.
	e.changed = maps.Clone(e.Set)
	switch acting, why := view.ServiceScale(target), WhyUnscalable(view, target); {
	case stored != nil && stored.Target() != target:
		return nil, fmt.Errorf("ServiceScale %s targets %s, which cannot be changed to %s; correct the manifest, or give it another name",
			wanted.Name, workload.DescribeTarget(stored.Spec.TargetRef), workload.DescribeTarget(spec.TargetRef))
	case stored != nil:
		maps.DeleteFunc(e.changed, func(name string, in v1alpha1.Intent) bool { return intent.Equal(stored.Spec.Intents[name], in) })
	case acting != nil:
		return nil, fmt.Errorf("ServiceScale %s already acts on it, so %s would do nothing; use that name in the manifest", acting.Name, wanted.Name)
	case why != "":
		return nil, errors.New(why)
	default:
		e.After = withTargetUID(wanted, view.Workload(target))
	}
	// Several intents go in one patch, and so under one field manager, because a
	// controller would act on half of them.
	if e.Writer = "apply"; len(e.changed) == 1 {
		e.Writer = slices.Collect(maps.Keys(e.changed))[0]
	}
	err := e.check()
	if e.Result.Warn(raised); stored == nil {
		warnOfClaims(&e.Result, view.Workload(target))
	}
	return e, err
}

// seedAutoscaler leaves a stored autoscaler intent alone, and keeps a new one from
// starting below the autoscaler's minimum. It returns a warning if it raised it.
func (e *Edit) seedAutoscaler(autoscalers []*workload.Autoscaler) (warning string) {
	const name = v1alpha1.IntentAutoscaler
	if e.Before != nil && e.Before.Spec.Intents[name].Replicas != nil {
		delete(e.Set, name)
	}
	for _, a := range autoscalers {
		if seed := e.Set[name]; seed.Replicas != nil && *seed.Replicas < a.Min {
			warning = fmt.Sprintf("intent autoscaler starts at %d, the minimum of %s, and not at %d", a.Min, a.Title(), *seed.Replicas)
			seed.Replicas = new(a.Min)
			e.Set[name] = seed
		}
	}
	return warning
}

func warnOfClaims(r *Result, w *workload.Workload) {
	if w != nil && w.DeletesClaims {
		r.Warn("shrinking it deletes volume claims, so an intent shrinks it only if it was set with --allow-data-loss")
	}
}

// withTargetUID returns a new ServiceScale with the uid of its workload, which may be nil.
// One from a backup keeps the uid that it has.
func withTargetUID(serviceScale *workload.ServiceScale, w *workload.Workload) *workload.ServiceScale {
	if w == nil || w.UID == "" || serviceScale.TargetUID() != "" {
		return serviceScale
	}
	noted := *serviceScale
	noted.Annotations = labels.Merge(serviceScale.Annotations, labels.Set{v1alpha1.TargetUIDAnnotation: string(w.UID)})
	return &noted
}

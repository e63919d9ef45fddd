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

// Manifest plans creating a ServiceScale from the wanted one, or laying that over the stored one. It
// removes nothing, and writes the autoscaler intent only if there is none. stored may be nil.
// autoscalers are those that target the ServiceScale or its workload.
func Manifest(
	view *inventory.Inventory, stored, wanted *workload.ServiceScale, autoscalers []*workload.Autoscaler, opts Options,
) (*Edit, error) {
	for _, name := range slices.Sorted(maps.Keys(wanted.Spec.Intents)) {
		if err := checkExpiry(name, wanted.Spec.Intents[name]); err != nil {
			return nil, err
		}
	}
	w := view.Workload(wanted.Target())
	e := &Edit{Edit: editOf(wanted.Spec), Before: stored, Result: NewResult(view, wanted.Target()), view: view, opts: opts}
	raisedWarning := e.seedFromManifest(autoscalers)
	if raisedWarning != "" && w != nil && w.Replicas == 0 {
		return nil, errStopped
	}
	if err := checkManifestTarget(view, stored, wanted); err != nil {
		return nil, err
	}

	// Set keeps the unchanged intents too, in case the view is stale.
	e.changed = changedIntents(e.Set, stored)
	e.Writer = writerOf(e.changed)
	if stored == nil {
		e.After = withTargetUID(wanted, w)
	}
	err := e.prepare()
	e.Result.Warn(raisedWarning)
	if stored == nil {
		warnOfClaims(&e.Result, w)
	}
	return e, err
}

// editOf returns the edit that sets all that a manifest's spec states, and removes nothing.
func editOf(spec v1alpha1.ServiceScaleSpec) intent.Edit {
	edit := intent.Edit{Set: map[string]v1alpha1.Intent{}, MinReplicas: spec.MinReplicas, MaxReplicas: spec.MaxReplicas}
	maps.Copy(edit.Set, spec.Intents)
	if spec.Suspend {
		edit.Suspend = new(true)
	}
	return edit
}

// checkManifestTarget fails for a manifest that changes the stored target, or
// whose new ServiceScale could not act on its target.
func checkManifestTarget(view *inventory.Inventory, stored, wanted *workload.ServiceScale) error {
	target := wanted.Target()
	if stored != nil {
		if stored.Target() == target {
			return nil
		}
		return fmt.Errorf("ServiceScale %s targets %s, which cannot be changed to %s. Correct the manifest, or give it another name",
			wanted.Name, workload.DescribeTarget(stored.Spec.TargetRef), workload.DescribeTarget(wanted.Spec.TargetRef))
	}
	if acting := view.ServiceScale(target); acting != nil {
		return fmt.Errorf("ServiceScale %s already acts on it, so %s would do nothing. Use that name in the manifest",
			acting.Name, wanted.Name)
	}
	if why := WhyUnscalable(view, target); why != "" {
		return errors.New(why)
	}
	return nil
}

// changedIntents returns those of the intents that differ from the stored ones. stored may be nil.
func changedIntents(intents map[string]v1alpha1.Intent, stored *workload.ServiceScale) map[string]v1alpha1.Intent {
	changed := maps.Clone(intents)
	if stored != nil {
		maps.DeleteFunc(changed, func(name string, in v1alpha1.Intent) bool { return intent.Equal(stored.Spec.Intents[name], in) })
	}
	return changed
}

// writerOf returns the Writer of an edit from a manifest: the name of the one changed intent, or else "apply".
// Several intents go in one patch, and so under one field manager, because a controller would act on half of them.
func writerOf(changed map[string]v1alpha1.Intent) string {
	names := slices.Collect(maps.Keys(changed))
	if len(names) == 1 {
		return names[0]
	}
	return "apply"
}

// withTargetUID returns a ServiceScale that is to be created, with the uid of its workload noted. w may be nil.
// A ServiceScale from a backup keeps the uid that it has, by which a restored workload is known.
func withTargetUID(serviceScale *workload.ServiceScale, w *workload.Workload) *workload.ServiceScale {
	if w == nil || w.UID == "" || serviceScale.TargetUID() != "" {
		return serviceScale
	}
	noted := *serviceScale
	noted.Annotations = labels.Merge(serviceScale.Annotations, labels.Set{v1alpha1.TargetUIDAnnotation: string(w.UID)})
	return &noted
}

package diff

import (
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// successor is a new workload that may take the place of a live one.
type successor struct {
	ref workload.Ref
	// count is what it settles at.
	count int32
	// why says what links the two, as a clause.
	why string
}

// successors tells which new workload takes the place of a live one.
type successors struct {
	// linked has the largest of those that share a live workload's pods, name or autoscaler.
	linked map[workload.Ref]successor
	// smallestUnlinked has, by namespace, the smallest of those that are linked to no live workload.
	smallestUnlinked map[string]successor
}

// findSuccessors links the workloads that the apply creates with the live ones.
func (d *deploy) findSuccessors(diffs map[workload.Ref]Diff) successors {
	found := successors{linked: map[workload.Ref]successor{}, smallestUnlinked: map[string]successor{}}
	for _, ref := range sortedRefs(diffs) {
		diff := diffs[ref]
		if diff.Outcome != Created {
			continue
		}
		next := successor{ref: ref, count: diff.settledCount()}
		predecessors := d.predecessorsOf(d.manifests.byRef[ref].Object.(*workload.Workload))
		for old, why := range predecessors {
			if earlier, exists := found.linked[old]; !exists || next.count > earlier.count {
				found.linked[old] = successor{ref: ref, count: next.count, why: why}
			}
		}
		smallest, exists := found.smallestUnlinked[ref.Namespace]
		isSmallest := !exists || next.count < smallest.count
		if len(predecessors) == 0 && isSmallest {
			found.smallestUnlinked[ref.Namespace] = next
		}
	}
	return found
}

// predecessorsOf returns the live workloads whose place a new one seems to take, each with the reason.
func (d *deploy) predecessorsOf(created *workload.Workload) map[workload.Ref]string {
	reasons := map[workload.Ref]string{}
	add := func(old workload.Ref, why string) {
		if d.inv.Workload(old) != nil && !d.manifests.has(old) {
			reasons[old] = why
		}
	}
	for _, kind := range workload.Kinds() {
		add(kind.Ref(created.Namespace, created.Name), "has the same name")
	}
	for _, manifest := range d.related[created.Ref] {
		if live := d.inv.Get(manifest.Object.Metadata().Ref); live != nil {
			add(d.inv.WorkloadBehind(live.Metadata().Ref), "gets its autoscaler")
		}
	}
	for old := range d.inv.TemplatesMatching(created.Namespace, created.Selector()) {
		add(old.Ref, "selects the same pods")
	}
	// Argo Rollouts scales this Deployment down, also while the files have it.
	if created.TemplateFrom != "" && created.ScalesTemplateSource() {
		reasons[created.TemplateSource()] = "has it as its workloadRef"
	}
	return reasons
}

// gitOpsSources are the Applications and Kustomizations that the files are all or part of.
type gitOpsSources struct {
	// ofObjects are named by the objects in the files, live or not.
	ofObjects sets.Set[workload.Ref]
	// listing are those whose status lists an object in the files, of any kind.
	listing sets.Set[workload.Ref]
	// instances are the values of the files' instance labels, each with its object's namespace.
	instances sets.Set[types.NamespacedName]
}

func (d *deploy) findGitOpsSources() gitOpsSources {
	found := gitOpsSources{
		ofObjects: sets.New[workload.Ref](),
		listing:   sets.New[workload.Ref](),
		instances: sets.New[types.NamespacedName](),
	}
	for source := range inventory.Each[*workload.GitOps](d.inv) {
		if source.InGit.Intersection(d.manifests.all).Len() > 0 {
			found.listing.Insert(source.Ref)
		}
	}
	for ref, manifest := range d.manifests.byRef {
		object := manifest.Object
		if live, exists := d.inv.Get(ref).(workload.Deployable); exists {
			object = live
		}
		for _, tool := range tools.Appliers(object) {
			found.ofObjects.Insert(tool.Source(object))
		}
	}
	for ref, from := range d.manifests.sources {
		found.instances.Insert(types.NamespacedName{Namespace: ref.Namespace, Name: from.instance})
	}
	return found
}

// sharedWith names the source that has both the files and a live workload, as in "Argo CD application shop".
// It returns "" if there is none.
func (s gitOpsSources) sharedWith(inv *inventory.Inventory, w *workload.Workload) string {
	for _, tool := range tools.Appliers(w) {
		source := tool.Source(w)
		if source.Name == "" {
			continue
		}
		stored := inv.GitOps(source, w.Ref)
		listsFiles := stored != nil && s.listing.Has(stored.Ref)
		isInstance := s.instances.Has(types.NamespacedName{Namespace: w.Namespace, Name: source.Name})
		if s.ofObjects.Has(source) || listsFiles || isInstance {
			return tool.Title(w)
		}
	}
	return ""
}

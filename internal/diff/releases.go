package diff

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// source is what a manifest shows of where it comes from.
type source struct {
	isHelm bool
	// chart is from the comment that Helm puts before a document.
	chart string
	// instance is the label in which charts put the name of the release, and Argo CD that of the Application.
	instance string
}

func sourceOf(chart string, labels map[string]string) source {
	const helm, unnamedRelease = "Helm", "release-name"
	from := source{chart: chart, instance: labels["app.kubernetes.io/instance"]}
	// Older charts have the labels heritage and release.
	if from.instance == "" && labels["heritage"] == helm {
		from.instance = labels["release"]
	}
	// That is what helm template prints if it is given no name.
	if from.instance == unnamedRelease {
		from.instance = ""
	}
	from.isHelm = chart != "" || labels["app.kubernetes.io/managed-by"] == helm || labels["heritage"] == helm
	return from
}

// releases tells which live Helm releases the files are an upgrade of. Helm's output does not name its release.
type releases struct {
	inv *inventory.Inventory
	// upgraded are the releases that the files are known to be.
	upgraded sets.Set[types.NamespacedName]
	// unnamedCharts are, by namespace, the charts of which nothing in the files shows the release.
	unnamedCharts map[string]sets.Set[string]
}

// newReleases finds the releases by the live objects that are in the files, by the labels of the other objects, and
// by the name that the user gave.
func newReleases(inv *inventory.Inventory, manifests *Manifests, opts nextapply.Options) *releases {
	r := &releases{inv: inv, upgraded: sets.New[types.NamespacedName](), unnamedCharts: map[string]sets.Set[string]{}}
	if opts.Applier == nextapply.Kubectl {
		return r
	}
	hasWorkload := slices.ContainsFunc(sortedRefs(manifests.byRef), workload.IsKnownWorkloadKind)
	for ref := range manifests.byRef {
		live, exists := inv.Get(ref).(workload.Deployable)
		// An autoscaler or a ServiceScale can be looked at without its release.
		mayBeWhole := hasWorkload || manifests.sources[ref].chart != ""
		if exists && mayBeWhole && nextapply.Appliers(inv, live, nil, opts)[0].IsHelm() {
			r.upgraded.Insert(releaseOf(live))
		}
	}
	labelled := r.readSources(manifests)
	for _, w := range manifests.absentWorkloads(inv) {
		release := releaseOf(w)
		if release.Name == manifests.release || labelled.Has(types.NamespacedName{Namespace: w.Namespace, Name: release.Name}) {
			r.upgraded.Insert(release)
		}
	}
	r.upgraded.Delete(types.NamespacedName{})
	return r
}

// readSources fills unnamedCharts, and returns the releases that labels name, each with its object's namespace.
// It goes by neither if the user has named the release.
func (r *releases) readSources(manifests *Manifests) sets.Set[types.NamespacedName] {
	labelled := sets.New[types.NamespacedName]()
	if manifests.release != "" {
		return labelled
	}
	namedCharts := sets.New[string]()
	for ref, from := range manifests.sources {
		switch {
		case r.inv.Get(ref) != nil:
			namedCharts.Insert(from.chart)
		case from.isHelm && from.instance != "":
			namedCharts.Insert(from.chart)
			labelled.Insert(types.NamespacedName{Namespace: ref.Namespace, Name: from.instance})
		}
	}
	for ref, from := range manifests.sources {
		if from.chart == "" || namedCharts.Has(from.chart) {
			continue
		}
		if r.unnamedCharts[ref.Namespace] == nil {
			r.unnamedCharts[ref.Namespace] = sets.New[string]()
		}
		r.unnamedCharts[ref.Namespace].Insert(from.chart)
	}
	return labelled
}

// releaseOf returns an object's release, or the zero value if it is in none.
func releaseOf(object workload.Deployable) types.NamespacedName {
	name, namespaces := tools.HelmRelease(object)
	if name == "" {
		return types.NamespacedName{}
	}
	return types.NamespacedName{Namespace: namespaces[0], Name: name}
}

// has reports whether the files are known to be an upgrade of a workload's release.
func (r *releases) has(w *workload.Workload) bool { return r.upgraded.Has(releaseOf(w)) }

// mayHave reports whether the files are an upgrade of a workload's release, or nothing that was read rules that out.
func (r *releases) mayHave(w *workload.Workload) bool {
	if r.has(w) {
		return true
	}
	charts := r.unnamedCharts[w.Namespace]
	if releaseOf(w).Name == "" || len(charts) == 0 {
		return false
	}
	if revision := nextapply.CurrentRevision(r.inv, w); revision != nil {
		return charts.Has(revision.Chart)
	}
	return true
}

// upgradedRevisions returns the revisions that the upgrades start from, as far as they were read.
func (r *releases) upgradedRevisions() (revisions []*workload.HelmRevision) {
	isDone := sets.New[types.NamespacedName]()
	for object := range inventory.Each[workload.Deployable](r.inv) {
		release := releaseOf(object)
		if !r.upgraded.Has(release) || isDone.Has(release) {
			continue
		}
		if revision := nextapply.CurrentRevision(r.inv, object); revision != nil {
			isDone.Insert(release)
			revisions = append(revisions, revision)
		}
	}
	return revisions
}

package details

import (
	"k8s.io/apimachinery/pkg/fields"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// sourceQueries returns the queries for the Argo CD and Flux objects that drive the workloads: one for
// each object if they are few, and else one for each kind. All are optional, since those objects
// are often in another cluster, or forbidden.
func (r *reader) sourceQueries() []cluster.Query {
	var byName, byKind []cluster.Query
	for _, w := range r.workloadsFor(Sources|Detail|Appliers, anyWorkload) {
		for _, manifest := range nextapply.Manifests(r.inv, w) {
			if manifest.Tool == nil || !r.needsSourceOf(&manifest, w) {
				continue
			}
			source := manifest.Tool.Source(w)
			if source.Name == "" {
				continue
			}
			byKind = unique(append(byKind, cluster.Query{Kind: workload.KindOf(source), Optional: true}))
			if len(byName) <= maxNarrowLists {
				byName = unique(append(byName, queriesForSource(source)...))
			}
		}
	}
	if len(byName) > maxNarrowLists {
		return byKind
	}
	return byName
}

// needsSourceOf reports whether a manifest's source is worth a request. It always is for Detail and
// Appliers. For Sources alone, it is only if applying the manifest's count could undo another writer's.
func (r *reader) needsSourceOf(manifest *nextapply.Manifest, w *workload.Workload) bool {
	if r.Topics&(Detail|Appliers) != 0 {
		return true
	}
	if !manifest.HasReplicas() {
		return false
	}
	return manifest.Replicas != w.Replicas || len(r.inv.Autoscalers(w.Ref)) > 0 || r.inv.ServiceScale(w.Ref) != nil
}

// queriesForSource returns the queries for one source. An Application of unknown namespace is sought in
// all namespaces, and in Argo CD's own, which may be the only one that the user may read.
func queriesForSource(source workload.Ref) []cluster.Query {
	query := cluster.Query{
		Kind:          workload.KindOf(source),
		Namespace:     source.Namespace,
		FieldSelector: fields.OneTermEqualSelector("metadata.name", source.Name).String(),
		Optional:      true,
	}
	if source.Namespace != "" || query.Kind != workload.ApplicationKind {
		return []cluster.Query{query}
	}
	inArgoCD := query
	inArgoCD.Namespace = tools.ArgoCDNamespace
	return []cluster.Query{query, inArgoCD}
}

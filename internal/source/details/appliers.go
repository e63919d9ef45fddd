package details

import (
	"fmt"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// sources are often in another cluster, or forbidden.
func (r *reader) sources() (queries []cluster.Query) {
	var kinds []cluster.Query
	for _, w := range r.about(Sources|Detail|Appliers, anyWorkload) {
		for _, m := range nextapply.Manifests(r.inv, w) {
			isContested := m.Replicas != w.Replicas || len(r.inv.Autoscalers(w.Ref)) > 0 || r.inv.ServiceScale(w.Ref) != nil
			if m.Tool == nil || r.Topics&(Detail|Appliers) == 0 && (!m.HasReplicas() || !isContested) {
				continue
			}
			source := m.Tool.Source(w)
			if source.Name == "" {
				continue
			}
			query := cluster.Query{Kind: workload.KindOf(source), Optional: true}
			kinds = unique(append(kinds, query))
			query.Namespace, query.FieldSelector = source.Namespace, fields.OneTermEqualSelector("metadata.name", source.Name).String()
			if len(queries) > few {
				continue
			}
			if queries = unique(append(queries, query)); source.Namespace == "" && query.Kind == workload.ApplicationKind {
				query.Namespace = tools.ArgoCDNamespace
				queries = unique(append(queries, query))
			}
		}
	}
	if len(queries) > few {
		return kinds
	}
	return queries
}

// helmRevisions are the one in force and any that failed or are pending.
func (r *reader) helmRevisions() (queries []cluster.Query) {
	for _, w := range r.about(Detail|Appliers, anyWorkload) {
		queries = append(queries, helmSecrets(w, "status!=superseded")...)
	}
	return queries
}

// earlierHelmRevisions tell whether a count of 1 is what was left when replicas was taken out.
func (r *reader) earlierHelmRevisions() (queries []cluster.Query) {
	for _, w := range r.about(Detail, func(w *workload.Workload) bool { return w.Replicas == 1 }) {
		for _, m := range nextapply.Manifests(r.inv, w) {
			if m.MayHaveCleared(r.inv, w) && m.Release.Revision > 1 {
				// Those between may have failed.
				n := m.Release.Revision
				queries = append(queries, helmSecrets(w, fmt.Sprintf("status=superseded,version in (%d,%d,%d)", n-1, max(n-2, 1), max(n-3, 1)))...)
			}
		}
	}
	return queries
}

// changedReleases are the revisions that were deployed or superseded of late.
func (r *reader) changedReleases() (queries []cluster.Query) {
	recent := fmt.Sprintf("modifiedAt>%d", max(r.Since.Unix(), 0))
	released := r.about(Changes, func(w *workload.Workload) bool {
		name, _ := tools.HelmRelease(w)
		return name != ""
	})
	if len(released) > few {
		return r.wide(cluster.Query{Kind: workload.HelmRevisionKind, LabelSelector: "owner=helm," + recent, FieldSelector: "type=" + workload.HelmSecretType}, released)
	}
	for _, w := range released {
		for i, query := range helmSecrets(w, recent) {
			query.Optional = i > 0
			queries = append(queries, query)
		}
	}
	return queries
}

// helmSecrets matches only the records of the workload's own release.
func helmSecrets(w *workload.Workload, which string) (queries []cluster.Query) {
	name, namespaces := tools.HelmRelease(w)
	release, err := labels.ValidatedSelectorFromSet(labels.Set{"owner": "helm", "name": name})
	if name == "" || err != nil {
		return nil
	}
	for _, namespace := range namespaces {
		queries = append(queries, cluster.Query{
			Kind: workload.HelmRevisionKind, Namespace: namespace, Optional: true,
			LabelSelector: release.String() + "," + which, FieldSelector: "type=" + workload.HelmSecretType,
		})
	}
	return queries
}

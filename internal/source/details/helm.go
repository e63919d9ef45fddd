package details

import (
	"fmt"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

const helmSecretSelector = "type=" + workload.HelmSecretType

// helmRevisionQueries returns the queries for each release's deployed revision, and any that failed or are pending.
func (r *reader) helmRevisionQueries() (queries []cluster.Query) {
	for _, w := range r.workloadsFor(Detail|Appliers, anyWorkload) {
		queries = append(queries, helmSecretQueries(w, "status!=superseded")...)
	}
	return queries
}

// earlierHelmRevisionQueries returns the queries for the revisions which tell whether a count
// of 1 is what was left when replicas was taken out of a chart.
func (r *reader) earlierHelmRevisionQueries() (queries []cluster.Query) {
	isAtDefault := func(w *workload.Workload) bool { return w.Replicas == 1 }
	for _, w := range r.workloadsFor(Detail, isAtDefault) {
		for _, manifest := range nextapply.Manifests(r.inv, w) {
			if !manifest.MayHaveCleared(r.inv, w) || manifest.Release.Revision <= 1 {
				continue
			}
			// Three are read, since those just before may have failed.
			current := manifest.Release.Revision
			selector := fmt.Sprintf("status=superseded,version in (%d,%d,%d)", current-1, max(current-2, 1), max(current-3, 1))
			queries = append(queries, helmSecretQueries(w, selector)...)
		}
	}
	return queries
}

// changedReleaseQueries returns the queries for the revisions that were deployed or superseded since the request's Since.
func (r *reader) changedReleaseQueries() (queries []cluster.Query) {
	recent := fmt.Sprintf("modifiedAt>%d", max(r.Since.Unix(), 0))
	released := r.workloadsFor(Changes, func(w *workload.Workload) bool {
		name, _ := tools.HelmRelease(w)
		return name != ""
	})
	if len(released) > maxNarrowLists {
		all := cluster.Query{Kind: workload.HelmRevisionKind, LabelSelector: "owner=helm," + recent, FieldSelector: helmSecretSelector}
		return r.wideQueries(all, released)
	}
	for _, w := range released {
		for i, query := range helmSecretQueries(w, recent) {
			// Only the release's own namespace, which comes first, leaves a gap if it cannot be read.
			query.Optional = i > 0
			queries = append(queries, query)
		}
	}
	return queries
}

// helmSecretQueries returns optional queries for those records of the workload's own release that match a label selector.
func helmSecretQueries(w *workload.Workload, selector string) (queries []cluster.Query) {
	name, namespaces := tools.HelmRelease(w)
	release, err := labels.ValidatedSelectorFromSet(labels.Set{"owner": "helm", "name": name})
	if name == "" || err != nil {
		return nil
	}
	for _, namespace := range namespaces {
		queries = append(queries, cluster.Query{
			Kind:          workload.HelmRevisionKind,
			Namespace:     namespace,
			LabelSelector: release.String() + "," + selector,
			FieldSelector: helmSecretSelector,
			Optional:      true,
		})
	}
	return queries
}

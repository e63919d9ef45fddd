package details

import (
	"slices"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/evidence"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// smallNamespace is the most workloads for which all ReplicaSets are listed. Each may have ten.
const smallNamespace = 25

// evidenceQueries returns the queries for the objects of Kubernetes that may bear on the pods of each workload.
func (r *reader) evidenceQueries() (queries []cluster.Query) {
	for _, w := range r.workloadsFor(Evidence, anyWorkload) {
		inNamespace := cluster.Query{Namespace: w.Namespace, Optional: true}
		queries = append(queries, inNamespace.For(workload.BudgetKind)...)
		// No selector finds an orphan whose labels are out of date.
		if w.HasReplicaSets() && len(r.inv.TopLevel()) <= smallNamespace {
			queries = append(queries, inNamespace.For(workload.ReplicaSet)...)
		}
		if w.MayBeShort() {
			queries = append(queries, inNamespace.For(workload.LimitRangeKind, workload.ClaimKind)...)
		}
		for _, selector := range []string{tellingEvents, killedByOthers} {
			queries = append(queries, cluster.Query{Kind: workload.EventKind, Namespace: w.Namespace, FieldSelector: selector})
		}
	}
	return queries
}

// nodeQueries returns the queries for the nodes of a few unready pods, and for those that a disruption budget may keep
// from being drained. For a pod that no node takes, it returns the query for all.
func (r *reader) nodeQueries() (queries []cluster.Query) {
	ofUnready := sets.New[string]()
	ofProtected := sets.New[string]()
	for _, w := range r.workloadsFor(Evidence, anyWorkload) {
		if evidence.NeedsAllNodes(r.inv, w) {
			return []cluster.Query{{Kind: workload.NodeKind, Optional: true, Cached: true}}
		}
		for _, pod := range r.inv.PodsOf(w) {
			switch {
			case pod.Node == "" || pod.HasFinished():
			case len(evidence.BudgetsKeeping(r.inv, pod)) > 0:
				ofProtected.Insert(pod.Node)
			case pod.Unready != nil:
				ofUnready.Insert(pod.Node)
			}
		}
	}
	names := slices.Concat(sets.List(ofUnready), sets.List(ofProtected))
	if len(names) > maxNarrowLists {
		names = names[:maxNarrowLists]
		queries = append(queries, cluster.Query{Kind: workload.NodeKind, FieldSelector: "spec.unschedulable=true", Optional: true})
	}
	for _, name := range names {
		queries = append(queries, optionalQueryFor(workload.NodeKind.Ref("", name)))
	}
	return queries
}

// pinnedPodQueries returns the queries for the pods on the only node that an unschedulable pod may use.
func (r *reader) pinnedPodQueries() (queries []cluster.Query) {
	for _, w := range r.workloadsFor(Evidence, anyWorkload) {
		if node := evidence.PinnedNode(r.inv, w); node != "" {
			onNode := fields.OneTermEqualSelector("spec.nodeName", node).String()
			queries = append(queries, cluster.Query{Kind: workload.PodKind, FieldSelector: onNode, Optional: true})
		}
	}
	return queries
}

// volumeQueries returns the queries for the volumes that may keep an unschedulable pod off every node.
func (r *reader) volumeQueries() (queries []cluster.Query) {
	for _, w := range r.workloadsFor(Evidence, anyWorkload) {
		for _, claim := range evidence.ClaimsBlamedByScheduler(r.inv, w) {
			if claim.Volume != "" {
				queries = append(queries, optionalQueryFor(workload.VolumeKind.Ref("", claim.Volume)))
			}
		}
	}
	return queries
}

// noteUnreadEvidence records the failure of a list that only adds evidence.
func (r *reader) noteUnreadEvidence(query cluster.Query, err error) {
	switch {
	case r.Topics&Evidence == 0:
	case slices.Contains(inventory.EvidenceKinds(), query.Kind):
		r.inv.MarkFailed(query.Kind, err)
	case slices.Contains(r.pinnedPodQueries(), query):
		r.inv.AddUnread(inventory.PodsOfNodeGap, inventory.DescribeFailure(err))
	}
}

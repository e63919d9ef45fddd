package details

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/unready"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// shortWorkloads returns the workloads that may lack ready pods, if the Request is about Pods.
func (r *reader) shortWorkloads() []*workload.Workload {
	return r.workloadsFor(Pods, (*workload.Workload).MayBeShort)
}

// failedCreateQueries returns the queries for the Events in which some kinds report pods that could not be created or deleted.
func (r *reader) failedCreateQueries() (queries []cluster.Query) {
	if r.Topics&Detail != 0 {
		// Detail reads all of the workload's own Events, which include these.
		return nil
	}
	for _, w := range r.workloadsFor(Pods, func(w *workload.Workload) bool { return w.Generic != nil }) {
		queries = append(queries, eventQuery(w.Ref))
	}
	for _, kind := range workload.Kinds() {
		if !kind.FailsInEvents {
			continue
		}
		lackingPods := r.workloadsFor(Pods, func(w *workload.Workload) bool { return w.Is(kind) && w.Current < w.Replicas })
		queries = append(queries, r.wideQueries(cluster.FailedCreates(kind, ""), lackingPods)...)
		withSurplus := r.workloadsFor(Pods, func(w *workload.Workload) bool { return w.Is(kind) && w.Current > w.Replicas })
		queries = append(queries, r.wideEventQueries("reason=FailedDelete,involvedObject.kind="+kind.Name, withSurplus)...)
	}
	return queries
}

// podQueries returns the queries for the pods that a CloneSet's hook holds, and for the unready pods of
// short workloads. It returns none if the caller lists pods itself.
func (r *reader) podQueries() []cluster.Query {
	if slices.ContainsFunc(r.With, func(q cluster.Query) bool { return q.Kind == workload.PodKind }) {
		return nil
	}
	withHook := r.workloadsFor(Pods, func(w *workload.Workload) bool { return w.CloneSet != nil && w.CloneSet.HeldBy != nil })
	heldPods := cluster.Query{Kind: workload.PodKind, LabelSelector: workload.HeldPodLabel + "=" + workload.HeldPodState, Optional: true}
	return append(r.wideQueries(heldPods, withHook), r.unreadyPodQueries(r.shortWorkloads())...)
}

// unreadyPodQueries returns a query for each of a few workloads. For more workloads it returns
// wide queries with merged selectors, which the server may answer from its cache.
func (r *reader) unreadyPodQueries(workloads []*workload.Workload) (queries []cluster.Query) {
	// The pods of a Generic were listed to make a workload of it.
	workloads = slices.DeleteFunc(workloads, func(w *workload.Workload) bool { return w.Generic != nil || w.Selector().String() == "" })
	query := cluster.Query{Kind: workload.PodKind, SkipReady: true}
	if len(workloads) <= maxNarrowLists {
		for _, w := range workloads {
			query.Namespace = w.Namespace
			query.LabelSelector = w.Selector().String()
			queries = append(queries, query)
		}
		return queries
	}
	for _, selector := range mergeSelectors(workloads) {
		query.LabelSelector = selector
		// The empty selector matches all pods. The cache answers in one page, which would be too large.
		query.Cached = selector != ""
		queries = append(queries, r.wideQueries(query, workloads)...)
	}
	return queries
}

// uncachedPodQueries returns uncached queries for the workloads whose status counts an unready pod that
// the server's cache did not show. A cache that lags would otherwise pass a failing workload off as starting.
func (r *reader) uncachedPodQueries(firstRound []cluster.Query) []cluster.Query {
	_, arePodsUnread := r.inv.WhyUnread(workload.PodKind)
	usedCache := slices.ContainsFunc(firstRound, func(q cluster.Query) bool { return q.Cached })
	if arePodsUnread || !usedCache {
		return nil
	}
	unexplained := slices.DeleteFunc(r.shortWorkloads(), r.isShortfallExplained)
	queries := r.unreadyPodQueries(unexplained)
	for i := range queries {
		queries[i].Cached = false
	}
	return queries
}

// isShortfallExplained reports whether an unready pod of the workload was read, or it lacks only pods that were never created.
func (r *reader) isShortfallExplained(w *workload.Workload) bool {
	for pod := range r.inv.PodsMatching(w.Namespace, w.Selector()) {
		if isActiveAndUnready(pod) {
			return true
		}
	}
	return w.IsShort() && w.Ready >= w.Active()
}

func isActiveAndUnready(pod *workload.Pod) bool { return pod.Unready != nil && pod.IsActive() }

// podEventQueries returns the queries for the Events of unready pods. They cover every such pod:
// if some pods had their Events and others did not, one cause would be reported as two.
func (r *reader) podEventQueries() []cluster.Query {
	var perPod []cluster.Query
	var withUnreadyPods []*workload.Workload
	for _, w := range r.shortWorkloads() {
		hasUnreadyPod := false
		for pod := range r.inv.EachPodOf(w) {
			if isActiveAndUnready(pod) {
				perPod = append(perPod, eventQuery(pod.Ref))
				hasUnreadyPod = true
			}
		}
		if hasUnreadyPod {
			withUnreadyPods = append(withUnreadyPods, w)
		}
	}
	if len(perPod) <= maxNarrowLists {
		return perPod
	}
	return r.wideEventQueries(tellingPodEvents, withUnreadyPods)
}

// quotaQueries returns the queries for the ResourceQuotas where one has refused a workload's pods.
func (r *reader) quotaQueries() []cluster.Query {
	refused := r.workloadsFor(Pods, func(w *workload.Workload) bool { return unready.RefusalOf(r.inv, w).IsByQuota() })
	return r.wideQueries(cluster.Query{Kind: workload.QuotaKind, Optional: true}, refused)
}

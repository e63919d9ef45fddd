package details

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/unready"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// maxValues keeps a selector within what proxies accept in a URL.
const maxValues = 64

// routinePodEvents are most of a cluster's Events, and say nothing that a pod's status does not.
const routinePodEvents = "reason!=Scheduled,reason!=Pulling,reason!=Pulled,reason!=Created,reason!=Started,reason!=Killing,reason!=BackOff"

func (r *reader) short() []*workload.Workload { return r.about(Pods, (*workload.Workload).MayBeShort) }

func (r *reader) pods() (queries []cluster.Query) {
	short := r.short()
	for _, kind := range workload.Kinds() {
		// The workload's own Events have these too.
		if kind.FailsInEvents && r.Topics&Detail == 0 {
			queries = append(queries, r.wide(cluster.FailedCreates(kind, ""), r.about(Pods, func(w *workload.Workload) bool {
				return w.Is(kind) && w.Current < w.Replicas
			}))...)
		}
	}
	if slices.ContainsFunc(r.With, func(q cluster.Query) bool { return q.Kind == workload.PodKind }) {
		return queries
	}
	held := cluster.Query{Kind: workload.PodKind, LabelSelector: workload.HeldPodLabel + "=" + workload.HeldPodState, Optional: true}
	queries = append(queries, r.wide(held, r.about(Pods, func(w *workload.Workload) bool { return w.CloneSet != nil && w.CloneSet.HeldBy != nil }))...)
	return append(queries, r.podsOf(short, true)...)
}

func (r *reader) podsOf(short []*workload.Workload, mayCache bool) (queries []cluster.Query) {
	short = slices.DeleteFunc(short, func(w *workload.Workload) bool { return w.Selector().String() == "" })
	if len(short) <= few {
		for _, w := range short {
			queries = append(queries, cluster.Query{Kind: workload.PodKind, Namespace: w.Namespace, LabelSelector: w.Selector().String(), SkipReady: true})
		}
		return queries
	}
	for _, selector := range mergeSelectors(short) {
		// All pods are too many for the cache's one page.
		queries = append(queries, r.wide(cluster.Query{Kind: workload.PodKind, LabelSelector: selector, SkipReady: true, Cached: mayCache && selector != ""}, short)...)
	}
	return queries
}

// podsInDoubt asks again, past the cache, where that lacked the unready pod which a status
// counts. A cache that lags would otherwise pass a failing workload off as starting.
func (r *reader) podsInDoubt(asked []cluster.Query) []cluster.Query {
	if _, unread := r.inv.WhyUnread(workload.PodKind); unread || !slices.ContainsFunc(asked, func(q cluster.Query) bool { return q.Cached }) {
		return nil
	}
	return r.podsOf(slices.DeleteFunc(r.short(), func(w *workload.Workload) bool {
		for pod := range r.inv.PodsMatching(w.Namespace, w.Selector()) {
			if pod.Unready != nil && pod.IsActive() {
				return true
			}
		}
		// It may only lack pods that were never created.
		return w.IsShort() && w.Ready >= w.Active()
	}), false)
}

// mergeSelectors returns a few selectors that together match the pods of all the
// workloads, and perhaps others. Failing that, it returns the one that matches all.
func mergeSelectors(workloads []*workload.Workload) []string {
	values := map[string]sets.Set[string]{}
	for _, w := range workloads {
		for key, value := range w.PodSelector.MatchLabels {
			if values[key] == nil {
				values[key] = sets.New[string]()
			}
			values[key].Insert(value)
		}
	}
	// The key with the most values is taken to match the fewest pods.
	narrowest := func(keys []string) []string {
		return []string{slices.MaxFunc(keys, func(a, b string) int { return len(values[a]) - len(values[b]) })}
	}
	for _, keep := range []func([]string) []string{slices.Clone[[]string], narrowest} {
		if selectors := selectorsBy(workloads, keep); len(selectors) <= few {
			return selectors
		}
	}
	return []string{""}
}

// selectorsBy merges the selectors that have the same keys, of those that are kept.
func selectorsBy(workloads []*workload.Workload, keep func(keys []string) []string) []string {
	selectors, byKeys := sets.New[string](), map[string][]map[string]string{}
	for _, w := range workloads {
		if matchLabels := w.PodSelector.MatchLabels; len(matchLabels) == 0 {
			selectors.Insert(w.Selector().String())
		} else {
			keys := strings.Join(keep(slices.Sorted(maps.Keys(matchLabels))), ",")
			byKeys[keys] = append(byKeys[keys], matchLabels)
		}
	}
	for keys, all := range byKeys {
		for chunk := range slices.Chunk(all, maxValues) {
			var requirements []string
			for key := range strings.SplitSeq(keys, ",") {
				values := sets.New[string]()
				for _, matchLabels := range chunk {
					values.Insert(matchLabels[key])
				}
				requirements = append(requirements, key+" in ("+strings.Join(sets.List(values), ",")+")")
			}
			selectors.Insert(strings.Join(requirements, ","))
		}
	}
	return sets.List(selectors)
}

// podEvents asks for those of every unready pod, or pods with one cause would seem to have two.
func (r *reader) podEvents() (queries []cluster.Query) {
	var concerned []*workload.Workload
	for _, w := range r.short() {
		before := len(queries)
		for pod := range r.inv.PodsMatching(w.Namespace, w.Selector()) {
			if pod.Unready != nil && pod.IsActive() {
				queries = append(queries, eventsOf(pod.Ref))
			}
		}
		if len(queries) > before {
			concerned = append(concerned, w)
		}
	}
	if len(queries) <= few {
		return queries
	}
	return r.wide(cluster.Query{Kind: workload.EventKind, FieldSelector: "involvedObject.kind=Pod," + routinePodEvents}, concerned)
}

func (r *reader) quotas() []cluster.Query {
	return r.wide(cluster.Query{Kind: workload.QuotaKind, Optional: true}, r.about(Pods, func(w *workload.Workload) bool {
		return unready.RefusalOf(r.inv, w).IsByQuota()
	}))
}

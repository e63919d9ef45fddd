package details

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// maxValues keeps a selector within what proxies accept in a URL.
const maxValues = 64

// mergeSelectors returns a few selectors that together match the pods of all the
// workloads, and perhaps others. Failing that, it returns the empty selector, which matches all pods.
func mergeSelectors(workloads []*workload.Workload) []string {
	allKeys := func(keys []string) []string { return keys }
	if selectors := mergeByKeys(workloads, allKeys); len(selectors) <= maxNarrowLists {
		return selectors
	}
	// The key with the most values is taken to match the fewest pods.
	values := labelValues(workloads)
	narrowestKey := func(keys []string) []string {
		return []string{slices.MaxFunc(keys, func(a, b string) int { return len(values[a]) - len(values[b]) })}
	}
	if selectors := mergeByKeys(workloads, narrowestKey); len(selectors) <= maxNarrowLists {
		return selectors
	}
	return []string{""}
}

// labelValues returns the values that each key has in the workloads' matchLabels.
func labelValues(workloads []*workload.Workload) map[string]sets.Set[string] {
	values := map[string]sets.Set[string]{}
	for _, w := range workloads {
		for key, value := range w.PodSelector.MatchLabels {
			if values[key] == nil {
				values[key] = sets.New[string]()
			}
			values[key].Insert(value)
		}
	}
	return values
}

// mergeByKeys groups the workloads by the keys that chooseKeys picks from their matchLabels, and returns one
// selector for each group, or several for a large group. A selector without matchLabels stays as it is.
func mergeByKeys(workloads []*workload.Workload, chooseKeys func(keys []string) []string) []string {
	selectors := sets.New[string]()
	groups := map[string][]*workload.Workload{}
	for _, w := range workloads {
		if len(w.PodSelector.MatchLabels) == 0 {
			selectors.Insert(w.Selector().String())
			continue
		}
		keys := slices.Sorted(maps.Keys(w.PodSelector.MatchLabels))
		joinedKeys := strings.Join(chooseKeys(keys), ",")
		groups[joinedKeys] = append(groups[joinedKeys], w)
	}
	for joinedKeys, group := range groups {
		for chunk := range slices.Chunk(group, maxValues) {
			selectors.Insert(selectorOfAny(chunk, strings.Split(joinedKeys, ",")))
		}
	}
	return sets.List(selectors)
}

// selectorOfAny returns a selector such as "app in (api,web),tier in (1)", with each workload's value for each key.
func selectorOfAny(workloads []*workload.Workload, keys []string) string {
	var requirements []string
	for _, key := range keys {
		values := sets.New[string]()
		for _, w := range workloads {
			values.Insert(w.PodSelector.MatchLabels[key])
		}
		requirements = append(requirements, key+" in ("+strings.Join(sets.List(values), ",")+")")
	}
	return strings.Join(requirements, ",")
}

package inventory

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// The API server generates a pod's name from a prefix, which it cuts to leave room for a random suffix.
const (
	longestGeneratedName = 63
	longestPrefix        = 58
)

// EventsOfPods returns the Events about a workload's pods, earliest first, also those of pods that are gone.
// An Event does not name its pod's owner, so a pod that is gone is recognized by its name.
func (inv *Inventory) EventsOfPods(w *workload.Workload) []*workload.Event {
	controllers := []*workload.Workload{w}
	if w.HasReplicaSets() {
		controllers = inv.ReplicaSets(w)
	}
	var events []*workload.Event
	isListed := map[types.NamespacedName]bool{}
	for _, controller := range controllers {
		prefix := prefixOfController(controller.Ref)
		if isListed[prefix] {
			continue
		}
		isListed[prefix] = true
		events = append(events, oldestFirst[*workload.Event](inv.byPodNamePrefix[prefix])...)
	}
	events = slices.DeleteFunc(events, func(event *workload.Event) bool { return !inv.mayHaveRun(w, event) })
	slices.SortStableFunc(events, CompareEvents)
	return events
}

// mayHaveRun reports whether the pod of an Event, whose name has the right prefix, can be a workload's.
func (inv *Inventory) mayHaveRun(w *workload.Workload, event *workload.Event) bool {
	if pod, isThere := inv.objects[event.About].(*workload.Pod); isThere {
		return inv.Owns(w, pod)
	}
	if event.Time.Before(w.Created) {
		return false
	}
	if w.Ordinals == nil {
		return true
	}
	_, hasOrdinal := workload.ParseCount(strings.TrimPrefix(event.About.Name, w.Name+"-"))
	return hasOrdinal
}

// prefixOfPod returns the part of a pod's name that comes before its random suffix or its ordinal.
func prefixOfPod(pod workload.Ref) types.NamespacedName {
	end := strings.LastIndex(pod.Name, "-") + 1
	if len(pod.Name) >= longestGeneratedName {
		end = longestPrefix
	}
	return types.NamespacedName{Namespace: pod.Namespace, Name: pod.Name[:min(end, longestPrefix)]}
}

// prefixOfController returns how the names of a controller's pods begin.
func prefixOfController(controller workload.Ref) types.NamespacedName {
	prefix := controller.Name + "-"
	return types.NamespacedName{Namespace: controller.Namespace, Name: prefix[:min(len(prefix), longestPrefix)]}
}

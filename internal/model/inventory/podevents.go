package inventory

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// The API server generates a pod's name from a prefix, which it cuts to leave room for a random suffix.
const (
	longestGeneratedName = 63
	suffixLength         = 5
	longestPrefix        = longestGeneratedName - suffixLength
)

// EventsOfPods returns the Events about a workload's pods, earliest first, also those of pods that are gone.
// An Event does not name its pod's owner, so a pod that is gone is recognized by its name.
func (inv *Inventory) EventsOfPods(w *workload.Workload) []*workload.Event {
	if len(inv.byPodNamePrefix) == 0 {
		return nil
	}
	var events []*workload.Event
	for prefix := range inv.prefixesOfPods(w) {
		events = append(events, oldestFirst[*workload.Event](inv.byPodNamePrefix[prefix])...)
	}
	events = slices.DeleteFunc(events, func(event *workload.Event) bool { return !inv.mayBeAboutPodOf(w, event) })
	slices.SortFunc(events, func(a, b *workload.Event) int { return a.CompareAge(&b.Meta) })
	slices.SortStableFunc(events, CompareEvents)
	return events
}

// prefixesOfPods returns how the names of a workload's pods begin. A ReplicaSet that was deleted or
// not read is known by the Events in which it was scaled, or by a pod that is left.
func (inv *Inventory) prefixesOfPods(w *workload.Workload) sets.Set[types.NamespacedName] {
	prefixes := sets.New[types.NamespacedName]()
	for pod := range inv.EachPodOf(w) {
		prefixes.Insert(prefixOfPod(pod.Ref))
	}
	if !w.HasReplicaSets() {
		return prefixes.Insert(prefixOfController(w.Ref))
	}
	for _, replicaSet := range inv.ReplicaSets(w) {
		prefixes.Insert(prefixOfController(replicaSet.Ref))
	}
	for _, event := range inv.Events(&w.Meta) {
		if scaling, isScaling := event.Scaling(); isScaling && scaling.ReplicaSet != "" {
			prefixes.Insert(prefixOfController(workload.ReplicaSet.Ref(w.Namespace, scaling.ReplicaSet)))
		}
	}
	return prefixes
}

// mayBeAboutPodOf reports whether the pod of an Event, whose name has the right prefix, can be a workload's.
func (inv *Inventory) mayBeAboutPodOf(w *workload.Workload, event *workload.Event) bool {
	if pod, isThere := inv.objects[event.About].(*workload.Pod); isThere {
		return inv.Owns(w, pod) && !inv.isOfOtherOwner(pod, w)
	}
	if event.Time.Before(w.Created) {
		return false
	}
	if w.Ordinals != nil {
		_, hasOrdinal := workload.ParseCount(strings.TrimPrefix(event.About.Name, w.Name+"-"))
		return hasOrdinal
	}
	// The API server generates the names for a known kind, and for a DaemonSet.
	if workload.KindOf(w.Ref) != nil || w.Is(workload.DaemonSetKind) {
		suffix := strings.TrimPrefix(event.About.Name, prefixOfPod(event.About).Name)
		return len(suffix) == suffixLength
	}
	// An operator may give the pods of all its objects one prefix, which then says nothing.
	return strings.Contains("-"+event.About.Name, "-"+prefixOfController(w.Ref).Name)
}

// isOfOtherOwner reports whether a pod is neither owned nor selected by a Generic, and only named like its pods.
func (inv *Inventory) isOfOtherOwner(pod *workload.Pod, w *workload.Workload) bool {
	return w.Generic != nil && !inv.IsOwnedBy(&pod.Meta, w.Ref) && !w.Selector().Matches(pod.Labels)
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

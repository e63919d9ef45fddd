package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// leftoverPods returns an item for each state of the pods that no longer count: those that have ended, and those
// that are slow to terminate. They are why "kubectl get pods" shows more than the count.
func (s *surroundings) leftoverPods() (items []Item) {
	podsByState := map[string][]*workload.Pod{}
	for _, pod := range s.pods {
		if state := s.stateOfLeftover(pod); state != "" {
			podsByState[state] = append(podsByState[state], pod)
		}
	}
	for _, state := range slices.Sorted(maps.Keys(podsByState)) {
		pods := podsByState[state]
		message := fmt.Sprintf("%s, such as %s, no longer counted and still there: %s", text.Count(len(pods), "pod"), pods[0].Name, state)
		if said := pods[0].Unready.Message; said != "" && pods[0].Unready.Reason != "" {
			message += ". Its node says: " + text.Quote(said)
		}
		isResultOfJob := s.w.Generic != nil && pods[0].Phase == corev1.PodSucceeded
		isInFinding := s.w.Ordinals != nil && s.w.IsShort() && s.hasProblem
		items = append(items, Item{About: pods[0].Ref, Message: message, IsRelevant: !isResultOfJob && !isInFinding})
	}
	return items
}

// stateOfLeftover says why a pod that no longer counts is still there. It is empty for any other pod.
func (s *surroundings) stateOfLeftover(pod *workload.Pod) string {
	if pod.IsActive() {
		return ""
	}
	report := pod.Unready
	isOverdue := pod.Deleting && s.inv.AtLatest().Sub(report.GoneBy) > time.Minute
	switch {
	case isOverdue && len(report.Finalizers) > 0:
		return "terminating, and held by the finalizer " + text.Few(report.Finalizers)
	case isOverdue:
		return "terminating, until its node confirms that it has stopped"
	case pod.Deleting && report.GoneBy.Sub(s.inv.AsOf()) > time.Minute:
		return "terminating, with a grace period that lasts until " + report.GoneBy.UTC().Format(time.RFC3339)
	case pod.Deleting:
		return ""
	}
	return "ended as " + cmp.Or(report.Reason, string(pod.Phase)) + ", and kept until someone deletes it"
}

// foreignPods returns an item for the pods that the selector matches and that are not the workload's.
func (s *surroundings) foreignPods() []Item {
	var names []string
	owner := "no controller"
	isAutoscaled := len(s.inv.AutoscalersOf(s.w.Ref)) > 0
	for pod := range s.inv.PodsMatching(s.w.Namespace, s.w.Selector()) {
		// An HPA demands a request even of a pod that has succeeded.
		if (pod.IsActive() || isAutoscaled) && !s.inv.Owns(s.w, pod) {
			names = append(names, pod.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	first := s.inv.Get(workload.PodKind.Ref(s.w.Namespace, names[0])).Metadata()
	if first.Controller != nil {
		owner = first.Controller.KindAndName()
	}
	message := fmt.Sprintf("its selector also matches %s of others, which an HPA counts too. %s belongs to %s",
		text.Count(len(names), "pod"), first.Ref, owner)
	return []Item{{About: first.Ref, Message: message, IsRelevant: isAutoscaled || s.isTroubled}}
}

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

// ownState returns what the workload says of itself that no finding does.
func (s *surroundings) ownState() (items []Item) {
	w := s.w
	add := func(clause string) {
		items = append(items, Item{About: w.Ref, Message: w.String() + " " + clause, IsRelevant: true})
	}
	if w.Generic != nil {
		if state := DescribeState(w.Generic.Generic); state != "" {
			add(state)
		}
		if settings := DescribeSettings(w.Generic.Settings); settings != "" {
			items = append(items, Item{About: w.Ref, Message: w.String() + " has " + settings, IsRelevant: s.isTroubled || !w.Generic.HasSize})
		}
		return items
	}
	if w.Deleting && len(w.Finalizers) > 0 {
		add(describeDeletion(w.Finalizers))
	}
	if !w.Observed && !w.IsManifest && !w.IsShort() {
		add("has a change that its controller has not seen yet")
	}
	if waiting := w.Ready - w.Available; waiting > 0 && w.MinReady > 0 {
		add(fmt.Sprintf("counts a pod as available only once it has been ready for %s (minReadySeconds). It waits for %s",
			w.MinReady, text.Count(waiting, "pod")))
	}
	return items
}

// nodes returns an item for each node that has a problem, and a pod on it that is not ready.
func (s *surroundings) nodes() (items []Item) {
	podsByNode := map[string][]string{}
	for _, pod := range s.unreadyPods() {
		podsByNode[pod.Node] = append(podsByNode[pod.Node], pod.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(podsByNode)) {
		node := s.inv.Node(name)
		if node == nil || len(node.Problems) == 0 {
			continue
		}
		c := node.Problems[0]
		problem := Statement{Summary: fmt.Sprintf("%s=%s (%s)", c.Type, c.Status, c.Reason), Message: c.Message}
		message := fmt.Sprintf("node %s, which has %s, reports %s", name, namesOf(podsByNode[name]), problem)
		items = append(items, Item{About: node.Ref, Message: message, IsRelevant: true})
	}
	return items
}

// claimsOfUnreadyPods returns the claims that were read of the pods that are not ready.
func (s *surroundings) claimsOfUnreadyPods() (claims []*workload.Claim) {
	for _, pod := range s.unreadyPods() {
		for _, name := range pod.Unready.Claims {
			claim, wasRead := s.inv.Get(workload.ClaimKind.Ref(pod.Namespace, name)).(*workload.Claim)
			if wasRead && !slices.Contains(claims, claim) {
				claims = append(claims, claim)
			}
		}
	}
	return claims
}

func isBound(claim *workload.Claim) bool { return claim.Phase == corev1.ClaimBound && !claim.Deleting }

// claims returns an item for each claim of an unready pod. It is relevant unless the claim is bound, and the pod's own.
func (s *surroundings) claims() (items []Item) {
	const most = 2
	relevant := 0
	for _, claim := range s.claimsOfUnreadyPods() {
		state := "is " + cmp.Or(string(claim.Phase), "not bound")
		if claim.Deleting {
			state = describeDeletion(claim.Finalizers)
		}
		if claim.StorageClass != "" {
			state += ", in the storage class " + claim.StorageClass
		}
		isContended := s.isContended(claim)
		if isContended {
			state += fmt.Sprintf(". It is %s, and every pod of the template uses it", claim.AccessModes[0])
		}
		if !isBound(claim) || isContended {
			relevant++
		}
		isRelevant := (!isBound(claim) || isContended) && relevant <= most
		items = append(items, Item{About: claim.Ref, Message: "claim " + claim.Name + " " + state, IsRelevant: isRelevant})
	}
	return items
}

// isContended reports whether several of the workload's pods want a claim that only one node or one pod can mount.
func (s *surroundings) isContended(claim *workload.Claim) bool {
	isShared := slices.Contains(claim.AccessModes, corev1.ReadWriteMany) || slices.Contains(claim.AccessModes, corev1.ReadOnlyMany)
	template := s.w.Template.Decode()
	if isShared || len(claim.AccessModes) == 0 || template == nil || len(s.pods) < 2 {
		return false
	}
	return slices.ContainsFunc(template.Spec.Volumes, func(volume corev1.Volume) bool {
		return volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ClaimName == claim.Name
	})
}

// leftoverPods returns an item for each state of the pods that no longer count: those that have ended, and those
// that are overdue in terminating. They are why "kubectl get pods" shows more than the count.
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
		isResultOfJob := s.w.Generic != nil && pods[0].Phase == corev1.PodSucceeded
		items = append(items, Item{About: pods[0].Ref, Message: message, Quote: pods[0].Name, IsRelevant: !isResultOfJob})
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
	case pod.Deleting:
		return ""
	}
	return "ended as " + cmp.Or(report.Reason, string(pod.Phase)) + ", and kept until someone deletes it"
}

// foreignPods returns an item for the running pods that the selector matches and that are not the workload's.
func (s *surroundings) foreignPods() []Item {
	var names []string
	owner := "no controller"
	for pod := range s.inv.PodsMatching(s.w.Namespace, s.w.Selector()) {
		if pod.IsActive() && !s.inv.Owns(s.w, pod) {
			names = append(names, pod.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	first := s.inv.Get(workload.PodKind.Ref(s.w.Namespace, names[0])).Metadata()
	if first.Controller != nil {
		owner = title(first.Controller.Ref)
	}
	message := fmt.Sprintf("its selector also matches %s of others, which an HPA counts too. %s belongs to %s",
		text.Count(len(names), "pod"), first.Ref, owner)
	return []Item{{About: first.Ref, Message: message, IsRelevant: true}}
}

package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// PinnedNode names the only node that a workload's first unschedulable pod may use, as a DaemonSet's does, or returns "".
func PinnedNode(inv *inventory.Inventory, w *workload.Workload) string {
	pod := firstUnschedulable(inv.PodsOf(w))
	if pod == nil {
		return ""
	}
	return nodeNamedBy(pod.Unready.Placement)
}

// nodeNamedBy returns the one node that a pod's demands name, or "".
func nodeNamedBy(demands *workload.Placement) string {
	if terms := requiredTerms(demands); len(terms) == 1 {
		for _, field := range terms[0].MatchFields {
			if field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}

// describePinned says what is in the way of a pod on the only node that it may use.
func (s *surroundings) describePinned(pod *workload.Pod, node string) string {
	sentence := "pod " + pod.Name + " can run only on node " + node + ", so more nodes would not help"
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if pod.Unready.Preempting || !strings.Contains(pod.Unready.SchedulerMessage, "Insufficient "+string(name)) {
			continue
		}
		priority := fmt.Sprintf("its priority of %d lets it preempt nothing there", pod.Unready.Placement.Priority)
		return text.Sentences(sentence, s.describeLargestOn(node, name), priority)
	}
	return sentence
}

// describeLargestOn says whose pods request the most of a resource on a node, or returns "" if none was read.
func (s *surroundings) describeLargestOn(node string, name corev1.ResourceName) string {
	totals := map[workload.Ref]int64{}
	for pod := range inventory.Each[*workload.Pod](s.inv) {
		if pod.Node != node || pod.HasFinished() {
			continue
		}
		owner := pod.Ref
		if pod.Controller != nil {
			owner = s.inv.WorkloadRunning(pod)
		}
		for _, container := range pod.Requests.Containers() {
			totals[owner] += container.Of(name)
		}
	}
	if len(totals) == 0 {
		return ""
	}
	largest := slices.MaxFunc(slices.SortedFunc(maps.Keys(totals), workload.CompareRefs), func(a, b workload.Ref) int {
		return cmp.Compare(totals[a], totals[b])
	})
	amount := formatAmount(name, *resource.NewMilliQuantity(totals[largest], resource.DecimalSI))
	among := "there"
	if !s.inv.Origin().Live || s.inv.HasGap(inventory.PodsOfNodeGap) {
		among = "of the pods there that were read"
	}
	return fmt.Sprintf("%s, %s in namespace %s requests the most: %s", among, largest, largest.Namespace, amount)
}

// describeOwnRival says if the workload's older pods hold what a new pod needs, until that pod is ready.
func (s *surroundings) describeOwnRival(pod *workload.Pod) string {
	answer := pod.Unready.SchedulerMessage
	isExclusive := strings.Contains(answer, "free ports") || strings.Contains(answer, "anti-affinity") && avoidsOwnKind(pod)
	hasSurged := s.w.Updating && s.w.Ready >= s.w.Replicas
	if !isExclusive || !hasSurged {
		return ""
	}
	return "the workload's own old pods are in its way, and the rollout's surge keeps them until it is ready. " +
		"With a maxSurge of 0 and a maxUnavailable of 1 an old pod would go first, and be missing meanwhile"
}

// avoidsOwnKind reports whether a pod's required anti-affinity selects pods with its own labels.
func avoidsOwnKind(pod *workload.Pod) bool {
	affinity := pod.Unready.Placement.Affinity
	if affinity == nil || affinity.PodAntiAffinity == nil {
		return false
	}
	terms := affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	return slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool {
		selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		return err == nil && selector.Matches(pod.Labels)
	})
}

package standin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes"
)

// syncCloneSet returns the status that Kruise 1.9.0 would report, and creates no pods. The pods behind
// a partition are an older, ready revision. Nothing removes what a preDelete hook waits for.
func syncCloneSet(ctx context.Context, client kubernetes.Interface, set *workload) (status, error) {
	next := set.Status
	generation := intstr.FromInt(int(set.Metadata.Generation))
	if next.ObservedGeneration == nil || *next.ObservedGeneration != generation {
		// The first status of a generation is from the pods before it.
		next.ObservedGeneration = &generation
		return next, nil
	}
	wanted, heldByHook := nextPodCounts(set)
	pods, err := limitToQuota(ctx, client, set, &next, wanted)

	strategy := set.Spec.UpdateStrategy
	partition := cmp.Or(strategy.Partition, strategy.RollingUpdate.Partition)
	old := min(set.shareOfReplicas(partition), pods)
	updatedReady := pods - old
	if set.hasBadImage() {
		updatedReady = 0
	}
	next.Replicas = pods + heldByHook
	next.ReadyReplicas = old + updatedReady + heldByHook
	next.AvailableReplicas = old + updatedReady
	next.UpdatedReplicas = pods - old + heldByHook
	next.UpdatedReadyReplicas = updatedReady + heldByHook
	next.UpdatedAvailableReplicas = updatedReady
	next.ExpectedUpdatedReplicas = set.replicas() - old
	next.LabelSelector = metav1.FormatLabelSelector(set.Spec.Selector)
	return next, err
}

// nextPodCounts returns how many pods a CloneSet wants after one more step of scaling,
// and how many more a preDelete hook keeps from being deleted.
func nextPodCounts(set *workload) (wanted, heldByHook int) {
	current := set.Status.Replicas
	wanted = set.replicas()
	maxUnavailable := set.Spec.ScaleStrategy.MaxUnavailable
	if maxUnavailable != nil && wanted > current {
		allowed := set.Status.AvailableReplicas + set.shareOfReplicas(maxUnavailable)
		return min(wanted, max(current, allowed)), 0
	}
	if set.Spec.Lifecycle.PreDelete != nil {
		return wanted, max(current-wanted, 0)
	}
	return wanted, 0
}

// shareOfReplicas turns a number or a percentage into pods, rounding up. A missing or malformed value is 0.
func (w *workload) shareOfReplicas(value *intstr.IntOrString) int {
	pods, _ := intstr.GetScaledValueFromIntOrPercent(value, w.replicas(), true)
	return pods
}

func (w *workload) hasBadImage() bool {
	return slices.ContainsFunc(w.Spec.Template.Spec.Containers, func(container corev1.Container) bool {
		return strings.Contains(container.Image, "bad")
	})
}

// limitToQuota returns how many of the wanted pods the namespace's quota allows. It reports the first
// refusal as Kruise does: in a condition that is never cleared, and in an Event.
func limitToQuota(ctx context.Context, client kubernetes.Interface, set *workload, next *status, wanted int) (int, error) {
	quotas, err := client.CoreV1().ResourceQuotas(set.Metadata.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil || len(quotas.Items) == 0 {
		return wanted, err
	}
	quota := quotas.Items[0]
	limit := int(quota.Spec.Hard.Pods().Value())
	if wanted <= limit {
		return wanted, nil
	}
	isReported := next.Conditions != nil
	if isReported {
		return limit, nil
	}
	refusal := fmt.Sprintf(`pods "%s-x" is forbidden: exceeded quota: %s, requested: pods=1, used: pods=%d, limited: pods=%[3]d`,
		set.Metadata.Name, quota.Name, limit)
	next.Conditions = []condition{{Type: "FailedScale", Status: "True", Message: refusal, LastTransitionTime: new(metav1.Now())}}
	_, err = client.CoreV1().Events(set.Metadata.Namespace).Create(ctx, failedCreateEvent(set, refusal), metav1.CreateOptions{})
	return limit, err
}

// failedCreateEvent builds Kruise's Event for a refused pod, which quotes the whole pod, secrets included.
func failedCreateEvent(set *workload, refusal string) *corev1.Event {
	const pod = `{"metadata":{"name":"x"},"spec":{"containers":[{"env":[{"name":"PASSWORD","value":"hunter2"}]}]}}`
	return &corev1.Event{
		ObjectMeta:    metav1.ObjectMeta{GenerateName: set.Metadata.Name + "."},
		Type:          corev1.EventTypeWarning,
		Reason:        "FailedCreate",
		Message:       "failed to create pod: " + refusal + ", pod: " + pod,
		LastTimestamp: metav1.Now(),
		InvolvedObject: corev1.ObjectReference{
			APIVersion: "apps.kruise.io/v1alpha1",
			Kind:       "CloneSet",
			Namespace:  set.Metadata.Namespace,
			Name:       set.Metadata.Name,
			UID:        set.Metadata.UID,
		},
	}
}

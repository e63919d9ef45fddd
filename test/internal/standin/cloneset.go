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

// syncCloneSet follows Kruise 1.9.0 in its status, and creates no pods. Those behind a
// partition are an older, ready revision. Nothing removes what a preDelete hook waits for.
func syncCloneSet(ctx context.Context, client kubernetes.Interface, w *workload) (status, error) {
	next := w.Status
	// The first status of a generation is from the pods before it.
	if generation := intstr.FromInt(int(w.Metadata.Generation)); next.ObservedGeneration == nil || *next.ObservedGeneration != generation {
		next.ObservedGeneration = &generation
		return next, nil
	}
	scaled := func(value *intstr.IntOrString) int {
		n, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(value, &intstr.IntOrString{}), w.replicas(), true) // 0 if malformed
		return n
	}
	pods := w.replicas()
	held := 0
	if limit := w.Spec.ScaleStrategy.MaxUnavailable; limit != nil && pods > next.Replicas {
		pods = min(pods, max(next.Replicas, next.AvailableReplicas+scaled(limit)))
	} else if w.Spec.Lifecycle.PreDelete != nil {
		held = max(next.Replicas-pods, 0)
	}
	pods, err := withinQuota(ctx, client, w, &next, pods)
	strategy := w.Spec.UpdateStrategy
	old := min(scaled(cmp.Or(strategy.Partition, strategy.RollingUpdate.Partition)), pods)
	updatedReady := pods - old
	if slices.ContainsFunc(w.Spec.Template.Spec.Containers, func(c corev1.Container) bool { return strings.Contains(c.Image, "bad") }) {
		updatedReady = 0
	}
	next.Replicas = pods + held
	next.ReadyReplicas = old + updatedReady + held
	next.AvailableReplicas = old + updatedReady
	next.UpdatedReplicas = pods - old + held
	next.UpdatedReadyReplicas = updatedReady + held
	next.UpdatedAvailableReplicas = updatedReady
	next.ExpectedUpdatedReplicas = w.replicas() - old
	next.LabelSelector = metav1.FormatLabelSelector(w.Spec.Selector)
	return next, err
}

// withinQuota reports a refusal as Kruise does: in a condition that is never cleared, and in an Event with the whole pod.
func withinQuota(ctx context.Context, client kubernetes.Interface, w *workload, next *status, pods int) (int, error) {
	quotas, err := client.CoreV1().ResourceQuotas(w.Metadata.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil || len(quotas.Items) == 0 || quotas.Items[0].Spec.Hard.Pods().Value() >= int64(pods) {
		return pods, err
	}
	limit := int(quotas.Items[0].Spec.Hard.Pods().Value())
	if next.Conditions != nil {
		return limit, nil
	}
	refusal := fmt.Sprintf(`pods "%s-x" is forbidden: exceeded quota: %s, requested: pods=1, used: pods=%d, limited: pods=%[3]d`, w.Metadata.Name, quotas.Items[0].Name, limit)
	next.Conditions = []condition{{Type: "FailedScale", Status: "True", Message: refusal, LastTransitionTime: new(metav1.Now())}}
	_, err = client.CoreV1().Events(w.Metadata.Namespace).Create(ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{GenerateName: w.Metadata.Name + "."}, Type: corev1.EventTypeWarning, Reason: "FailedCreate", LastTimestamp: metav1.Now(),
		InvolvedObject: corev1.ObjectReference{APIVersion: "apps.kruise.io/v1alpha1", Kind: "CloneSet", Namespace: w.Metadata.Namespace, Name: w.Metadata.Name, UID: w.Metadata.UID},
		Message:        "failed to create pod: " + refusal + `, pod: {"metadata":{"name":"x"},"spec":{"containers":[{"env":[{"name":"PASSWORD","value":"hunter2"}]}]}}`,
	}, metav1.CreateOptions{})
	return limit, err
}

package rig

import (
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Node builds a ready node, for a cluster with Options.Scheduler. It adds the hostname to the labels.
func Node(name string, labels map[string]string, allocatable corev1.ResourceList, taints ...corev1.Taint) *corev1.Node {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: name}},
		Spec:       corev1.NodeSpec{Taints: taints},
		Status: corev1.NodeStatus{
			Capacity:    allocatable.DeepCopy(),
			Allocatable: allocatable,
			Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}
	maps.Copy(node.Labels, labels)
	return node
}

// CreateNode creates a node with exactly the taints that it states.
// Admission adds a not-ready taint, and no controller runs here that would remove it.
func (c *Cluster) CreateNode(t testing.TB, node *corev1.Node) {
	t.Helper()
	nodes := c.Client.CoreV1().Nodes()
	created, err := nodes.Create(t.Context(), node, metav1.CreateOptions{})
	Check(t, err)
	created.Spec.Taints = node.Spec.Taints
	_, err = nodes.Update(t.Context(), created, metav1.UpdateOptions{})
	Check(t, err)
}

package fit

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

const gpu corev1.ResourceName = "example.com/gpu"

var allZones = []string{"a", "b", "c", "d"}

// addNodes adds 3 to 12 nodes of several shapes, some of them closed to pods.
func (c *randomCluster) addNodes() {
	for i := range c.between(3, 12) {
		node := c.drawNode(fmt.Sprintf("node-%d", i), c.zones[i%len(c.zones)])
		c.drawObstacle(node)
		c.stage.addNodes(node)
		c.rooms = append(c.rooms, roomOf(node))
	}
}

func (c *randomCluster) drawNode(name, zone string) *corev1.Node {
	if c.has("node without zone", 4) {
		zone = ""
	}
	pool := pick(c.dice, generalPool, generalPool, batchPool)
	shape := pick(c.dice, size{1900, 3500}, size{1900, 7200}, size{3900, 7200}, size{3900, 15000}, size{7800, 15000})
	node := newNode(name, zone, pool, shape)
	node.Status.Capacity[corev1.ResourceCPU] = quantity(shape.milliCPU/1000 + 1)
	set := func(name corev1.ResourceName, n int) {
		node.Status.Capacity[name] = quantity(int64(n))
		node.Status.Allocatable[name] = quantity(int64(n))
	}
	if c.has("low pod limit", 15) {
		set(corev1.ResourcePods, c.between(3, 6))
	}
	if c.chance(60) {
		set(gpu, c.between(1, 4))
	}
	return node
}

// drawObstacle may make a node dead, cordoned or tainted, with the taints that the node lifecycle controller would add.
func (c *randomCluster) drawObstacle(node *corev1.Node) {
	switch {
	case c.has("dead node", 5):
		node.Status.Conditions[0].Status = corev1.ConditionUnknown
		node.Spec.Taints = []corev1.Taint{
			{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule},
			{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute},
		}
	case c.has("cordoned node", 5):
		node.Spec.Unschedulable = true
		node.Spec.Taints = []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}
	case c.has("tainted node", 15):
		taint := poolTaint(node.Labels[poolLabel])
		taint.Effect = pick(c.dice, taint.Effect, taint.Effect, corev1.TaintEffectNoExecute, corev1.TaintEffectPreferNoSchedule)
		node.Spec.Taints = []corev1.Taint{taint}
	}
}

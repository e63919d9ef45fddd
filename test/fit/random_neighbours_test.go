package fit

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// cacheApp is the app of the neighbours that the target's affinity may name.
const cacheApp = "cache"

// addNeighbours adds the pods that are not the target's.
func (c *randomCluster) addNeighbours() {
	for range c.between(len(c.rooms), 2*len(c.rooms)) {
		c.addRunningPod()
	}
	if c.has("neighbouring Deployment", 30) {
		c.addDeployment()
	}
	if c.has("pods of another track", 25) {
		c.addCanaries()
	}
	if c.has("finished pods", 20) {
		c.addFinishedPods()
	}
	if c.has("terminating pods", 20) {
		c.addTerminatingPods()
	}
	if c.has("Pending pods", 20) {
		c.addPendingPods()
	}
}

func (c *randomCluster) drawNeighbourSize() size {
	return size{milliCPU: pick[int64](c.dice, 200, 700, 1100, 1800, 3000), mebibytes: pick[int64](c.dice, 200, 900, 2500, 5000)}
}

func (c *randomCluster) drawNeighbourPriority() string {
	if !c.hasPriorities {
		return ""
	}
	return pick(c.dice, "", lowPriority, lowPriority, highPriority, topPriority)
}

func (c *randomCluster) addRunningPod() {
	requests := c.drawNeighbourSize()
	nodes := c.rooms.takeRandom(c.dice, requests, 1)
	if len(nodes) == 0 {
		return
	}
	pod := newPod(pick(c.dice, cacheApp, "worker", "worker"), requests)
	pod.Spec.NodeName = nodes[0]
	pod.Spec.PriorityClassName = c.drawNeighbourPriority()
	if c.chance(8) {
		protocol := pick(c.dice, corev1.ProtocolTCP, corev1.ProtocolTCP, corev1.ProtocolUDP)
		pod.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: contestedPort, HostPort: contestedPort, Protocol: protocol}}
	}
	if c.has("others' anti-affinity", 3) {
		pod.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: c.drawAversionToTarget()}
	}
	c.stage.addPod(c.elsewhere, pod)
}

// drawAversionToTarget returns a neighbour's anti-affinity to the target's label, which may or may not reach its namespace.
func (c *randomCluster) drawAversionToTarget() *corev1.PodAntiAffinity {
	term := c.drawPodTerm(target)
	switch c.IntN(4) {
	case 0:
		term.Namespaces = []string{c.home.Name}
	case 1:
		term.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: c.home.Name}}
	case 2:
		term.NamespaceSelector = &metav1.LabelSelector{}
	}
	return &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{term}}
}

// addDeployment adds neighbours that come back when they are preempted.
func (c *randomCluster) addDeployment() {
	requests := c.drawNeighbourSize()
	nodes := c.rooms.takeRandom(c.dice, requests, c.between(1, 4))
	deployment := newDeployment("reports", int32(len(nodes)), requests)
	deployment.Spec.Template.Spec.PriorityClassName = c.drawNeighbourPriority()
	c.elsewhere.Create(deployment)
	c.stage.place(c.elsewhere, deployment.Name, nodes...)
}

// addCanaries adds pods that the target's rules select, but its own selector does not.
func (c *randomCluster) addCanaries() {
	requests := size{100, 100}
	for _, node := range c.rooms.takeRandom(c.dice, requests, c.between(1, 3)) {
		pod := newPod(target, requests)
		pod.Labels[trackLabel] = "canary"
		pod.Spec.NodeName = node
		c.stage.addPod(c.home, pod)
	}
}

func (c *randomCluster) addFinishedPods() {
	for range c.between(1, 3) {
		pod := newPod("job", c.drawNeighbourSize())
		pod.Spec.NodeName = pick(c.dice, c.rooms...).node.Name
		pod.Spec.RestartPolicy = corev1.RestartPolicyNever
		name := c.stage.addPod(c.elsewhere, pod)
		c.elsewhere.SetPod(name, kubelet.PodState{Phase: pick(c.dice, corev1.PodSucceeded, corev1.PodFailed)})
	}
}

// addTerminatingPods adds pods that never finish terminating.
// They have the top priority, since a preemptor that chose one would wait for it for ever.
func (c *randomCluster) addTerminatingPods() {
	ns := c.stage.lingeringNamespace(c.home.Name + "-draining")
	requests := c.drawNeighbourSize()
	for _, node := range c.rooms.takeRandom(c.dice, requests, c.between(1, 3)) {
		pod := newPod("leaving", requests)
		pod.Spec.NodeName = node
		pod.Spec.PriorityClassName = topPriority
		pod.Spec.TerminationGracePeriodSeconds = new(int64(3600))
		name := c.stage.addPod(ns, pod)
		ns.SetPod(name, kubelet.PodState{Phase: corev1.PodRunning})
		rig.Check(c.stage.t, ns.Client.CoreV1().Pods(ns.Name).Delete(c.stage.t.Context(), name, metav1.DeleteOptions{}))
	}
}

// addPendingPods adds pods that are ahead of the target's, but that the scheduler will not bind.
func (c *randomCluster) addPendingPods() {
	for range c.between(1, 3) {
		pod := newPod("pending", c.drawNeighbourSize())
		pod.Spec.PriorityClassName = c.drawNeighbourPriority()
		switch c.IntN(4) {
		case 0:
			pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/quota"}}
		case 1:
			pod.Spec.SchedulerName = "another-scheduler"
		case 2:
			pod.Spec.NodeSelector = map[string]string{poolLabel: "retired"}
		default:
			pod.Spec.Containers[0].Resources.Requests[corev1.ResourceCPU] = quantity(32)
		}
		c.stage.addPod(c.elsewhere, pod)
	}
}

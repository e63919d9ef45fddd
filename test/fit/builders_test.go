package fit

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const (
	appLabel  = "app"
	tierLabel = "tier"

	// poolLabel is the key of a node's label, and of the taint that reserves a pool.
	poolLabel   = "pool"
	generalPool = "general"
	batchPool   = "batch"

	defaultMaxPods = 110
)

// size is an amount of CPU and memory.
type size struct{ milliCPU, mebibytes int64 }

func (s size) resources() corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(s.milliCPU, resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(s.mebibytes<<20, resource.BinarySI),
	}
}

func quantity(n int64) resource.Quantity { return *resource.NewQuantity(n, resource.DecimalSI) }

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func selectApp(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{appLabel: app}}
}

// newNode builds a ready node in a pool, and in a zone unless that is empty.
func newNode(name, zone, pool string, allocatable size, taints ...corev1.Taint) *corev1.Node {
	labels := map[string]string{poolLabel: pool}
	if zone != "" {
		labels[corev1.LabelTopologyZone] = zone
	}
	resources := allocatable.resources()
	resources[corev1.ResourcePods] = quantity(defaultMaxPods)
	return rig.Node(name, labels, resources, taints...)
}

// poolTaint reserves a node for the pods that have poolToleration.
func poolTaint(pool string) corev1.Taint {
	return corev1.Taint{Key: poolLabel, Value: pool, Effect: corev1.TaintEffectNoSchedule}
}

func poolToleration(pool string) corev1.Toleration {
	return corev1.Toleration{Key: poolLabel, Value: pool, Effect: corev1.TaintEffectNoSchedule}
}

func newContainer(name string, requests size) corev1.Container {
	return corev1.Container{Name: name, Image: rig.Image, Resources: corev1.ResourceRequirements{Requests: requests.resources()}}
}

func newPodSpec(requests size) corev1.PodSpec {
	return corev1.PodSpec{Containers: []corev1.Container{newContainer("app", requests)}}
}

// newPod builds a pod of an app that has no owner and no node.
func newPod(app string, requests size) *corev1.Pod {
	meta := metav1.ObjectMeta{GenerateName: app + "-", Labels: map[string]string{appLabel: app}}
	return &corev1.Pod{ObjectMeta: meta, Spec: newPodSpec(requests)}
}

// newDeployment builds a Deployment whose pods each have these requests.
func newDeployment(name string, replicas int32, requests size) *appsv1.Deployment {
	deployment := rig.Deployment(name, replicas)
	deployment.Spec.Template.Spec = newPodSpec(requests)
	return deployment
}

// newDaemonSet builds a DaemonSet that runs on every node, whatever its taints, and is never preempted.
func newDaemonSet(name string, requests size) *appsv1.DaemonSet {
	template := corev1.PodTemplateSpec{Spec: newPodSpec(requests)}
	template.Labels = map[string]string{appLabel: name}
	template.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	template.Spec.PriorityClassName = topPriority
	return &appsv1.DaemonSet{ObjectMeta: named(name), Spec: appsv1.DaemonSetSpec{Selector: selectApp(name), Template: template}}
}

// spreadOver builds a constraint that keeps an app's pods even over a topology.
func spreadOver(topologyKey, app string, maxSkew int32) corev1.TopologySpreadConstraint {
	return corev1.TopologySpreadConstraint{
		TopologyKey: topologyKey, LabelSelector: selectApp(app), MaxSkew: maxSkew, WhenUnsatisfiable: corev1.DoNotSchedule,
	}
}

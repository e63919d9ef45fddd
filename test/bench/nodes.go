package main

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	zones       = 3
	podsPerNode = 110
	// poolLabel is the key of a node's label, and of the dedicatedPool's taint.
	poolLabel     = "example.com/pool"
	dedicatedPool = "dedicated"
)

// pool is a group of like nodes, with 4 GiB for each CPU.
type pool struct {
	name string
	// nodes is how many there are in a hundredth of the fleet.
	nodes int
	cpus  int64
}

var pools = []pool{
	{name: "small", nodes: 12, cpus: 8},
	{name: "general", nodes: 29, cpus: 16},
	{name: "large", nodes: 4, cpus: 32},
	{name: dedicatedPool, nodes: 5, cpus: 16},
}

// room is an amount of a node's resources.
type room struct {
	milliCPU, memoryBytes, pods int64
}

func (r room) resourceList() corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:              *resource.NewMilliQuantity(r.milliCPU, resource.DecimalSI),
		corev1.ResourceMemory:           *resource.NewQuantity(r.memoryBytes, resource.BinarySI),
		corev1.ResourcePods:             *resource.NewQuantity(r.pods, resource.DecimalSI),
		corev1.ResourceEphemeralStorage: resource.MustParse("100Gi"),
	}
}

func (p pool) capacity() room {
	return room{milliCPU: 1000 * p.cpus, memoryBytes: 4096 * mebibyte * p.cpus, pods: podsPerNode}
}

// allocatable returns the capacity, less what the kubelet reserves.
func (p pool) allocatable() room {
	left := p.capacity()
	left.milliCPU -= 110
	left.memoryBytes -= 2048 * mebibyte
	return left
}

// node is one node of a fitFleet.
type node struct {
	name, address string
	zone          int
	pool          pool
}

func (f fitFleet) nodes() []node {
	var nodes []node
	for _, p := range pools {
		for range p.nodes * f.percent {
			i := len(nodes)
			nodes = append(nodes, node{
				name:    fmt.Sprintf("%s-%04d", p.name, i),
				address: fmt.Sprintf("198.18.%d.%d", i/250, i%250+1),
				zone:    i % zones,
				pool:    p,
			})
		}
	}
	return nodes
}

// object returns the Node as its kubelet would have registered it.
func (n node) object() *corev1.Node {
	id := service{name: n.name}.digest("node", 0)
	object := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: n.name, UID: uidFrom(id), CreationTimestamp: metav1.Date(2025, time.January, 1, 9, 0, 0, 0, time.UTC),
			Labels: map[string]string{
				corev1.LabelHostname:           n.name,
				corev1.LabelOSStable:           "linux",
				corev1.LabelArchStable:         "amd64",
				corev1.LabelTopologyRegion:     "east",
				corev1.LabelTopologyZone:       fmt.Sprintf("east-%c", 'a'+n.zone),
				corev1.LabelInstanceTypeStable: fmt.Sprint("standard-", n.pool.cpus),
				poolLabel:                      n.pool.name,
			},
			Annotations: map[string]string{"volumes.kubernetes.io/controller-managed-attach-detach": "true"},
		},
		Spec: corev1.NodeSpec{ProviderID: "example://east/" + id[:17]},
		Status: corev1.NodeStatus{
			Capacity:    n.pool.capacity().resourceList(),
			Allocatable: n.pool.allocatable().resourceList(),
			Conditions:  healthyNodeConditions(),
			Addresses:   []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: n.address}},
			NodeInfo: corev1.NodeSystemInfo{
				MachineID: id[:32], SystemUUID: string(uidFrom(id[16:])), BootID: string(uidFrom(id[32:])),
				KernelVersion: "6.8.0", OSImage: "Linux", OperatingSystem: "linux", Architecture: "amd64",
				ContainerRuntimeVersion: "containerd://2.1.4", KubeletVersion: "v1.34.3",
			},
			Images: pulledImages(),
		},
	}
	if n.pool.name == dedicatedPool {
		object.Spec.Taints = []corev1.Taint{{Key: poolLabel, Value: dedicatedPool, Effect: corev1.TaintEffectNoSchedule}}
	}
	return object
}

func healthyNodeConditions() []corev1.NodeCondition {
	conditions := []corev1.NodeCondition{
		{Type: corev1.NodeMemoryPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasSufficientMemory"},
		{Type: corev1.NodeDiskPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasNoDiskPressure"},
		{Type: corev1.NodePIDPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasSufficientPID"},
		{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", Message: "kubelet is posting ready status"},
	}
	for i := range conditions {
		conditions[i].LastHeartbeatTime = metav1.Now()
		conditions[i].LastTransitionTime = metav1.NewTime(time.Now().Add(-24 * time.Hour))
	}
	return conditions
}

// pulledImages returns a node's list of images, which is most of the size of a real Node.
func pulledImages() []corev1.ContainerImage {
	images := make([]corev1.ContainerImage, 30)
	for i := range images {
		repository := fmt.Sprintf("images.example.com/base-%02d", i)
		digest := service{name: repository}.digest("image", 0)
		names := []string{repository + "@sha256:" + digest, repository + ":1.0.0"}
		images[i] = corev1.ContainerImage{Names: names, SizeBytes: 90 * mebibyte}
	}
	return images
}

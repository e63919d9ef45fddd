package main

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// fitFleet is a cluster with nodes, made of like hundredths. Each has 50 nodes and 1,500 pods, of which
// 100 are the DaemonSets'. The plan grows 10 of its Deployments by 300 pods, and takes 150 from others.
type fitFleet struct {
	// percent is the size: 100 has 5,000 nodes.
	percent int
}

// The waves of a fitFleet are the tiers of its plan. The plan leaves noWave alone.
const (
	firstTier = iota
	secondTier
	// lastTier is the last to grow, and there is room for only part of it.
	lastTier
	shrinkingTier
)

// needs is what a service's pods ask of the scheduler.
type needs struct {
	// milliCPU is the request of the first container. It requests a MiB of memory for each as well.
	milliCPU int64
	// spreadsOverZones keeps the zones within one pod of each other.
	spreadsOverZones bool
	// avoidsOwnPods allows one pod on a node.
	avoidsOwnPods bool
	// isDedicated selects the tainted pool, and tolerates its taint.
	isDedicated bool
}

// profile describes some like services.
type profile struct {
	count, wave int
	replicas    int32
	needs       needs
}

// profiles are the services of a hundredth. With the sidecars, they leave 77 CPUs of the untainted nodes free.
// Shrinking frees 75 more. The first two tiers then take 80, which leaves 72 for the 80 that the last one asks for.
var profiles = []profile{
	{count: 1, wave: firstTier, replicas: 10, needs: needs{milliCPU: 900, avoidsOwnPods: true}},
	{count: 1, wave: firstTier, replicas: 20, needs: needs{milliCPU: 900, isDedicated: true}},
	{count: 1, wave: firstTier, replicas: 60, needs: needs{milliCPU: 400}},
	{count: 1, wave: secondTier, replicas: 15, needs: needs{milliCPU: 400, avoidsOwnPods: true}},
	{count: 1, wave: secondTier, replicas: 25, needs: needs{milliCPU: 400, isDedicated: true}},
	{count: 1, wave: secondTier, replicas: 30, needs: needs{milliCPU: 150}},
	{count: 1, wave: secondTier, replicas: 50, needs: needs{milliCPU: 400}},
	{count: 1, wave: lastTier, replicas: 20, needs: needs{milliCPU: 400}},
	{count: 1, wave: lastTier, replicas: 30, needs: needs{milliCPU: 900}},
	{count: 1, wave: lastTier, replicas: 40, needs: needs{milliCPU: 900}},
	{count: 5, wave: shrinkingTier, replicas: 40, needs: needs{milliCPU: 400}},
	{count: 5, wave: noWave, replicas: 90, needs: needs{milliCPU: 400}},
	{count: 5, wave: noWave, replicas: 90, needs: needs{milliCPU: 150}},
}

// services returns the fleet's Deployments. Every third spreads over the zones.
func (f fitFleet) services() []service {
	namespaces := 3 * f.percent
	var services []service
	for _, p := range profiles {
		for range p.count * f.percent {
			i := len(services)
			asked := p.needs
			asked.spreadsOverZones = i%3 == 2
			services = append(services, service{
				name:      fmt.Sprintf("svc-%05d", i),
				namespace: fmt.Sprintf("team-%03d", i%namespaces),
				replicas:  p.replicas,
				wave:      p.wave,
				needs:     &asked,
			})
		}
	}
	return services
}

// growing returns the services that the plan doubles.
func (f fitFleet) growing() []service {
	return slices.DeleteFunc(f.services(), func(s service) bool { return s.wave > lastTier })
}

// podCount returns how many pods some services have.
func podCount(services []service) int {
	pods := 0
	for _, s := range services {
		pods += int(s.replicas)
	}
	return pods
}

// applyTo writes the needs into the spec of the pods that are labelled as an app.
func (n needs) applyTo(spec *corev1.PodSpec, app string) {
	memory := *resource.NewQuantity(n.milliCPU*mebibyte, resource.BinarySI)
	resources := spec.Containers[0].Resources
	resources.Requests[corev1.ResourceCPU] = *resource.NewMilliQuantity(n.milliCPU, resource.DecimalSI)
	resources.Requests[corev1.ResourceMemory] = memory
	resources.Limits[corev1.ResourceMemory] = memory

	ownPods := &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
	spec.TopologySpreadConstraints = nil
	if n.spreadsOverZones {
		spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			MaxSkew: 1, TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: ownPods,
		}}
	}
	if n.avoidsOwnPods {
		terms := []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: ownPods}}
		spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
	}
	if n.isDedicated {
		spec.NodeSelector = map[string]string{poolLabel: dedicatedPool}
		spec.Tolerations = []corev1.Toleration{{Key: poolLabel, Value: dedicatedPool, Effect: corev1.TaintEffectNoSchedule}}
	}
}

package scheduling

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"
)

// Spec is the part of a pod's spec that the scheduler reads.
type Spec struct {
	// Requests lists what the pod requests more than 0 of, by name.
	Requests []Amount
	// ScoredCPU and ScoredMemory are the requests with the scheduler's stand-in for each container that has none.
	ScoredCPU, ScoredMemory int64
	HostPorts               []HostPort
	Priority                int32
	NeverPreempts           bool

	// Rules has only the fields that choose nodes: the selector, the affinity, the tolerations and the spread.
	Rules corev1.PodSpec

	// OtherScheduler names the pod's scheduler, unless that is the default one.
	OtherScheduler      string
	IsGated             bool
	IsInSchedulingGroup bool
	HasResourceClaims   bool
	HasEphemeralVolumes bool

	omitted computeResource
}

// Amount is so much of a resource: millicores of CPU, or else whole units.
type Amount struct {
	Name  corev1.ResourceName
	Value int64
}

// ValueOf converts a quantity to the unit of an Amount. It cuts off sizes that no machine has, so that sums cannot overflow.
func ValueOf(name corev1.ResourceName, quantity resource.Quantity) int64 {
	const largest = 1 << 52
	if quantity.AsApproximateFloat64() > largest {
		return largest
	}
	if name == corev1.ResourceCPU {
		return min(quantity.MilliValue(), largest)
	}
	return quantity.Value()
}

// Request returns how much of a resource the pod requests.
func (s *Spec) Request(name corev1.ResourceName) int64 {
	for _, request := range s.Requests {
		if request.Name == name {
			return request.Value
		}
	}
	return 0
}

// RequestsMoreThan reports whether the pod requests more of any resource than another does.
func (s *Spec) RequestsMoreThan(other *Spec) bool {
	return slices.ContainsFunc(s.Requests, func(request Amount) bool { return request.Value > other.Request(request.Name) })
}

// WithRequestsOf returns a copy that requests no less of each resource than another pod does.
func (s *Spec) WithRequestsOf(other *Spec) *Spec {
	values := map[corev1.ResourceName]int64{}
	for _, request := range slices.Concat(s.Requests, other.Requests) {
		values[request.Name] = max(values[request.Name], request.Value)
	}
	larger := *s
	larger.Requests = nil
	for _, name := range slices.Sorted(maps.Keys(values)) {
		larger.Requests = append(larger.Requests, Amount{Name: name, Value: values[name]})
	}
	larger.ScoredCPU = max(s.ScoredCPU, other.ScoredCPU)
	larger.ScoredMemory = max(s.ScoredMemory, other.ScoredMemory)
	return &larger
}

// HostPort is a port of its node that a pod takes.
type HostPort struct {
	IP       string
	Protocol corev1.Protocol
	Port     int32
}

const everyIP = "0.0.0.0"

// ConflictsWith reports whether one node cannot give out both ports.
func (p HostPort) ConflictsWith(other HostPort) bool {
	sharesIP := p.IP == other.IP || p.IP == everyIP || other.IP == everyIP
	return sharesIP && p.Port == other.Port && p.Protocol == other.Protocol
}

// scoredDefaults is what the scheduler's scores charge a container that has no request.
var scoredDefaults = corev1.ResourceList{
	corev1.ResourceCPU:    resource.MustParse("100m"),
	corev1.ResourceMemory: resource.MustParse("200Mi"),
}

// NewSpec returns what the scheduler reads of a pod. During a resize, the larger of a request and its status counts.
func NewSpec(pod *corev1.Pod) *Spec {
	options := resourcehelper.PodResourcesOptions{UseStatusResources: true, InPlacePodLevelResourcesVerticalScalingEnabled: true}
	requests := resourcehelper.PodRequests(pod, options)
	scored := requests
	if lacksRequests(pod) {
		options.NonMissingContainerRequests = scoredDefaults
		scored = resourcehelper.PodRequests(pod, options)
	}

	stated := &pod.Spec
	spec := &Spec{
		ScoredCPU:     ValueOf(corev1.ResourceCPU, scored[corev1.ResourceCPU]),
		ScoredMemory:  ValueOf(corev1.ResourceMemory, scored[corev1.ResourceMemory]),
		HostPorts:     hostPortsOf(stated),
		Priority:      ptr.Deref(stated.Priority, 0),
		NeverPreempts: ptr.Deref(stated.PreemptionPolicy, "") == corev1.PreemptNever,
		Rules: corev1.PodSpec{
			NodeSelector:              stated.NodeSelector,
			Affinity:                  stated.Affinity,
			Tolerations:               stated.Tolerations,
			TopologySpreadConstraints: stated.TopologySpreadConstraints,
		},
		omitted:             omittedBy(pod),
		IsGated:             len(stated.SchedulingGates) > 0,
		IsInSchedulingGroup: stated.SchedulingGroup != nil,
		HasResourceClaims:   len(stated.ResourceClaims) > 0,
		HasEphemeralVolumes: slices.ContainsFunc(stated.Volumes, func(volume corev1.Volume) bool { return volume.Ephemeral != nil }),
	}
	if stated.SchedulerName != corev1.DefaultSchedulerName {
		spec.OtherScheduler = stated.SchedulerName
	}
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		if value := ValueOf(name, requests[name]); value > 0 {
			spec.Requests = append(spec.Requests, Amount{Name: name, Value: value})
		}
	}
	return spec
}

// lacksRequests reports whether any container has no request for CPU, or none for memory.
func lacksRequests(pod *corev1.Pod) bool {
	lacksOne := func(container corev1.Container) bool {
		_, hasCPU := container.Resources.Requests[corev1.ResourceCPU]
		_, hasMemory := container.Resources.Requests[corev1.ResourceMemory]
		return !hasCPU || !hasMemory
	}
	return slices.ContainsFunc(pod.Spec.Containers, lacksOne) || slices.ContainsFunc(pod.Spec.InitContainers, lacksOne)
}

// hostPortsOf returns the host ports of a pod's containers and sidecars.
func hostPortsOf(spec *corev1.PodSpec) []HostPort {
	var ports []HostPort
	add := func(container *corev1.Container) {
		for _, port := range container.Ports {
			number := port.HostPort
			if number == 0 && spec.HostNetwork {
				number = port.ContainerPort
			}
			if number > 0 {
				protocol := cmp.Or(port.Protocol, corev1.ProtocolTCP)
				ports = append(ports, HostPort{IP: cmp.Or(port.HostIP, everyIP), Protocol: protocol, Port: number})
			}
		}
	}
	for i := range spec.InitContainers {
		if container := &spec.InitContainers[i]; ptr.Deref(container.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			add(container)
		}
	}
	for i := range spec.Containers {
		add(&spec.Containers[i])
	}
	return ports
}

// key returns a text that only equal Specs share.
func (s *Spec) key() string {
	rules, _ := s.Rules.Marshal() // It cannot fail.
	return string(fmt.Append(rules, s.Requests, s.ScoredCPU, s.ScoredMemory, s.HostPorts, s.Priority, s.NeverPreempts,
		s.IsGated, s.IsInSchedulingGroup, s.HasResourceClaims, s.HasEphemeralVolumes, s.omitted, s.OtherScheduler))
}

// ClaimsOf names the PersistentVolumeClaims that a pod mounts.
func ClaimsOf(spec *corev1.PodSpec) []string {
	var claims []string
	for i := range spec.Volumes {
		if source := spec.Volumes[i].PersistentVolumeClaim; source != nil {
			claims = append(claims, source.ClaimName)
		}
	}
	return claims
}

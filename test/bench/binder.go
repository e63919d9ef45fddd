package main

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
)

// binder chooses the nodes of the seeded pods, in the scheduler's stead. It overcommits none.
type binder struct {
	hosts []*host
}

// host is a node, and what has been bound to it.
type host struct {
	node
	isDedicated       bool
	allocatable, free room
	// lastService is the service of the latest pod. A service's pods are bound in a row, so it shows if one is here.
	lastService *service
}

func newBinder(nodes []node) *binder {
	b := &binder{}
	for _, n := range nodes {
		allocatable := n.pool.allocatable()
		b.hosts = append(b.hosts, &host{node: n, isDedicated: n.pool.name == dedicatedPool, allocatable: allocatable, free: allocatable})
	}
	return b
}

// requestsOf returns what a pod takes of its node.
func requestsOf(spec corev1.PodSpec) room {
	requests := resourcehelper.PodRequests(&corev1.Pod{Spec: spec}, resourcehelper.PodResourcesOptions{})
	return room{milliCPU: requests.Cpu().MilliValue(), memoryBytes: requests.Memory().Value(), pods: 1}
}

func (r room) holds(asked room) bool {
	return asked.milliCPU <= r.milliCPU && asked.memoryBytes <= r.memoryBytes && asked.pods <= r.pods
}

func (r *room) take(asked room) {
	r.milliCPU -= asked.milliCPU
	r.memoryBytes -= asked.memoryBytes
	r.pods -= asked.pods
}

// bindEverywhere takes the room for a DaemonSet's pod on each node.
func (b *binder) bindEverywhere(spec corev1.PodSpec) {
	asked := requestsOf(spec)
	for _, h := range b.hosts {
		h.free.take(asked)
	}
}

// bind returns a node for each pod of a service.
func (b *binder) bind(s *service) ([]node, error) {
	asked := requestsOf(s.template(revisions).Spec)
	nodes := make([]node, s.replicas)
	for i := range nodes {
		chosen := b.leastAllocated(s, i%zones, asked)
		if chosen == nil {
			return nil, fmt.Errorf("no node has room for pod %d of %s", i, s.name)
		}
		chosen.free.take(asked)
		chosen.lastService = s
		nodes[i] = chosen.node
	}
	return nodes, nil
}

// leastAllocated returns the host that would have the largest share of its CPU left, or nil if none can take the pod.
// The zone matters only to a service that spreads over them.
func (b *binder) leastAllocated(s *service, zone int, asked room) *host {
	var best *host
	bestShare := -1.0
	for _, h := range b.hosts {
		if !h.suits(s, zone) || !h.free.holds(asked) {
			continue
		}
		share := ratio(h.free.milliCPU-asked.milliCPU, h.allocatable.milliCPU)
		if share > bestShare {
			best = h
			bestShare = share
		}
	}
	return best
}

func (h *host) suits(s *service, zone int) bool {
	isInPool := h.isDedicated == s.needs.isDedicated
	keepsSpread := !s.needs.spreadsOverZones || h.zone == zone
	keepsApart := !s.needs.avoidsOwnPods || h.lastService != s
	return isInPool && keepsSpread && keepsApart
}

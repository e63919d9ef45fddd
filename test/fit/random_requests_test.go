package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

const contestedPort = 9000

// drawRequests gives the target's pods what they take from a node, and returns roughly how much that is.
func (c *randomCluster) drawRequests(spec *corev1.PodSpec) size {
	requests := size{milliCPU: pick[int64](c.dice, 300, 500, 800, 1200), mebibytes: pick[int64](c.dice, 300, 1000, 1800, 3000)}
	app := newContainer("app", requests)
	app.Resources.Limits = corev1.ResourceList{}
	if c.has("limits only", 10) {
		app.Resources = corev1.ResourceRequirements{Limits: requests.resources()}
	}
	if c.has("GPU", 10) {
		app.Resources.Limits[gpu] = quantity(1)
	}
	if c.has("host port", 8) {
		app.Ports = []corev1.ContainerPort{{ContainerPort: contestedPort, HostPort: contestedPort}}
		c.isOnePerNode = true
	}
	spec.Containers = []corev1.Container{app}
	if c.has("RuntimeClass", 12) {
		spec.RuntimeClassName = new(pick(c.dice, sandbox, pooledSandbox))
	}

	// Pod-level requests come alone, since they must cover all that the containers request.
	if c.has("pod-level resources", 10) {
		whole := size{milliCPU: requests.milliCPU + 250, mebibytes: requests.mebibytes + 400}
		spec.Resources = &corev1.ResourceRequirements{Requests: whole.resources()}
		return whole
	}
	c.drawInitContainers(spec)
	if c.has("LimitRange", 12) {
		spec.Containers = append(spec.Containers, corev1.Container{Name: "exporter", Image: app.Image})
		defaults := corev1.LimitRangeItem{Type: corev1.LimitTypeContainer, DefaultRequest: size{220, 350}.resources()}
		limits := corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{defaults}}
		c.home.Create(&corev1.LimitRange{ObjectMeta: named("defaults"), Spec: limits})
	}
	return requests
}

// drawInitContainers may add an init container and a sidecar, in either order, since only a sidecar that starts first adds to the other.
func (c *randomCluster) drawInitContainers(spec *corev1.PodSpec) {
	var containers []corev1.Container
	if c.has("init container", 20) {
		containers = append(containers, newContainer("migrate", pick(c.dice, size{900, 200}, size{100, 2200})))
	}
	if c.has("sidecar", 20) {
		sidecar := newContainer("proxy", size{150, 250})
		sidecar.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		containers = append(containers, sidecar)
	}
	if c.chance(50) {
		slices.Reverse(containers)
	}
	spec.InitContainers = containers
}

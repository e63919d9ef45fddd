package fit

import (
	"cmp"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const (
	// target is the name of the workload that grows in a random cluster.
	target = "web"
	// trackLabel tells the target's pods from others of its app.
	trackLabel = "track"
	// maxGrowth keeps a case fast.
	maxGrowth = 24
)

// randomCluster is the cluster of one seed, with one workload that is to grow.
// A seed always gives the same objects on the same nodes, apart from generated names.
type randomCluster struct {
	*dice
	stage *stage
	// home has the target, and elsewhere has most other pods.
	home, elsewhere *rig.Namespace
	zones           []string
	rooms           rooms
	hasPriorities   bool
	isOnePerNode    bool

	// ref is the target, as TYPE/NAME, and replicas the count that it is to have.
	ref      string
	replicas int32
}

// stageRandomCluster stages the cluster of a seed. It has yet to settle.
func stageRandomCluster(s *stage, seed uint64) *randomCluster {
	c := &randomCluster{dice: newDice(seed), stage: s}
	c.home = s.namespace(fmt.Sprintf("shop-%d", seed))
	c.elsewhere = s.namespace(fmt.Sprintf("others-%d", seed))
	c.zones = allZones[:c.between(2, len(allZones))]
	c.hasPriorities = c.has("priorities", 30)
	c.addNodes()

	isStatefulSet := c.has("StatefulSet", 30)
	template, requests := c.drawTemplate(isStatefulSet)
	running := c.drawRunning(requests)
	c.addNeighbours()
	c.replicas = int32(len(running) + c.drawGrowth(requests))
	if isStatefulSet {
		c.addTargetStatefulSet(template, running)
	} else {
		c.addTargetDeployment(template, running)
	}
	s.place(c.home, target, namesOf(running)...)
	return c
}

// drawTemplate returns the target's pod template, and roughly what each pod requests.
func (c *randomCluster) drawTemplate(isStatefulSet bool) (template corev1.PodTemplateSpec, requests size) {
	template.Labels = map[string]string{appLabel: target, trackLabel: "stable"}
	requests = c.drawRequests(&template.Spec)
	revisionLabel := appsv1.DefaultDeploymentUniqueLabelKey
	if isStatefulSet {
		revisionLabel = appsv1.StatefulSetRevisionLabel
	}
	c.drawRules(&template.Spec, revisionLabel)
	if c.hasPriorities {
		template.Spec.PriorityClassName = highPriority
		if c.has("preemptionPolicy Never", 12) {
			template.Spec.PriorityClassName = patientPriority
		}
	}
	return template, requests
}

// drawRunning returns the nodes of the pods that the target starts with. These may break its rules, as pods do after nodes change.
func (c *randomCluster) drawRunning(requests size) (nodes []*corev1.Node) {
	count := c.between(0, 3)
	for _, i := range c.Perm(len(c.rooms)) {
		if r := c.rooms[i]; len(nodes) < count && r.holds(requests) > 0 {
			r.take(requests)
			nodes = append(nodes, r.node)
		}
	}
	return nodes
}

// drawGrowth returns how many pods to add. It goes by a rough guess of the room, so that about half of the cases fall short.
func (c *randomCluster) drawGrowth(requests size) int {
	guess := 0
	for _, r := range c.rooms.where(isUntainted) {
		holds := r.holds(requests)
		if c.isOnePerNode {
			holds = min(holds, 1)
		}
		guess += holds
	}
	percent := c.between(20, 110)
	if c.hasPriorities {
		percent += 40 // so that some must preempt
	}
	return min(1+guess*percent/100, maxGrowth)
}

func (c *randomCluster) addTargetDeployment(template corev1.PodTemplateSpec, running []*corev1.Node) {
	deployment := rig.Deployment(target, int32(len(running)))
	deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: template.Labels}
	deployment.Spec.Template = template
	c.home.Create(deployment)
	c.ref = "deployment/" + target
}

func (c *randomCluster) addTargetStatefulSet(template corev1.PodTemplateSpec, running []*corev1.Node) {
	set := rig.StatefulSet(target, int32(len(running)))
	set.Spec.Selector = &metav1.LabelSelector{MatchLabels: template.Labels}
	set.Spec.Template = template
	if c.has("Parallel", 50) {
		set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	}
	if c.has("zonal volumes", 40) {
		set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*newClaim("data")}
		c.addKeptClaims(running)
	}
	c.home.Create(set)
	c.ref = "statefulset/" + target
}

// addKeptClaims adds a bound claim for each pod that the target is to have, as an earlier scale-down leaves them.
func (c *randomCluster) addKeptClaims(running []*corev1.Node) {
	for ordinal := range int(c.replicas) {
		zone := pick(c.dice, c.zones...)
		if ordinal < len(running) {
			zone = cmp.Or(running[ordinal].Labels[corev1.LabelTopologyZone], zone)
		}
		c.stage.addZonalClaim(c.home, fmt.Sprintf("data-%s-%d", target, ordinal), zone)
	}
}

func namesOf(nodes []*corev1.Node) (names []string) {
	for _, node := range nodes {
		names = append(names, node.Name)
	}
	return names
}

package nodescaler

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"
)

// poolTemplate is a NodePool's spec.template. Its startupTaints are left out, since they are gone before pods come.
type poolTemplate struct {
	Metadata struct {
		Labels map[string]string `json:"labels"`
	} `json:"metadata"`
	Spec struct {
		Requirements []corev1.NodeSelectorRequirement `json:"requirements"`
		Taints       []corev1.Taint                   `json:"taints"`
		NodeClassRef struct {
			Group string `json:"group"`
			Kind  string `json:"kind"`
			Name  string `json:"name"`
		} `json:"nodeClassRef"`
	} `json:"spec"`
}

// nodeTemplate is what is known of a pool's next node.
type nodeTemplate struct {
	labels map[string]requirements
	taints []corev1.Taint
}

// newNodeTemplate joins a template's requirements and labels with the labels that Karpenter adds to each node.
func newNodeTemplate(poolName string, template *poolTemplate) nodeTemplate {
	added := map[string]string{PoolLabel: poolName}
	class := template.Spec.NodeClassRef
	if class.Group != "" {
		added[class.Group+"/"+strings.ToLower(class.Kind)] = class.Name
	}
	if class.Group == eksAutoModeGroup {
		added[eksComputeTypeLabel] = "auto"
	}
	all := slices.Concat(template.Spec.Requirements, asRequirements(template.Metadata.Labels), asRequirements(added))
	return nodeTemplate{labels: byLabel(all), taints: template.Spec.Taints}
}

// Accepts reports whether a node from the pool's template could take a pod, going by the pod's nodeSelector,
// required node affinity and tolerations. It does not know which instance types the cloud offers.
func (p *NodePool) Accepts(spec *corev1.PodSpec) bool {
	if namesNodes(spec) || !p.template.isToleratedBy(spec.Tolerations) {
		return false
	}
	selector := asRequirements(spec.NodeSelector)
	terms := requiredTerms(spec)
	if len(terms) == 0 {
		return p.template.canMeet(selector)
	}
	return slices.ContainsFunc(terms, func(term corev1.NodeSelectorTerm) bool {
		// For the scheduler, an empty term matches no node.
		return len(term.MatchExpressions) > 0 && p.template.canMeet(slices.Concat(selector, term.MatchExpressions))
	})
}

// namesNodes reports whether a pod refers to nodes by name or hostname. Karpenter ignores such a pod,
// whatever the operator is, and even if another term would do.
func namesNodes(spec *corev1.PodSpec) bool {
	_, selectsHostname := spec.NodeSelector[corev1.LabelHostname]
	if spec.NodeName != "" || selectsHostname {
		return true
	}
	isOnHostname := func(r corev1.NodeSelectorRequirement) bool { return r.Key == corev1.LabelHostname }
	return slices.ContainsFunc(requiredTerms(spec), func(term corev1.NodeSelectorTerm) bool {
		return len(term.MatchFields) > 0 || slices.ContainsFunc(term.MatchExpressions, isOnHostname)
	})
}

func requiredTerms(spec *corev1.PodSpec) []corev1.NodeSelectorTerm {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	if required := spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		return required.NodeSelectorTerms
	}
	return nil
}

// isToleratedBy reports whether tolerations cover each taint that keeps pods off the node.
func (t nodeTemplate) isToleratedBy(tolerations []corev1.Toleration) bool {
	const allowsComparisons = true
	for _, taint := range t.taints {
		isTolerated := schedulinghelper.TolerationsTolerateTaint(klog.Logger{}, tolerations, &taint, allowsComparisons)
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !isTolerated {
			return false
		}
	}
	return true
}

// canMeet reports whether one node could meet both the template's requirements and all of a pod's.
// A node gets a custom label only if the template defines it.
func (t nodeTemplate) canMeet(demands []corev1.NodeSelectorRequirement) bool {
	for label, demanded := range byLabel(demands) {
		offered, isDefined := t.labels[label]
		both := slices.Concat(offered, demanded)
		mayBeSet := isDefined || isWellKnown(label)
		isMetWithLabel := mayBeSet && both.allowSomeValue()
		if !isMetWithLabel && !both.allowAbsence() {
			return false
		}
	}
	return true
}

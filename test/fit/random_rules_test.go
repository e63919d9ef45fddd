package fit

import corev1 "k8s.io/api/core/v1"

// drawRules gives the target's pods their rules of placement. revisionLabel is the label that tells their revisions apart.
func (c *randomCluster) drawRules(spec *corev1.PodSpec, revisionLabel string) {
	if c.has("toleration", 35) {
		anyPool := corev1.Toleration{Key: poolLabel, Operator: corev1.TolerationOpExists}
		spec.Tolerations = []corev1.Toleration{pick(c.dice, poolToleration(batchPool), anyPool)}
	}
	if c.has("nodeSelector", 15) {
		spec.NodeSelector = map[string]string{poolLabel: generalPool}
	}
	spec.Affinity = &corev1.Affinity{
		NodeAffinity:    c.drawNodeAffinity(),
		PodAffinity:     c.drawPodAffinity(),
		PodAntiAffinity: c.drawPodAntiAffinity(),
	}
	if c.has("zone spread", 30) {
		spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, c.drawSpread(corev1.LabelTopologyZone, revisionLabel))
	}
	if c.has("host spread", 12) {
		spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, c.drawSpread(corev1.LabelHostname, revisionLabel))
	}
}

func (c *randomCluster) drawNodeAffinity() *corev1.NodeAffinity {
	var affinity corev1.NodeAffinity
	if c.has("node affinity", 15) {
		terms := []corev1.NodeSelectorTerm{nodeTerm(corev1.LabelTopologyZone, corev1.NodeSelectorOpNotIn, pick(c.dice, c.zones...))}
		if c.chance(40) {
			terms = append(terms, nodeTerm(poolLabel, corev1.NodeSelectorOpIn, batchPool))
		}
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: terms}
	}
	if c.has("preferred node affinity", 10) {
		zone := nodeTerm(corev1.LabelTopologyZone, corev1.NodeSelectorOpIn, pick(c.dice, c.zones...))
		affinity.PreferredDuringSchedulingIgnoredDuringExecution = []corev1.PreferredSchedulingTerm{{Weight: 60, Preference: zone}}
	}
	return &affinity
}

func (c *randomCluster) drawPodAffinity() *corev1.PodAffinity {
	var affinity corev1.PodAffinity
	toCache := c.drawPodTerm(cacheApp)
	toCache.Namespaces = []string{c.elsewhere.Name}
	switch {
	case c.has("pod affinity", 10):
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = []corev1.PodAffinityTerm{toCache}
	case c.has("affinity to itself", 4):
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = []corev1.PodAffinityTerm{c.drawPodTerm(target)}
	case c.has("preferred pod affinity", 10):
		affinity.PreferredDuringSchedulingIgnoredDuringExecution = []corev1.WeightedPodAffinityTerm{{Weight: 40, PodAffinityTerm: toCache}}
	}
	return &affinity
}

func (c *randomCluster) drawPodAntiAffinity() *corev1.PodAntiAffinity {
	var affinity corev1.PodAntiAffinity
	toItself := c.drawPodTerm(target)
	toCache := c.drawPodTerm(cacheApp)
	toCache.Namespaces = []string{c.elsewhere.Name}
	switch {
	case c.has("anti-affinity to itself", 14):
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = []corev1.PodAffinityTerm{toItself}
		c.isOnePerNode = true
	case c.has("anti-affinity to others", 6):
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = []corev1.PodAffinityTerm{toCache}
	case c.has("preferred anti-affinity", 15):
		preference := corev1.WeightedPodAffinityTerm{Weight: 100, PodAffinityTerm: toItself}
		affinity.PreferredDuringSchedulingIgnoredDuringExecution = []corev1.WeightedPodAffinityTerm{preference}
	}
	return &affinity
}

func (c *randomCluster) drawSpread(topologyKey, revisionLabel string) corev1.TopologySpreadConstraint {
	spread := spreadOver(topologyKey, target, int32(c.between(1, 3)))
	if c.has("nodeTaintsPolicy Honor", 45) {
		spread.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
	}
	if c.has("nodeAffinityPolicy Ignore", 25) {
		spread.NodeAffinityPolicy = new(corev1.NodeInclusionPolicyIgnore)
	}
	if c.has("matchLabelKeys", 30) {
		spread.MatchLabelKeys = []string{pick(c.dice, trackLabel, revisionLabel)}
	}
	switch {
	case c.has("ScheduleAnyway", 15):
		spread.WhenUnsatisfiable = corev1.ScheduleAnyway
	case c.has("minDomains", 20):
		spread.MinDomains = new(int32(c.between(2, 5)))
	}
	return spread
}

func (c *randomCluster) drawPodTerm(app string) corev1.PodAffinityTerm {
	topologyKey := pick(c.dice, corev1.LabelHostname, corev1.LabelHostname, corev1.LabelTopologyZone)
	return corev1.PodAffinityTerm{LabelSelector: selectApp(app), TopologyKey: topologyKey}
}

func nodeTerm(key string, operator corev1.NodeSelectorOperator, value string) corev1.NodeSelectorTerm {
	requirement := corev1.NodeSelectorRequirement{Key: key, Operator: operator, Values: []string{value}}
	return corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{requirement}}
}

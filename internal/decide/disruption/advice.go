package disruption

import "strings"

// exemptions says how a pod is kept from the tools that have a way, by a part of their name.
var exemptions = []struct{ tool, advice string }{
	{"karpenter", "the pod annotation karpenter.sh/do-not-disrupt=true keeps Karpenter from consolidating its node"},
	{"cluster-autoscaler", "the pod annotation cluster-autoscaler.kubernetes.io/safe-to-evict=false keeps its node from being scaled down"},
}

// advice returns the sentences that say what would prevent a disruption, or soften it.
func advice(d Disruption, replicas int32) []string {
	var sentences []string
	if replicas == 1 && d.heedsBudgets() {
		sentences = append(sentences, "with one replica, each eviction is an outage; run a second, with a PodDisruptionBudget")
	}
	if d.Action == Preempted {
		sentences = append(sentences, "a pod is preempted to make room for another, usually of a higher priority")
	}
	for _, exemption := range exemptions {
		if strings.Contains(d.By, exemption.tool) && d.heedsBudgets() {
			sentences = append(sentences, exemption.advice)
		}
	}
	return sentences
}

// heedsBudgets reports whether a disruption is of the sort that goes through the Eviction API. The kubelet and
// the controllers of taints do not use it.
func (d Disruption) heedsBudgets() bool {
	isByNode := strings.Contains(d.By, kubelet) || strings.Contains(d.By, "taint") || strings.Contains(d.By, "node-controller")
	isActorKnown := d.By != "" || d.Reason == byEvictionAPI
	return d.Action == Evicted && isActorKnown && !isByNode
}

package fit

import (
	"strings"
	"testing"
)

const unreachable = "taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}, {key: node.kubernetes.io/unreachable, effect: NoExecute}]"

func deadNode(name string) node { return node{name: name, cpu: 4, spec: unreachable} }

func webOn(on string, more ...string) app {
	running := web(more...)
	running.on = on
	return running
}

func TestPodsOnDeadNodes(t *testing.T) {
	const (
		forAWhile = "tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 300}]"
		forEver   = "tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute}]"
	)
	outage := func(more ...part) parts { return append(parts{nodes{4, "a1"}, deadNode("b1")}, more...) }
	ordered := webOn("a1 b1")
	ordered.isStateful = true
	parallel := ordered
	parallel.fields = "podManagementPolicy: Parallel"
	leaving := parallel.pod(1, "b1")
	leaving.metadata = terminating
	outOfService := node{name: "b1", cpu: 4, spec: strings.Replace(unreachable, "[", "[{key: node.kubernetes.io/out-of-service, effect: NoExecute}, ", 1)}
	agent := pod{name: "agent", node: "b1", owner: ownedBy("apps/v1", "DaemonSet", "agent")}
	checkExamples(t, map[string]example{
		"only replacements count": {
			parts: outage(webOn("a1 b1 b1 b1 b1", forAWhile)), to: 8, verdict: DoesNotFit, fits: 4,
			says: []string{"evicts 4 of its pods", "1 more node like a1"}, overallSays: []string{"leaves 4 of them without a node"},
		},
		"they find room":      {parts: outage(webOn("a1 b1")), to: 4, verdict: Fits, fits: 4, says: []string{"evicts 1 of its pods"}},
		"tolerated for ever":  {parts: outage(webOn("b1 b1", forEver)), to: 6, verdict: Fits, fits: 6, omits: []string{"evicts"}},
		"a DaemonSet's stays": {parts: outage(web(), agent), to: 1, verdict: Fits, fits: 1, overallOmits: []string{"evicts"}},
		"growth comes first": {
			parts: outage(web(), app{name: "feed", spec: cpu("1"), on: "b1"}), to: 4, verdict: Fits, fits: 4,
			says: []string{"leaves no room to replace 1 pod"}, overall: DoesNotFit, overallSays: []string{"evicts 1 pod (shop/deployment/feed)"},
		},
		"but is not to blame for a pod that fits nowhere": {
			parts: outage(web(), app{name: "feed", spec: cpu("5"), on: "b1"}), to: 4, verdict: Fits, fits: 4, omits: []string{"no room to replace"},
		},
		"but gives way to a higher priority": {
			parts: outage(web(), app{name: "feed", spec: "priority: 1, " + cpu("1"), on: "b1"}), to: 4, verdict: DoesNotFit, fits: 3,
		},
		"a StatefulSet's is not replaced":   {parts: outage(parallel), to: 4, verdict: DoesNotFit, fits: 3, says: []string{"before it replaces 1 pod"}},
		"nor once it is terminating":        {parts: outage(parallel, leaving), to: 4, verdict: DoesNotFit, fits: 3, says: []string{"before it replaces 1 pod"}},
		"OrderedReady waits for it":         {parts: outage(ordered), to: 4, verdict: DoesNotFit, fits: 1, says: []string{"creates no new pod"}},
		"unless the node is out of service": {parts: parts{nodes{4, "a1"}, outOfService, parallel}, to: 4, verdict: Fits, fits: 4},
	})
}

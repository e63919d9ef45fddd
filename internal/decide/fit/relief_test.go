package fit

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// clusterAutoscaler is the status of one that has a group of one node.
type clusterAutoscaler struct {
	maxSize int
	age     time.Duration
	// scaleUp is NoActivity if it is not set.
	scaleUp string
}

func (c clusterAutoscaler) manifests() []string {
	const format = `time: %s
autoscalerStatus: Running
clusterWide:
  health:
    status: Healthy
  scaleUp:
    status: NoActivity
nodeGroups:
- name: workers
  health:
    status: Healthy
    nodeCounts:
      registered:
        ready: 1
    cloudProviderTarget: 1
    maxSize: %d
  scaleUp:
    status: %s
`
	return autoscalerStatus(fmt.Sprintf(format, now.Add(-c.age), c.maxSize, cmp.Or(c.scaleUp, "NoActivity"))).manifests()
}

func autoscalerStatus(status string) object {
	return object(fmt.Sprintf("apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system, name: cluster-autoscaler-status}, data: {status: %q}", status))
}

// nodePool is Karpenter's NodePool, by default "main". It is ready unless conditions is set.
type nodePool struct{ name, template, limits, conditions string }

func (p nodePool) manifests() []string {
	const format = "apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: %s}, spec: {template: {spec: {%s}}, limits: {%s}}, status: {conditions: [%s]}"
	return []string{fmt.Sprintf(format, cmp.Or(p.name, "main"), p.template, p.limits, cmp.Or(p.conditions, "{type: Ready, status: 'True'}"))}
}

// shortOfFour is an example in which 4 pods, for 2 more nodes, find none.
func shortOfFour(verdict Verdict, says string, more ...part) example {
	return example{parts: append(parts{nodes{2, "a1"}, web()}, more...), to: 6, fits: 2, verdict: verdict, says: []string{says}}
}

func (e example) withEdit(edit func(*scheduling.Cluster)) example {
	e.edit = edit
	return e
}

func (e example) withGap(gap string) example {
	e.overallSays = append(e.overallSays, gap)
	return e
}

func TestAdviceOnNewNodes(t *testing.T) {
	agent := pod{name: "agent", node: "a1", owner: ownedBy("apps/v1", "DaemonSet", "agent"), spec: cpu("1")}
	checkExamples(t, map[string]example{
		"copies of a node": shortOfFour(DoesNotFit, "request 4 CPU. 2 more nodes like a1 in zone a would hold them"),
		"with its DaemonSets": {
			parts: parts{nodes{2, "a1"}, agent, web()}, to: 6, fits: 1, verdict: DoesNotFit, says: []string{"5 more nodes like a1"},
		},
		"without its other pods": {
			parts: parts{nodes{2, "a1"}, pod{name: "feed", node: "a1", spec: cpu("1")}, web()}, to: 5, fits: 1, verdict: DoesNotFit, says: []string{"2 more nodes like a1"},
		},
		"the largest": {parts: parts{nodes{1, "a1"}, nodes{4, "b1"}, web()}, to: 9, fits: 5, verdict: DoesNotFit, says: []string{"1 more node like b1 in zone b"}},
		"in the zone that holds back the spread": {
			parts: parts{nodes{9, "a1"}, nodes{1, "b1"}, web(spreadOver(zoneLabel, "web", ""))}, to: 6, fits: 3, verdict: DoesNotFit,
			says: []string{"2 more nodes like b1 in zone b would hold them"},
		},
		"none against anti-affinity by zone": {
			parts: parts{nodes{9, "a1"}, web(apartFrom(zoneLabel, "web", "")), nodePool{}, clusterAutoscaler{maxSize: 9}}, to: 2, fits: 1, verdict: DoesNotFit,
			says: []string{"would not help"},
		},
		"those of another workload": {
			parts: parts{nodes{2, "a1"}, web(), app{name: "cart", spec: cpu("1")}}, to: 1, others: []step{{name: "cart", to: 3, tier: -1}}, verdict: DoesNotFit,
			says: []string{"the new nodes that other workloads need would hold them too"}, overallSays: []string{"1 more node like a1"},
		},
	})
}

func TestPendingPodsGetNewNodesFirst(t *testing.T) {
	behind := func(spec string, verdict Verdict, says string) example {
		cluster := parts{nodes{2, "a1"}, webOn("a1 a1"), clusterAutoscaler{maxSize: 2}, pod{name: "feed", spec: spec}}
		return example{parts: cluster, to: 3, fits: 2, verdict: verdict, says: []string{says}}
	}
	const (
		twoNodes = "2 more nodes like a1 in zone a would hold them. That is 1 more than they would need alone, since the scheduler first places 1 pod (shop/pod/feed)"
		oneNode  = "1 more node like a1 in zone a would hold them. The cluster-autoscaler may"
	)
	checkExamples(t, map[string]example{
		"of a higher priority":              behind("priority: 1, preemptionPolicy: Never, "+cpu("2"), DoesNotFit, twoNodes),
		"equal and older":                   behind(cpu("2"), DoesNotFit, twoNodes),
		"not of a lower priority":           behind("priority: -1, "+cpu("2"), NeedsNodes, oneNode),
		"not if it needs another kind":      behind("nodeSelector: {pool: gpu}, "+cpu("2"), NeedsNodes, oneNode),
		"no word if there is room for both": behind(cpu("1"), NeedsNodes, oneNode),
	})
}

func TestACopyIsANewNode(t *testing.T) {
	inPool := func(name, spec string) node { return node{name: name, cpu: 2, labels: "pool: x", spec: spec} }
	needing := func(says string, more ...part) example {
		return example{parts: append(parts{nodes{2, "a1"}, web("nodeSelector: {pool: x}")}, more...), to: 2, verdict: DoesNotFit, says: []string{says}}
	}
	losing := func(selector string, e example) example {
		e.without = selector
		return e
	}
	const cordon = "unschedulable: true, taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]"
	agent := pod{name: "agent", node: "b1", owner: ownedBy("apps/v1", "DaemonSet", "agent"), spec: cpu("1")}
	checkExamples(t, map[string]example{
		"with no cordon":                      needing("1 more node like a2", inPool("a2", cordon)),
		"with no drain taint":                 needing("1 more node like a2", inPool("a2", "taints: [{key: ToBeDeletedByClusterAutoscaler, effect: NoSchedule}]")),
		"with its other taints":               needing("would not help", inPool("a2", "taints: [{key: gpu, effect: NoSchedule}]")),
		"alive in a zone that is":             needing("1 more node like a2", inPool("a2", unreachable)),
		"never in a dead zone":                needing("would not help", inPool("b1", unreachable)),
		"of a lost host, with its DaemonSets": losing(hostLabel+"=b1", needing("2 more nodes like b1", inPool("b1", ""), agent)),
		"never in a lost zone":                losing(zoneB, needing("would not help", inPool("b1", ""))),
	})
}

func TestARareKindOfNodeIsFoundAmongLabelsThatEachNodeHasItsOwnOf(t *testing.T) {
	cluster := parts{node{name: "z1", cpu: 1, labels: "pool: rare"}, web("nodeSelector: {pool: rare}")}
	for i := range 250 {
		cluster = append(cluster, node{name: fmt.Sprint("a", i), cpu: 1, labels: fmt.Sprint("instance: i-", i)})
	}
	example{parts: cluster, to: 2, verdict: DoesNotFit, fits: 1, says: []string{"1 more node like z1"}}.check(t)
}

func TestClusterAutoscaler(t *testing.T) {
	roomy := clusterAutoscaler{maxSize: 3}
	checkExamples(t, map[string]example{
		"has the headroom": shortOfFour(NeedsNodes, "the cluster-autoscaler may add nodes", roomy).withGap("the quota and the stock"),
		"has too little":   shortOfFour(DoesNotFit, "may add only 1 node", clusterAutoscaler{maxSize: 2}),
		"has none":         shortOfFour(DoesNotFit, "every node group at its maximum", clusterAutoscaler{maxSize: 1}),
		"is in backoff":    shortOfFour(DoesNotFit, "in backoff", clusterAutoscaler{maxSize: 9, scaleUp: "Backoff"}),
		"is stale":         shortOfFour(DoesNotFit, "has not reported for 60m", clusterAutoscaler{maxSize: 9, age: time.Hour}),
		"expendable pods":  shortOfFour(DoesNotFit, "a priority below -10", roomy, web("priority: -11")),
		"is not readable":  shortOfFour(DoesNotFit, "2 more nodes").withEdit(mayNotRead(workload.ConfigMapKind)).withGap("whether a node autoscaler will add nodes (you may not"),
		"writes nonsense":  shortOfFour(DoesNotFit, "2 more nodes", autoscalerStatus("all is well")).withGap("cannot be decoded"),
		"serves an earlier tier first": {
			parts: parts{nodes{2, "a1"}, roomy, web(), app{name: "cart", spec: cpu("1")}}, to: 2, others: []step{{name: "cart", to: 6, tier: -1}},
			verdict: DoesNotFit, says: []string{"may add only 2 nodes"},
		},
		"may have a group with no node yet": {
			parts: parts{nodes{2, "a1"}, roomy, web("nodeSelector: {pool: gpu}")}, to: 1, verdict: DoesNotFit, overallSays: []string{"a node group of another kind"},
		},
	})
}

func TestKarpenter(t *testing.T) {
	const unhealthy = "{type: Ready, status: 'True'}, {type: NodeRegistrationHealthy, status: 'False'}"
	checkExamples(t, map[string]example{
		"has no limit":     shortOfFour(NeedsNodes, "Karpenter's NodePool main may add nodes", nodePool{}),
		"has the headroom": shortOfFour(NeedsNodes, "may add nodes", nodePool{limits: "cpu: 4"}),
		"has too little":   shortOfFour(DoesNotFit, "would pass its limit of CPU", nodePool{limits: "cpu: 3"}),
		"has a taint":      shortOfFour(DoesNotFit, "the wrong labels or taints", nodePool{template: "taints: [{key: gpu, effect: NoSchedule}]"}),
		"is not ready":     shortOfFour(DoesNotFit, "is not ready", nodePool{conditions: "{type: Ready, status: 'False'}"}),
		"is in doubt":      shortOfFour(NeedsNodes, "which has had nodes fail to launch or register, may add", nodePool{conditions: unhealthy}),
		"is not readable":  shortOfFour(DoesNotFit, "2 more nodes").withEdit(mayNotRead(scheduling.NodePoolKind)).withGap("you may not read nodepools"),
		"is charged once for pods that go ahead": {
			parts: parts{nodes{4, "a1"}, nodePool{limits: "cpu: 5"}, web("priority: 1, preemptionPolicy: Never"), app{name: "cart", spec: cpu("1")}},
			to:    2, others: []step{{name: "cart", to: 6, tier: -1}}, verdict: NeedsNodes,
		},
		"may have a larger type": {
			parts: parts{nodes{2, "a1"}, nodePool{}, app{name: "web", spec: cpu("900")}}, to: 1, verdict: NeedsNodes,
			says: []string{"another kind of node"}, omits: []string{"would not help"}, overallSays: []string{"an instance type that holds such a pod"},
		},
		"serves an earlier tier first": {
			parts: parts{nodes{2, "a1"}, nodePool{limits: "cpu: 4"}, web(), app{name: "cart", spec: cpu("1")}}, to: 2, others: []step{{name: "cart", to: 6, tier: -1}},
			verdict: DoesNotFit, says: []string{"would pass its limit"},
		},
	})
}

func TestKarpenterInZones(t *testing.T) {
	poolIn := func(zone string) nodePool {
		return nodePool{name: zone, template: fmt.Sprintf("requirements: [{key: %s, operator: In, values: [%s]}]", zoneLabel, zone)}
	}
	spreading := func(to int32, verdict Verdict, says string, pools ...part) example {
		cluster := append(parts{nodes{1, "a1 b1"}, webOn("a1 b1", spreadOver(zoneLabel, "web", ""))}, pools...)
		return example{parts: cluster, to: to, fits: 2, verdict: verdict, says: []string{says}}
	}
	checkExamples(t, map[string]example{
		"lacks a zone of the spread":   spreading(4, DoesNotFit, "cannot add nodes with "+zoneB, poolIn("a")),
		"has one of two that would do": spreading(3, NeedsNodes, "1 more node like b1", poolIn("b")),
		"has a pool for each":          spreading(4, NeedsNodes, "NodePool a and Karpenter's NodePool b may add", poolIn("a"), poolIn("b")),
		"may add that many nodes":      spreading(4, NeedsNodes, "may add nodes", nodePool{limits: "nodes: 2"}),
		"may add fewer":                spreading(4, DoesNotFit, "would pass its limit of nodes", nodePool{limits: "nodes: 1"}),
		"lacks the zone of a volume": {
			parts: parts{nodes{1, "a1 b1"}, claim{"data", "b"}, webOn("b1", mounts("data")), poolIn("a")}, to: 2, fits: 1, verdict: DoesNotFit,
		},
	})
}

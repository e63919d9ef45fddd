package fit

import (
	"math"
	"reflect"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// survivorOf returns a cluster whose namesakes, in the tiers of the orphans, keep their counts.
func survivorOf(t failer, cluster parts, orphans []Orphans) Survivor {
	t.Helper()
	w := liveWorld(t, cluster...)
	var steps []step
	for _, o := range orphans {
		if namesake := w.inv.Workload(o.Ref); namesake != nil {
			steps = append(steps, step{name: o.Name, to: namesake.Replicas, tier: o.Tier})
		}
	}
	return Survivor{Inventory: w.inv, Cluster: w.cluster, Question: w.question(t, "", steps...)}
}

const noLimit = math.MaxInt32

func orphansOf(name string, pods int32, tier int) Orphans {
	return Orphans{Ref: workload.Deployment.Ref("shop", name), Pods: pods, Tier: tier, Limits: []int32{noLimit, noLimit}}
}

func TestDivide(t *testing.T) {
	cart := app{name: "cart", spec: cpu("1")}
	withRoom := func(cpus int, more ...part) parts { return append(parts{nodes{cpus, "a1"}, web(), cart}, more...) }
	unknown := parts{web(), cart}
	ofWeb := func(pods int32) []Orphans { return []Orphans{orphansOf("web", pods, 0)} }
	limited := func(pods int32, limits ...int32) []Orphans {
		return []Orphans{{Ref: workload.Deployment.Ref("shop", "web"), Pods: pods, Limits: limits}}
	}
	ofRollout := []Orphans{{Ref: workload.Rollout.Ref("shop", "web"), Pods: 2, Limits: []int32{noLimit, 0}}, orphansOf("cart", 2, 1)}
	updating := func(cpus int, strategy, status string) parts {
		return parts{nodes{cpus, "a1"}, cart, rollout{replicas: 1, strategy: strategy, status: status, oldOn: "a1", newOn: "a1"}}
	}
	withKarpenter := func(cpus int) parts { return parts{nodes{cpus, "a1"}, cart, nodePool{}} }
	expendable := app{name: "feed", spec: "priority: -1, " + cpu("1"), on: "a1 a1"}
	inZone := func(zone string) string { return "nodeSelector: {" + zoneLabel + ": " + zone + "}" }
	for name, test := range map[string]struct {
		east, west parts
		orphans    []Orphans
		want       [][]int32
	}{
		"in proportion to the room": {withRoom(12), withRoom(4), ofWeb(8), [][]int32{{6, 2}}},
		"no room is promised twice": {withRoom(4), withRoom(4), []Orphans{limited(4, noLimit, 0)[0], orphansOf("cart", 4, 0)}, [][]int32{{4, 0}, {0, 4}}},
		"the first tier comes first": {
			withRoom(4), withRoom(0, nodePool{}), []Orphans{orphansOf("cart", 4, 1), orphansOf("web", 4, 0)}, [][]int32{{0, 4}, {4, 0}},
		},
		"a limit":                              {withRoom(12), withRoom(12), limited(8, 1, noLimit), [][]int32{{1, 7}}},
		"pods beyond every limit are left":     {withRoom(12), withRoom(12), limited(8, 1, 2), [][]int32{{1, 2}}},
		"pods on a dead node come first":       {withRoom(4, deadNode("b1"), app{name: "feed", spec: cpu("1"), on: "b1 b1 b1"}), withRoom(4), ofWeb(5), [][]int32{{1, 4}}},
		"a quota":                              {withRoom(12, quota("pods: 2", "pods: 0")), withRoom(12), ofWeb(8), [][]int32{{2, 6}}},
		"rules between pods":                   {withRoom(12, web(apartFrom(hostLabel, "web", ""))), withRoom(12), ofWeb(8), [][]int32{{1, 7}}},
		"free room before preemption":          {withRoom(2, expendable), withRoom(3), ofWeb(4), [][]int32{{1, 3}}},
		"known room before unknown room":       {withRoom(3), unknown, ofWeb(8), [][]int32{{3, 5}}},
		"equally where no room is known":       {unknown, unknown, ofWeb(7), [][]int32{{4, 3}}},
		"another scheduler's room is unknown":  {withRoom(12, web("schedulerName: volcano")), withRoom(6), ofWeb(8), [][]int32{{2, 6}}},
		"the rest goes where nodes may come":   {withRoom(1), withRoom(1, clusterAutoscaler{maxSize: 9}), ofWeb(8), [][]int32{{1, 7}}},
		"what fits nowhere is still given out": {withRoom(3), withRoom(1), ofWeb(8), [][]int32{{5, 3}}},
		"no share is beyond the largest count": {withRoom(3), unknown, ofWeb(math.MaxInt32), [][]int32{{150_000, 150_000}}},
		"a preview takes room too":             {updating(9, blueGreen, oldIsActive), withKarpenter(0), ofRollout, [][]int32{{2, 0}, {0, 2}}},
		"a fixed preview does not":             {updating(7, fixedPreview, oldIsActive), withKarpenter(0), ofRollout, [][]int32{{2, 0}, {2, 0}}},
		"a routed canary does":                 {updating(7, routedCanary, halfIsRouted), withKarpenter(0), ofRollout, [][]int32{{2, 0}, {0, 2}}},
		"victims take room before the next tier": {
			parts{nodes{2, "a1 b1"}, app{name: "feed", spec: cpu("1"), on: "a1 a1"}, web("priority: 1", inZone("a")), cart}, withKarpenter(0),
			[]Orphans{limited(2, noLimit, 0)[0], orphansOf("cart", 2, 1)}, [][]int32{{2, 0}, {0, 2}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			survivors := []Survivor{survivorOf(t, test.east, test.orphans), survivorOf(t, test.west, test.orphans)}
			if got := Divide(survivors, test.orphans); !reflect.DeepEqual(got, test.want) {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}

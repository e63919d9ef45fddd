package fit

import (
	"fmt"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

const podsPerApp = 30

// load is how a benchmark's cluster is filled. Each node has 30 pods of 1 CPU, and every fifth workload doubles.
type load struct {
	name string
	// cpu is that of each node. The growth needs 36.
	cpu int
	// priority is that of the workloads that grow. The others have 0.
	priority int
	without  string
}

// largeWorld returns a cluster of as many Deployments as nodes, in three zones. A third of them must spread over
// the zones, and a third must have a node for each pod.
func largeWorld(b *testing.B, size int, l load) (world, Question) {
	nodeName := func(i int) string { return fmt.Sprintf("%c%d", 'a'+i%size%3, i%size) }
	var cluster parts
	var steps []step
	for i := range size {
		name := fmt.Sprint("app", i)
		rule := []string{"", spreadOver(zoneLabel, name, ""), apartFrom(hostLabel, name, "")}[i%3]
		spec := members(cpu("1"), rule)
		if i%5 == 0 {
			spec += fmt.Sprint(", priority: ", l.priority)
			steps = append(steps, step{name: name, to: 2 * podsPerApp, tier: i % 4})
		}
		cluster = append(cluster, node{name: nodeName(i), cpu: l.cpu}, app{name: name, spec: spec, on: nodeName(i)})
	}
	w := liveWorld(b, cluster...)

	// Copying one pod of each workload is much faster than decoding them all.
	var pods []*scheduling.Pod
	for i, first := range w.cluster.Pods {
		for k := range podsPerApp {
			copied := *first
			copied.Ref = workload.PodKind.Ref("shop", fmt.Sprint(first.Name, "-", k))
			copied.Node = nodeName(i*podsPerApp + k)
			pods = append(pods, &copied)
		}
	}
	w.cluster.Pods = pods
	return w, w.question(b, l.without, steps...)
}

func BenchmarkForecast(b *testing.B) {
	for _, l := range []load{
		{name: "roomy", cpu: 48},
		{name: "half fits", cpu: 33},
		{name: "preempts", cpu: 30, priority: 1},
		{name: "zone lost", cpu: 48, without: zoneB},
	} {
		for _, size := range []int{500, 5000} {
			b.Run(fmt.Sprintf("%s/%d nodes", l.name, size), func(b *testing.B) {
				w, question := largeWorld(b, size, l)
				b.ReportAllocs()
				for b.Loop() {
					if answer := Forecast(w.inv, w.cluster, question); answer.IsOnlySums || len(answer.Workloads) != size/5 {
						b.Fatal(answer.Message)
					}
				}
			})
		}
	}
}

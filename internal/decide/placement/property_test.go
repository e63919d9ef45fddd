package placement

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// TestMain fixes the cases. Explore with -rapid.seed=0 -rapid.checks=100000.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000")); err != nil {
		panic(err)
	}
	m.Run()
}

const (
	zone = corev1.LabelTopologyZone
	host = corev1.LabelHostname
)

func oneOf[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

func drawNode(t *rapid.T, name string) *workload.Node {
	n := &workload.Node{Meta: workload.Meta{Ref: workload.NodeKind.Ref("", name), Labels: labels.Set{host: name}}}
	if value := oneOf(t, "zone", "a", "b", "c", ""); value != "" {
		n.Labels[zone] = value
	}
	n.Allocatable = corev1.ResourceList{
		corev1.ResourceCPU:  resource.MustParse(oneOf(t, "cpu", "2", "4", "7")),
		corev1.ResourcePods: resource.MustParse(oneOf(t, "pods", "110", "3")),
	}
	if oneOf(t, "tainted", false, false, true) {
		n.Taints = []corev1.Taint{{Key: "dedicated", Effect: corev1.TaintEffectNoSchedule}}
	}
	return n
}

// kind is some like pods, in plain terms.
type kind struct {
	namespace, app string
	cpu            int64
	priority       int32
	hasPort        bool
	tolerates      bool
	// zone is the one that it selects, or "".
	zone                  string
	beside, apart, spread rule
}

// rule is about the pods of an app in the same namespace. It is absent if it has no key.
type rule struct{ key, app string }

func drawKind(t *rapid.T) kind {
	drawRule := func(label string) rule {
		return rule{key: oneOf(t, label, "", "", "", zone, host), app: oneOf(t, label+" of", "web", "cart")}
	}
	return kind{
		namespace: oneOf(t, "namespace", "shop", "shop", "batch"),
		app:       oneOf(t, "app", "web", "cart"),
		cpu:       oneOf[int64](t, "request", 0, 1000, 2000, 3000),
		priority:  oneOf[int32](t, "priority", 0, 1, 2),
		hasPort:   oneOf(t, "port", false, false, true),
		tolerates: rapid.Bool().Draw(t, "tolerates"),
		zone:      oneOf(t, "selects", "", "", "a"),
		beside:    drawRule("affinity"),
		apart:     drawRule("anti-affinity"),
		spread:    drawRule("spread"),
	}
}

func (r rule) selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": r.app}}
}

func (r rule) terms() []corev1.PodAffinityTerm {
	if r.key == "" {
		return nil
	}
	return []corev1.PodAffinityTerm{{TopologyKey: r.key, LabelSelector: r.selector()}}
}

func (k kind) source() *scheduling.Pod {
	spec := &scheduling.Spec{Priority: k.priority}
	if k.cpu > 0 {
		spec.Requests = []scheduling.Amount{{Name: corev1.ResourceCPU, Value: k.cpu}}
	}
	if k.hasPort {
		spec.HostPorts = []scheduling.HostPort{{Port: 80}}
	}
	if k.tolerates {
		spec.Rules.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	}
	if k.zone != "" {
		spec.Rules.NodeSelector = map[string]string{zone: k.zone}
	}
	spec.Rules.Affinity = &corev1.Affinity{
		PodAffinity:     &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: k.beside.terms()},
		PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: k.apart.terms()},
	}
	if k.spread.key != "" {
		spec.Rules.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{
			{TopologyKey: k.spread.key, MaxSkew: 1, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: k.spread.selector()},
		}
	}
	pod := &scheduling.Pod{Spec: spec, Identity: &scheduling.Identity{Namespace: k.namespace, Labels: labels.Set{"app": k.app}}}
	pod.Namespace = k.namespace
	return pod
}

// resident is a pod on a node, as the checker knows it.
type resident struct {
	kind
	pod  *Pod
	node *workload.Node
}

// checker decides where a pod may go by looking at every pod, and keeps no counts.
type checker struct {
	nodes     []*workload.Node
	residents []resident
}

func (k kind) selectsNode(n *workload.Node) bool { return k.zone == "" || n.Labels[zone] == k.zone }

func (k kind) selectsPod(r rule, other kind) bool {
	return r.key != "" && other.namespace == k.namespace && other.app == r.app
}

func shareDomain(key string, a, b *workload.Node) bool {
	return a.Labels.Has(key) && a.Labels[key] == b.Labels[key]
}

func (c checker) allows(k kind, n *workload.Node) bool {
	isOpen := k.selectsNode(n) && (k.tolerates || len(n.Taints) == 0)
	return isOpen && c.hasRoom(k, n) && c.meetsAffinity(k, n) && c.meetsAntiAffinity(k, n) && c.meetsSpread(k, n)
}

func (c checker) hasRoom(k kind, n *workload.Node) bool {
	cpu := k.cpu
	pods := int64(1)
	for _, other := range c.residents {
		if other.node != n {
			continue
		}
		if k.hasPort && other.hasPort {
			return false
		}
		cpu += other.cpu
		pods++
	}
	return cpu <= n.Allocatable.Cpu().MilliValue() && pods <= n.Allocatable.Pods().Value()
}

func (c checker) meetsAffinity(k kind, n *workload.Node) bool {
	key := k.beside.key
	if key == "" {
		return true
	}
	isFirst := true
	for _, other := range c.residents {
		if !k.selectsPod(k.beside, other.kind) || !other.node.Labels.Has(key) {
			continue
		}
		if shareDomain(key, n, other.node) {
			return true
		}
		isFirst = false
	}
	return isFirst && k.selectsPod(k.beside, k) && n.Labels.Has(key)
}

func (c checker) meetsAntiAffinity(k kind, n *workload.Node) bool {
	return !slices.ContainsFunc(c.residents, func(other resident) bool {
		breaksOwn := k.selectsPod(k.apart, other.kind) && shareDomain(k.apart.key, n, other.node)
		breaksTheirs := other.selectsPod(other.apart, k) && shareDomain(other.apart.key, n, other.node)
		return breaksOwn || breaksTheirs
	})
}

func (c checker) meetsSpread(k kind, n *workload.Node) bool {
	key := k.spread.key
	if key == "" || !n.Labels.Has(key) {
		return key == ""
	}
	counts := map[string]int{}
	for _, counted := range c.nodes {
		if k.selectsNode(counted) && counted.Labels.Has(key) {
			counts[counted.Labels[key]] += c.countSpread(k, counted)
		}
	}
	skew := counts[n.Labels[key]] - slices.Min(slices.Collect(maps.Values(counts)))
	if k.selectsPod(k.spread, k) {
		skew++
	}
	return skew <= 1
}

func (c checker) countSpread(k kind, n *workload.Node) int {
	count := 0
	for _, other := range c.residents {
		if other.node == n && k.selectsPod(k.spread, other.kind) {
			count++
		}
	}
	return count
}

func (c checker) without(isGone func(resident) bool) checker {
	c.residents = slices.DeleteFunc(slices.Clone(c.residents), isGone)
	return c
}

func (c checker) hasNodeFor(k kind) bool {
	return slices.ContainsFunc(c.nodes, func(n *workload.Node) bool { return c.allows(k, n) })
}

func (c checker) canPreemptFor(k kind) bool {
	return slices.ContainsFunc(c.nodes, func(n *workload.Node) bool {
		return c.without(func(other resident) bool { return other.node == n && other.priority < k.priority }).allows(k, n)
	})
}

// place has the scheduler place a pod, checks the outcome, and returns the checker with that.
func (c checker) place(t *rapid.T, s *Scheduler, k kind, source *scheduling.Pod) checker {
	pod := s.NewPod(source)
	const mayPreempt = true
	isPlaced := s.PlaceNext(NewDemand(pod, 1, nil), mayPreempt)
	hasNode := c.hasNodeFor(k)
	if want := hasNode || c.canPreemptFor(k); isPlaced != want {
		t.Fatalf("%+v was placed: %t, want %t", k, isPlaced, want)
	}
	if !isPlaced {
		return c
	}

	n := c.nodes[slices.IndexFunc(c.nodes, func(n *workload.Node) bool { return n.Name == pod.NodeName() })]
	isVictim := func(other resident) bool { return slices.Contains(pod.Victims, other.pod) }
	after := c.without(isVictim)
	if !after.allows(k, n) {
		t.Fatalf("%+v may not go on %s", k, n.Name)
	}
	for _, other := range c.residents {
		if !isVictim(other) {
			continue
		}
		spared := checker{nodes: c.nodes, residents: append(slices.Clone(after.residents), other)}
		if hasNode || other.node != n || other.priority >= k.priority || spared.allows(k, n) {
			t.Fatalf("%+v was preempted for %+v without cause", other.kind, k)
		}
	}
	after.residents = append(after.residents, resident{kind: k, pod: pod, node: n})
	return after
}

func TestAPodIsPlacedExactlyWhereAPlainCheckAllowsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var c checker
		for i := range rapid.IntRange(0, 6).Draw(t, "nodes") {
			c.nodes = append(c.nodes, drawNode(t, fmt.Sprint("n", i)))
		}
		kinds := rapid.SliceOfN(rapid.Custom(drawKind), 1, 5).Draw(t, "kinds")
		var sources []*scheduling.Pod
		for _, k := range kinds {
			sources = append(sources, k.source())
		}

		s := New(&scheduling.Cluster{Nodes: c.nodes}, Options{Seed: rapid.Uint64().Draw(t, "seed")})
		for range 40 {
			if len(c.residents) > 0 && oneOf(t, "deletes", false, false, false, true) {
				going := rapid.SampledFrom(c.residents).Draw(t, "going").pod
				s.Delete(going)
				c = c.without(func(other resident) bool { return other.pod == going })
			}
			i := rapid.IntRange(0, len(kinds)-1).Draw(t, "kind")
			c = c.place(t, s, kinds[i], sources[i])
		}
	})
}

func TestASearchYieldsEachNodeOutsideASetOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &Scheduler{}
		var set nodeSet
		var want []*node
		for i := range rapid.IntRange(0, 200).Draw(t, "nodes") {
			n := &node{position: i}
			s.nodes = append(s.nodes, n)
			set.add(n)
			if oneOf(t, "is outside", false, false, true) {
				set.remove(n)
				want = append(want, n)
			}
		}
		s.nextNode = rapid.IntRange(0, len(s.nodes)).Draw(t, "start")
		got := slices.SortedFunc(s.nodesOutside(&set), func(a, b *node) int { return a.position - b.position })
		if !slices.Equal(got, want) {
			t.Fatalf("got %d nodes, want %d", len(got), len(want))
		}
	})
}

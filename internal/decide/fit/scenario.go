package fit

import (
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/forecast"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// scenario is a question, with all that can be worked out before any pod is placed.
type scenario struct {
	inv     *inventory.Inventory
	cluster *scheduling.Cluster
	// lost selects the nodes that are supposed gone, and may be nil.
	lost labels.Selector
	// members are in the order of their tiers.
	members []*member
	// podsByWorkload has the indexes of the cluster's pods.
	podsByWorkload map[workload.Ref][]int
	// unexplained is set once pods are to be placed. See placement.Unexplained.
	unexplained map[*scheduling.Pod]bool
}

// member is a workload that is resized.
type member struct {
	Resize
	workload *workload.Workload
	sets     []*podSet
}

// podSet is the pods of one template that a member is to have.
type podSet struct {
	forecast.PodSet
	// before is the Count at the workload's present size.
	before int32
	// existing has the indexes of its pods among the cluster's, terminating ones included.
	existing []int
	model
}

func newScenario(inv *inventory.Inventory, cluster *scheduling.Cluster, question Question) *scenario {
	s := &scenario{inv: inv, cluster: cluster, lost: question.WithoutNodes, podsByWorkload: map[workload.Ref][]int{}}
	workloads := map[*workload.Owner]workload.Ref{}
	for i, pod := range cluster.Pods {
		if pod.Controller == nil {
			continue
		}
		ref, isKnown := workloads[pod.Controller]
		if !isKnown {
			ref = inv.WorkloadRunning(&pod.Pod)
			workloads[pod.Controller] = ref
		}
		s.podsByWorkload[ref] = append(s.podsByWorkload[ref], i)
	}
	for _, resize := range inTierOrder(question.Resizes) {
		if w := inv.Workload(resize.Ref); w != nil {
			s.members = append(s.members, s.newMember(resize, w))
		}
	}
	return s
}

func (s *scenario) newMember(resize Resize, w *workload.Workload) *member {
	m := &member{Resize: resize, workload: w}
	pods := s.podsOf(w)
	before := forecast.PodSetsAt(s.inv, w, resize.From)
	for i, after := range forecast.PodSetsAt(s.inv, w, resize.To) {
		set := &podSet{PodSet: after, before: before[i].Count, existing: pods}
		if set.IsOnlyOfController {
			set.existing = s.controlledBy(set.Controller, pods)
		}
		set.model = s.modelOf(w, set)
		m.sets = append(m.sets, set)
	}
	return m
}

// podsOf returns the indexes of a workload's pods.
func (s *scenario) podsOf(w *workload.Workload) []int {
	if workload.IsKnownWorkloadKind(w.Ref) && !w.IsRevision() {
		return s.podsByWorkload[w.Ref]
	}
	// An operator may run its pods through workloads of its own.
	selector := w.Selector()
	var pods []int
	all := s.cluster.Pods
	byNamespace := func(pod *scheduling.Pod, namespace string) int { return strings.Compare(pod.Namespace, namespace) }
	first, _ := slices.BinarySearchFunc(all, w.Namespace, byNamespace)
	for i := first; i < len(all) && all[i].Namespace == w.Namespace; i++ {
		isControlled := all[i].Controller != nil && all[i].Controller.Ref == w.Ref
		if isControlled || selector.Matches(all[i].Labels) {
			pods = append(pods, i)
		}
	}
	return pods
}

func (s *scenario) controlledBy(controller *workload.Workload, pods []int) []int {
	return slices.DeleteFunc(slices.Clone(pods), func(i int) bool { return !s.cluster.Pods[i].IsControlledBy(&controller.Meta) })
}

// wanted returns the number of pods that the member is to have.
func (m *member) wanted() int32 {
	var pods int64
	for _, set := range m.sets {
		pods += int64(set.Count)
	}
	return int32(min(pods, math.MaxInt32))
}

func (m *member) isPausedDeployment() bool {
	return m.workload.Paused && m.workload.Is(workload.Deployment)
}

// isReported reports whether the answer has a Fit for a member.
func (s *scenario) isReported(m *member) bool { return !m.Shrinks || s.lost != nil }

// whyUnknown says why no pod can be placed, or returns "".
func (s *scenario) whyUnknown() string {
	for _, kind := range []*workload.Kind{workload.NodeKind, workload.PodKind} {
		if why := s.cluster.Unread[kind]; why != "" {
			return why
		}
	}
	isLive := s.inv.Origin().Live
	switch {
	case len(s.cluster.Nodes) == 0 && isLive:
		return "the cluster shows no nodes"
	case len(s.cluster.Nodes) == 0:
		return "the files have no nodes"
	case !slices.ContainsFunc(s.cluster.Nodes, scheduling.HasAllocatable):
		return "no node says what it has for pods"
	case isLive:
		return ""
	}
	if lacking := s.workloadsWithoutTheirPods(); len(lacking) > 0 {
		return "the files lack the pods of " + text.Few(lacking)
	}
	return ""
}

// workloadsWithoutTheirPods names the workloads that have ready pods by their status, and none among the cluster's.
func (s *scenario) workloadsWithoutTheirPods() []string {
	var names []string
	for _, w := range inventory.All[*workload.Workload](s.inv) {
		hasPods := workload.IsKnownWorkloadKind(w.Ref) && !w.IsRevision() && w.Ready > 0
		if hasPods && len(s.podsByWorkload[w.Ref]) == 0 {
			names = append(names, qualifiedName(w.Ref))
		}
	}
	return names
}

// gaps names what the reading of the cluster lacks, and bears on every pod.
func (s *scenario) gaps() []string {
	var gaps []string
	for _, kind := range []*workload.Kind{workload.NamespaceKind, workload.QuotaKind} {
		gaps = append(gaps, s.gapIn(kind)...)
	}
	if s.inv.Origin().Live {
		return gaps
	}
	nodes := sets.New[string]()
	for _, node := range s.cluster.Nodes {
		nodes.Insert(node.Name)
	}
	absentNodes := sets.New[string]()
	for _, pod := range s.cluster.Pods {
		if pod.Node != "" && !nodes.Has(pod.Node) {
			absentNodes.Insert(pod.Node)
		}
	}
	if gap := s.gapInNamespaces(); gap != "" {
		gaps = append(gaps, gap)
	}
	if len(absentNodes) > 0 {
		gaps = append(gaps, "nodes that the files lack, such as "+sets.List(absentNodes)[0])
	}
	return gaps
}

// gapInNamespaces names the gap in files whose pods are all of one namespace, as after "kubectl get -n". It is otherwise "".
func (s *scenario) gapInNamespaces() string {
	pods := s.cluster.Pods
	// The pods are sorted by namespace.
	if s.inv.Origin().Live || len(pods) == 0 || pods[0].Namespace != pods[len(pods)-1].Namespace {
		return ""
	}
	return "the pods of other namespaces, since the files have only those of " + pods[0].Namespace
}

// mayHaveOneNamespace reports whether all of the cluster's pods may well be in one namespace: the files list the
// namespaces, and no node has a kubelet. A cluster with kubelets runs pods of its own, such as those of DNS.
func (s *scenario) mayHaveOneNamespace() bool {
	hasKubelet := func(node *workload.Node) bool { return node.KubeletVersion != "" }
	return len(s.cluster.NamespaceLabels) > 0 && !slices.ContainsFunc(s.cluster.Nodes, hasKubelet)
}

// gapIn returns the one gap in a kind that could not be read, or none.
func (s *scenario) gapIn(kind *workload.Kind) []string {
	if why := s.cluster.Unread[kind]; why != "" {
		return []string{kind.Resource + " (" + why + ")"}
	}
	return nil
}

// nameOfPod names the workload that runs a pod or, if there is none, the pod.
func (s *scenario) nameOfPod(pod *scheduling.Pod) string {
	if pod.Controller == nil {
		return qualifiedName(pod.Ref)
	}
	return qualifiedName(s.inv.WorkloadRunning(&pod.Pod))
}

func qualifiedName(ref workload.Ref) string { return ref.Namespace + "/" + ref.String() }

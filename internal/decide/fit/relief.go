package fit

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/placement"
	"github.com/servicescale/kubectl-servicescale/internal/model/nodescaler"
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// maxNewNodes bounds the nodes that are added in search of room. Kubernetes supports no more in a cluster.
const maxNewNodes = 5000

// reliever finds out which new nodes would take the pods that have found none, and whether an autoscaler may add them.
// It adds them to its trial, so the nodes for one workload serve the next too.
type reliever struct {
	*trial
	// added has the original of each node that was added.
	added []*workload.Node
	// hasFailed reports that some pod has found no node even so.
	hasFailed bool
	asked     poolCharges
	// tried has the first pod of each demand that it has been given.
	tried sets.Set[*placement.Pod]
	// line has the Pending pods, which may get a new node first. It is nil if they are left out.
	line *placement.Line
	// neededAlone is nil until nodesNeededAlone is called.
	neededAlone map[*member]int
}

func newReliever(t *trial) *reliever {
	return &reliever{
		trial: t,
		asked: poolCharges{},
		tried: sets.New[*placement.Pod](),
		line:  t.scheduler.NewLine(),
	}
}

// relief is what new nodes do for some pods.
type relief struct {
	added []*workload.Node
	// placed are those of the pods that have a node by now, and ahead the other Pending pods that took room before them.
	placed, ahead []*placement.Pod
	// isComplete reports that they take all the pods.
	isComplete bool
	// autoscaler names one that may add nodes for them all. Without one, whyNoAutoscaler says why each that is there will not.
	autoscaler      string
	whyNoAutoscaler []string
	notChecked      []string
}

// relieve adds nodes until the demands are met, or no new node would help. missing is the number of their pods,
// and first is one of them.
func (r *reliever) relieve(first *placement.Pod, demands []*placement.Demand, missing int64) relief {
	suitsAnyNode := r.scheduler.SuitsAnyNode(first)
	result := relief{isComplete: true}
	search := nodeSearch{own: sets.New[*placement.Pod](), isPreferred: r.withinReachOfPools(first.Source)}
	for _, demand := range demands {
		r.tried.Insert(demand.Next())
		search.own.Insert(demand.Next())
	}
	for _, demand := range demands {
		result.isComplete = r.meet(demand, search, &result) && result.isComplete
	}
	r.hasFailed = r.hasFailed || !result.isComplete

	r.askClusterAutoscaler(first.Source, &result)
	// A pool may offer other kinds of node than those that are there. No kind helps against the rules between pods.
	needsOtherKind := !suitsAnyNode && len(first.Source.Claims) == 0
	if result.isComplete || needsOtherKind {
		r.askNodePools(first.Source.Spec, ordersFor(first.Source, missing, &result), &result)
	}
	if result.autoscaler != "" {
		result.whyNoAutoscaler = nil
		result.notChecked = []string{"whether the cloud has the quota and the stock for new nodes"}
		if needsOtherKind {
			result.notChecked = append(result.notChecked, "whether the NodePool has an instance type that holds such a pod")
		}
		return result
	}
	if needsOtherKind && r.cluster.ClusterAutoscaler != nil && r.whyNoClusterAutoscaler(first.Source.Spec) == "" {
		result.notChecked = append(result.notChecked, "whether the cluster-autoscaler has a node group of another kind, with no node yet")
	}
	result.notChecked = append(result.notChecked, r.gapsInAutoscalers()...)
	return result
}

// relieveOthers adds nodes for the stranded pods that still have none, and returns the verdict on them.
// The members have had their turn, so these are the pods of other workloads.
func (r *reliever) relieveOthers(stranded []*placement.Pod) Verdict {
	verdict := Fits
	isHopeless := map[*scheduling.Spec]bool{}
	for _, pod := range stranded {
		isLikeHopelessOne := isHopeless[pod.Source.Spec] && len(pod.Source.Claims) == 0
		if pod.IsBound() || r.tried.Has(pod) || isLikeHopelessOne {
			continue
		}
		relief := r.relieve(pod, []*placement.Demand{placement.NewDemand(pod, 1, nil)}, 1)
		isHopeless[pod.Source.Spec] = !relief.isComplete && relief.verdict() == DoesNotFit
		verdict = worse(verdict, relief.verdict())
	}
	return verdict
}

// nodeSearch is what holds for each node that is added for one workload.
type nodeSearch struct {
	// own has the first pod of each of its demands.
	own sets.Set[*placement.Pod]
	// isPreferred reports whether a node is among those to copy first.
	isPreferred func(*workload.Node) bool
}

// meet places a demand's pods, adding nodes as they are needed. It reports whether it placed them all.
func (r *reliever) meet(demand *placement.Demand, search nodeSearch, result *relief) bool {
	const mayPreempt = false
	mayAddNode := true
	for pod := demand.Next(); pod != nil; pod = demand.Next() {
		if r.scheduler.PlaceNext(demand, mayPreempt) {
			result.placed = append(result.placed, pod)
			mayAddNode = true
			continue
		}
		if !mayAddNode || demand.IsWaiting() || len(r.added) == maxNewNodes {
			return false
		}
		original := r.scheduler.AddNodeFor(pod, search.isPreferred)
		if original == nil {
			return false
		}
		r.added = append(r.added, original)
		result.added = append(result.added, original)
		ahead := r.letAhead(pod, search.own)
		result.ahead = append(result.ahead, ahead...)
		// If no pod at all takes this node, another is no use.
		mayAddNode = len(ahead) > 0
	}
	return true
}

// staleAfter is the age at which cluster-autoscaler's status no longer shows that it runs. It writes one every 10 seconds.
const staleAfter = 10 * time.Minute

// askClusterAutoscaler notes whether cluster-autoscaler may add the nodes. Its status does not say what each group's
// nodes are like, so it counts only where copies of the present nodes would do.
func (r *reliever) askClusterAutoscaler(pod *scheduling.Pod, result *relief) {
	status := r.cluster.ClusterAutoscaler
	if status == nil || !result.isComplete {
		return
	}
	const name = "cluster-autoscaler"
	room := status.Headroom + status.Coming
	switch whyNot := r.whyNoClusterAutoscaler(pod.Spec); {
	case whyNot != "":
		result.whyNoAutoscaler = append(result.whyNoAutoscaler, "the "+name+" "+whyNot)
	case room < len(r.added):
		result.whyNoAutoscaler = append(result.whyNoAutoscaler, "the "+name+" may add only "+text.Count(room, "node"))
	default:
		result.autoscaler = "the " + name
	}
}

// whyNoClusterAutoscaler says why a cluster-autoscaler that has a status adds no node for a pod, or returns "".
func (s *scenario) whyNoClusterAutoscaler(spec *scheduling.Spec) string {
	status := s.cluster.ClusterAutoscaler
	age := s.inv.AsOf().Sub(status.Time)
	switch {
	case !status.Time.IsZero() && age > staleAfter:
		return "has not reported for " + duration.HumanDuration(age)
	case spec.Priority < nodescaler.LowestPriority:
		return fmt.Sprintf("adds no node for a priority below %d", nodescaler.LowestPriority)
	}
	return status.WhyNot
}

// mayGetNodes reports whether some node autoscaler would add a node for a pod, whatever its limits.
func (t *trial) mayGetNodes(pod *placement.Pod) bool {
	spec := pod.Source.Spec
	if t.cluster.ClusterAutoscaler != nil && t.whyNoClusterAutoscaler(spec) == "" && t.scheduler.SuitsAnyNode(pod) {
		return true
	}
	return slices.ContainsFunc(t.cluster.NodePools, func(pool *nodescaler.NodePool) bool {
		return pool.WhyNot == "" && acceptsApartFrom(t.lost, pool, &spec.Rules)
	})
}

// verdict returns the verdict on the pods, going by the nodes alone.
func (r *relief) verdict() Verdict {
	if r.autoscaler != "" {
		return NeedsNodes
	}
	return DoesNotFit
}

// describe says which nodes would help, and who may add them. ofOthers is about the pods that are ahead, or "".
func (r *relief) describe(ofOthers string) string {
	var nodes string
	switch {
	case r.isComplete && len(r.added) == 0:
		nodes = "the new nodes that other workloads need would hold them too"
	case r.isComplete:
		nodes = describeNewNodes(r.added) + " would hold them"
	case len(r.added) > 0:
		nodes = fmt.Sprintf("%s would hold only %d of them", describeNewNodes(r.added), len(r.placed))
	case r.autoscaler != "":
		nodes = "they need another kind of node than those that are there"
	default:
		nodes = "more nodes like those that are there would not help"
	}
	if r.autoscaler != "" {
		return text.Sentences(nodes, ofOthers, r.autoscaler+" may add nodes for them")
	}
	return text.Sentences(nodes, ofOthers, text.Few(r.whyNoAutoscaler))
}

package fit

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/placement"
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// loss is what comes of the nodes that are supposed gone. A nil loss says nothing.
type loss struct {
	*scenario
	nodes int
	// displaced counts their pods that a controller replaces, and abandoned has those that have no controller.
	displaced int
	abandoned []*placement.Pod
	// strandedBefore counts the pods that have no node before any resize, and stranded has those after all of them.
	strandedBefore int
	stranded       []*placement.Pod
	// unreachable is the trial in which the nodes stay in the cluster, as they do until someone deletes them.
	unreachable *trial
}

// assessLoss returns the loss in a trial that has run, or nil if no nodes are supposed gone.
func (s *scenario) assessLoss(t *trial) *loss {
	if s.lost == nil {
		return nil
	}
	l := &loss{scenario: s, stranded: t.stranded()}
	lostNodes := sets.New[string]()
	for _, node := range s.cluster.Nodes {
		if s.lost.Matches(node.Labels) {
			lostNodes.Insert(node.Name)
		}
	}
	l.nodes = len(lostNodes)
	for i, pod := range s.cluster.Pods {
		switch {
		case !lostNodes.Has(pod.Node) || pod.BelongsToNode() || pod.Deleting:
		case pod.Controller == nil:
			l.abandoned = append(l.abandoned, t.scheduler.Existing(i))
		default:
			l.displaced++
		}
	}
	l.strandedBefore = len(s.newTrial(t.number, false).stranded())
	l.unreachable = s.newTrial(t.number, true)
	l.unreachable.run()
	return l
}

// describeNodes returns "losing 2 of 6 nodes displaces 7 pods".
func (l *loss) describeNodes() string {
	return fmt.Sprintf("losing %d of %s displaces %s", l.nodes, text.Count(len(l.cluster.Nodes), "node"), text.Count(l.displaced, "pod"))
}

// describe says whether the cluster survives the loss, and what the resizes change about that.
func (l *loss) describe() string {
	if l == nil {
		return ""
	}
	sentences := []string{l.describeNodes()}
	switch {
	case l.strandedBefore == 0 && len(l.stranded) == 0:
		sentences = append(sentences, "each finds another node, with the plan or without it")
	case len(l.stranded) == 0:
		sentences = append(sentences, fmt.Sprintf("without the plan %d would stay Pending, and with it none", l.strandedBefore))
	default:
		sentences = append(sentences,
			fmt.Sprintf("without the plan %d would stay Pending, and with it %s", l.strandedBefore, l.describePods(l.stranded)))
	}
	if len(l.abandoned) > 0 {
		sentences = append(sentences, "no controller replaces "+l.describePods(l.abandoned))
	}
	if stranded := l.unreachable.stranded(); len(stranded) > len(l.stranded) {
		sentences = append(sentences, whileUnreachable+", "+l.describePods(stranded)+" would stay Pending")
	}
	return text.Sentences(sentences...)
}

const whileUnreachable = "while the lost nodes are only unreachable, and topology spread still counts them"

// warnOfUnreachableNodes says how few of a member's pods fit until the lost nodes are deleted. It returns "" if that is no fewer.
func (l *loss) warnOfUnreachableNodes(j *judgement) string {
	if l == nil {
		return ""
	}
	spreads := func(set *podSet) bool { return set.pod != nil && len(set.pod.Spec.Rules.TopologySpreadConstraints) > 0 }
	if fits := l.unreachable.fits(j.member); fits < j.fit.Fits && slices.ContainsFunc(j.sets, spreads) {
		return fmt.Sprintf("%s, only %d fit", whileUnreachable, fits)
	}
	return ""
}

// relieveOthers adds nodes for the stranded pods that still have none, and returns the verdict on them.
// The members have had their turn, so these are the pods of other workloads.
func (l *loss) relieveOthers(r *reliever) Verdict {
	verdict := Fits
	if l == nil {
		return verdict
	}
	isHopeless := map[*scheduling.Spec]bool{}
	for _, pod := range l.stranded {
		if pod.IsBound() || isHopeless[pod.Source.Spec] && len(pod.Source.Claims) == 0 {
			continue
		}
		relief := r.relieve([]*placement.Demand{placement.NewDemand(pod, 1, nil)}, 1)
		isHopeless[pod.Source.Spec] = !relief.isComplete && relief.verdict() == DoesNotFit
		verdict = worse(verdict, relief.verdict())
	}
	return verdict
}

// CheckWithoutNodes fails if a cluster's nodes are known, and a selector of nodes to suppose gone matches none of them.
// A misspelt label would otherwise give an all-clear.
func CheckWithoutNodes(cluster *scheduling.Cluster, selector labels.Selector) error {
	if selector == nil || len(cluster.Nodes) == 0 {
		return nil
	}
	if slices.ContainsFunc(cluster.Nodes, func(node *workload.Node) bool { return selector.Matches(node.Labels) }) {
		return nil
	}
	return fmt.Errorf("--without-nodes %s matches none of the %s; see their labels with: kubectl get nodes --show-labels",
		text.Command(selector.String()), text.Count(len(cluster.Nodes), "node"))
}

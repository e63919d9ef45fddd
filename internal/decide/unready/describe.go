package unready

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// maxGroups bounds the causes that are described.
const maxGroups = 4

// Headline returns a sentence such as "2 pods are in CrashLoopBackOff".
func (g *Group) Headline() string {
	if len(g.Pods) == 1 {
		return "1 pod is " + g.State
	}
	return fmt.Sprintf("%d pods are %s", len(g.Pods), g.State)
}

// Quote returns the detail, cut to a length that can be read.
func (c *Cause) Quote() string { return text.Quote(c.Detail) }

// Why says what the problem pods report, and what they block. For a workload that is only starting it gives the state of its pods.
func (s *Shortfall) Why() string {
	if len(s.Groups) == 0 {
		return s.whyNoPodExplains()
	}
	groups := s.Problems()
	if len(groups) == 0 {
		groups = s.Groups
	}
	sentences := []string{describeGroups(groups)}
	if blocked := s.describeBlocked(); blocked != "" {
		sentences = append(sentences, blocked)
	}
	if outdated := s.describeOutdatedPod(); outdated != "" {
		sentences = append(sentences, outdated)
	}
	return strings.Join(sentences, ". ")
}

// whyNoPodExplains says what is known of a shortfall that has no unready pod to go by.
func (s *Shortfall) whyNoPodExplains() string {
	w := s.workload
	switch {
	case s.PodsUnread:
		return "the cause is unknown, because its pods could not be read"
	case tools.IsKarmadaTemplate(w):
		return "its pods are in Karmada's member clusters, so explain it there"
	case w.Generic != nil && s.Missing == 0:
		return "none of its own pods reports a cause"
	case !w.Observed:
		return "the " + w.Kind + " controller has not seen the latest change. Check that it is running"
	case s.Missing > 0 && w.WhyHalted() != "":
		return w.WhyHalted()
	case s.Missing > 0:
		return "its controller has not created " + text.Count(s.Missing, "pod") + ", and no refusal is on record"
	}
	return "no pod reports a cause"
}

// describeGroups gives a sentence for each of the first few groups, and counts the rest.
func describeGroups(groups []Group) string {
	var sentences []string
	for _, group := range groups[:min(len(groups), maxGroups)] {
		sentences = append(sentences, group.describe())
	}
	if more := len(groups) - maxGroups; more > 0 {
		sentences = append(sentences, "there are "+text.Count(more, "more cause"))
	}
	return strings.Join(sentences, ". ")
}

// describe names a group's pods and their state, and quotes what the cluster says about the first.
func (g *Group) describe() string {
	var sentence string
	switch len(g.Pods) {
	case 1:
		sentence = fmt.Sprintf("%s is %s", g.Pods[0].Name, g.State)
	case 2:
		sentence = fmt.Sprintf("%s and %s are %s", g.Pods[0].Name, g.Pods[1].Name, g.State)
	default:
		sentence = fmt.Sprintf("%s and %d more are %s", g.Pods[0].Name, len(g.Pods)-1, g.State)
	}
	isOverdue := g.IsProblem && !g.Lasting
	if isOverdue {
		sentence += " after more than " + duration.HumanDuration(g.allowed)
	}
	return joinIfAny(sentence, g.Quote())
}

// describeBlocked says what waits for the pods that are a problem. It is empty if nothing does.
func (s *Shortfall) describeBlocked() string {
	var problemPods []*workload.Pod
	for _, group := range s.Problems() {
		problemPods = append(problemPods, group.Pods...)
	}
	isDeployment := s.workload.Strategy != nil
	switch {
	case len(problemPods) == 0:
		return ""
	case s.isStatefulSet():
		return s.describeBlockedStatefulSet(problemPods)
	case isDeployment:
		return s.describeBlockedRollout(problemPods)
	}
	return s.workload.WhyPaced()
}

// describeBlockedRollout says that a Deployment's rollout waits, if old pods remain and the problem pods of its new
// ReplicaSet are more than it may have unavailable.
func (s *Shortfall) describeBlockedRollout(problemPods []*workload.Pod) string {
	w := s.workload
	if w.Strategy.Recreate && w.Current == 0 && problemPods[0].Deleting {
		return "Its strategy is Recreate, so no new pod is created until the old ones are gone"
	}
	family := drift.NewFamily(w, s.inv.ReplicaSets(w))
	newSet := family.New()
	if newSet == nil || len(family.Active) < 2 || w.Paused {
		return ""
	}
	isOfOtherRevision := func(pod *workload.Pod) bool { return !pod.IsControlledBy(&newSet.Meta) || !pod.IsActive() }
	stuck := int64(len(slices.DeleteFunc(slices.Clone(problemPods), isOfOtherRevision)))
	othersAreStarting := stuck < int64(newSet.Replicas-newSet.Available)
	oldPods := family.TotalSize() - int64(newSet.Replicas)
	switch {
	case stuck <= family.MaxUnavailable():
		return ""
	case othersAreStarting:
		return "Its rollout cannot finish until they are ready"
	default:
		return fmt.Sprintf("That uses up the rollout's surge, so it cannot replace the %s of older revisions", text.Count(oldPods, "pod"))
	}
}

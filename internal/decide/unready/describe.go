package unready

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// maxQuoted bounds what is quoted of a message, and maxGroups how many causes are.
const maxQuoted, maxGroups = 300, 4

// Headline returns "2 pods are in CrashLoopBackOff".
func (g *Group) Headline() string {
	if len(g.Pods) == 1 {
		return "1 pod is " + g.State
	}
	return fmt.Sprintf("%d pods are %s", len(g.Pods), g.State)
}

// Quote returns the detail, cut to a length that can be read.
func (c *Cause) Quote() string { return text.Cut(strings.TrimRight(c.Detail, ". \n"), maxQuoted) }

// describe gives each group with its first pod and what the cluster says of that.
func describe(groups []Group) string {
	var sentences []string
	for _, g := range groups[:min(len(groups), maxGroups)] {
		who := g.Pods[0].Name + " is "
		if len(g.Pods) == 2 {
			who = g.Pods[0].Name + " and " + g.Pods[1].Name + " are "
		} else if len(g.Pods) > 2 {
			who = fmt.Sprintf("%s and %d more are ", g.Pods[0].Name, len(g.Pods)-1)
		}
		state := g.State
		if g.IsProblem && !g.Lasting {
			state += " after more than " + duration.HumanDuration(g.allowed)
		}
		sentences = append(sentences, joinIfAny(who+state, g.Quote()))
	}
	if more := len(groups) - maxGroups; more > 0 {
		sentences = append(sentences, "there are "+text.Count(more, "more cause"))
	}
	return strings.Join(sentences, ". ")
}

// blocks says what waits for the pods that are a problem; empty if nothing does.
func (s *Shortfall) blocks() string {
	w, stuck := s.workload, s.stuckPods()
	if len(stuck) == 0 {
		return ""
	}
	if order := w.Ordinals; order != nil {
		switch first := stuck[0]; {
		case order.Ordered && s.Missing > 0:
			return fmt.Sprintf("%s from %s-%d on cannot be created until %s is ready", text.Count(s.Missing, "pod"), w.Name, s.ordinal(first)+1, first.Name)
		case order.Ordered && w.Current > w.Replicas:
			return "The scale-down waits until " + first.Name + " is ready"
		case w.Updating && !order.OnDelete && order.Partition < w.Replicas:
			return "The rolling update waits until " + first.Name + " is ready"
		}
		return ""
	}
	if w.Strategy == nil {
		return w.WhyPaced()
	}
	family := drift.NewFamily(w, s.inv.ReplicaSets(w))
	current := family.New()
	if len(family.Active) < 2 || current == nil || !slices.ContainsFunc(stuck, func(pod *workload.Pod) bool { return pod.IsControlledBy(&current.Meta) }) {
		return ""
	}
	old := family.TotalSize() - int64(current.Replicas)
	return fmt.Sprintf("That uses up the rollout's surge, so it cannot replace the %s of older revisions", text.Count(old, "pod"))
}

// MustBeDeleted returns a StatefulSet's pod that is broken on an outdated revision.
// The controller waits for it to be ready, and so never gives it the corrected template.
func (s *Shortfall) MustBeDeleted() *workload.Pod {
	if order := s.workload.Ordinals; order == nil || order.OnDelete || !order.Ordered {
		return nil
	}
	return s.outdatedPod()
}

// outdatedPod returns a broken one that the current template may cure.
func (s *Shortfall) outdatedPod() (outdated *workload.Pod) {
	order := s.workload.Ordinals
	if order == nil || order.UpdateRevision == "" || !s.workload.Observed {
		return nil
	}
	for _, g := range s.Problems() {
		for _, pod := range g.Pods {
			switch revision := pod.Labels[appsv1.StatefulSetRevisionLabel]; {
			case g.isOfNode || revision == "" || !pod.IsActive():
			case revision == order.UpdateRevision:
				return nil
			case s.ordinal(pod) >= order.Start+order.Partition && (outdated == nil || s.ordinal(pod) < s.ordinal(outdated)):
				outdated = pod
			}
		}
	}
	return outdated
}

// stuckPods are lowest ordinal first.
func (s *Shortfall) stuckPods() (pods []*workload.Pod) {
	for _, g := range s.Problems() {
		pods = append(pods, g.Pods...)
	}
	slices.SortStableFunc(pods, func(a, b *workload.Pod) int { return int(s.ordinal(a) - s.ordinal(b)) })
	return pods
}

func (s *Shortfall) ordinal(pod *workload.Pod) int32 {
	n, _ := workload.ParseCount(strings.TrimPrefix(pod.Name, s.workload.Name+"-"))
	return n
}

// Why says what the pods report, and what that blocks. For a workload that is only starting it gives their state.
func (s *Shortfall) Why() string {
	groups := s.Problems()
	if len(groups) == 0 {
		groups = s.Groups
	}
	switch {
	case len(groups) > 0:
	case s.PodsUnread:
		return "the cause is unknown, because its pods could not be read"
	case tools.IsKarmadaTemplate(s.workload):
		return "its pods are in Karmada's member clusters, so explain it there"
	case !s.workload.Observed:
		return "the " + s.workload.Kind + " controller has not seen the latest change; check that it is running"
	case s.Missing > 0 && s.workload.WhyHalted() != "":
		return s.workload.WhyHalted()
	case s.Missing > 0:
		return "its controller has not created " + text.Count(s.Missing, "pod") + ", and no refusal is on record"
	default:
		return "no pod reports a cause"
	}
	sentences := []string{describe(groups), s.blocks()}
	if pod := s.MustBeDeleted(); pod != nil {
		sentences = append(sentences, pod.Name+" is on an outdated revision and will not be replaced until it is ready; delete it, and it is recreated from the current template")
	} else if pod := s.outdatedPod(); pod != nil && s.workload.Ordinals.OnDelete {
		sentences = append(sentences, pod.Name+" is on an outdated revision, which under OnDelete it keeps until someone deletes it")
	}
	return strings.Join(slices.DeleteFunc(sentences, func(sentence string) bool { return sentence == "" }), ". ")
}

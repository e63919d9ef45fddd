package unready

import (
	"cmp"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// evictionLoop is how many evictions of new pods count as a lasting problem.
const evictionLoop = 3

// Group is pods that are in the same state. Its Cause has the details of the first pod.
type Group struct {
	Cause
	Pods []*workload.Pod
	// IsProblem reports that the cause is lasting, or that the pods are overdue.
	IsProblem bool
	// MayBeOverdue reports that the pods are from a dump, and would be overdue if that was made later than it shows.
	MayBeOverdue bool
	// gist is the Detail without what differs from pod to pod.
	gist string
	// allowed is how long the first pod may be unready.
	allowed time.Duration
}

// groupByCause groups the unready pods that matter. The most urgent group comes first, and among equals the largest.
func (s *Shortfall) groupByCause(unready []*workload.Pod) []Group {
	isAnyStopping := slices.ContainsFunc(unready, s.isStoppingInTime)
	var groups []Group
	for _, pod := range unready {
		if s.holdsNothingUp(pod) {
			continue
		}
		group := s.emptyGroupFor(&unreadyPod{
			Pod:            pod,
			report:         pod.Unready,
			events:         s.inv.Events(&pod.Meta),
			node:           s.inv.Node(pod.Node),
			atLatest:       s.inv.AtLatest(),
			asOf:           s.inv.AsOf(),
			isLive:         s.inv.Origin().Live,
			followsAnother: isAnyStopping,
			omitsOutput:    s.omitsOutput,
		})
		groups = addPod(groups, group, pod)
	}
	for i := range groups {
		if group := &groups[i]; group.isEvictionLoop() {
			group.Lasting = true
			group.IsProblem = true
		}
	}
	groups = slices.DeleteFunc(groups, s.isOneOffFailure)
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.urgency(), a.urgency()), cmp.Compare(len(b.Pods), len(a.Pods)))
	})
	return groups
}

// isStoppingInTime reports whether a pod is being deleted, and is not overdue.
func (s *Shortfall) isStoppingInTime(pod *workload.Pod) bool {
	return pod.Deleting && s.inv.AsOf().Sub(pod.Unready.GoneBy) < terminationSlack
}

// holdsNothingUp reports whether a pod is terminating and has been replaced, or has ended and is old.
// It is false for every pod of a StatefulSet, since the replacement needs the pod's name.
func (s *Shortfall) holdsNothingUp(pod *workload.Pod) bool {
	switch {
	case s.isWorkingThroughSteps(pod):
		return true
	case pod.IsActive() || s.isStatefulSet():
		return false
	case pod.Deleting:
		return s.Missing == 0
	}
	return s.inv.AsOf().Sub(pod.Created) > recentWindow
}

// isWorkingThroughSteps reports whether the pod of a task, which has no size, is unready only because some containers are done.
func (s *Shortfall) isWorkingThroughSteps(pod *workload.Pod) bool {
	isTask := s.workload.Generic != nil && !s.workload.Generic.HasSize
	isNotDone := func(c workload.Container) bool {
		keepsRestarting := c.Restarts > 1 || c.Waiting != ""
		return c.Running || keepsRestarting || c.Exit == nil || c.Exit.Code != 0
	}
	containers := pod.Unready.Containers
	return isTask && len(containers) > 0 && !slices.ContainsFunc(containers, isNotDone)
}

// emptyGroupFor returns the kind of group that a pod belongs in, with no pods in it.
func (s *Shortfall) emptyGroupFor(pod *unreadyPod) Group {
	cause := pod.cause()
	allowed := s.timeAllowedFor(pod, cause)
	unreadySince := pod.report.Since
	isOverdue := pod.IsActive() && !unreadySince.IsZero() && pod.since(unreadySince) > allowed
	return Group{
		Cause:        cause,
		IsProblem:    cause.Lasting || isOverdue,
		MayBeOverdue: !pod.isLive && pod.atLatest.Sub(unreadySince) > allowed,
		gist:         gistOf(cause, pod),
		allowed:      allowed,
	}
}

// gistOf returns what tells a pod's cause from others of the same state. Pods that have ended are only counted.
func gistOf(cause Cause, pod *unreadyPod) string {
	if pod.HasFinished() {
		return ""
	}
	return text.Gist(cause.Detail, pod.Name, pod.Node)
}

// timeAllowedFor returns how long a pod may be unready before that is a problem.
func (s *Shortfall) timeAllowedFor(pod *unreadyPod, cause Cause) time.Duration {
	slack := min(s.Allowed, time.Minute)
	if pod.report.WasReady() {
		// The pod has started already, so it gets no time for that.
		return slack
	}
	return max(s.Allowed, pod.report.ProbeDelay+slack) + cause.extraTime
}

// addPod adds a pod to the group with wanted's cause and IsProblem.
// If there is no such group, it appends wanted to the groups first.
func addPod(groups []Group, wanted Group, pod *workload.Pod) []Group {
	i := slices.IndexFunc(groups, func(group Group) bool {
		isSameCause := group.State == wanted.State && group.Crashed == wanted.Crashed && group.gist == wanted.gist
		return isSameCause && group.IsProblem == wanted.IsProblem
	})
	if i < 0 {
		i = len(groups)
		groups = append(groups, wanted)
	}
	groups[i].Pods = append(groups[i].Pods, pod)
	return groups
}

func (g *Group) isEvictionLoop() bool {
	return len(g.Pods) >= evictionLoop && g.Pods[0].Unready.Reason == "Evicted"
}

// isOneOffFailure reports whether a group is a single pod that ended and was replaced, as when
// the scheduler raced a node's other pods. The replacement is what counts.
func (s *Shortfall) isOneOffFailure(group Group) bool {
	if len(group.Pods) != 1 {
		return false
	}
	pod := group.Pods[0]
	hasEnded := !pod.IsActive() && !pod.Deleting
	return hasEnded && s.Missing == 0 && !s.isStatefulSet()
}

// urgency is highest for a lasting problem, then for pods that are overdue, and lowest for pods that are only starting.
func (g *Group) urgency() int {
	switch {
	case g.IsProblem && g.Lasting:
		return 2
	case g.IsProblem:
		return 1
	}
	return 0
}

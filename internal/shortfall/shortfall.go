// Package shortfall says why a workload lacks ready pods, and tells that from one
// that is only starting. docs/findings.md has the rules.
package shortfall

import (
	"cmp"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/internal/writer"
)

// startTime is how long starting takes, unless a workload or its probes say otherwise.
const startTime = 5 * time.Minute

// Shortfall is the pods that a workload is missing or that are unready.
type Shortfall struct {
	// Groups are the unready pods by cause, those that are a problem first.
	Groups []Group
	// PodsUnread reports that the cause cannot be known.
	PodsUnread bool
	// Missing counts the pods that have not been created.
	Missing int32
	// Overdue reports that the status alone shows it short for longer than Allowed.
	Overdue bool
	Allowed time.Duration

	inv      *inventory.Inventory
	workload *workload.Workload
}

// Group is pods with one cause, which is the first one's.
type Group struct {
	Cause
	Pods []*workload.Pod
	// IsProblem reports that the cause is lasting, or that a pod is overdue.
	IsProblem bool
}

// Diagnose returns nil for a workload that has all its pods.
func Diagnose(inv *inventory.Inventory, w *workload.Workload) *Shortfall {
	if !w.IsShort() {
		return nil
	}
	s := &Shortfall{inv: inv, workload: w, Missing: max(w.Replicas-w.Current, 0), Allowed: cmp.Or(w.ProgressDeadline, startTime)}
	found := 0
	for _, p := range slices.SortedFunc(inv.PodsMatching(w.Namespace, w.Selector()), func(a, b *workload.Pod) int { return cmp.Compare(a.Name, b.Name) }) {
		if inv.Owns(w, p) {
			if found++; p.Unready != nil {
				s.add(&pod{Pod: p, report: p.Unready, events: inv.Events(&p.Meta), asOf: inv.AsOf(), isLive: inv.Origin().Live})
			}
		}
	}
	s.Groups = slices.DeleteFunc(s.Groups, s.isBygone)
	slices.SortStableFunc(s.Groups, func(a, b Group) int { return cmp.Or(rank(a)-rank(b), len(b.Pods)-len(a.Pods)) })
	s.PodsUnread = found == 0 && (!inv.WasListed(workload.PodKind) || !inv.Origin().Live && w.Current > 0)
	since := s.shortSince()
	s.Overdue = w.Ready < w.Replicas && (w.DeadlineExceeded != "" || !since.IsZero() && inv.AsOf().Sub(since) > s.Allowed)
	return s
}

func rank(g Group) int {
	switch {
	case g.IsProblem && g.Lasting:
		return 0
	case g.IsProblem:
		return 1
	}
	return 2
}

func (s *Shortfall) add(p *pod) {
	// A pod that has been replaced, or is being, holds nothing up. A StatefulSet's keeps its name.
	if !p.IsActive() && s.workload.Ordinals == nil && (p.Deleting && s.Missing == 0 || !p.Deleting && p.asOf.Sub(p.Created) > recent) {
		return
	}
	cause := p.cause()
	allowed := max(s.Allowed, p.report.ProbeDelay+min(s.Allowed, time.Minute)) + cause.extraTime
	isProblem := cause.Lasting || p.IsActive() && !p.report.Since.IsZero() && p.asOf.Sub(p.report.Since) > allowed
	i := slices.IndexFunc(s.Groups, func(g Group) bool {
		return g.State == cause.State && g.Crashed == cause.Crashed && g.IsProblem == isProblem
	})
	if i < 0 {
		i, s.Groups = len(s.Groups), append(s.Groups, Group{Cause: cause, IsProblem: isProblem})
	}
	s.Groups[i].Pods = append(s.Groups[i].Pods, p.Pod)
}

// isBygone is true of a single pod that ended, as when the scheduler raced a node's
// other pods. Its replacement is what counts.
func (s *Shortfall) isBygone(g Group) bool {
	return len(g.Pods) == 1 && !g.Pods[0].IsActive() && !g.Pods[0].Deleting && s.workload.Ordinals == nil && s.Missing == 0
}

// shortSince goes by the status, whose every change is dated. It is zero if it is not known.
func (s *Shortfall) shortSince() time.Time {
	w := s.workload
	if !w.Observed {
		// A write through the scale subresource has no time.
		owner, _ := writer.LastOwner(w)
		if owner.Time.IsZero() {
			return time.Time{}
		}
		return w.Updated
	}
	return cmp.Or(w.UnavailableSince, w.Updated)
}

// Problems returns the groups that are one.
func (s *Shortfall) Problems() []Group {
	return slices.DeleteFunc(slices.Clone(s.Groups), func(g Group) bool { return !g.IsProblem })
}

// IsProblem tells a workload that needs someone from one that is only starting.
func (s *Shortfall) IsProblem() bool {
	return len(s.Problems()) > 0 || len(s.Groups) == 0 && s.Overdue
}

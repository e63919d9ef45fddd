// Package unready says why a workload lacks ready pods, and tells that from one
// that is only starting. docs/findings.md has the rules.
package unready

import (
	"cmp"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// startTime is how long starting takes, unless a workload or its probes say otherwise.
const startTime = 5 * time.Minute

// evictionLoop is how many new pods must be evicted for that to be no accident.
const evictionLoop = 3

// Shortfall is the pods that a workload is missing or that are unready.
type Shortfall struct {
	// Groups are the unready pods by cause, those that are a problem first.
	Groups []Group
	// PodsUnread reports that the cause cannot be known.
	PodsUnread bool
	// Missing counts the pods that have not been created.
	Ready, Missing int32
	// Overdue reports that the status alone shows it short for longer than Allowed.
	Overdue bool
	// Undated reports that files do not say for how long pods have been missing.
	Undated bool
	Allowed time.Duration
	// IsDown reports that it has been unavailable for much longer than its pods explain.
	IsDown bool

	inv         *inventory.Inventory
	workload    *workload.Workload
	omitsOutput bool
}

// Group is pods with one cause, which is the first one's.
type Group struct {
	Cause
	Pods []*workload.Pod
	// IsProblem reports that the cause is lasting, or that a pod is overdue.
	IsProblem bool
	// allowed is how long the first pod may be unready.
	allowed time.Duration
}

// Diagnose returns nil for a workload that has all its pods.
func Diagnose(inv *inventory.Inventory, w *workload.Workload) *Shortfall {
	return diagnose(inv, w, false)
}

// DiagnoseWithoutOutput is Diagnose for a result that is stored. It quotes nothing that a container may have printed.
func DiagnoseWithoutOutput(inv *inventory.Inventory, w *workload.Workload) *Shortfall {
	return diagnose(inv, w, true)
}

func diagnose(inv *inventory.Inventory, w *workload.Workload, omitsOutput bool) *Shortfall {
	if w = drift.Counted(inv, w); !w.MayBeShort() {
		return nil
	}
	s := &Shortfall{inv: inv, workload: w, omitsOutput: omitsOutput, Ready: w.Ready, Missing: max(w.Replicas-w.Active(), 0), Allowed: cmp.Or(w.ProgressDeadline, startTime)}
	pods := slices.SortedFunc(inv.PodsMatching(w.Namespace, w.Selector()), func(a, b *workload.Pod) int { return cmp.Compare(a.Name, b.Name) })
	pods = slices.DeleteFunc(pods, func(p *workload.Pod) bool { return !inv.Owns(w, p) })
	s.PodsUnread = len(pods) == 0 && (!inv.WasListed(workload.PodKind) || !inv.Origin().Live && w.Current > 0)
	s.group(slices.DeleteFunc(pods, func(p *workload.Pod) bool { return p.Unready == nil }))
	if w.ReadinessUnknown && len(s.Groups) == 0 {
		return nil
	}
	since := s.shortSince()
	s.Undated = s.Missing > 0 && since.IsZero() && !inv.Origin().Live
	// Pods that are not to be created yet are not late.
	isHeldBack := s.Missing > 0 && (w.WhyHalted() != "" || w.WhyPaced() != "")
	s.Undated = s.Undated && !isHeldBack
	s.Overdue = s.Ready < w.Replicas && !isHeldBack && (w.DeadlineExceeded != "" || !since.IsZero() && inv.AsOf().Sub(since) > s.Allowed)
	// Pods that are replaced, or flap, are always young. One that keeps growing is unavailable too, with most of them ready.
	s.IsDown = s.Ready <= w.Replicas/4 && len(s.Groups) > 0 && !w.UnavailableSince.IsZero() && !slices.ContainsFunc(s.Groups, func(g Group) bool {
		return inv.AsOf().Sub(w.UnavailableSince) <= 2*max(g.allowed, s.Allowed)
	})
	return s
}

func (s *Shortfall) group(unready []*workload.Pod) {
	inv := s.inv
	isStopping := slices.ContainsFunc(unready, func(p *workload.Pod) bool { return p.Deleting && inv.AsOf().Sub(p.Unready.GoneBy) < time.Minute })
	if s.workload.ReadinessUnknown {
		s.Ready = s.workload.Current
	}
	for _, p := range unready {
		s.add(&pod{Pod: p, report: p.Unready, events: inv.Events(&p.Meta), asOf: inv.AsOf(), isLive: inv.Origin().Live, followsAnother: isStopping, omitsOutput: s.omitsOutput})
		if s.workload.ReadinessUnknown && p.IsActive() && s.Ready > 0 {
			s.Ready--
		}
	}
	for i := range s.Groups {
		if g := &s.Groups[i]; len(g.Pods) >= evictionLoop && g.Pods[0].Unready.Reason == "Evicted" {
			g.Lasting, g.IsProblem = true, true
		}
	}
	s.Groups = slices.DeleteFunc(s.Groups, s.isBygone)
	slices.SortStableFunc(s.Groups, func(a, b Group) int { return cmp.Or(rank(a)-rank(b), len(b.Pods)-len(a.Pods)) })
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
	if p.report.WasReady() {
		allowed = min(s.Allowed, time.Minute)
	}
	isProblem := cause.Lasting || p.IsActive() && !p.report.Since.IsZero() && p.asOf.Sub(p.report.Since) > allowed
	i := slices.IndexFunc(s.Groups, func(g Group) bool {
		return g.State == cause.State && g.Crashed == cause.Crashed && g.IsProblem == isProblem
	})
	if i < 0 {
		i, s.Groups = len(s.Groups), append(s.Groups, Group{Cause: cause, IsProblem: isProblem, allowed: allowed})
	}
	s.Groups[i].Pods = append(s.Groups[i].Pods, p.Pod)
}

// isBygone is true of a single pod that ended, as when the scheduler raced a node's
// other pods. Its replacement is what counts.
func (s *Shortfall) isBygone(g Group) bool {
	return len(g.Pods) == 1 && !g.Pods[0].IsActive() && !g.Pods[0].Deleting && s.workload.Ordinals == nil && s.Missing == 0
}

// shortSince goes by the status, whose every change managedFields date. It is zero if it is not known.
func (s *Shortfall) shortSince() time.Time {
	w := s.workload
	if !w.Observed {
		// A write through the scale subresource has no time.
		owner, _ := w.LastOwner()
		if owner.Time.IsZero() {
			return time.Time{}
		}
		return w.Updated
	}
	if !w.HasManagedFields {
		return w.UnavailableSince
	}
	return cmp.Or(w.UnavailableSince, w.Updated)
}

// Problems returns the groups that are one.
func (s *Shortfall) Problems() []Group {
	return slices.DeleteFunc(slices.Clone(s.Groups), func(g Group) bool { return !g.IsProblem })
}

// IsProblem tells a workload that needs someone from one that is only starting.
func (s *Shortfall) IsProblem() bool {
	return len(s.Problems()) > 0 || s.IsDown || len(s.Groups) == 0 && s.Overdue
}

package inventory

import (
	"cmp"
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// Unread is something that was wanted and could not be read.
type Unread struct {
	Resource string `json:"resource"`
	Reason   string `json:"reason"`
}

type readState int

const (
	notRead readState = iota
	read
	notServed
)

type coverage struct {
	states map[*workload.Kind]readState
	unread []Unread
}

func (c *coverage) clone() coverage {
	return coverage{states: maps.Clone(c.states), unread: slices.Clone(c.unread)}
}

// MarkRead records that a kind was read.
func (inv *Inventory) MarkRead(kind *workload.Kind) {
	inv.mark(kind, read)
}

// MarkNotServed records that the cluster does not have a kind.
func (inv *Inventory) MarkNotServed(kind *workload.Kind) {
	inv.mark(kind, notServed)
}

// MarkUnread records why a kind could not be read.
func (inv *Inventory) MarkUnread(kind *workload.Kind, reason string) {
	inv.mark(kind, notRead)
	inv.AddUnread(kind.Resource, reason)
}

func (inv *Inventory) mark(kind *workload.Kind, state readState) {
	inv.states[kind] = state
	inv.unread = slices.DeleteFunc(inv.unread, func(u Unread) bool { return u.Resource == kind.Resource })
}

// AddUnread records a gap that is not a whole kind.
func (inv *Inventory) AddUnread(resource, reason string) {
	if gap := (Unread{Resource: resource, Reason: reason}); !slices.Contains(inv.unread, gap) {
		inv.unread = append(inv.unread, gap)
		slices.SortStableFunc(inv.unread, func(a, b Unread) int { return cmp.Compare(a.Resource, b.Resource) })
	}
}

// WasListed reports whether it is known which objects of a kind there are.
func (inv *Inventory) WasListed(kind *workload.Kind) bool {
	return inv.states[kind] != notRead
}

// NotServed reports whether the cluster is known not to serve a kind.
func (inv *Inventory) NotServed(kind *workload.Kind) bool {
	return inv.states[kind] == notServed
}

// IsKnownMissing reports whether an object is known not to exist. Files never
// prove that.
func (inv *Inventory) IsKnownMissing(ref workload.Ref) bool {
	return inv.origin.Live && inv.objects[ref] == nil && inv.WasListed(workload.KindOf(ref))
}

// Unread returns the gaps, sorted by resource.
func (inv *Inventory) Unread() []Unread {
	return slices.Clone(inv.unread)
}

// WhyUnread returns the reason that a kind could not be read, if it could not.
func (inv *Inventory) WhyUnread(kind *workload.Kind) (string, bool) {
	for _, gap := range inv.unread {
		if gap.Resource == kind.Resource {
			return gap.Reason, true
		}
	}
	return "", false
}

// FullDumpAdvice tells how to make a dump that lacks nothing.
const FullDumpAdvice = "make a full dump with: kubectl get deploy,rs,sts,rc,hpa,pods,events -A -o yaml --show-managed-fields"

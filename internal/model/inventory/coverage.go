package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Unread is something that was wanted and could not be read.
type Unread struct {
	Resource string `json:"resource"`
	Reason   string `json:"reason"`
}

// Undecodable stands for an object that exists and could not be decoded. An
// inventory keeps it apart from the others, as a gap in its kind.
type Undecodable struct {
	workload.Meta
	// Target is set for a ServiceScale if that much could be decoded.
	Target workload.Ref
	Err    error
}

type readState int

const (
	notRead readState = iota
	read
	notServed
)

type coverage struct {
	states      map[*workload.Kind]readState
	unread      []Unread
	undecodable map[workload.Ref]*Undecodable
}

// coverageOf keeps only the undecodable objects that may bear on the workloads.
func (inv *Inventory) coverageOf(targets []workload.Ref) coverage {
	c := coverage{states: maps.Clone(inv.states), unread: slices.Clone(inv.unread), undecodable: map[workload.Ref]*Undecodable{}}
	for ref, object := range inv.undecodable {
		if slices.ContainsFunc(targets, func(target workload.Ref) bool {
			return ref.Namespace == target.Namespace && (ref == target || object.Target == target || object.Target == workload.Ref{})
		}) {
			c.undecodable[ref] = object
		}
	}
	return c
}

// Undecodable returns nil unless the object exists and could not be decoded.
func (inv *Inventory) Undecodable(ref workload.Ref) *Undecodable { return inv.undecodable[ref] }

// Stored is Get, with an Undecodable for an object that is one.
func (inv *Inventory) Stored(ref workload.Ref) workload.Object {
	if undecodable := inv.undecodable[ref]; undecodable != nil {
		return undecodable
	}
	return inv.objects[ref]
}

// Contains reports whether an object is stored exactly as given. It compares the
// contents, because a restored etcd gives out its resourceVersions a second time.
func (inv *Inventory) Contains(object workload.Object) bool {
	return reflect.DeepEqual(inv.Stored(object.Metadata().Ref), object)
}

// Refs returns, sorted, those of all that is stored which keep accepts.
func (inv *Inventory) Refs(keep func(workload.Ref) bool) []workload.Ref {
	refs := slices.AppendSeq(slices.Collect(maps.Keys(inv.objects)), maps.Keys(inv.undecodable))
	return slices.SortedFunc(slices.Values(slices.DeleteFunc(refs, func(ref workload.Ref) bool { return !keep(ref) })), workload.CompareRefs)
}

// MarkRead records that a kind was read.
func (inv *Inventory) MarkRead(kind *workload.Kind) {
	inv.mark(kind, read)
}

// MarkNotServed records that the cluster does not have a kind.
func (inv *Inventory) MarkNotServed(kind *workload.Kind) {
	inv.mark(kind, notServed)
}

// Forbidden is the reason for a kind that the user may not list.
const Forbidden = "forbidden"

// MarkUnread records why a kind could not be read.
func (inv *Inventory) MarkUnread(kind *workload.Kind, reason string) {
	inv.mark(kind, notRead)
	inv.AddUnread(kind.Resource, reason)
}

func (inv *Inventory) mark(kind *workload.Kind, state readState) {
	inv.states[kind] = state
	inv.unread = slices.DeleteFunc(inv.unread, func(u Unread) bool { return u.Resource == kind.Resource })
}

// CopyCoverage records of some kinds what another inventory does.
func (inv *Inventory) CopyCoverage(from *Inventory, kinds ...*workload.Kind) {
	for _, kind := range kinds {
		inv.mark(kind, from.states[kind])
		if why, unread := from.WhyUnread(kind); unread {
			inv.AddUnread(kind.Resource, why)
		}
	}
}

// AddUnread records a gap that is not a whole kind.
func (inv *Inventory) AddUnread(resource, reason string) {
	if gap := (Unread{Resource: resource, Reason: reason}); !slices.Contains(inv.unread, gap) {
		inv.unread = append(inv.unread, gap)
	}
}

// WasListed reports whether a kind was listed. Some of its objects may be undecodable.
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
	return inv.origin.Live && inv.objects[ref] == nil && inv.undecodable[ref] == nil && inv.WasListed(workload.KindOf(ref))
}

// Unread returns the gaps, sorted by resource. A kind's undecodable objects are one gap.
func (inv *Inventory) Unread() []Unread {
	gaps := slices.Clone(inv.unread)
	byKind := map[*workload.Kind][]workload.Ref{}
	for ref := range inv.undecodable {
		kind := workload.KindOf(ref)
		byKind[kind] = append(byKind[kind], ref)
	}
	for kind, refs := range byKind {
		first, others := slices.MinFunc(refs, workload.CompareRefs), ""
		if len(refs) > 1 {
			others = fmt.Sprintf(" (and %d more)", len(refs)-1)
		}
		reason := fmt.Sprintf("cannot decode %s in namespace %s%s: %v", first, first.Namespace, others, inv.undecodable[first].Err)
		gaps = append(gaps, Unread{Resource: kind.Resource, Reason: reason})
	}
	slices.SortStableFunc(gaps, func(a, b Unread) int { return cmp.Compare(a.Resource, b.Resource) })
	return gaps
}

// WhyUnread returns the reason that a kind could not be read in full, if it could
// not. Ask a Subset to learn whether that matters to one workload.
func (inv *Inventory) WhyUnread(kind *workload.Kind) (string, bool) {
	for _, gap := range inv.Unread() {
		if gap.Resource == kind.Resource {
			return gap.Reason, true
		}
	}
	return "", false
}

// AutoscalerFailures returns the gaps in HPAs and ScaledObjects that are no denial.
func (inv *Inventory) AutoscalerFailures() []Unread {
	return slices.DeleteFunc(inv.Unread(), func(gap Unread) bool {
		return gap.Reason == Forbidden || gap.Resource != workload.HPAKind.Resource && gap.Resource != workload.ScaledObjectKind.Resource
	})
}

// FullDumpAdvice tells how to make a dump that lacks nothing. It names a custom kind
// only if there is one of it, since kubectl fails on a kind that is not served.
func (inv *Inventory) FullDumpAdvice() string {
	resources := "deploy,rs,sts,rc,hpa,pods,events"
	for _, kind := range []*workload.Kind{workload.Rollout, workload.CloneSet} {
		if len(inv.Refs(kind.Matches)) > 0 {
			resources += "," + kind.Resource + "." + kind.Group
		}
	}
	return "make a full dump with: kubectl get " + resources + " -A -o yaml --show-managed-fields"
}

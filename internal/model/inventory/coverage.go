package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Unread is a gap in an inventory: something that was wanted and could not be read.
type Unread struct {
	Resource string `json:"resource"`
	Reason   string `json:"reason"`
}

// Undecodable stands for an object that exists and could not be decoded. An
// inventory holds it apart from the others, as a gap in its kind.
type Undecodable struct {
	workload.Meta
	// Target is set for a ServiceScale if that much could be decoded.
	Target workload.Ref
	Err    error
}

// mayConcern reports whether the object could have a say in a workload's count.
// An object whose target is unknown could, for any workload in its namespace.
func (u *Undecodable) mayConcern(target workload.Ref) bool {
	if u.Namespace != target.Namespace {
		return false
	}
	hasUnknownTarget := u.Target == workload.Ref{}
	return u.Ref == target || u.Target == target || hasUnknownTarget
}

// readState is what came of listing a kind.
type readState int

const (
	// notRead means that no list was requested, or that it failed for any cause but a denial.
	notRead readState = iota
	// forbidden means that the user may not list the kind.
	forbidden
	// read means that a list of the kind succeeded.
	read
	// notServed means that the cluster does not have the kind.
	notServed
)

// coverage is what an inventory knows about how complete it is.
type coverage struct {
	// states lacks the kinds that were never requested, which therefore count as notRead.
	states map[*workload.Kind]readState
	// unread has the gaps, apart from the undecodable objects.
	unread      []Unread
	undecodable map[workload.Ref]*Undecodable
}

// coverageOf returns a copy of the coverage, with only the undecodable objects that may concern some workloads.
func (inv *Inventory) coverageOf(targets []workload.Ref) coverage {
	undecodable := map[workload.Ref]*Undecodable{}
	for ref, object := range inv.undecodable {
		if slices.ContainsFunc(targets, object.mayConcern) {
			undecodable[ref] = object
		}
	}
	return coverage{
		states:      maps.Clone(inv.states),
		unread:      slices.Clone(inv.unread),
		undecodable: undecodable,
	}
}

// MarkRead records that a kind was read.
func (inv *Inventory) MarkRead(kind *workload.Kind) {
	inv.setState(kind, read)
}

// MarkNotServed records that the cluster does not have a kind.
func (inv *Inventory) MarkNotServed(kind *workload.Kind) {
	inv.setState(kind, notServed)
}

// MarkFailed records that listing a kind ended in an error. A denial is recorded as such.
func (inv *Inventory) MarkFailed(kind *workload.Kind, err error) {
	state := notRead
	if apierrors.IsForbidden(err) {
		state = forbidden
	}
	inv.setState(kind, state)
	inv.AddUnread(kind.Resource, DescribeFailure(err))
}

// DescribeFailure says in a few words why a request failed. The words are for people; code should call IsForbidden.
func DescribeFailure(err error) string {
	if apierrors.IsForbidden(err) {
		return "forbidden"
	}
	return err.Error()
}

// NamespacesGap is the resource that is recorded as unread if the user may not list all namespaces.
const NamespacesGap = "namespaces"

// IntentsGap is the resource that is recorded as unread if files lack some ServiceScales.
const IntentsGap = "intents"

// The resources that are recorded as unread if some evidence around a workload could not be read.
const (
	OwnersGap          = "owners"
	CustomResourcesGap = "custom resources"
	NamespaceGap       = "its namespace"
	ScaleGap           = "its scale subresource, if it has one"
	PodsOfNodeGap      = "the other pods of its node"
	// DumpTimeGap is for files that do not show for how long pods have been unready.
	DumpTimeGap = "the time of the dump"
)

// EvidenceKinds returns the kinds that only add evidence to an explanation.
func EvidenceKinds() []*workload.Kind {
	return []*workload.Kind{workload.BudgetKind, workload.LimitRangeKind, workload.ClaimKind, workload.VolumeKind, workload.NodeKind}
}

// IsOfEvidence reports whether a gap is in the evidence around a workload, which many users may never read.
func (u Unread) IsOfEvidence() bool {
	isOfKind := slices.ContainsFunc(EvidenceKinds(), func(kind *workload.Kind) bool { return kind.Resource == u.Resource })
	others := []string{OwnersGap, CustomResourcesGap, NamespaceGap, ScaleGap, PodsOfNodeGap, DumpTimeGap}
	return isOfKind || slices.Contains(others, u.Resource)
}

// MarkUnread records that a kind was not read, with a reason for people. For a request that failed, use MarkFailed.
func (inv *Inventory) MarkUnread(kind *workload.Kind, reason string) {
	inv.setState(kind, notRead)
	inv.AddUnread(kind.Resource, reason)
}

// setState records what came of listing a kind, and forgets the gaps that were recorded for it before.
func (inv *Inventory) setState(kind *workload.Kind, state readState) {
	inv.states[kind] = state
	inv.ForgetUnread(kind.Resource)
}

// ForgetUnread removes the gaps that were recorded for a resource.
func (inv *Inventory) ForgetUnread(resource string) {
	inv.unread = slices.DeleteFunc(inv.unread, func(gap Unread) bool { return gap.Resource == resource })
}

// AddUnread records a gap that is not a whole kind.
func (inv *Inventory) AddUnread(resource, reason string) {
	gap := Unread{Resource: resource, Reason: reason}
	if !slices.Contains(inv.unread, gap) {
		inv.unread = append(inv.unread, gap)
	}
}

// HasGap reports whether a gap was recorded for a resource.
func (inv *Inventory) HasGap(resource string) bool {
	return slices.ContainsFunc(inv.unread, func(gap Unread) bool { return gap.Resource == resource })
}

// CopyCoverage takes over from another inventory whether some kinds were read, and if not, why.
func (inv *Inventory) CopyCoverage(from *Inventory, kinds ...*workload.Kind) {
	for _, kind := range kinds {
		inv.setState(kind, from.states[kind])
		if why, unread := from.WhyUnread(kind); unread {
			inv.AddUnread(kind.Resource, why)
		}
	}
}

// WasListed reports whether a LIST of a kind succeeded, or found that the cluster lacks the kind. The inventory
// then has every object that the LIST covered, though some may be undecodable or out of date.
func (inv *Inventory) WasListed(kind *workload.Kind) bool {
	state := inv.states[kind]
	return state == read || state == notServed
}

// NotServed reports whether the cluster is known not to serve a kind.
func (inv *Inventory) NotServed(kind *workload.Kind) bool {
	return inv.states[kind] == notServed
}

// IsForbidden reports whether a kind is unread because the user may not list it.
func (inv *Inventory) IsForbidden(kind *workload.Kind) bool {
	return inv.states[kind] == forbidden
}

// IsKnownMissing reports whether an object is known not to exist. Files never prove that.
func (inv *Inventory) IsKnownMissing(ref workload.Ref) bool {
	return inv.origin.Live && inv.GetOrUndecodable(ref) == nil && inv.WasListed(workload.KindOf(ref))
}

// Unread returns the gaps, sorted by resource. A kind's undecodable objects are one gap.
func (inv *Inventory) Unread() []Unread {
	gaps := slices.Clone(inv.unread)
	for kind, refs := range inv.undecodableByKind() {
		gaps = append(gaps, inv.gapOfUndecodable(kind, refs))
	}
	slices.SortStableFunc(gaps, func(a, b Unread) int { return cmp.Compare(a.Resource, b.Resource) })
	return gaps
}

// undecodableByKind groups the references of the undecodable objects. It is nil if there are none.
func (inv *Inventory) undecodableByKind() map[*workload.Kind][]workload.Ref {
	if len(inv.undecodable) == 0 {
		return nil
	}
	byKind := map[*workload.Kind][]workload.Ref{}
	for ref := range inv.undecodable {
		kind := workload.KindOf(ref)
		byKind[kind] = append(byKind[kind], ref)
	}
	return byKind
}

// gapOfUndecodable describes the undecodable objects of a kind, by the first one's error and the number of others.
func (inv *Inventory) gapOfUndecodable(kind *workload.Kind, refs []workload.Ref) Unread {
	first := slices.MinFunc(refs, workload.CompareRefs)
	objects := fmt.Sprintf("%s in namespace %s", first, first.Namespace)
	if len(refs) > 1 {
		objects += fmt.Sprintf(" (and %d more)", len(refs)-1)
	}
	reason := fmt.Sprintf("cannot decode %s: %v", objects, inv.undecodable[first].Err)
	return Unread{Resource: kind.Resource, Reason: reason}
}

// WhyUnread reports whether a kind has a gap, and gives the reason. A kind that was never requested has none.
// Call it on a Subset to ignore the undecodable objects that cannot concern one workload.
func (inv *Inventory) WhyUnread(kind *workload.Kind) (reason string, hasGap bool) {
	for _, gap := range inv.Unread() {
		if gap.Resource == kind.Resource {
			return gap.Reason, true
		}
	}
	return "", false
}

// AutoscalerFailures returns the gaps in HPAs and ScaledObjects that have any cause but a denial.
func (inv *Inventory) AutoscalerFailures() []Unread {
	return slices.Concat(inv.failuresOf(workload.HPAKind), inv.failuresOf(workload.ScaledObjectKind))
}

// failuresOf returns the gaps in a kind that have any cause but a denial.
func (inv *Inventory) failuresOf(kind *workload.Kind) []Unread {
	var failures []Unread
	for _, gap := range inv.unread {
		// Recording a denial clears the kind's other gaps, so the only gap of a forbidden kind is the denial.
		if gap.Resource == kind.Resource && !inv.IsForbidden(kind) {
			failures = append(failures, gap)
		}
	}
	if refs := inv.undecodableByKind()[kind]; len(refs) > 0 {
		failures = append(failures, inv.gapOfUndecodable(kind, refs))
	}
	return failures
}

// FullDumpAdvice tells how to make a dump that lacks nothing. It names a custom kind only
// if the inventory has an object of it, since kubectl fails on a kind that is not served.
func (inv *Inventory) FullDumpAdvice() string {
	resources := "deploy,rs,sts,rc,hpa,pods,events"
	for _, kind := range workload.Kinds() {
		if !kind.BuiltIn && len(inv.Refs(kind.Matches)) > 0 {
			resources += "," + kind.Resource + "." + kind.Group
		}
	}
	return "make a full dump with: kubectl get " + resources + " -A -o yaml --show-managed-fields"
}

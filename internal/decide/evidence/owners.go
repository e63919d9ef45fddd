package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

const (
	// reconcileTime is how long an operator may take to see a change.
	reconcileTime = 2 * time.Minute
	// startTime is how long an object may be unready without saying that something went wrong.
	startTime = 10 * time.Minute
)

// Owner is an object that owns a workload, at any height.
type Owner struct {
	workload.Ref
	// Object is nil if it was not read, or has a summary of its own.
	Object *workload.Generic
	// WasRead is false if nothing but its name is known.
	WasRead bool
	// Size is the field that sets the size of the workload, or nil if there is none.
	Size *workload.Size
	// Problem continues a sentence on the owner with a failure that bears on the workload's pods. It is empty if there is none.
	Problem string
}

// Owners returns the owners of a workload, the nearest first. isFailing says whether its pods themselves need someone.
func Owners(inv *inventory.Inventory, w *workload.Workload, isFailing bool) []Owner {
	var owners []Owner
	for _, reference := range inv.Owners(&w.Meta) {
		owner := Owner{Ref: reference.Ref, Object: inv.Generic(reference.Ref), WasRead: inv.MetaOf(reference.Ref) != nil}
		if owner.Object != nil {
			owner.Ref = owner.Object.Ref
			owner.Size = sizeFor(inv, owner.Object, w)
		} else if known := inv.Workload(owner.Ref); known != nil && known.Replicas == w.Replicas {
			owner.Size = &workload.Size{Path: "spec.replicas", Replicas: known.Replicas}
		}
		owner.Problem = owner.findProblem(inv, w, isFailing)
		owners = append(owners, owner)
	}
	return owners
}

// SizingOwner returns the highest owner that has a size for the workload, or nil. A change to a lower one would be undone.
func SizingOwner(owners []Owner) *Owner {
	for i := range slices.Backward(owners) {
		if owners[i].Size != nil {
			return &owners[i]
		}
	}
	return nil
}

// AsksForOther reports whether the owner has a size for the workload, and the workload has another.
func (o *Owner) AsksForOther(w *workload.Workload) bool {
	return o.Size != nil && o.Size.Replicas != w.Replicas
}

// findProblem returns the owner's Problem, given its Size.
func (o *Owner) findProblem(inv *inventory.Inventory, w *workload.Workload, isFailing bool) string {
	if o.Object == nil || !tools.SpeaksForPods(o.Object) {
		return ""
	}
	bearing := slices.DeleteFunc(statementsOf(o.Object), func(s Statement) bool { return !o.bearsOn(inv, s, w, isFailing) })
	whyNotApplied := o.whyNotApplied(inv, w)
	if len(bearing) == 0 && whyNotApplied == "" {
		return ""
	}
	var clauses []string
	if o.AsksForOther(w) {
		clauses = append(clauses, fmt.Sprintf("asks for %d in %s, while %s has %d", o.Size.Replicas, o.Size.Path, w.Ref, w.Replicas))
	}
	// An operator that reports a failure is running, and has said why it stopped.
	return strings.Join(append(clauses, cmp.Or(describeStatus(bearing), whyNotApplied)), ". It ")
}

// bearsOn reports whether a statement of the owner tells of a failure that concerns a workload's pods.
func (o *Owner) bearsOn(inv *inventory.Inventory, s Statement, w *workload.Workload, isFailing bool) bool {
	isOver := s.MayBePast && !o.AsksForOther(w)
	if !s.IsTrouble || isOver || sideTopic.MatchString(s.Subject) {
		return false
	}
	if !s.IsFailure {
		// An owner is unready whenever its pods are. That is news only if it has long asked for another size.
		return o.AsksForOther(w) && len(pausesOf(o.Object)) == 0 && !s.Since.IsZero() && inv.AsOf().Sub(s.Since) > startTime
	}
	lacksPods := isFailing || w.Replicas == 0 || o.AsksForOther(w)
	namesWorkload := w.Name != o.Name && strings.Contains(s.Message, w.Name)
	// While its pods are only starting, an operator's words for that are often those of a failure.
	cannotApply := reconcileTopic.MatchString(s.Summary) || namesWorkload
	return lacksPods || cannotApply && !w.IsShort()
}

// whyNotApplied says why an owner's size for a workload has not been applied, or returns "".
func (o *Owner) whyNotApplied(inv *inventory.Inventory, w *workload.Workload) string {
	if !o.AsksForOther(w) {
		return ""
	}
	// An owner that is stopped on purpose keeps its size, and runs no pods.
	if pauses := pausesOf(o.Object); len(pauses) > 0 && w.Replicas > 0 {
		return "is paused by " + text.Few(pauses) + ", so that is not applied"
	}
	if isLongPending(inv, o.Object) {
		return describePending(o.Object) + ". Check that its operator is running"
	}
	return ""
}

// isLongPending reports whether an object's operator has had time to see its spec, and has not.
func isLongPending(inv *inventory.Inventory, g *workload.Generic) bool {
	return g.HasPendingChange() && inv.AtLatest().Sub(g.SpecChanged) > reconcileTime
}

package evidence

import (
	"regexp"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Failure continues a sentence on a scaler with its failures, or returns "". It leaves
// those of a part of the workload's own operator to the owner, which knows what they mean.
func (n *Neighbour) Failure(inv *inventory.Inventory, w *workload.Workload) string {
	// "get" does not read the other namespaces.
	isElsewhere := n.Namespace != "" && n.Namespace != w.Namespace
	isOfOwnOperator := w.Owner != nil && inv.IsOwnedBy(&n.Meta, w.Owner.Ref)
	if n.isGuess || isElsewhere || isOfOwnOperator {
		return ""
	}
	return describeStatus(slices.DeleteFunc(statementsOf(n.Generic), func(s Statement) bool { return !s.IsFailure || s.MayBePast }))
}

// Wants returns the count that a scaler says it asks for, or nil.
func (n *Neighbour) Wants() *int32 {
	return n.Number("status.desiredReplicas", "status.desiredScale", "status.expectReplicas", "status.targetReplicas")
}

// Scalers returns the objects of the kinds that "get" lists too, and that act on a workload, its autoscalers or its owners.
func Scalers(inv *inventory.Inventory, w *workload.Workload) []Neighbour {
	subjects := subjectsAround(inv, w)
	names := []string{""}
	for _, subject := range subjects {
		names = append(names, subject.Name)
	}
	isAutoscaled := len(inv.AutoscalersOf(w.Ref)) > 0
	var scalers []Neighbour
	for _, g := range inv.ScalersNaming(w.Namespace, names...) {
		scaler := Neighbour{Generic: g, Relation: howTargets(g, subjects), IsScaler: !tools.IsVerticalAutoscaler(g), isRelevant: true}
		if len(g.Targets) == 0 {
			scaler.Relation = howSelects(g, w)
		}
		if len(g.Targets) == 0 && len(g.Selectors) == 0 {
			scaler.Relation = howMayCover(g, w, isAutoscaled)
			scaler.isGuess = true
		}
		if scaler.Relation != "" && !slices.Contains(subjects, g.Ref) {
			scalers = append(scalers, scaler)
		}
	}
	return scalers
}

// subjectsAround returns a workload, and then the objects through which its count may be set: its autoscalers and its owners.
func subjectsAround(inv *inventory.Inventory, w *workload.Workload) []workload.Ref {
	subjects := []workload.Ref{w.Ref}
	for _, a := range inv.AutoscalersOf(w.Ref) {
		subjects = append(subjects, a.Ref)
		if a.ScaledObject != "" {
			subjects = append(subjects, workload.ScaledObjectKind.Ref(a.Namespace, a.ScaledObject))
		}
	}
	for _, owner := range inv.Owners(&w.Meta) {
		subjects = append(subjects, owner.Ref)
	}
	return subjects
}

// howMayCover says how a scaler with no target and no selector may apply to a workload, or returns "". It may act
// on a whole namespace, as a schedule does, and counts only where the workload shows a sign of it.
func howMayCover(g *workload.Generic, w *workload.Workload, isAutoscaled bool) string {
	switch {
	case hasWritten(g, w) && !isAutoscaled:
		return "is of the tool that last scaled it"
	case w.Replicas == 0 && g.Namespace == w.Namespace && putsToSleep.MatchString(g.Kind):
		return "may apply to its whole namespace"
	}
	return ""
}

// putsToSleep matches the kinds that take a whole namespace to 0.
var putsToSleep = regexp.MustCompile(`(?i)sleep|hibernat|downscal|shutdown|turndown|schedule`)

// hasWritten reports whether the field manager of a workload's count is named in the API group of an object.
func hasWritten(g *workload.Generic, w *workload.Workload) bool {
	owner, isRecorded := w.LastOwner()
	return isRecorded && slices.Contains(strings.Split(g.Group, "."), owner.Manager)
}

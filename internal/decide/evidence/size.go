package evidence

import (
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// sizeFor returns the field of an owner that sets the size of one of its workloads, or nil. A field with another
// value than the workload's count is only believed if it can be meant for no other workload of that owner.
func sizeFor(inv *inventory.Inventory, owner *workload.Generic, w *workload.Workload) *workload.Size {
	siblings, areFew := inv.Siblings(w)
	isOnlyChild := areFew && len(siblings) == 0
	size := likeliestSize(inv, owner, w, isOnlyChild)
	if size == nil || size.Replicas == w.Replicas || w.Name == owner.Name {
		return size
	}
	mayBeMeant := func(sibling *workload.Workload) bool {
		other := likeliestSize(inv, owner, sibling, isOnlyChild)
		// An operator keeps its data in a StatefulSet, and its helpers in Deployments.
		isOnlyHelper := w.Ordinals != nil && sibling.Ordinals == nil && sibling.Replicas != size.Replicas
		return other != nil && other.Path == size.Path && !isOnlyHelper
	}
	if !areFew || slices.ContainsFunc(siblings, mayBeMeant) {
		return nil
	}
	return size
}

// likeliestSize returns the field of an owner that may set the size of a workload, or nil.
// An operator that runs several has a field for each, and names the workload after that part of its spec.
func likeliestSize(inv *inventory.Inventory, owner *workload.Generic, w *workload.Workload, isOnlyChild bool) *workload.Size {
	sizes := owner.Sizes()
	ofOwner := strings.Split(owner.Name, "-")
	ownWords := slices.DeleteFunc(strings.Split(w.Name, "-"), func(word string) bool { return slices.Contains(ofOwner, word) })
	if i := slices.IndexFunc(sizes, func(size workload.Size) bool { return accountsFor(size.Path, ownWords) }); i >= 0 {
		return &sizes[i]
	}
	scalePath := inv.DefinitionOf(owner.Ref).SpecPath
	if scaled := owner.Number(scalePath); scaled != nil {
		return &workload.Size{Path: scalePath, Replicas: *scaled}
	}
	if len(sizes) == 1 && isOnlyChild {
		return &sizes[0]
	}
	return owner.TopLevelSize()
}

// accountsFor reports whether a path has each of the words of a name, and at least one.
// A word of one or two letters may be missing, since it is often an abbreviation or an index.
func accountsFor(path string, words []string) bool {
	const longestOptional = 2
	parts := strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return strings.ContainsRune(".[]-", r) })
	// The first part is the spec, and the last the size itself.
	parts = parts[1 : len(parts)-1]
	found := 0
	for _, word := range words {
		hasWord := func(part string) bool {
			return part == word || len(word) > longestOptional && strings.Contains(part, word)
		}
		switch {
		case slices.ContainsFunc(parts, hasWord):
			found++
		case len(word) > longestOptional:
			return false
		}
	}
	return found > 0
}

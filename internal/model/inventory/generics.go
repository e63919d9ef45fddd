package inventory

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// generics holds the objects that have no summary of their own. They are kept apart from the
// others, because one that has a replica count is also there as a Workload.
type generics struct {
	genericByRef map[workload.Ref]*workload.Generic
	// scalersByTarget indexes the scalers by each target. Those with no target are under their namespace alone.
	scalersByTarget map[types.NamespacedName][]workload.Ref
	// definitions go by a Ref that has only a group and a kind.
	definitions map[workload.Ref]workload.Definition
}

func (inv *Inventory) putGeneric(g *workload.Generic) {
	if inv.genericByRef == nil {
		inv.genericByRef = map[workload.Ref]*workload.Generic{}
		inv.scalersByTarget = map[types.NamespacedName][]workload.Ref{}
	}
	inv.genericByRef[g.Ref] = g
	inv.noteTime(g.Updated)
	if !tools.IsScalerKind(g.Group, g.Kind) {
		return
	}
	index := func(key types.NamespacedName) { inv.scalersByTarget[key] = append(inv.scalersByTarget[key], g.Ref) }
	for _, target := range g.Targets {
		index(types.NamespacedName{Namespace: target.Namespace, Name: target.Name})
	}
	// One that is a part of something else does not act on a whole namespace.
	if len(g.Targets) == 0 && g.Owner == nil {
		index(types.NamespacedName{Namespace: g.Namespace})
	}
}

// Generic returns an object that has no summary of its own, or nil. An owner reference
// does not say whether its kind is cluster-scoped, so it also looks outside the namespace.
func (inv *Inventory) Generic(ref workload.Ref) *workload.Generic {
	return cmp.Or(inv.genericByRef[ref], inv.genericByRef[withoutNamespace(ref)])
}

// Generics returns all the objects that have no summary of their own, sorted.
func (inv *Inventory) Generics() []*workload.Generic {
	return inv.genericsAt(slices.Collect(maps.Keys(inv.genericByRef)))
}

// ScalersNaming returns, sorted, the scalers that have a target of one of the names, in a namespace or
// in all. The name "" stands for the scalers there that have no target.
func (inv *Inventory) ScalersNaming(namespace string, names ...string) []*workload.Generic {
	var refs []workload.Ref
	for _, name := range names {
		refs = append(refs, inv.scalersByTarget[types.NamespacedName{Namespace: namespace, Name: name}]...)
		refs = append(refs, inv.scalersByTarget[types.NamespacedName{Name: name}]...)
	}
	return inv.genericsAt(refs)
}

// genericsAt returns the generics of some references, sorted and each once.
func (inv *Inventory) genericsAt(refs []workload.Ref) []*workload.Generic {
	slices.SortFunc(refs, workload.CompareRefs)
	var found []*workload.Generic
	for _, ref := range slices.Compact(refs) {
		found = append(found, inv.genericByRef[ref])
	}
	return found
}

// Define records what a CustomResourceDefinition says of its kind.
func (inv *Inventory) Define(definition workload.Definition) {
	if inv.definitions == nil {
		inv.definitions = map[workload.Ref]workload.Definition{}
	}
	inv.definitions[definition.Kind.Ref("", "")] = definition
}

// DefinitionOf returns what is known of the definition of an object's kind. It is zero if nothing is.
func (inv *Inventory) DefinitionOf(ref workload.Ref) workload.Definition {
	return inv.definitions[workload.Ref{Group: ref.Group, Kind: ref.Kind}]
}

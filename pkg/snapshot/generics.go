package snapshot

import (
	"errors"
	"fmt"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
)

// readsGenerics reports whether the options call for the objects that have no summary of their own.
// A name may then be that of any object which can run pods.
func (o *Options) readsGenerics() bool { return o.Depth.Topics()&details.Owners != 0 }

// mayBeGeneric reports whether a name that failed to match may be that of an object with no summary of its own.
func (p *picker) mayBeGeneric(name Name, err error) bool {
	if _, wasDiscovered := p.discovered[name]; err == nil || wasDiscovered {
		return false
	}
	// A custom kind may be called like a known one, as OpenKruise's StatefulSet is.
	return errors.Is(err, inventory.ErrNameNotFound) || !p.inv.Origin().Live && !p.knowsType(name)
}

// matchGeneric returns the object with no summary of its own that a name picks. If none has the name, it returns notFound.
func (p *picker) matchGeneric(name Name, notFound error) ([]workload.Ref, error) {
	var matches []workload.Ref
	for _, generic := range p.inv.Generics() {
		isNamed := generic.Name == name.Name && isIn(p.opts.namespaceOf(name), generic.Ref)
		if isNamed && workload.MayRunPods(generic.Ref) && p.isGenericOfType(generic, name.Type) {
			matches = append(matches, generic.Ref)
		}
	}
	// An operator often gives its name to all that it owns.
	tops := slices.DeleteFunc(slices.Clone(matches), func(ref workload.Ref) bool {
		return slices.ContainsFunc(matches, func(other workload.Ref) bool { return p.inv.IsOwnedBy(p.inv.MetaOf(ref), other) })
	})
	switch len(tops) {
	case 0:
		return nil, p.withNamesake(name, notFound)
	case 1:
		return tops, nil
	}
	return nil, ambiguous(name, tops)
}

// withNamesake adds to the error of a bare name that an object which runs no pods has that name, if one has.
func (p *picker) withNamesake(name Name, notFound error) error {
	for _, generic := range p.inv.Generics() {
		isNamesake := generic.Name == name.Name && isIn(p.opts.namespaceOf(name), generic.Ref) && workload.MayRunPods(generic.Ref)
		if isNamesake && name.Type == "" {
			return fmt.Errorf("%s runs no pods, so name it with its type if you mean it. Otherwise, %w",
				workload.QualifiedName(generic.Ref), notFound)
		}
	}
	return notFound
}

// isGenericOfType reports whether a word of the command line names the kind of an object. The empty word names
// any that runs pods. A monitor or a certificate is often called like a workload, and must not pass for one that is gone.
func (p *picker) isGenericOfType(generic *workload.Generic, word string) bool {
	ref := generic.Ref
	if word == "" {
		isMadeForPods := !workload.IsCustomGroup(ref.Group) || generic.TopLevelSize() != nil && len(generic.Targets) == 0
		_, leadsToWorkload := p.onlyTargetOf(generic)
		return isMadeForPods || leadsToWorkload || len(p.inv.PodsOwnedBy(ref)) > 0 || len(p.inv.WorkloadsOwnedBy(ref)) > 0
	}
	if defined := p.inv.DefinitionOf(ref).Kind; defined != nil {
		return defined.IsCalled(word)
	}
	for _, kind := range workload.PodOwnerKinds() {
		if kind.Matches(ref) {
			return kind.IsCalled(word)
		}
	}
	return mayBeCalled(ref, word)
}

// asWorkload makes a workload of a picked object that has no summary of its own, from the pods that it runs.
// It returns the reference to report on: the object's, or that of the one workload at which it only points.
func (p *picker) asWorkload(ref workload.Ref) workload.Ref {
	generic := p.inv.Generic(ref)
	summarized := p.inv.Workload(ref)
	isUnderReview := summarized != nil && summarized.Overlay != nil
	if generic == nil || generic.Ref != ref || isUnderReview {
		return ref
	}
	counts, wasAsked := p.scales[ref]
	if !wasAsked {
		counts = generic.CountsBy(p.inv.DefinitionOf(ref))
	}
	w := generic.AsWorkload(counts, nil)
	pods := p.inv.PodsOf(w)
	if target, pointsAtOne := p.onlyTargetOf(generic); pointsAtOne && len(pods) == 0 && len(p.inv.WorkloadsOwnedBy(ref)) == 0 {
		return target
	}
	p.inv.Put(generic.AsWorkload(counts, pods))
	return ref
}

// onlyTargetOf returns the workload that an object refers to, if there is just one and names are followed.
func (p *picker) onlyTargetOf(generic *workload.Generic) (target workload.Ref, isOnly bool) {
	if !p.opts.Internal.Follow {
		return workload.Ref{}, false
	}
	targets := p.inv.Refs(func(ref workload.Ref) bool {
		isWorkloadOrAutoscaler := p.inv.IsTopLevel(ref) || workload.HPAKind.Matches(ref) || workload.ScaledObjectKind.Matches(ref)
		return isWorkloadOrAutoscaler && generic.RefersTo(ref)
	})
	if len(targets) != 1 {
		return workload.Ref{}, false
	}
	behind := p.inv.WorkloadBehind(targets[0])
	return behind, p.inv.Workload(behind) != nil
}

package snapshot

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// matchFollowing returns the workloads that a name picks. The name of an autoscaler, a pod or an owned ReplicaSet
// picks the workload behind that object. A bare name is tried as an autoscaler's or a pod's only if no workload has
// it.
func (p *picker) matchFollowing(name Name, candidates []workload.Ref) ([]workload.Ref, error) {
	kind := workload.KindLeadingToWorkload(name.Type)
	if name.Name == "" && kind != nil {
		return nil, fmt.Errorf("name one of the %s, as in %s", kind.Resource, kind.Ref("", "NAME"))
	}
	matches, err := p.match(name, candidates)
	if name.Name == "" {
		return matches, err
	}
	isUnmatchedBareName := name.Type == "" && errors.Is(err, inventory.ErrNameNotFound)
	if kind != nil || isUnmatchedBareName {
		matches = p.autoscalersAndPodsNamed(name, kind)
	}
	if len(matches) == 0 {
		return nil, err
	}
	return p.onlyWorkloadBehind(name, matches)
}

// autoscalersAndPodsNamed returns the autoscalers and pods that have a name. If wanted is not nil, it returns only
// that kind.
func (p *picker) autoscalersAndPodsNamed(name Name, wanted *workload.Kind) []workload.Ref {
	namespace := p.opts.namespaceOf(name)
	return p.inv.Refs(func(ref workload.Ref) bool {
		if ref.Name != name.Name || !isIn(namespace, ref) {
			return false
		}
		kind := cmp.Or(wanted, workload.KindLeadingToWorkload(ref.Kind))
		return kind != nil && kind.Matches(ref)
	})
}

// onlyWorkloadBehind returns the workload that all of a name's matches lead to. It fails if they lead to several, or
// to none that was read. matches must not be empty.
func (p *picker) onlyWorkloadBehind(name Name, matches []workload.Ref) ([]workload.Ref, error) {
	behind := p.inv.WorkloadBehind(matches[0])
	for _, ref := range matches[1:] {
		if p.inv.WorkloadBehind(ref) != behind {
			return nil, ambiguous(name, matches)
		}
	}
	wasRead := p.inv.Workload(behind) != nil || p.inv.Generic(behind) != nil
	if !wasRead && !p.inv.IsTopLevel(behind) {
		return nil, p.whyNoWorkload(matches[0], behind)
	}
	return []workload.Ref{behind}, nil
}

// whyNoWorkload explains that what a named object leads to is no workload that was read.
func (p *picker) whyNoWorkload(named, behind workload.Ref) error {
	describe := p.inv.Origin().Command(named.Namespace, "describe", workload.Arg(named))
	switch {
	case named == behind:
		return fmt.Errorf("%s belongs to no workload; see: %s", named, describe)
	case p.inv.IsKnownMissing(behind) && !workload.PodKind.Matches(named):
		return fmt.Errorf("%s targets %s, which does not exist; see: %s", named, workload.QualifiedName(behind), describe)
	}
	return fmt.Errorf("%s belongs to %s, which has no replica count or could not be read; see: %s",
		named, workload.QualifiedName(behind), describe)
}

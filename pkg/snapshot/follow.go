package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// follow takes what a name matched among workloads, and goes on to the workload behind it.
// A bare name is tried as an autoscaler's or a pod's only if no workload has it.
func (p *picker) follow(name Name, matches []workload.Ref, err error) ([]workload.Ref, error) {
	kind := workload.KindLeadingToWorkload(name.Type)
	switch {
	case kind != nil && name.Name == "":
		return nil, fmt.Errorf("name one of the %s, as in %s", kind.Resource, kind.Ref("", "NAME"))
	case name.Name == "":
		return matches, err
	case kind != nil, name.Type == "" && errors.Is(err, ErrNotFound):
		namespace := cmp.Or(name.Namespace, p.opts.Namespace)
		matches = p.inv.Refs(func(ref workload.Ref) bool {
			found := workload.KindLeadingToWorkload(ref.Kind)
			return ref.Name == name.Name && cmp.Or(namespace, ref.Namespace) == ref.Namespace && found != nil && found.Matches(ref) && cmp.Or(kind, found) == found
		})
	}
	var behind []workload.Ref
	for _, ref := range matches {
		behind = append(behind, p.inv.WorkloadBehind(ref))
	}
	switch behind = slices.Compact(behind); {
	case len(behind) == 0:
		return nil, err
	case len(behind) > 1:
		return nil, ambiguous(name, matches)
	case p.inv.Workload(behind[0]) != nil || p.inv.IsTopLevel(behind[0]):
		return behind, nil
	}
	return nil, p.whyNoWorkload(matches[0], behind[0])
}

func (p *picker) whyNoWorkload(named, behind workload.Ref) error {
	describe := p.inv.Origin().Command(named.Namespace, "describe", workload.Arg(named))
	switch {
	case named == behind:
		return fmt.Errorf("%s belongs to no workload; see: %s", named, describe)
	case p.inv.IsKnownMissing(behind) && !workload.PodKind.Matches(named):
		return fmt.Errorf("%s targets %s, which does not exist; see: %s", named, workload.QualifiedName(behind), describe)
	}
	return fmt.Errorf("%s belongs to %s, which has no replica count or could not be read; see: %s", named, workload.QualifiedName(behind), describe)
}

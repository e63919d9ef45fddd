package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// picker matches options against what was read.
type picker struct {
	inv      *inventory.Inventory
	opts     *Options
	selector labels.Selector
	// discovered holds the outcome for names of kinds that had to be discovered.
	discovered map[Name]discovery
	// scales holds what the scale subresources of such objects say.
	scales map[workload.Ref]workload.Counts
}

// discovery is the object that a name of an unknown kind was read as, or the failure to read it.
type discovery struct {
	ref workload.Ref
	err error
}

// pick records in the inventory the workloads that the options ask for, and the names that match none.
func (p *picker) pick() {
	names := p.opts.Names
	if len(names) == 0 {
		// The empty name matches every workload.
		names = []Name{{}}
	}
	match := p.matcher()
	candidates := p.candidatesByName()
	var selected []workload.Ref
	var unmatched []error
	isPicked := map[workload.Ref]bool{}
	for _, name := range names {
		refs, err := match(name, candidates[name.Name])
		if p.mayBeGeneric(name, err) {
			refs, err = p.matchGeneric(name, err)
		}
		if errors.Is(err, inventory.ErrNameNotFound) {
			err = &inventory.MissingError{Type: name.Type, Name: name.Name, Err: err}
		}
		if err != nil {
			unmatched = append(unmatched, err)
		}
		for _, ref := range refs {
			if name.Name != "" {
				ref = p.asWorkload(ref)
			}
			if !isPicked[ref] && p.matchesSelector(ref) {
				isPicked[ref] = true
				selected = append(selected, ref)
			}
		}
	}
	p.inv.Select(selected, unmatched)
}

// matcher returns the function that matches a name among the candidates of that name.
func (p *picker) matcher() func(Name, []workload.Ref) ([]workload.Ref, error) {
	if p.opts.Internal.Follow {
		return p.matchFollowing
	}
	return p.match
}

// candidatesByName returns an index from a name to the objects that have it, across kinds and namespaces. The key ""
// holds all top-level workloads, for a Name that gives no name. If the options have no Names, the index has only that
// key.
func (p *picker) candidatesByName() map[string][]workload.Ref {
	topLevel := p.inv.TopLevel()
	candidates := map[string][]workload.Ref{"": topLevel}
	if len(p.opts.Names) == 0 {
		return candidates
	}
	others := p.inv.Refs(func(ref workload.Ref) bool {
		canBeNamed := p.inv.Workload(ref) != nil || workload.ServiceScaleKind.Matches(ref) || p.inv.Undecodable(ref) != nil
		return canBeNamed && !p.inv.IsTopLevel(ref)
	})
	for _, ref := range slices.Concat(topLevel, others) {
		candidates[ref.Name] = append(candidates[ref.Name], ref)
	}
	return candidates
}

// match returns the workloads that a name picks among the candidates of that name.
func (p *picker) match(name Name, candidates []workload.Ref) ([]workload.Ref, error) {
	if found, wasDiscovered := p.discovered[name]; wasDiscovered {
		if found.err != nil {
			return nil, found.err
		}
		return []workload.Ref{found.ref}, nil
	}
	namespace := p.opts.namespaceOf(name)
	var matches []workload.Ref
	for _, ref := range candidates {
		if isIn(namespace, ref) && p.isOfType(ref, name) {
			matches = append(matches, ref)
		}
	}
	switch {
	case name.Name == "":
		return matches, nil
	case len(matches) == 0:
		return nil, p.notFound(name, namespace)
	case len(matches) == 1:
		return p.workloadNamedBy(matches[0])
	case len(matches) == 2 && p.opts.Depth == DepthDrift && matches[0].Namespace == matches[1].Namespace:
		// Only Deployments and Rollouts match at this depth, so there is one of each.
		return slices.DeleteFunc(matches, p.isUnrelatedRollout), nil
	}
	return nil, ambiguous(name, matches)
}

// isIn reports whether an object is in a namespace. The empty one stands for all.
func isIn(namespace string, ref workload.Ref) bool {
	return namespace == "" || ref.Namespace == namespace
}

// workloadNamedBy returns the workload that a name's only match stands for: itself, or a ServiceScale's target.
func (p *picker) workloadNamedBy(ref workload.Ref) ([]workload.Ref, error) {
	if undecodable := p.inv.Undecodable(ref); undecodable != nil && !p.inv.IsTopLevel(ref) {
		return nil, fmt.Errorf("cannot decode %s: %w", ref, undecodable.Err)
	}
	if serviceScale, ok := p.inv.Get(ref).(*workload.ServiceScale); ok {
		return []workload.Ref{serviceScale.Target()}, nil
	}
	return []workload.Ref{ref}, nil
}

// isUnrelatedRollout reports whether ref is a Rollout that does not run the template of the Deployment
// of its name. A bare name picks both of a pair that belong together; any other Rollout must be named by its kind.
func (p *picker) isUnrelatedRollout(ref workload.Ref) bool {
	if !workload.Rollout.Matches(ref) {
		return false
	}
	rollout := p.inv.Workload(ref)
	return rollout == nil || rollout.TemplateFrom != ref.Name
}

// kindCalled returns the known kind that a word of the command line names, or nil.
func (p *picker) kindCalled(word string) *workload.Kind {
	if kind := workload.KindLeadingToWorkload(word); kind != nil && p.opts.Internal.Follow {
		return kind
	}
	return workload.KindCalled(word)
}

// isOfType reports whether an object fits the Type of a name.
func (p *picker) isOfType(ref workload.Ref, name Name) bool {
	kind := workload.KindCalled(name.Type)
	switch {
	case name.Type == "" && p.opts.Depth == DepthDrift:
		return workload.MayDrift(ref)
	case name.Type == "":
		return workload.IsKnownWorkloadKind(ref) || p.inv.IsTopLevel(ref)
	case kind == workload.ServiceScaleKind && name.Name == "":
		return p.inv.ServiceScale(ref) != nil
	case kind != nil:
		return kind.Matches(ref)
	}
	return mayBeCalled(ref, name.Type)
}

// mayBeCalled reports whether a word names an object's kind, or a likely plural of that. Files have no discovery.
func mayBeCalled(ref workload.Ref, word string) bool {
	singular := strings.ToLower(ref.Kind)
	plurals := []string{singular + "s", singular + "es", strings.TrimSuffix(singular, "y") + "ies"}
	guessed := workload.Kind{Group: ref.Group, Name: ref.Kind, ShortNames: plurals}
	return guessed.IsCalled(word)
}

// matchesSelector reports whether a workload's labels match the selector. If the workload could not be read, its
// ServiceScale's labels stand in for them.
func (p *picker) matchesSelector(ref workload.Ref) bool {
	if w := p.inv.Workload(ref); w != nil {
		return p.selector.Matches(w.Labels)
	}
	if p.selector.Empty() {
		return true
	}
	serviceScale := p.inv.ServiceScale(ref)
	isUnread := !p.inv.WasListed(workload.KindOf(ref)) || p.inv.Undecodable(ref) != nil
	return isUnread && serviceScale != nil && p.selector.Matches(serviceScale.Labels)
}

// notFound returns the error for a name with no match. The error wraps ErrNameNotFound, unless the kind could not be
// listed and so the object may exist.
func (p *picker) notFound(name Name, namespace string) error {
	origin := p.inv.Origin()
	what := p.describeName(name)
	if kind := p.kindCalled(name.Type); kind != nil && origin.Live && !p.inv.WasListed(kind) {
		if why, isUnread := p.inv.WhyUnread(kind); isUnread {
			return fmt.Errorf("cannot read %s: %s", what, why)
		}
	}
	if !origin.Live && !p.knowsType(name) {
		const format = `%s/%s is not a workload in the files: they hold no %[1]s with a replica count. ` +
			`Run "get" on them to list the workloads`
		return fmt.Errorf(format, name.Type, name.Name)
	}
	where := "any namespace"
	list := origin.Command("", "servicescale", "get", "-A")
	if namespace != "" {
		where = "namespace " + namespace
		list = origin.Command(namespace, "servicescale", "get")
	}
	if !origin.Live {
		return fmt.Errorf("%s %w in %s of the files; \"get\" with the same files lists what they hold",
			what, inventory.ErrNameNotFound, where)
	}
	return fmt.Errorf("%s %w in %s; list what is there with: %s", what, inventory.ErrNameNotFound, where, list)
}

// knowsType reports whether a name has no Type, one that the plugin knows, or that of a workload which was read.
func (p *picker) knowsType(name Name) bool {
	if name.Type == "" || p.kindCalled(name.Type) != nil {
		return true
	}
	return len(p.inv.Refs(func(ref workload.Ref) bool { return p.inv.Workload(ref) != nil && p.isOfType(ref, name) })) > 0
}

// describeName returns TYPE/NAME if the kind is known, and else the name as it was given.
func (p *picker) describeName(name Name) string {
	kind := p.kindCalled(name.Type)
	if kind == nil && p.opts.Depth == DepthDrift {
		kind = workload.Deployment
	}
	if kind == nil {
		return fmt.Sprintf("%s %q", cmp.Or(name.Type, "workload"), name.Name)
	}
	return kind.Ref("", name.Name).String()
}

// ambiguous returns the error for a name with several matches, which it lists as they can be typed.
func ambiguous(name Name, matches []workload.Ref) error {
	spansNamespaces := slices.ContainsFunc(matches, func(ref workload.Ref) bool { return ref.Namespace != matches[0].Namespace })
	choices := make([]string, len(matches))
	for i, ref := range matches {
		choices[i] = ref.String()
		if spansNamespaces {
			choices[i] += " -n " + ref.Namespace
		}
	}
	return fmt.Errorf("%q matches %s; name one of them", name.Name, text.Few(choices))
}

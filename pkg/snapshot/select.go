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

// ErrNotFound is wrapped by the errors of Unmatched for names that match nothing.
var ErrNotFound = errors.New("not found")

// picker matches options against what was read.
type picker struct {
	inv      *inventory.Inventory
	opts     *Options
	selector labels.Selector
	// resolved holds the outcome for names of kinds that had to be discovered.
	resolved map[Name]resolution
}

type resolution struct {
	ref workload.Ref
	err error
}

func (p *picker) pick() {
	names := p.opts.Names
	if len(names) == 0 {
		names = []Name{{}}
	}
	candidates := p.candidatesByName()
	var selected []workload.Ref
	var unmatched []error
	picked := map[workload.Ref]bool{}
	for _, name := range names {
		refs, err := p.match(name, candidates[name.Name])
		if p.opts.Internal.Follow {
			refs, err = p.follow(name, refs, err)
		}
		if errors.Is(err, ErrNotFound) {
			err = &inventory.MissingError{Type: name.Type, Name: name.Name, Err: err}
		}
		if err != nil {
			unmatched = append(unmatched, err)
		}
		for _, ref := range refs {
			if !picked[ref] && p.hasLabels(ref) {
				picked[ref] = true
				selected = append(selected, ref)
			}
		}
	}
	p.inv.Select(selected, unmatched)
}

// candidatesByName lists the rows under the empty name and, if any name is
// asked for, everything that can be named under its own.
func (p *picker) candidatesByName() map[string][]workload.Ref {
	rows := p.inv.TopLevel()
	candidates := map[string][]workload.Ref{"": rows}
	if len(p.opts.Names) == 0 {
		return candidates
	}
	others := p.inv.Refs(func(ref workload.Ref) bool {
		return (p.inv.Workload(ref) != nil || workload.ServiceScaleKind.Matches(ref) || p.inv.Undecodable(ref) != nil) && !p.inv.IsTopLevel(ref)
	})
	for _, ref := range slices.Concat(rows, others) {
		candidates[ref.Name] = append(candidates[ref.Name], ref)
	}
	return candidates
}

func (p *picker) match(name Name, candidates []workload.Ref) ([]workload.Ref, error) {
	if r, ok := p.resolved[name]; ok {
		if r.err != nil {
			return nil, r.err
		}
		return []workload.Ref{r.ref}, nil
	}
	namespace := cmp.Or(name.Namespace, p.opts.Namespace)
	var matches []workload.Ref
	for _, ref := range candidates {
		if (namespace == "" || ref.Namespace == namespace) && p.isOfType(ref, name) {
			matches = append(matches, ref)
		}
	}
	switch {
	case name.Name == "":
		return matches, nil
	case len(matches) == 0:
		return nil, p.notFound(name, namespace)
	case len(matches) == 2 && p.opts.Depth == DepthDrift && matches[0].Namespace == matches[1].Namespace:
		// A Rollout is often named after the Deployment whose template it runs. Any other must be named by its kind.
		return slices.DeleteFunc(matches, func(ref workload.Ref) bool {
			w := p.inv.Workload(ref)
			return workload.Rollout.Matches(ref) && (w == nil || w.TemplateFrom != ref.Name)
		}), nil
	case len(matches) > 1:
		return nil, ambiguous(name, matches)
	}
	if bad := p.inv.Undecodable(matches[0]); bad != nil && !p.inv.IsTopLevel(bad.Ref) {
		return nil, fmt.Errorf("cannot decode %s: %w", bad.Ref, bad.Err)
	}
	if serviceScale, ok := p.inv.Get(matches[0]).(*workload.ServiceScale); ok {
		matches[0] = serviceScale.Target()
	}
	return matches, nil
}

func (p *picker) kindCalled(word string) *workload.Kind {
	if kind := workload.KindLeadingToWorkload(word); kind != nil && p.opts.Internal.Follow {
		return kind
	}
	return workload.KindCalled(word)
}

func (p *picker) isOfType(ref workload.Ref, name Name) bool {
	kind := workload.KindCalled(name.Type)
	switch {
	case p.opts.Depth == DepthDrift && name.Type == "":
		return workload.MayDrift(ref)
	case name.Type == "":
		return workload.IsListed(ref) || p.inv.IsTopLevel(ref)
	case kind == workload.ServiceScaleKind && name.Name == "":
		return p.inv.ServiceScale(ref) != nil
	case kind != nil:
		return kind.Matches(ref)
	}
	// Files have no discovery, so the plural is a guess.
	guessed := workload.Kind{Group: ref.Group, Name: ref.Kind, Resource: strings.ToLower(ref.Kind) + "s"}
	return guessed.IsCalled(name.Type)
}

// hasLabels goes by a ServiceScale's labels only if its target could not be read.
func (p *picker) hasLabels(ref workload.Ref) bool {
	if w := p.inv.Workload(ref); w != nil {
		return p.selector.Matches(w.Labels)
	}
	serviceScale, unread := p.inv.ServiceScale(ref), !p.inv.WasListed(workload.KindOf(ref)) || p.inv.Undecodable(ref) != nil
	return p.selector.Empty() || serviceScale != nil && unread && p.selector.Matches(serviceScale.Labels)
}

func (p *picker) notFound(name Name, namespace string) error {
	what := fmt.Sprintf("%s %q", cmp.Or(name.Type, "workload"), name.Name)
	kind := p.kindCalled(name.Type)
	if kind != nil {
		what = kind.Ref(namespace, name.Name).String()
		if why, unread := p.inv.WhyUnread(kind); unread && p.inv.Origin().Live && !p.inv.WasListed(kind) {
			return fmt.Errorf("cannot read %s: %s", what, why)
		}
	} else if p.opts.Depth == DepthDrift {
		what = workload.Deployment.Ref(namespace, name.Name).String()
	}
	where, next := "any namespace", p.inv.Origin().Command("", "servicescale", "get", "-A")
	if namespace != "" {
		where, next = "namespace "+namespace, p.inv.Origin().Command(namespace, "servicescale", "get")
	}
	if !p.inv.Origin().Live {
		return fmt.Errorf("%s %w in %s of the files; \"get\" with the same files lists what they hold", what, ErrNotFound, where)
	}
	return fmt.Errorf("%s %w in %s; list what is there with: %s", what, ErrNotFound, where, next)
}

func ambiguous(name Name, matches []workload.Ref) error {
	oneNamespace := !slices.ContainsFunc(matches, func(ref workload.Ref) bool { return ref.Namespace != matches[0].Namespace })
	choices := make([]string, len(matches))
	for i, ref := range matches {
		if choices[i] = ref.String(); !oneNamespace {
			choices[i] += " -n " + ref.Namespace
		}
	}
	return fmt.Errorf("%q matches %s; name one of them", name.Name, text.Few(choices))
}

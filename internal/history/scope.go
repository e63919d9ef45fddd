package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// scope is which of a cluster's workloads are watched.
type scope struct {
	// namespaces is sorted. An empty one stands for all.
	namespaces []string
	selector   labels.Selector
	// With none of these, every workload is in scope.
	named map[workload.Ref]bool
	kinds []*workload.Kind
	// gone are names that match nothing now.
	gone []snapshot.Name
}

// newScope has the kinds that are asked for whole, and no names yet.
func newScope(opts snapshot.Options) (s scope, names []snapshot.Name, err error) {
	s = scope{namespaces: []string{opts.Namespace}, named: map[workload.Ref]bool{}}
	if s.selector, err = labels.Parse(opts.Selector); err != nil {
		return s, nil, fmt.Errorf("%q is not a label selector: %w", opts.Selector, err)
	}
	for _, name := range opts.Names {
		if kind := workload.KindCalled(name.Type); name.Name == "" && kind != nil {
			s.kinds = append(s.kinds, kind)
		} else {
			names = append(names, name)
		}
	}
	if len(names) > 0 && len(s.kinds) == 0 {
		s.namespaces = nil
	}
	return s, names, nil
}

func (s *scope) addNamespace(namespace string) {
	s.namespaces = slices.Compact(slices.Sorted(slices.Values(append(s.namespaces, namespace))))
}

func (s *scope) addSelection(inv *inventory.Inventory) {
	for _, ref := range inv.Workloads() {
		s.named[ref] = true
		s.addNamespace(ref.Namespace)
	}
}

// resolveScope looks up names as every other command does.
func resolveScope(ctx context.Context, c *cluster.Client, opts snapshot.Options) (scope, error) {
	s, names, err := newScope(opts)
	if err != nil || len(names) == 0 {
		return s, err
	}
	opts.Names, opts.Selector, opts.Depth, opts.Internal.Follow = names, "", details.DepthCounts, true
	snap, err := snapshot.Load(ctx, c, opts)
	if err != nil {
		return s, err
	} else if unmatched := snap.Unmatched(); len(unmatched) > 0 {
		return s, errors.Join(unmatched...)
	}
	inv := snap
	for _, ref := range inv.Workloads() {
		if !inv.IsTopLevel(ref) {
			return s, fmt.Errorf("%s cannot be watched, since \"get\" would not list it; try: %s", ref, inv.Origin().PluginCommand("explain", ref))
		}
	}
	s.addSelection(inv)
	return s, nil
}

// scopeOf is for a snapshot that was loaded with these options. A name that it lacks may be that of a deleted workload.
func scopeOf(inv *inventory.Inventory, opts snapshot.Options) (scope, error) {
	if _, fellBack := inv.WhyUnread(&workload.Kind{Resource: "namespaces"}); fellBack {
		opts.Namespace = opts.Internal.FallbackNamespace
	}
	s, names, err := newScope(opts)
	if err != nil || len(names) == 0 {
		return s, err
	}
	s.addSelection(inv)
	for _, name := range names {
		if slices.ContainsFunc(inv.Unmatched(), func(err error) bool { return isMissing(err, name) }) {
			name.Namespace = cmp.Or(name.Namespace, opts.Namespace)
			s.gone = append(s.gone, name)
			s.addNamespace(name.Namespace)
		}
	}
	return s, nil
}

func isMissing(err error, name snapshot.Name) bool {
	missing, ok := errors.AsType[*inventory.MissingError](err)
	return ok && missing.Name == name.Name && missing.Type == name.Type
}

func scopeOfSelection(inv *inventory.Inventory) scope {
	s := scope{selector: labels.Everything(), named: map[workload.Ref]bool{}}
	s.addSelection(inv)
	return s
}

func (s *scope) isNamed() bool { return len(s.named)+len(s.gone) > 0 && len(s.kinds) == 0 }

// isCalled matches a name without a cluster.
func isCalled(ref workload.Ref, name snapshot.Name) bool {
	kind := workload.KindOf(ref)
	return cmp.Or(name.Name, ref.Name) == ref.Name && cmp.Or(name.Namespace, ref.Namespace) == ref.Namespace && (name.Type == "" || kind != nil && kind.IsCalled(name.Type))
}

func (s *scope) selects(inv *inventory.Inventory, ref workload.Ref) bool {
	isOfKind := func(kind *workload.Kind) bool {
		return kind.Matches(ref) || kind == workload.ServiceScaleKind && inv.ServiceScale(ref) != nil
	}
	wasCalled := slices.ContainsFunc(s.gone, func(name snapshot.Name) bool { return isCalled(ref, name) })
	if len(s.named)+len(s.kinds)+len(s.gone) > 0 && !s.named[ref] && !wasCalled && !slices.ContainsFunc(s.kinds, isOfKind) {
		return false
	}
	w := inv.Workload(ref)
	return s.selector.Empty() || w != nil && s.selector.Matches(w.Labels)
}

// queries do not filter by label: a workload outside the scope can overlap one inside it.
func queries(namespaces []string) (all []cluster.Query) {
	for _, namespace := range namespaces {
		all = append(all, cluster.Query{Namespace: namespace}.For(slices.Concat(workload.Kinds(), workload.RelatedKinds())...)...)
		for _, kind := range workload.Kinds() {
			if kind.FailsInEvents {
				all = append(all, cluster.FailedCreates(kind, namespace))
			}
		}
	}
	return all
}

package history

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// scope is which of a cluster's workloads are watched.
type scope struct {
	// namespaces is sorted. An empty one stands for all.
	namespaces []string
	selector   labels.Selector
	// With neither named nor kinds, every workload is in scope.
	named map[workload.Ref]bool
	kinds []*workload.Kind
}

// resolveScope looks up names as every other command does.
func resolveScope(ctx context.Context, c *snapshot.Cluster, opts snapshot.Options) (scope, error) {
	selector, err := labels.Parse(opts.Selector)
	if err != nil {
		return scope{}, fmt.Errorf("%q is not a label selector: %w", opts.Selector, err)
	}
	s := scope{namespaces: []string{opts.Namespace}, selector: selector, named: map[workload.Ref]bool{}}
	opts.Selector, opts.Depth, opts.Follow = "", snapshot.DepthCounts, true
	opts.Names = slices.DeleteFunc(slices.Clone(opts.Names), func(name snapshot.Name) bool {
		kind := workload.KindCalled(name.Type)
		if name.Name == "" && kind != nil {
			s.kinds = append(s.kinds, kind)
		}
		return name.Name == "" && kind != nil
	})
	if len(opts.Names) == 0 {
		return s, nil
	}
	snap, err := snapshot.Load(ctx, c, opts)
	if err != nil {
		return s, err
	} else if unmatched := snap.Unmatched(); len(unmatched) > 0 {
		return s, errors.Join(unmatched...)
	}
	inv := open(snap)
	if len(s.kinds) == 0 {
		s.namespaces = nil
	}
	for _, ref := range inv.Selected() {
		if !inv.IsTopLevel(ref) {
			return s, fmt.Errorf("%s cannot be watched, since \"get\" would not list it; try: %s", ref, inv.Origin().PluginCommand("explain", ref))
		}
		s.named[ref] = true
		s.namespaces = append(s.namespaces, ref.Namespace)
	}
	slices.Sort(s.namespaces)
	s.namespaces = slices.Compact(s.namespaces)
	return s, nil
}

func (s *scope) selects(inv *inventory.Inventory, ref workload.Ref) bool {
	isOfKind := func(kind *workload.Kind) bool {
		return kind.Matches(ref) || kind == workload.ServiceScaleKind && inv.ServiceScale(ref) != nil
	}
	if len(s.named)+len(s.kinds) > 0 && !s.named[ref] && !slices.ContainsFunc(s.kinds, isOfKind) {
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

// Package scope says which of a cluster's workloads a watch or a history covers. A snapshot's
// selection is fixed, but a scope also covers workloads that come later or have been deleted.
package scope

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Scope is a set of workloads. With no names and no kinds, it has every workload that its selector matches.
type Scope struct {
	// Namespaces are those to read, sorted. An empty name stands for all.
	Namespaces []string
	// Missing are the names that match nothing now, which may be those of deleted workloads.
	Missing []snapshot.Name

	selector labels.Selector
	named    sets.Set[workload.Ref]
	// kinds are those that were asked for whole.
	kinds []*workload.Kind
}

// Resolve returns the scope of a watch. It looks up names as every other command does,
// and fails if one matches nothing.
func Resolve(ctx context.Context, client *cluster.Client, opts snapshot.Options) (Scope, error) {
	s, names, err := withoutNames(opts)
	if err != nil || len(names) == 0 {
		return s, err
	}
	opts.Names = names
	opts.Selector = ""
	opts.Depth = details.DepthCounts
	opts.Internal.Follow = true
	snap, err := snapshot.Load(ctx, client, opts)
	if err != nil {
		return s, err
	}
	if err := checkWatchable(snap); err != nil {
		return s, err
	}
	s.addSelection(snap)
	return s, nil
}

// checkWatchable fails unless each name has matched a workload that "get" lists.
func checkWatchable(snap *inventory.Inventory) error {
	if unmatched := snap.Unmatched(); len(unmatched) > 0 {
		return errors.Join(unmatched...)
	}
	for _, ref := range snap.Workloads() {
		if !snap.IsTopLevel(ref) {
			explain := snap.Origin().PluginCommand("explain", ref)
			return fmt.Errorf("%s cannot be watched, since \"get\" would not list it; try: %s", ref, explain)
		}
	}
	return nil
}

// OfSnapshot returns the scope of the options that a snapshot was loaded with. Names that were not found go in Missing.
func OfSnapshot(snap *inventory.Inventory, opts snapshot.Options) (Scope, error) {
	if fellBackToOneNamespace(snap) {
		opts.Namespace = opts.Internal.FallbackNamespace
	}
	s, names, err := withoutNames(opts)
	if err != nil || len(names) == 0 {
		return s, err
	}
	s.addSelection(snap)
	for _, name := range names {
		isMissing := slices.ContainsFunc(snap.Unmatched(), func(err error) bool { return IsNotFound(err, name) })
		if isMissing {
			name.Namespace = cmp.Or(name.Namespace, opts.Namespace)
			s.Missing = append(s.Missing, name)
			s.addNamespace(name.Namespace)
		}
	}
	return s, nil
}

func fellBackToOneNamespace(snap *inventory.Inventory) bool {
	return slices.ContainsFunc(snap.Unread(), func(gap inventory.Unread) bool { return gap.Resource == inventory.NamespacesGap })
}

// OfSelection returns a scope of just the workloads that a snapshot has selected.
func OfSelection(snap *inventory.Inventory) Scope {
	s := Scope{selector: labels.Everything(), named: sets.New[workload.Ref]()}
	s.addSelection(snap)
	return s
}

// withoutNames returns the scope of the selector and the whole kinds in opts, and the names that are left to look up.
func withoutNames(opts snapshot.Options) (s Scope, names []snapshot.Name, err error) {
	selector, err := labels.Parse(opts.Selector)
	if err != nil {
		return Scope{}, nil, fmt.Errorf("%q is not a label selector: %w", opts.Selector, err)
	}
	s = Scope{selector: selector, named: sets.New[workload.Ref]()}
	for _, name := range opts.Names {
		kind := workload.KindCalled(name.Type)
		if kind != nil && name.Name == "" {
			s.kinds = append(s.kinds, kind)
		} else {
			names = append(names, name)
		}
	}
	hasOnlyNames := len(names) > 0 && len(s.kinds) == 0
	if !hasOnlyNames {
		s.addNamespace(opts.Namespace)
	}
	return s, names, nil
}

func (s *Scope) addSelection(snap *inventory.Inventory) {
	for _, ref := range snap.Workloads() {
		s.named.Insert(ref)
		s.addNamespace(ref.Namespace)
	}
}

func (s *Scope) addNamespace(namespace string) {
	if i, found := slices.BinarySearch(s.Namespaces, namespace); !found {
		s.Namespaces = slices.Insert(s.Namespaces, i, namespace)
	}
}

// NameCount returns how many workloads were asked for by name.
func (s *Scope) NameCount() int { return len(s.named) + len(s.Missing) }

// HasOnlyNames reports whether every workload in scope was asked for by name.
func (s *Scope) HasOnlyNames() bool { return s.NameCount() > 0 && len(s.kinds) == 0 }

// Selects reports whether a workload of an inventory is in scope.
func (s *Scope) Selects(inv *inventory.Inventory, ref workload.Ref) bool {
	if !s.hasNameOrKind(inv, ref) {
		return false
	}
	if s.selector.Empty() {
		return true
	}
	w := inv.Workload(ref)
	return w != nil && s.selector.Matches(w.Labels)
}

// hasNameOrKind reports whether a workload was asked for by its name or its kind. If no name
// and no kind was given, it is true of every workload.
func (s *Scope) hasNameOrKind(inv *inventory.Inventory, ref workload.Ref) bool {
	hasAll := s.NameCount() == 0 && len(s.kinds) == 0
	if hasAll || s.named.Has(ref) || s.HasMissingName(ref) {
		return true
	}
	return slices.ContainsFunc(s.kinds, func(kind *workload.Kind) bool {
		asksForAdopted := kind == workload.ServiceScaleKind
		return kind.Matches(ref) || asksForAdopted && inv.ServiceScale(ref) != nil
	})
}

// HasMissingName reports whether a workload has one of the names that match nothing now.
func (s *Scope) HasMissingName(ref workload.Ref) bool {
	return slices.ContainsFunc(s.Missing, func(name snapshot.Name) bool { return IsCalled(ref, name) })
}

// IsCalled reports whether a name of the command line matches an object, without asking a cluster.
// An empty part of the name matches anything.
func IsCalled(ref workload.Ref, name snapshot.Name) bool {
	hasName := name.Name == "" || name.Name == ref.Name
	hasNamespace := name.Namespace == "" || name.Namespace == ref.Namespace
	if !hasName || !hasNamespace {
		return false
	}
	if name.Type == "" {
		return true
	}
	kind := workload.KindOf(ref)
	return kind != nil && kind.IsCalled(name.Type)
}

// IsNotFound reports whether one of a snapshot's Unmatched errors says that a name was not found.
func IsNotFound(err error, name snapshot.Name) bool {
	missing, isMissing := errors.AsType[*inventory.MissingError](err)
	return isMissing && missing.Name == name.Name && missing.Type == name.Type
}

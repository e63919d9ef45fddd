package snapshot

import (
	"context"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

// readNamedOfOtherKinds reads the named objects whose kinds the first round does not list, and records each outcome
// in l.discovered.
func (l *loader) readNamedOfOtherKinds(ctx context.Context) error {
	for _, name := range l.opts.Names {
		if name.Type == "" || l.kindCalled(name.Type) != nil {
			continue
		}
		ref, err := l.readOtherKind(ctx, name)
		if cluster.IsClusterWide(err) {
			return err
		}
		l.discovered[name] = discovery{ref: ref, err: err}
	}
	return nil
}

// readOtherKind discovers the kind of a name, and adds that one object to the inventory.
func (l *loader) readOtherKind(ctx context.Context, name Name) (workload.Ref, error) {
	kind, err := l.client.DiscoverType(name.Type)
	if err != nil {
		return workload.Ref{}, err
	}
	if kind.ClusterScoped {
		return workload.Ref{}, clusterScopedError(l.inv.Origin(), kind.Ref("", name.Name))
	}
	namespace := l.opts.namespaceOf(name)
	if name.Name == "" || namespace == "" {
		return workload.Ref{}, errors.New(kind.Resource + " are read one at a time: give TYPE/NAME and a namespace")
	}
	ref := kind.Ref(namespace, name.Name)
	err = l.getOtherKind(ctx, kind, ref)
	switch {
	case apierrors.IsNotFound(err):
		return ref, l.notFound(name, namespace)
	case errors.Is(err, inventory.ErrNotWorkload):
		return ref, unscalableError(l.inv.Origin(), ref)
	}
	return ref, err
}

// getOtherKind reads an object as a Generic if the options call for those, and otherwise through its scale subresource.
func (l *loader) getOtherKind(ctx context.Context, kind *workload.Kind, ref workload.Ref) error {
	if l.generics == nil || !workload.MayRunPods(ref) {
		w, err := l.client.GetScalable(ctx, kind, ref.Namespace, ref.Name)
		if err == nil {
			l.inv.Put(w)
		}
		return err
	}
	generic, scale, err := l.client.GetGeneric(ctx, kind, ref.Namespace, ref.Name)
	if err != nil {
		return err
	}
	l.inv.Put(generic)
	l.scales[ref] = scale.Counts
	if scale.Err != nil {
		l.inv.AddUnread(inventory.ScaleGap, inventory.DescribeFailure(scale.Err))
	}
	return nil
}

// readAroundGenerics lists all that may own or be a pod in the namespaces of the names that may be a Generic's.
// No selector finds the pods of such an object.
func (l *loader) readAroundGenerics(ctx context.Context) error {
	namespaces := l.namespacesOfGenerics()
	if len(namespaces) == 0 {
		return nil
	}
	var queries []cluster.Query
	for _, namespace := range namespaces {
		queries = append(queries, cluster.Query{Namespace: namespace}.For(workload.PodKind, workload.ReplicaSet)...)
	}
	var err error
	parallel.Do(
		func() { err = mirror.New(l.client, l.inv, queries...).List(ctx) },
		func() {
			l.generics.ReadAll(ctx, details.Scope{Namespaces: namespaces, Kinds: workload.PodOwnerKinds()})
		},
	)
	l.generics.AddTo(l.inv)
	return err
}

// namespacesOfGenerics returns, sorted, the namespaces of the Generics that names have led to, and of the names that
// may yet: bare ones that match nothing, and those of pods that no known workload runs.
func (l *loader) namespacesOfGenerics() []string {
	if l.generics == nil {
		return nil
	}
	namespaces := sets.New[string]()
	for ref := range l.scales {
		namespaces.Insert(ref.Namespace)
	}
	candidates := l.candidatesByName()
	for _, name := range l.opts.Names {
		mayBePod := name.Type == "" || workload.PodKind.IsCalled(name.Type)
		if _, err := l.matcher()(name, candidates[name.Name]); err != nil && mayBePod {
			namespaces.Insert(l.opts.namespaceOf(name))
		}
	}
	// All the pods of a cluster are too many to list for a name that may be a slip.
	return sets.List(namespaces.Delete(""))
}

// readTargetsOfOtherKinds reads what the named autoscalers scale, where that is not a listed kind.
func (l *loader) readTargetsOfOtherKinds(ctx context.Context) {
	named := l.inv.Subset(l.inv.Refs(l.isNamedAutoscalerOrPod)...)
	for autoscaler := range inventory.Each[*workload.Autoscaler](named) {
		target := autoscaler.Target
		if workload.KindOf(target) != nil {
			continue
		}
		qualifiedKind := strings.TrimSuffix(target.Kind+"."+target.Group, ".")
		// A target that cannot be read is reported when the autoscaler is picked.
		_, _ = l.readOtherKind(ctx, Name{Type: qualifiedKind, Name: target.Name, Namespace: autoscaler.Namespace})
	}
}

func (l *loader) isNamedAutoscalerOrPod(ref workload.Ref) bool {
	return slices.ContainsFunc(l.opts.Names, func(name Name) bool {
		kind := workload.KindLeadingToWorkload(name.Type)
		return name.Name == ref.Name && kind != nil && kind.Matches(ref)
	})
}

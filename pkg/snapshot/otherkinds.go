package snapshot

import (
	"context"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// readNamedOfOtherKinds reads the named objects whose kinds the first round does not list, and records each outcome
// in l.discovered.
func (l *loader) readNamedOfOtherKinds(ctx context.Context) error {
	for _, name := range l.opts.Names {
		if name.Type == "" || l.kindCalled(name.Type) != nil {
			continue
		}
		w, err := l.readOtherKind(ctx, name)
		switch {
		case cluster.IsClusterWide(err):
			return err
		case err != nil:
			l.discovered[name] = discovery{err: err}
		default:
			l.inv.Put(w)
			l.discovered[name] = discovery{ref: w.Ref}
		}
	}
	return nil
}

// readOtherKind discovers the kind of a name, and reads that one object with its scale.
func (l *loader) readOtherKind(ctx context.Context, name Name) (*workload.Workload, error) {
	kind, err := l.client.DiscoverType(name.Type)
	if err != nil {
		return nil, err
	}
	if kind.ClusterScoped {
		return nil, clusterScopedError(l.inv.Origin(), kind.Ref("", name.Name))
	}
	namespace := l.opts.namespaceOf(name)
	if name.Name == "" || namespace == "" {
		return nil, errors.New(kind.Resource + " are read one at a time: give TYPE/NAME and a namespace")
	}
	w, err := l.client.GetScalable(ctx, kind, namespace, name.Name)
	switch {
	case apierrors.IsNotFound(err):
		return nil, l.notFound(name, namespace)
	case errors.Is(err, inventory.ErrNotWorkload):
		return nil, unscalableError(l.inv.Origin(), kind.Ref(namespace, name.Name))
	}
	return w, err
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
		if w, err := l.readOtherKind(ctx, Name{Type: qualifiedKind, Name: target.Name, Namespace: autoscaler.Namespace}); err == nil {
			l.inv.Put(w)
		}
	}
}

func (l *loader) isNamedAutoscalerOrPod(ref workload.Ref) bool {
	return slices.ContainsFunc(l.opts.Names, func(name Name) bool {
		kind := workload.KindLeadingToWorkload(name.Type)
		return name.Name == ref.Name && kind != nil && kind.Matches(ref)
	})
}

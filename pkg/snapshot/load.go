package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

// Load reads a cluster, with one paged list for each kind. A kind that cannot be
// read is listed in Unread; it is an error only if the cluster does not answer
// or nothing useful could be read.
func Load(ctx context.Context, c *Cluster, opts Options) (*Snapshot, error) {
	selector, err := opts.selector()
	if err != nil {
		return nil, err
	}
	client := c
	l := &loader{client: client, picker: picker{
		inv: inventory.New(client.Origin(), client.Now()), opts: &opts, selector: selector, resolved: map[Name]resolution{},
	}}
	m := mirror.New(client, l.inv, l.lists()...)
	if err := m.List(ctx); err != nil {
		return nil, err
	}
	l.inv.SetNow(client.Now())
	switch err := m.Err(workload.Deployment); {
	case apierrors.IsForbidden(err) && opts.Namespace == "" && opts.Internal.FallbackNamespace != "":
		return loadFallback(ctx, c, opts)
	case err != nil && opts.Depth == DepthDrift && opts.mayName(workload.Deployment):
		return nil, fmt.Errorf("cannot list deployments: %w", err)
	}
	if err := m.CheckUseful(); err != nil {
		return nil, err
	}
	if err := l.resolveOtherKinds(ctx); err != nil {
		return nil, err
	}
	if opts.Internal.Follow {
		l.readTargetsOfOtherKinds(ctx)
	}
	l.pick()
	if err := l.readFollowUps(ctx); err != nil {
		return nil, err
	}
	return l.inv, nil
}

func loadFallback(ctx context.Context, c *Cluster, opts Options) (*Snapshot, error) {
	opts.Namespace = opts.Internal.FallbackNamespace
	s, err := Load(ctx, c, opts)
	if err != nil {
		return nil, fmt.Errorf("you may not list all namespaces, so name one with -n: %w", err)
	}
	s.AddUnread("namespaces", "you may not list all namespaces, so only "+opts.Namespace+" was read")
	return s, nil
}

type loader struct {
	client *cluster.Client
	picker
}

// maxNamed is where one list of all ReplicaSets beats a list for each workload.
const maxNamed = 8

// readsReplicaSetsLater reports whether owned ReplicaSets, which are most of a
// namespace, are left out of the first round and read for each workload.
func (l *loader) readsReplicaSetsLater() bool {
	return l.opts.namesOnly() && len(l.opts.Names) <= maxNamed && !slices.ContainsFunc(l.opts.Names, func(name Name) bool {
		return workload.ReplicaSet.IsCalled(name.Type)
	})
}

func (l *loader) namespaces() []string {
	namespaces := []string{l.opts.Namespace}
	if len(l.opts.Names) > 0 {
		namespaces = nil
	}
	for _, name := range l.opts.Names {
		namespaces = append(namespaces, cmp.Or(name.Namespace, l.opts.Namespace))
	}
	if slices.Contains(namespaces, "") {
		return []string{""}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

// lists is the first round. It does not filter by label: a workload outside the
// selection can still overlap one inside it.
func (l *loader) lists() (queries []cluster.Query) {
	kinds := slices.Concat(workload.Kinds(), workload.RelatedKinds())
	if l.opts.Depth == DepthDrift {
		if kinds = []*workload.Kind{workload.Deployment, workload.ReplicaSet}; l.opts.mayName(workload.Rollout) {
			kinds = append(kinds, workload.Rollout)
		}
	}
	for _, namespace := range l.namespaces() {
		for _, kind := range kinds {
			query := cluster.Query{Kind: kind, Namespace: namespace}
			if kind == workload.ReplicaSet && l.readsReplicaSetsLater() {
				query.LabelSelector = "!pod-template-hash"
			}
			queries = append(queries, query)
		}
	}
	return slices.Concat(queries, l.namedReplicaSets(), l.namedPods())
}

// namedReplicaSets looks for bare names among the ReplicaSets that the first round
// leaves out: one that lost its Deployment keeps its pod-template-hash.
func (l *loader) namedReplicaSets() (queries []cluster.Query) {
	for _, name := range l.opts.Names {
		if name.Type == "" && l.opts.Depth != DepthDrift && l.readsReplicaSetsLater() {
			queries = append(queries, cluster.Named(workload.ReplicaSet, cmp.Or(name.Namespace, l.opts.Namespace), name.Name))
		}
	}
	return queries
}

// resolveOtherKinds reads the named objects of kinds that are not listed.
func (l *loader) resolveOtherKinds(ctx context.Context) error {
	for _, name := range l.opts.Names {
		if name.Type == "" || l.kindCalled(name.Type) != nil {
			continue
		}
		w, err := l.readOtherKind(ctx, name)
		switch {
		case cluster.IsFatal(err):
			return err
		case err != nil:
			l.resolved[name] = resolution{err: err}
		default:
			l.inv.Put(w)
			l.resolved[name] = resolution{ref: w.Ref}
		}
	}
	return nil
}

func (l *loader) readOtherKind(ctx context.Context, name Name) (*workload.Workload, error) {
	kind, err := l.client.DiscoverType(name.Type)
	if err != nil {
		return nil, err
	}
	namespace := cmp.Or(name.Namespace, l.opts.Namespace)
	if name.Name == "" || namespace == "" {
		return nil, errors.New(kind.Resource + " are read one at a time: give TYPE/NAME and a namespace")
	}
	w, err := l.client.GetScalable(ctx, kind, namespace, name.Name)
	if apierrors.IsNotFound(err) {
		return nil, l.notFound(name, namespace)
	}
	return w, err
}

// namedPods looks for bare names too, which are seldom those of pods.
func (l *loader) namedPods() (queries []cluster.Query) {
	for _, name := range l.opts.Names {
		if l.opts.Internal.Follow && name.Name != "" && (name.Type == "" && len(l.opts.Names) <= maxNamed || workload.PodKind.IsCalled(name.Type)) {
			query := cluster.Named(workload.PodKind, cmp.Or(name.Namespace, l.opts.Namespace), name.Name)
			query.Optional = name.Type == ""
			queries = append(queries, query)
		}
	}
	return queries
}

// readTargetsOfOtherKinds reads what the named autoscalers scale, where that is not a listed kind.
func (l *loader) readTargetsOfOtherKinds(ctx context.Context) {
	for a := range inventory.Each[*workload.Autoscaler](l.inv.Subset(l.inv.Refs(l.isNamedAutoscaler)...)) {
		if workload.KindOf(a.Target) != nil {
			continue
		}
		// One that cannot be read is reported when it is picked.
		if w, err := l.readOtherKind(ctx, Name{Type: strings.TrimSuffix(a.Target.Kind+"."+a.Target.Group, "."), Name: a.Target.Name, Namespace: a.Namespace}); err == nil {
			l.inv.Put(w)
		}
	}
}

func (l *loader) isNamedAutoscaler(ref workload.Ref) bool {
	return slices.ContainsFunc(l.opts.Names, func(name Name) bool {
		kind := workload.KindLeadingToWorkload(name.Type)
		return name.Name == ref.Name && kind != nil && kind.Matches(ref)
	})
}

package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

const maxParallelReads = 16

// read is one request of a round. One without a kind is best-effort.
type read struct {
	kind *workload.Kind
	do   func(context.Context) ([]workload.Object, error)
}

func (l *loader) list(query cluster.Query) read {
	return read{kind: query.Kind, do: func(ctx context.Context) ([]workload.Object, error) {
		list, err := l.client.List(ctx, query)
		return list.Objects, err
	}}
}

// readAll makes a round of reads at once and records what each kind gave.
func (l *loader) readAll(ctx context.Context, reads []read) (failures map[*workload.Kind]error, err error) {
	objects, errs := make([][]workload.Object, len(reads)), make([]error, len(reads))
	round, ctx := errgroup.WithContext(ctx)
	round.SetLimit(maxParallelReads)
	for i, r := range reads {
		round.Go(func() error {
			defer utilruntime.HandleCrash()
			objects[i], errs[i] = r.do(ctx)
			// A cluster that hangs on an optional kind alone can still be explained.
			if essential := r.kind == workload.Deployment || ctx.Err() != nil; essential && cluster.IsFatal(errs[i]) {
				return errs[i]
			}
			return nil
		})
	}
	if err := round.Wait(); err != nil {
		return nil, err
	}
	failures = map[*workload.Kind]error{}
	for i, r := range reads {
		l.inv.Put(objects[i]...)
		switch {
		case r.kind == nil, failures[r.kind] != nil:
		case errs[i] == nil:
			l.inv.MarkRead(r.kind)
		case errors.Is(errs[i], cluster.ErrNotServed) && !r.kind.BuiltIn:
			l.inv.MarkNotServed(r.kind)
		default:
			failures[r.kind] = errs[i]
			l.inv.MarkUnread(r.kind, reasonFor(errs[i]))
		}
	}
	return failures, nil
}

func reasonFor(err error) string {
	if apierrors.IsForbidden(err) {
		return "forbidden"
	}
	return err.Error()
}

// followUps is the second round: what could not be asked for until the
// workloads were known.
func (l *loader) followUps() []read {
	var reads []read
	shortOfPods := false
	for _, ref := range l.inv.Selected() {
		w := l.inv.Workload(ref)
		if w == nil {
			continue
		}
		if w.HasReplicaSets() && l.readsReplicaSetsLater() {
			reads = append(reads, l.list(cluster.ReplicaSetsOf(w)))
		}
		if l.opts.Depth == DepthDetail {
			reads = append(reads, l.details(w)...)
		}
		shortOfPods = shortOfPods || w.Is(workload.StatefulSet) && w.Current < w.Replicas
	}
	// A StatefulSet reports a refused pod only in an event.
	if shortOfPods && l.opts.Depth == DepthFindings {
		for _, namespace := range l.namespaces() {
			reads = append(reads, l.events(namespace, fields.Set{"involvedObject.kind": workload.StatefulSet.Name, "reason": "FailedCreate"}))
		}
	}
	return reads
}

func (l *loader) details(w *workload.Workload) []read {
	// By name alone, which covers an HPA and a ServiceScale called like their target.
	names := []string{w.Name}
	for _, a := range l.inv.AutoscalersOf(w.Ref) {
		names = append(names, a.Name)
	}
	if serviceScale := l.inv.ServiceScale(w.Ref); serviceScale != nil {
		names = append(names, serviceScale.Name)
	}
	slices.Sort(names)
	var reads []read
	for _, name := range slices.Compact(names) {
		reads = append(reads, l.events(w.Namespace, fields.Set{"involvedObject.name": name}))
	}
	if selector := w.Selector().String(); selector != "" {
		reads = append(reads, l.list(cluster.Query{Kind: workload.PodKind, Namespace: w.Namespace, LabelSelector: selector}))
	}
	if owner := w.Controller; owner != nil && workload.KindOf(owner.Ref) == nil {
		reads = append(reads, read{do: func(ctx context.Context) ([]workload.Object, error) {
			object, err := l.client.GetOwner(ctx, owner.Ref)
			if err != nil {
				return nil, fmt.Errorf("reading %s: %w", owner.Ref, err)
			}
			return []workload.Object{object}, nil
		}})
	}
	return reads
}

func (l *loader) events(namespace string, about fields.Set) read {
	return l.list(cluster.Query{Kind: workload.EventKind, Namespace: namespace, FieldSelector: about.String()})
}

// Package room reads what a forecast needs of a cluster: its nodes, all of its pods, and the objects that bear on them.
// That may take long, so it is read in the background.
package room

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/nodescaler"
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// Reading is one reading of a cluster's room.
type Reading struct {
	client  *cluster.Client
	builder *scheduling.Builder
	// adding guards the builder.
	adding sync.Mutex

	// hasNodes happens when the first node that can take pods is read, and is followed by all other lists.
	hasNodes *event
	// hasBegun happens when the first pod is read, or none will be.
	hasBegun *event
	isDone   *event
	// result is set before isDone.
	result *scheduling.Cluster
}

// event is something that happens once, and can be waited for.
type event struct {
	happened chan struct{}
	happen   func()
}

func newEvent() *event {
	happened := make(chan struct{})
	return &event{happened: happened, happen: sync.OnceFunc(func() { close(happened) })}
}

// Start begins to read a cluster. The reading ends early if ctx does.
func Start(ctx context.Context, client *cluster.Client) *Reading {
	r := &Reading{client: client, builder: scheduling.NewBuilder(), hasNodes: newEvent(), hasBegun: newEvent(), isDone: newEvent()}
	go func() {
		defer utilruntime.HandleCrash()
		r.read(ctx)
	}()
	return r
}

// Begun is closed once later writes can no longer show among the pods. All pages of a list are as of its first.
func (r *Reading) Begun() <-chan struct{} { return r.hasBegun.happened }

// read lists the nodes and, if there is one to place pods on, all else. Most users who may not list nodes are
// spared the other requests.
func (r *Reading) read(ctx context.Context) {
	nodesAreRead := newEvent()
	readNodes := func() {
		defer nodesAreRead.happen()
		r.list(ctx, cluster.Query{Kind: workload.NodeKind})
	}
	readRest := func() {
		if r.awaitNodes(nodesAreRead) {
			queries := otherQueries()
			parallel.Each(len(queries), queries, func(query cluster.Query) { r.list(ctx, query) })
		}
	}
	parallel.Do(readNodes, readRest)
	r.hasBegun.happen()
	r.result = r.builder.Cluster()
	r.builder = nil
	r.isDone.happen()
}

// awaitNodes waits for the first node that can take pods, or for an end to come first. It reports whether there is such a node.
func (r *Reading) awaitNodes(end *event) bool {
	select {
	case <-r.hasNodes.happened:
	case <-end.happened:
	}
	select {
	case <-r.hasNodes.happened:
		return true
	default:
		return false
	}
}

func otherQueries() []cluster.Query {
	queries := []cluster.Query{
		{Kind: workload.PodKind, FieldSelector: cluster.UnfinishedPods},
		cluster.Named(workload.ConfigMapKind, nodescaler.StatusNamespace, nodescaler.StatusName),
	}
	return append(queries, cluster.Query{}.For(
		workload.NamespaceKind, scheduling.PriorityClassKind, scheduling.RuntimeClassKind, workload.LimitRangeKind,
		workload.QuotaKind, workload.ClaimKind, workload.VolumeKind, scheduling.NodePoolKind,
	)...)
}

// list adds the objects of one query, or records why they could not be read.
func (r *Reading) list(ctx context.Context, query cluster.Query) {
	query.Decoder = decoder{r}
	list, err := r.client.List(ctx, query)
	if query.Kind == workload.PodKind {
		r.hasBegun.happen()
	}

	r.adding.Lock()
	defer r.adding.Unlock()
	switch {
	case err == nil:
		r.builder.Add(list.Objects...)
	case !errors.Is(err, cluster.ErrNotServed):
		r.builder.MarkUnread(query.Kind, describeFailure(query, err))
	}
}

func describeFailure(query cluster.Query, err error) string {
	subject := query.Kind.Resource
	switch query.Kind {
	case workload.PodKind:
		subject = "the pods of all namespaces"
	case workload.ConfigMapKind:
		subject = "ConfigMap " + nodescaler.StatusName
	}
	if apierrors.IsForbidden(err) {
		return "you may not read " + subject
	}
	return fmt.Sprintf("%s could not be read: %s", subject, inventory.DescribeFailure(err))
}

// decoder is the builder's Decode, which also notes how far the reading has come.
type decoder struct{ *Reading }

func (d decoder) Decode(in workload.Encoded) (workload.Object, error) {
	object, err := d.builder.Decode(in)
	switch object := object.(type) {
	case *workload.Node:
		if scheduling.HasAllocatable(object) {
			d.hasNodes.happen()
		}
	case *scheduling.Pod:
		d.hasBegun.happen()
	}
	return object, err
}

// Cluster waits for the reading to end, and returns it. Meanwhile it asks the API server what it would make of some pods,
// which are given by their controllers.
func (r *Reading) Cluster(ctx context.Context, pods map[workload.Ref]*corev1.Pod) *scheduling.Cluster {
	var admitted map[workload.Ref]scheduling.Admission
	if r.awaitNodes(r.isDone) {
		admitted = r.admit(ctx, pods)
	}
	<-r.isDone.happened
	result := *r.result
	result.Admitted = admitted
	return &result
}

// maxParallelDryRuns bounds the load on the cluster's admission webhooks.
const maxParallelDryRuns = 8

// admit creates each pod in a dry run. In a namespace where the caller may not create pods, it soon stops asking.
func (r *Reading) admit(ctx context.Context, pods map[workload.Ref]*corev1.Pod) map[workload.Ref]scheduling.Admission {
	var deniedNamespaces sync.Map
	controllers := slices.Collect(maps.Keys(pods))
	admissions := parallel.Map(maxParallelDryRuns, controllers, func(controller workload.Ref) scheduling.Admission {
		if _, isDenied := deniedNamespaces.Load(controller.Namespace); isDenied {
			return scheduling.Admission{}
		}
		pod, err := r.client.DryRunPod(ctx, pods[controller])
		switch {
		case err == nil:
			return scheduling.Admission{Pod: pod}
		case apierrors.IsForbidden(err) && strings.Contains(err.Error(), "cannot create resource"):
			deniedNamespaces.Store(controller.Namespace, true)
		case cluster.IsClusterWide(err), strings.Contains(err.Error(), "exceeded quota"):
			// That says nothing of the pod, and the forecast counts quotas itself.
		default:
			return scheduling.Admission{Refusal: err.Error()}
		}
		return scheduling.Admission{}
	})
	admitted := map[workload.Ref]scheduling.Admission{}
	for i, controller := range controllers {
		admitted[controller] = admissions[i]
	}
	return admitted
}

package rig

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
)

// Version is an object as one write left it.
type Version[T any] struct {
	Object  *T
	Deleted bool
}

// Recorder keeps every version of some objects, from a watch of its own that
// goes straight to the API server.
type Recorder[T any] struct {
	ns      *Namespace
	client  dynamic.ResourceInterface
	options metav1.ListOptions

	mu       sync.Mutex
	versions []Version[T]
	seen     map[string]bool   // by resourceVersion
	live     map[string]string // name by uid
	err      error
}

// Record starts with the present state of one object ("deployment/web") or of a
// whole kind ("replicaset"), and records until the test ends. If the watch
// cannot resume, as may follow a restart of the API server, Versions fails the
// test and does not hide the gap.
func Record[T any](ns *Namespace, ref string) *Recorder[T] {
	ns.t.Helper()
	client, name := ns.resolve(ref)
	r := &Recorder[T]{ns: ns, client: client, seen: map[string]bool{}, live: map[string]string{}}
	if name != "" {
		r.options.FieldSelector = "metadata.name=" + name
	}
	list, err := client.List(ns.t.Context(), r.options)
	Check(ns.t, err)
	for i := range list.Items {
		r.add(watch.Event{Type: watch.Added, Object: &list.Items[i]})
	}
	watcher, err := watchtools.NewRetryWatcherWithContext(ns.t.Context(), list.GetResourceVersion(), &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, opts metav1.ListOptions) (watch.Interface, error) {
			opts.FieldSelector = r.options.FieldSelector
			return client.Watch(ctx, opts)
		},
	})
	Check(ns.t, err)
	go func() {
		for event := range watcher.ResultChan() {
			r.add(event)
		}
	}()
	return r
}

func (r *Recorder[T]) add(event watch.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if event.Type == watch.Error {
		r.err = fmt.Errorf("the recording has a gap: %w", apierrors.FromObject(event.Object))
		return
	}
	obj := event.Object.(*unstructured.Unstructured)
	typed, err := decode[T](obj)
	if err != nil {
		r.err = err
		return
	}
	r.versions = append(r.versions, Version[T]{Object: typed, Deleted: event.Type == watch.Deleted})
	r.seen[obj.GetResourceVersion()] = true
	r.live[string(obj.GetUID())] = obj.GetName()
	if event.Type == watch.Deleted {
		delete(r.live, string(obj.GetUID()))
	}
}

// Versions waits until the recording has caught up with the objects as they are
// now, and returns it in the order written. An object that was both created and
// deleted a moment ago leaves nothing to wait for, and may not be in it yet.
func (r *Recorder[T]) Versions() (versions []Version[T]) {
	t := r.ns.t
	t.Helper()
	// An object that was live in the recording, and is not in the list, has been deleted.
	r.mu.Lock()
	deleted := maps.Clone(r.live)
	r.mu.Unlock()
	list, err := r.client.List(t.Context(), r.options)
	Check(t, err)
	for _, obj := range list.Items {
		delete(deleted, string(obj.GetUID()))
	}
	Eventually(t, func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		Check(t, r.err)
		if err := r.checkCaughtUp(list.Items, deleted); err != nil {
			return err
		}
		versions = slices.Clone(r.versions)
		return nil
	})
	return versions
}

// checkCaughtUp fails unless the recording has these versions, and the deletion of
// each uid in deleted. The caller holds the lock.
func (r *Recorder[T]) checkCaughtUp(current []unstructured.Unstructured, deleted map[string]string) error {
	for _, obj := range current {
		if !r.seen[obj.GetResourceVersion()] {
			return fmt.Errorf("the recording lacks version %s of %s", obj.GetResourceVersion(), obj.GetName())
		}
	}
	for uid := range deleted {
		if name, isLive := r.live[uid]; isLive {
			return fmt.Errorf("the recording lacks the deletion of %s", name)
		}
	}
	return nil
}

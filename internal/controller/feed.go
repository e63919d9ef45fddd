package controller

import (
	"context"
	"errors"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// lookAgain is the longest pause before a kind that is not served, or could not
// be read, is asked for again.
const lookAgain = 5 * time.Second

// feed is the store of one kind's reflector. An informer would keep a second
// index, and could not say that a kind is not served.
type feed struct {
	*mirror
	kind *workload.Kind
	// problem is the last one logged.
	problem string
}

func (f *feed) run(ctx context.Context) {
	pauses := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: math.MaxInt32, Cap: lookAgain}
	source := f.client.ListWatch(cluster.Query{Kind: f.kind, Namespace: f.namespace, Unreadable: f.unreadable})
	reflector := cache.NewReflectorWithOptions(source, &cluster.Item{}, f, cache.ReflectorOptions{
		Name: f.kind.Resource, TypeDescription: f.kind.Resource, Backoff: new(pauses),
	})
	for backoff := pauses; ctx.Err() == nil; {
		started := time.Now()
		if err := reflector.ListAndWatchWithContext(ctx); err != nil && ctx.Err() == nil {
			f.failed(err)
		} else if time.Since(started) > lookAgain {
			backoff = pauses
		}
		sleep(ctx, backoff.Step())
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func (f *feed) failed(err error) {
	notServed := errors.Is(err, cluster.ErrNotServed) && !f.kind.BuiltIn
	f.write(func(inv *inventory.Inventory) {
		if notServed {
			f.replace(inv, nil, inv.MarkNotServed)
		} else {
			inv.MarkUnread(f.kind, err.Error())
			f.noteSynced(inv)
		}
	})
	if f.problem == err.Error() {
		return
	}
	switch f.problem = err.Error(); {
	case !notServed:
		f.log.Warn("Cannot read a kind; trying again", "resource", f.kind.Resource, "err", err)
	case f.kind == workload.ServiceScaleKind:
		f.log.Warn("The ServiceScale CRD is not installed; waiting for it", "fix", f.client.Origin().Command("", "servicescale", "install"))
	}
}

// unreadable objects are missing from the mirror, so a reconcile reads them itself and fails alone.
func (f *feed) unreadable(ref workload.Ref, err error) {
	f.log.Warn("Cannot read an object", "namespace", ref.Namespace, "workload", ref.String(), "err", err)
}

func summary(item any) workload.Object {
	return item.(*cluster.Item).Summary // The reflector checks the type.
}

// Add implements cache.ReflectorStore.
func (f *feed) Add(item any) error {
	after := summary(item)
	f.write(func(inv *inventory.Inventory) {
		before := inv.Get(after.Metadata().Ref)
		inv.Put(after)
		f.changed(inv, before, after)
	})
	return nil
}

// Update implements cache.ReflectorStore.
func (f *feed) Update(item any) error { return f.Add(item) }

// Delete implements cache.ReflectorStore.
func (f *feed) Delete(item any) error {
	f.write(func(inv *inventory.Inventory) { f.remove(inv, summary(item).Metadata().Ref) })
	return nil
}

func (f *feed) remove(inv *inventory.Inventory, ref workload.Ref) {
	if before := inv.Get(ref); before != nil {
		inv.Delete(ref)
		f.changed(inv, before, nil)
	}
}

// Resync implements cache.ReflectorStore.
func (*feed) Resync() error { return nil }

// Replace implements cache.ReflectorStore.
func (f *feed) Replace(items []any, _ string) error {
	listed := make(map[workload.Ref]workload.Object, len(items))
	for _, item := range items {
		listed[summary(item).Metadata().Ref] = summary(item)
	}
	f.write(func(inv *inventory.Inventory) { f.replace(inv, listed, inv.MarkRead) })
	if f.problem != "" {
		f.log.Info("Following a kind", "resource", f.kind.Resource, "objects", len(items))
	}
	f.problem = ""
	return nil
}

func (f *feed) replace(inv *inventory.Inventory, listed map[workload.Ref]workload.Object, mark func(*workload.Kind)) {
	if inv.NotServed(f.kind) && listed == nil {
		return
	}
	wasCovered := inv.WasListed(f.kind)
	mark(f.kind)
	for object := range inv.Objects() {
		if ref := object.Metadata().Ref; f.kind.Matches(ref) && listed[ref] == nil {
			f.remove(inv, ref)
		}
	}
	for ref, after := range listed {
		before := inv.Get(ref)
		if !wasCovered {
			before = nil
		}
		if before == nil || before.Metadata().ResourceVersion != after.Metadata().ResourceVersion {
			inv.Put(after)
			f.changed(inv, before, after)
		}
	}
	f.noteSynced(inv)
}

// Package mirror is the one way to list and watch. It fills an inventory, once
// with List or for good with Run, and records in it what could not be read. Only
// completion and the uncached reads of a write go to the client themselves.
package mirror

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

const maxParallelLists = 16

// Mirror keeps an inventory in step with a cluster. While it runs, use the
// inventory and ask about health only within Read, Write or Run's handler.
type Mirror struct {
	client *cluster.Client
	handle func(Update)

	mutex   sync.RWMutex
	inv     *inventory.Inventory
	streams []*stream
	// pingErr is why pings go unanswered, and lastEvent is proof of life all the same.
	pingErr   error
	lastEvent time.Time
}

// Update is news of one kind, which the inventory already shows. One without
// changes may be news of its health.
type Update struct {
	Kind    *workload.Kind
	Time    time.Time
	Changes []Change
	// Listed is set if the changes come from a list, so that versions may have been
	// missed after Since. Since is zero for a kind that had not been read.
	Listed bool
	Since  time.Time
}

// Change has nil for an object that is new or gone. Either may be an *inventory.Undecodable.
type Change struct{ Before, After workload.Object }

// New sends nothing. To be run, queries of one kind must differ in namespace.
func New(client *cluster.Client, inv *inventory.Inventory, queries ...cluster.Query) *Mirror {
	m := &Mirror{client: client, inv: inv}
	for _, query := range queries {
		m.streams = append(m.streams, &stream{Query: query})
	}
	return m
}

// List makes all the lists at once. It fails only if ctx ends or the cluster does
// not answer; Err has the failures of single kinds.
func (m *Mirror) List(ctx context.Context) error {
	lists := make([]cluster.List, len(m.streams))
	round, ctx := errgroup.WithContext(ctx)
	round.SetLimit(maxParallelLists)
	for i, s := range m.streams {
		round.Go(func() error {
			defer utilruntime.HandleCrash()
			lists[i], s.err = m.client.List(ctx, s.Query)
			if cluster.IsFatal(s.err) && (s.standsForCluster() || ctx.Err() != nil) {
				return s.err
			}
			return nil
		})
	}
	err := round.Wait()
	kinds := map[*workload.Kind]bool{}
	for i, s := range m.streams {
		if !s.Optional {
			kinds[s.Kind] = true
		}
		if s.err == nil {
			m.inv.Put(lists[i].Objects...)
			s.version, s.lastSync = lists[i].ResourceVersion, time.Now()
		}
	}
	for kind := range kinds {
		m.recordHealth(kind)
	}
	return err
}

// Run watches until ctx ends, through any outage, and lists whatever List has not.
// It calls handle with the mirror locked.
func (m *Mirror) Run(ctx context.Context, handle func(Update)) {
	m.handle = handle
	parallel.Each(len(m.streams), m.streams, func(s *stream) { m.follow(ctx, s) })
}

// Read holds the mirror still for f, which must neither change nor keep the inventory.
func (m *Mirror) Read(f func(*inventory.Inventory)) {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	f(m.inv)
}

// Write excludes readers and Run's handler too. It first sets the inventory's
// clock to the server's, which expiries go by.
func (m *Mirror) Write(f func(*inventory.Inventory)) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.inv.SetNow(m.client.Now())
	f(m.inv)
}

// replace makes objects all that the inventory has for a query.
func replace(inv *inventory.Inventory, q cluster.Query, objects []workload.Object) (changes []Change) {
	for _, after := range objects {
		if inv.Contains(after) {
			continue
		}
		changes = append(changes, Change{inv.Stored(after.Metadata().Ref), after})
		inv.Put(after)
	}
	for _, ref := range unlisted(inv, q, objects) {
		changes = append(changes, Change{Before: inv.Stored(ref)})
		inv.Delete(ref)
	}
	return changes
}

// unlisted returns what the inventory has for a query and a list of it does not.
func unlisted(inv *inventory.Inventory, q cluster.Query, objects []workload.Object) []workload.Ref {
	listed := make(map[workload.Ref]bool, len(objects))
	for _, object := range objects {
		listed[object.Metadata().Ref] = true
	}
	return inv.Refs(func(ref workload.Ref) bool {
		isInNamespace := q.Namespace == "" || ref.Namespace == q.Namespace
		return q.Kind.Matches(ref) && isInNamespace && !listed[ref]
	})
}

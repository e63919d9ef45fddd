package controller

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// followedKinds has HPAs only to name them as writers.
func followedKinds() []*workload.Kind {
	return append(workload.Kinds(), workload.ServiceScaleKind, workload.HPAKind)
}

// mirror keeps an inventory in step with the cluster.
type mirror struct {
	client    *cluster.Client
	namespace string
	log       *slog.Logger
	// changed gets a nil before for an object that is new, or whose kind can be
	// read again, and a nil after for one that is gone.
	changed func(inv *inventory.Inventory, before, after workload.Object)
	// synced is closed once work may begin.
	synced chan struct{}

	mutex sync.RWMutex
	inv   *inventory.Inventory
}

func newMirror(client *cluster.Client, namespace string, log *slog.Logger, changed func(*inventory.Inventory, workload.Object, workload.Object)) *mirror {
	return &mirror{
		client: client, namespace: namespace, log: log, changed: changed,
		synced: make(chan struct{}), inv: inventory.New(client.Origin(), time.Time{}),
	}
}

func essentialKinds() []*workload.Kind {
	return []*workload.Kind{workload.Deployment, workload.ReplicaSet, workload.ServiceScaleKind}
}

// checkAccess asks for lists that match nothing.
func (m *mirror) checkAccess(ctx context.Context) error {
	for _, kind := range essentialKinds() {
		_, err := m.client.List(ctx, cluster.Query{Kind: kind, Namespace: m.namespace, FieldSelector: "metadata.name=-"})
		switch {
		case cluster.IsFatal(err):
			return err
		case err != nil && !errors.Is(err, cluster.ErrNotServed):
			return fmt.Errorf("cannot list %s: %w; the controller needs the rights of the ClusterRole servicescale-controller, in every namespace or in that of -n", kind.Resource, err)
		}
	}
	return nil
}

// read must not keep the inventory.
func (m *mirror) read(f func(*inventory.Inventory)) {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	f(m.inv)
}

func (m *mirror) write(f func(*inventory.Inventory)) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	f(m.inv)
}

// around returns a view of one workload that the caller may keep.
func (m *mirror) around(target workload.Ref) (view *inventory.Inventory) {
	m.read(func(inv *inventory.Inventory) { view = inv.Subset(target) })
	// A reconcile takes its time from a Date header, which has whole seconds.
	view.SetNow(m.client.Now().Truncate(time.Second))
	return view
}

// noteSynced waits for an answer about every kind, since a Rollout can rule out
// scaling a Deployment. Only for the essential kinds must it be a good one.
func (m *mirror) noteSynced(inv *inventory.Inventory) {
	for _, kind := range followedKinds() {
		if _, failed := inv.WhyUnread(kind); !inv.WasListed(kind) && (!failed || slices.Contains(essentialKinds(), kind)) {
			return
		}
	}
	if !m.isSynced() {
		close(m.synced)
	}
}

func (m *mirror) isSynced() bool {
	select {
	case <-m.synced:
		return true
	default:
		return false
	}
}

// follow runs until ctx ends.
func (m *mirror) follow(ctx context.Context) error {
	var feeds sync.WaitGroup
	for _, kind := range followedKinds() {
		feeds.Go(func() { (&feed{mirror: m, kind: kind}).run(ctx) })
	}
	feeds.Wait()
	return nil
}

package controller

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/semaphore"
	"k8s.io/client-go/util/workqueue"
	crcontroller "sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// The queue's priorities. A count to write goes before any status, so neither a
// start among thousands of ServiceScales nor a failover's pods delay an intent.
const (
	priorityBacklog = iota - 1
	priorityStatus
	priorityCount
)

const (
	firstRetry, lastRetry = 50 * time.Millisecond, 30 * time.Second
	reconcileTimeout      = time.Minute
)

// term is one spell as leader, or the whole life of a shadow. The queue holds
// workloads, so the ServiceScales of one are never reconciled at once.
type term struct {
	*controller
	holdsLease func() bool
	queue      priorityqueue.PriorityQueue[workload.Ref]
	failures   workqueue.TypedRateLimiter[workload.Ref]

	// retrying keeps half the workers free of workloads that failed, which may hang again.
	retrying *semaphore.Weighted

	conflictBackoffs *conflictBackoffs
	converging       *stopwatches
	sheds            sheds
	// short is nil until it has been counted.
	short atomic.Pointer[shortWorkloads]
	// reported and reportedRepairs keep the log from repeating itself.
	reported, reportedRepairs *logDeduper
}

func (c *controller) serveTerm(ctx context.Context, holdsLease func() bool) error {
	t := &term{
		controller: c, holdsLease: holdsLease,
		failures:         workqueue.NewTypedItemExponentialFailureRateLimiter[workload.Ref](firstRetry, lastRetry),
		sheds:            sheds{all: map[plan.ExpiredFailover]*shed{}},
		retrying:         semaphore.NewWeighted(int64(c.Workers+1) / 2),
		conflictBackoffs: &conflictBackoffs{}, converging: &stopwatches{}, reported: &logDeduper{}, reportedRepairs: &logDeduper{},
	}
	logger := logr.FromContextOrDiscard(ctx)
	workers, err := crcontroller.NewTypedUnmanaged("servicescale", crcontroller.TypedOptions[workload.Ref]{
		Reconciler: t, MaxConcurrentReconciles: c.Workers, SkipNameValidation: new(true), Logger: logger,
		NewQueue: func(name string, limiter workqueue.TypedRateLimiter[workload.Ref]) workqueue.TypedRateLimitingInterface[workload.Ref] {
			t.queue = priorityqueue.New(name, func(o *priorityqueue.Opts[workload.Ref]) { o.RateLimiter, o.Log = limiter, logger })
			return t.queue
		},
	})
	if err != nil {
		return err
	}
	err = workers.Watch(source.TypedFunc[workload.Ref](func(context.Context, workqueue.TypedRateLimitingInterface[workload.Ref]) error {
		t.begin(ctx)
		return nil
	}))
	if err != nil {
		return err
	}
	defer c.mirror.Write(func(*inventory.Inventory) { c.term.CompareAndSwap(t, nil) })

	ctx, stop := context.WithCancel(ctx)
	var periodic sync.WaitGroup
	defer periodic.Wait()
	defer stop()
	periodic.Go(func() { t.healPeriodically(ctx) })
	if c.MetricsAddress != "" {
		periodic.Go(func() { t.countShortWorkloads(ctx) })
	}
	return workers.Start(ctx)
}

// begin holds the mirror still, so that no change falls between the first look and the first event.
func (t *term) begin(ctx context.Context) {
	t.mirror.Read(func(inv *inventory.Inventory) {
		if ctx.Err() != nil {
			return
		}
		t.term.Store(t)
		t.enqueueAll(inv)
	})
}

func (t *term) enqueueAll(inv *inventory.Inventory) {
	for serviceScale := range inventory.Each[*workload.ServiceScale](inv) {
		t.enqueue(inv, serviceScale.Target(), priorityBacklog)
	}
	for a := range inventory.Each[*workload.Autoscaler](inv) {
		t.enqueueIfOrphaned(inv, a)
	}
}

// enqueueIfOrphaned is for an autoscaler whose bounds were moved by a ServiceScale that is gone.
func (t *term) enqueueIfOrphaned(inv *inventory.Inventory, a *workload.Autoscaler) {
	if a.HasRecord() && inv.ServiceScale(a.Target) == nil {
		t.queue.AddWithOpts(priorityqueue.AddOpts{Priority: new(priorityCount)}, a.Target)
	}
}

func (t *term) observe(inv *inventory.Inventory, before, after workload.Object) {
	for _, object := range []workload.Object{before, after} {
		switch o := object.(type) {
		case *workload.ServiceScale:
			// Even with no ServiceScale left, so that the workload is forgotten.
			t.queue.AddWithOpts(priorityqueue.AddOpts{Priority: new(t.priority(inv, o.Target(), priorityStatus))}, o.Target())
		case *inventory.Undecodable:
			t.enqueue(inv, o.Ref, priorityStatus)
			t.enqueue(inv, o.Target, priorityStatus)
		case *workload.Autoscaler:
			if serviceScale := inv.ServiceScale(o.Target); serviceScale != nil {
				t.enqueue(inv, serviceScale.Target(), priorityStatus)
			}
			t.enqueueIfOrphaned(inv, o)
		case *workload.Workload:
			t.enqueue(inv, o.Ref, priorityStatus)
			if attached, ok := inventory.AttachedTo(o); ok {
				t.enqueue(inv, attached, priorityStatus)
			}
		}
	}
	was, _ := before.(*workload.ServiceScale)
	if serviceScale, ok := after.(*workload.ServiceScale); ok && t.owns(inv, serviceScale.Target()) {
		if took, converged := t.converging.observe(was, serviceScale, time.Now()); converged {
			t.metrics.convergence.Observe(took.Seconds())
		}
	} else if was != nil {
		t.converging.forget(was.Ref)
	}
}

// enqueue ignores a workload that is not adopted.
func (t *term) enqueue(inv *inventory.Inventory, target workload.Ref, usual int) {
	if inv.ServiceScale(target) != nil {
		t.queue.AddWithOpts(priorityqueue.AddOpts{Priority: new(t.priority(inv, target, usual))}, target)
	}
}

func (t *term) priority(inv *inventory.Inventory, target workload.Ref, usual int) int {
	if isOutOfSync(inv, target, t.client.Now()) {
		return priorityCount
	}
	return usual
}

// isOutOfSync reports whether a workload's count or bounds differ from what its intents give.
func isOutOfSync(inv *inventory.Inventory, target workload.Ref, now time.Time) bool {
	w, serviceScale := inv.Workload(target), inv.ServiceScale(target)
	if w == nil || serviceScale == nil || serviceScale.Spec.Suspend {
		return false
	}
	return new(bounds.Decide(inv, serviceScale, now)).IsOutOfSync(w)
}

package controller

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/lease"
)

// election competes for the Lease, and does so again whenever the Lease is lost.
// controller-runtime's election ends the process, and so would put the controller into a
// crash loop's back-off just when the control plane is in trouble. Every write has a
// precondition, so the Lease only saves duplicate work.
type election struct {
	lease    *leaseClient
	identity string
	duration time.Duration
	log      *slog.Logger
}

// newElection makes sure that the Lease exists, and does not yet compete for it.
func newElection(ctx context.Context, client *cluster.Client, opts Options) (*election, error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	meta := lease.For(opts.Namespace, opts.Selector)
	err = cluster.Retry(ctx, func() error { return ensureLease(ctx, client, meta, opts) })
	if err != nil {
		return nil, err
	}
	leases, err := newLeaseClient(client, meta, opts.LeaseDuration)
	if err != nil {
		return nil, err
	}
	identity := host + "_" + string(uuid.NewUUID())
	return &election{lease: leases, identity: identity, duration: opts.LeaseDuration, log: opts.Log}, nil
}

// holdsLease reports whether this process renewed the Lease in time. After the process was
// frozen it is false at once, whereas the elector needs its whole deadline to notice.
func (e *election) holdsLease() bool { return e.lease.wasRenewedWithin(e.duration) }

// termFunc does a leader's work until ctx ends.
type termFunc func(ctx context.Context, holdsLease func() bool) error

// run serves a term each time that it wins the Lease, until ctx ends or a term fails.
func (e *election) run(ctx context.Context, serve termFunc) error {
	for ctx.Err() == nil {
		if err := e.campaign(ctx, serve); err != nil {
			return err
		}
	}
	return nil
}

// campaign waits for the Lease and serves one term. The Lease is released only after
// the term's work has stopped.
func (e *election) campaign(ctx context.Context, serve termFunc) error {
	elected := make(chan context.Context, 1)
	elector, err := e.newElector(func(leading context.Context) { elected <- leading })
	if err != nil {
		return err
	}
	e.log.Info("Standing for the Lease", "lease", e.lease.meta.Namespace+"/"+e.lease.meta.Name)
	// The elector releases the Lease when its context ends, so that context must outlast ctx.
	electorCtx, stopElector := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { elector.Run(electorCtx) })
	defer func() {
		stopElector()
		running.Wait()
	}()

	select {
	case <-ctx.Done():
		return nil
	case leading := <-elected:
		return e.lead(ctx, leading, serve)
	}
}

func (e *election) newElector(onElected func(leading context.Context)) (*leaderelection.LeaderElector, error) {
	return leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Name: e.lease.meta.Name,
		Lock: &resourcelock.LeaseLock{
			LeaseMeta:  e.lease.meta,
			Client:     e.lease,
			LockConfig: resourcelock.ResourceLockConfig{Identity: e.identity},
		},
		// The proportions of Kubernetes' own 15, 10 and 2 seconds.
		LeaseDuration:   e.duration,
		RenewDeadline:   e.duration * 10 / 15,
		RetryPeriod:     e.duration * 2 / 15,
		ReleaseOnCancel: true,
		Callbacks:       leaderelection.LeaderCallbacks{OnStartedLeading: onElected, OnStoppedLeading: func() {}},
	})
}

// lead serves a term until the process stops, which ends ctx, or the Lease is lost, which ends leading.
func (e *election) lead(ctx, leading context.Context, serve termFunc) error {
	termCtx, endTerm := context.WithCancel(leading)
	defer endTerm()
	unregister := context.AfterFunc(ctx, endTerm)
	defer unregister()

	e.log.Info("Leading", "identity", e.identity)
	err := serve(termCtx, e.holdsLease)
	if err == nil && ctx.Err() == nil {
		e.log.Warn("Lost the Lease")
	}
	return err
}

package controller

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// election stands for the Lease again whenever it is lost. controller-runtime's
// election ends the process, and so would put the controller into a crash loop's
// back-off just when the control plane is in trouble. Writes are fenced, so the
// Lease only saves duplicate work.
type election struct {
	coordinationclient.LeaseInterface
	lease      metav1.ObjectMeta
	identity   string
	duration   time.Duration
	log        *slog.Logger
	serverTime func() time.Time
	// renewed is when the last write of the Lease that succeeded was sent.
	renewed atomic.Pointer[time.Time]
}

func newElection(ctx context.Context, client *cluster.Client, opts Options) (*election, error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	config := client.Config()
	// One request that hangs must not use up the time for renewing.
	config.Timeout = max(opts.LeaseDuration/3, time.Second)
	leases, err := coordinationclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	lease := cluster.LeaseFor(opts.Namespace, opts.Selector)
	e := &election{
		LeaseInterface: leases.Leases(lease.Namespace), lease: lease,
		identity: host + "_" + string(uuid.NewUUID()), duration: opts.LeaseDuration, log: opts.Log, serverTime: client.Now,
	}
	e.renewed.Store(&time.Time{})
	return e, cluster.Retry(ctx, func() error { return e.ensureLease(ctx, client, opts.Namespace == "") })
}

// ensureLease makes a Lease that nobody holds. On a laptop it may have to make
// the namespace too: anywhere else, a controller installed later would not see it.
func (e *election) ensureLease(ctx context.Context, client *cluster.Client, mayCreateNamespace bool) error {
	config := client.Config()
	leases, err := coordinationclient.NewForConfig(config)
	if err != nil {
		return err
	}
	create := func() error {
		_, err := leases.Leases(e.lease.Namespace).Create(ctx, &coordinationv1.Lease{ObjectMeta: e.lease}, metav1.CreateOptions{})
		return err
	}
	if _, err = leases.Leases(e.lease.Namespace).Get(ctx, e.lease.Name, metav1.GetOptions{}); apierrors.IsNotFound(err) {
		err = create()
	}
	if apierrors.IsNotFound(err) && mayCreateNamespace {
		if err := e.createNamespace(ctx, client); err != nil {
			return err
		}
		err = create()
	}
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("it needs the Lease %s in namespace %s: %w", e.lease.Name, e.lease.Namespace, client.Explain(ctx, err))
	}
	return nil
}

func (e *election) createNamespace(ctx context.Context, client *cluster.Client) error {
	core, err := coreclient.NewForConfig(client.Config())
	if err != nil {
		return err
	}
	name := e.lease.Namespace
	switch _, err = core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{}); {
	case err == nil:
		e.log.Info("Created the namespace for the Lease", "namespace", name)
	case !apierrors.IsAlreadyExists(err):
		return fmt.Errorf("its Lease belongs in namespace %s, which could not be created: %w; have it created, or limit the controller with -n", name, client.Explain(ctx, err))
	}
	return nil
}

// Leases gives the lock this election as its client, so that the two methods below see its writes.
func (e *election) Leases(string) coordinationclient.LeaseInterface { return e }

// Create restores the label and the selector of a Lease that someone deleted.
func (e *election) Create(ctx context.Context, lease *coordinationv1.Lease, opts metav1.CreateOptions) (*coordinationv1.Lease, error) {
	lease.ObjectMeta = *e.lease.DeepCopy()
	return e.renew(lease, func() (*coordinationv1.Lease, error) { return e.LeaseInterface.Create(ctx, lease, opts) })
}

// Update renews the Lease, or releases it.
func (e *election) Update(ctx context.Context, lease *coordinationv1.Lease, opts metav1.UpdateOptions) (*coordinationv1.Lease, error) {
	return e.renew(lease, func() (*coordinationv1.Lease, error) { return e.LeaseInterface.Update(ctx, lease, opts) })
}

// renew dates the Lease by the server's clock, which commands judge it by.
func (e *election) renew(lease *coordinationv1.Lease, write func() (*coordinationv1.Lease, error)) (*coordinationv1.Lease, error) {
	sent := time.Now()
	lease.Spec.RenewTime = new(metav1.NewMicroTime(e.serverTime()))
	lease, err := write()
	if err == nil {
		e.renewed.Store(&sent)
	}
	return lease, err
}

// holdsLease is false at once in a process that was frozen. The elector needs
// its whole deadline to notice.
func (e *election) holdsLease() bool {
	return time.Since(*e.renewed.Load()) < e.duration
}

type termFunc func(ctx context.Context, holdsLease func() bool) error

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
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Name: e.lease.Name,
		Lock: &resourcelock.LeaseLock{LeaseMeta: e.lease, Client: e, LockConfig: resourcelock.ResourceLockConfig{Identity: e.identity}},
		// The proportions of Kubernetes' own 15, 10 and 2 seconds.
		LeaseDuration: e.duration, RenewDeadline: e.duration * 10 / 15, RetryPeriod: e.duration * 2 / 15,
		ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(leading context.Context) { elected <- leading },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return err
	}
	e.log.Info("Standing for the Lease", "lease", e.lease.Namespace+"/"+e.lease.Name)
	standing, withdraw := context.WithCancel(context.WithoutCancel(ctx))
	withdrawn := make(chan struct{})
	go func() {
		defer close(withdrawn)
		elector.Run(standing)
	}()
	defer func() {
		withdraw()
		<-withdrawn
	}()

	select {
	case <-ctx.Done():
		return nil
	case leading := <-elected:
		term, end := context.WithCancel(leading)
		defer end()
		defer context.AfterFunc(ctx, end)()
		e.log.Info("Leading", "identity", e.identity)
		err := serve(term, e.holdsLease)
		if err == nil && ctx.Err() == nil {
			e.log.Warn("Lost the Lease")
		}
		return err
	}
}

package controller

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// leaseClient is the client through which the elector reads and writes the Lease.
// It dates each write by the server's clock, and remembers the last that succeeded.
type leaseClient struct {
	coordinationclient.LeaseInterface
	meta       metav1.ObjectMeta
	serverTime func() time.Time
	// renewed is when the last write that succeeded was sent. It is nil before the first.
	renewed atomic.Pointer[time.Time]
	// ownHolder is the holder in that write, and lastRead the Lease as it was read since. Only the elector uses them.
	ownHolder string
	lastRead  *coordinationv1.Lease
}

func newLeaseClient(client *cluster.Client, meta metav1.ObjectMeta, leaseDuration time.Duration) (*leaseClient, error) {
	config := client.Config()
	// One request that hangs must not use up the time for renewing.
	config.Timeout = max(leaseDuration/3, time.Second)
	coordination, err := coordinationclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &leaseClient{LeaseInterface: coordination.Leases(meta.Namespace), meta: meta, serverTime: client.Now}, nil
}

// Leases implements coordinationclient.LeasesGetter, which the elector's lock asks for.
func (c *leaseClient) Leases(string) coordinationclient.LeaseInterface { return c }

// Create makes the Lease again after someone has deleted it, with its label and its selector.
func (c *leaseClient) Create(ctx context.Context, lease *coordinationv1.Lease, opts metav1.CreateOptions) (*coordinationv1.Lease, error) {
	lease.ObjectMeta = *c.meta.DeepCopy()
	return c.renew(lease, func() (*coordinationv1.Lease, error) { return c.LeaseInterface.Create(ctx, lease, opts) })
}

// Get reads the Lease.
func (c *leaseClient) Get(ctx context.Context, name string, opts metav1.GetOptions) (*coordinationv1.Lease, error) {
	lease, err := c.LeaseInterface.Get(ctx, name, opts)
	if err == nil {
		c.lastRead = lease.DeepCopy()
	}
	return lease, err
}

// Update renews the Lease, or releases it. It leaves a successor's Lease alone: an elector that was frozen
// or cut off still takes itself for the holder, and would release that.
func (c *leaseClient) Update(ctx context.Context, lease *coordinationv1.Lease, opts metav1.UpdateOptions) (*coordinationv1.Lease, error) {
	isOfSuccessor := c.lastRead != nil && holderOf(c.lastRead) != c.ownHolder
	if holderOf(lease) == "" && isOfSuccessor {
		return c.lastRead.DeepCopy(), nil
	}
	return c.renew(lease, func() (*coordinationv1.Lease, error) { return c.LeaseInterface.Update(ctx, lease, opts) })
}

// renew dates the Lease by the server's clock, which commands judge it by, and then calls write.
func (c *leaseClient) renew(lease *coordinationv1.Lease, write func() (*coordinationv1.Lease, error)) (*coordinationv1.Lease, error) {
	sent := time.Now()
	lease.Spec.RenewTime = new(metav1.NewMicroTime(c.serverTime()))
	written, err := write()
	if err == nil {
		c.renewed.Store(&sent)
		c.ownHolder = holderOf(lease)
		c.lastRead = nil
	}
	return written, err
}

func holderOf(lease *coordinationv1.Lease) string { return ptr.Deref(lease.Spec.HolderIdentity, "") }

func (c *leaseClient) wasRenewedWithin(duration time.Duration) bool {
	renewed := c.renewed.Load()
	return renewed != nil && time.Since(*renewed) < duration
}

// ensureLease makes a Lease that nobody holds, unless it exists. A controller for every namespace that runs on a
// laptop may have to make the Lease's namespace too: anywhere else, a controller installed later would not see the Lease.
func ensureLease(ctx context.Context, client *cluster.Client, meta metav1.ObjectMeta, opts Options) error {
	coordination, err := coordinationclient.NewForConfig(client.Config())
	if err != nil {
		return err
	}
	leases := coordination.Leases(meta.Namespace)
	create := func() error {
		_, err := leases.Create(ctx, &coordinationv1.Lease{ObjectMeta: meta}, metav1.CreateOptions{})
		return err
	}
	_, err = leases.Get(ctx, meta.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		err = create()
	}
	lacksSystemNamespace := apierrors.IsNotFound(err) && opts.Namespace == ""
	if lacksSystemNamespace {
		if err := createLeaseNamespace(ctx, client, meta.Namespace, opts.Log); err != nil {
			return err
		}
		err = create()
	}
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("it needs the Lease %s in namespace %s: %w", meta.Name, meta.Namespace, client.Explain(ctx, err))
	}
	return nil
}

func createLeaseNamespace(ctx context.Context, client *cluster.Client, name string, log *slog.Logger) error {
	core, err := coreclient.NewForConfig(client.Config())
	if err != nil {
		return err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	_, err = core.Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("its Lease belongs in namespace %s, which could not be created: %w; "+
			"have it created, or limit the controller with -n", name, client.Explain(ctx, err))
	}
	log.Info("Created the namespace for the Lease", "namespace", name)
	return nil
}

package failover

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

// outageGrace is how long a cluster that stops answering has to come back.
const outageGrace = 10 * time.Second

// healthProbe tells a cluster that is lost from one request that hung. Without it, each
// remaining workload of a lost cluster would sit out a timeout of its own.
type healthProbe struct {
	client    *cluster.Client
	namespace string

	// probing lets one goroutine probe at a time, and guards lastAnswer.
	probing    sync.Mutex
	lastAnswer time.Time
	// loss is set once the cluster is given up on.
	loss atomic.Pointer[error]
}

// stopReason returns why nothing more is to be sent: the cluster is lost, or ctx has ended. Otherwise it returns nil.
func (p *healthProbe) stopReason(ctx context.Context) error {
	if loss := p.loss.Load(); loss != nil {
		return *loss
	}
	return ctx.Err()
}

// try calls attempt and returns its error. If the cluster is already lost, it returns that error without calling attempt.
//
// If attempt gets no answer, try blocks for up to outageGrace while it probes the cluster. If the cluster answers,
// try calls attempt once more, so attempt must be safe to repeat. Otherwise the cluster is lost, for all later calls too.
func (p *healthProbe) try(ctx context.Context, attempt func() error) error {
	if err := p.stopReason(ctx); err != nil {
		return err
	}
	err := attempt()
	if cluster.IsClusterWide(err) && p.awaitRecovery(ctx, time.Now()) {
		return attempt()
	}
	return err
}

// awaitRecovery polls the cluster for up to outageGrace, and reports whether it answered. It returns true at once if
// another goroutine has had an answer since the failure. With no answer, it marks the cluster as lost for good.
func (p *healthProbe) awaitRecovery(ctx context.Context, failure time.Time) bool {
	p.probing.Lock()
	defer p.probing.Unlock()
	if p.stopReason(ctx) != nil {
		return false
	}
	if p.lastAnswer.After(failure) {
		return true
	}

	// Any answer will do, so the query matches next to nothing.
	query := cluster.Query{Kind: workload.ServiceScaleKind, Namespace: p.namespace, FieldSelector: "metadata.name=probe"}
	var lastErr error
	hasAnswered, _ := cluster.Poll(ctx, outageGrace, func() (bool, error) {
		lastErr = listAll(ctx, p.client, newInventory(p.client), query)
		return !cluster.IsClusterWide(lastErr), nil
	})
	if !hasAnswered {
		loss := fmt.Errorf("the cluster was lost during the run, so run the command again when it is back: %w", lastErr)
		p.loss.Store(&loss)
		return false
	}
	p.lastAnswer = time.Now()
	return true
}

func newInventory(client *cluster.Client) *inventory.Inventory {
	return inventory.New(client.Origin(), client.Now())
}

// listAll lists into an inventory, and fails unless every query is answered. A failover
// lists again and again in place of watching, so that it needs no right to watch.
func listAll(ctx context.Context, client *cluster.Client, into *inventory.Inventory, queries ...cluster.Query) error {
	lists := mirror.New(client, into, queries...)
	if err := lists.List(ctx); err != nil {
		return err
	}
	for _, query := range queries {
		if err := lists.Err(query.Kind); err != nil {
			return err
		}
		// The kind was there when the run began, and a server that restarts lacks it for a moment.
		if into.NotServed(query.Kind) {
			return cluster.ErrNotServed
		}
	}
	return nil
}

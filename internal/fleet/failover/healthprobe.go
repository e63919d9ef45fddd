package failover

import (
	"cmp"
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

// healthProbe tells a cluster that has gone from one request that hung. Without it, each
// remaining workload of a lost cluster would sit out a timeout of its own.
type healthProbe struct {
	client    *cluster.Client
	namespace string

	probing  sync.Mutex
	answered time.Time
	loss     atomic.Pointer[error]
}

// lost returns why nothing more is to be sent, if so.
func (p *healthProbe) lost(ctx context.Context) error {
	if loss := p.loss.Load(); loss != nil {
		return *loss
	}
	return ctx.Err()
}

// try calls attempt unless the cluster is lost, and once more if it had no answer
// from a cluster that turns out to be there. attempt must be safe to repeat.
func (p *healthProbe) try(ctx context.Context, attempt func() error) error {
	if err := p.lost(ctx); err != nil {
		return err
	}
	err := attempt()
	if cluster.IsFatal(err) && p.answersAfter(ctx, time.Now()) {
		return attempt()
	}
	return err
}

func (p *healthProbe) answersAfter(ctx context.Context, failure time.Time) bool {
	p.probing.Lock()
	defer p.probing.Unlock()
	if p.lost(ctx) != nil {
		return false
	}
	if p.answered.After(failure) {
		return true
	}
	var err error
	probe := cluster.Query{Kind: workload.ServiceScaleKind, Namespace: p.namespace, FieldSelector: "metadata.name=probe"}
	if answered, _ := cluster.Poll(ctx, outageGrace, func() (bool, error) {
		err = p.list(ctx, p.newInventory(), probe)
		return !cluster.IsFatal(err), nil
	}); answered {
		p.answered = time.Now()
		return true
	}
	p.loss.Store(new(fmt.Errorf("the cluster was lost during the run, so run the command again when it is back: %w", err)))
	return false
}

func (p *healthProbe) newInventory() *inventory.Inventory {
	return inventory.New(p.client.Origin(), p.client.Now())
}

// list fails unless every query is answered. A failover lists again and again in
// place of watching, since it needs no right to watch.
func (p *healthProbe) list(ctx context.Context, into *inventory.Inventory, queries ...cluster.Query) error {
	m := mirror.New(p.client, into, queries...)
	err := m.List(ctx)
	for _, query := range queries {
		// The kind was there when the run began, and a server that restarts lacks it for a moment.
		if err = cmp.Or(err, m.Err(query.Kind)); err == nil && into.NotServed(query.Kind) {
			err = cluster.ErrNotServed
		}
	}
	return err
}

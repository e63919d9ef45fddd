package failover

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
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
func (l *healthProbe) lost(ctx context.Context) error {
	if loss := l.loss.Load(); loss != nil {
		return *loss
	}
	return ctx.Err()
}

// try calls attempt unless the cluster is lost, and once more if it had no answer
// from a cluster that turns out to be there. attempt must be safe to repeat.
func (l *healthProbe) try(ctx context.Context, attempt func() error) error {
	if err := l.lost(ctx); err != nil {
		return err
	}
	err := attempt()
	if cluster.IsFatal(err) && l.answersAfter(ctx, time.Now()) {
		return attempt()
	}
	return err
}

func (l *healthProbe) answersAfter(ctx context.Context, failure time.Time) bool {
	l.probing.Lock()
	defer l.probing.Unlock()
	if l.lost(ctx) != nil {
		return false
	}
	if l.answered.After(failure) {
		return true
	}
	var err error
	probe := cluster.Query{Kind: workload.ServiceScaleKind, Namespace: l.namespace, FieldSelector: "metadata.name=probe"}
	if poll(ctx, outageGrace, func() bool {
		_, err = l.client.List(ctx, probe)
		return !cluster.IsFatal(err)
	}) {
		l.answered = time.Now()
		return true
	}
	l.loss.Store(new(fmt.Errorf("the cluster was lost during the run, so run the command again when it is back: %w", err)))
	return false
}

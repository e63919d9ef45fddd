package action

import (
	"context"
	"errors"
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

// ErrClusterLost is wrapped by the error of each write that was not attempted because its cluster had stopped answering.
var ErrClusterLost = errors.New("the cluster was lost during the run")

// HealthProbe tells a cluster that is lost from one request that hung. Without it, each
// remaining workload of a lost cluster would sit out a timeout of its own.
type HealthProbe struct {
	Client *cluster.Client
	// Namespace is one in which the user may list ServiceScales.
	Namespace string

	// probing lets one goroutine probe at a time, and guards lastAnswer.
	probing    sync.Mutex
	lastAnswer time.Time
	// lastFailure is when an attempt of tryOnce last got no answer.
	lastFailure atomic.Pointer[time.Time]
	// loss is set once the cluster is given up on.
	loss atomic.Pointer[error]
}

// StopReason returns why nothing more is to be sent: the cluster is lost, or ctx has ended. Otherwise it returns nil.
func (p *HealthProbe) StopReason(ctx context.Context) error {
	if loss := p.loss.Load(); loss != nil {
		return *loss
	}
	return ctx.Err()
}

// Try calls attempt and returns its error. If the cluster is already lost, it returns that error without calling attempt.
//
// If attempt gets no answer, Try blocks for up to outageGrace while it probes the cluster. If the cluster answers,
// Try calls attempt once more, so attempt must be safe to repeat. Otherwise the cluster is lost, for all later calls too.
func (p *HealthProbe) Try(ctx context.Context, attempt func() error) error {
	if err := p.StopReason(ctx); err != nil {
		return err
	}
	err := attempt()
	if cluster.IsClusterWide(err) && p.awaitRecovery(ctx, time.Now()) {
		return attempt()
	}
	return err
}

// tryOnce calls attempt, unless the cluster is lost, and then it returns why. It probes the cluster
// before the attempt that follows a failure, so the failure of a last attempt is reported at once.
func (p *HealthProbe) tryOnce(ctx context.Context, attempt func() error) (notAttempted error) {
	if failure := p.lastFailure.Load(); failure != nil && !p.awaitRecovery(ctx, *failure) {
		return p.StopReason(ctx)
	}
	if cluster.IsClusterWide(attempt()) {
		p.lastFailure.Store(new(time.Now()))
	}
	return nil
}

// awaitRecovery polls the cluster for up to outageGrace, and reports whether it answered. It returns true at once if
// another goroutine has had an answer since the failure. With no answer, it marks the cluster as lost for good.
func (p *HealthProbe) awaitRecovery(ctx context.Context, failure time.Time) bool {
	p.probing.Lock()
	defer p.probing.Unlock()
	if p.StopReason(ctx) != nil {
		return false
	}
	if p.lastAnswer.After(failure) {
		return true
	}

	var lastErr error
	hasAnswered, _ := cluster.Poll(ctx, outageGrace, func() (bool, error) {
		lastErr = p.ask(ctx)
		return !cluster.IsClusterWide(lastErr), nil
	})
	if !hasAnswered {
		loss := fmt.Errorf("%w (%w). Run the command again when it is back", ErrClusterLost, lastErr)
		p.loss.Store(&loss)
		return false
	}
	p.lastAnswer = time.Now()
	return true
}

// ask sends one request. Any answer will do, so the query matches next to nothing.
func (p *HealthProbe) ask(ctx context.Context) error {
	query := cluster.Query{Kind: workload.ServiceScaleKind, Namespace: p.Namespace, FieldSelector: "metadata.name=probe"}
	lists := mirror.New(p.Client, inventory.New(p.Client.Origin(), p.Client.Now()), query)
	if err := lists.List(ctx); err != nil {
		return err
	}
	return lists.Err(query.Kind)
}

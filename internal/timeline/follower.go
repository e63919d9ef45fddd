package timeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

const (
	// examineEvery bounds how often one workload's state is worked out.
	examineEvery = 100 * time.Millisecond
	// A server that has gone silent shows as lost within the sum of these two.
	pingEvery, pingWithin = 2 * time.Second, 3 * time.Second
	retryEvery            = time.Second
)

// follower keeps a tracker fed from one cluster, through any outage.
type follower struct {
	client  *cluster.Client
	options snapshot.Options
	emit    func(*Entry)

	// started is set once the cluster has been read.
	started atomic.Bool

	mutex   sync.Mutex
	tracker *tracker
	streams []*stream
	// silence is why pings go unanswered, and lastEvent is proof of life all the same.
	silence   error
	lastEvent time.Time
	// announced is the latest Connection entry.
	announced *Entry
}

// run returns when ctx ends. giveUp is asked after each failure to get started.
func (f *follower) run(ctx context.Context, giveUp func(error) bool) {
	const retryStartEvery = 5 * time.Second
	var firstTry time.Time
	for began := time.Now(); ; firstTry = began {
		err := f.start(ctx, f.options, firstTry)
		if err == nil {
			break
		} else if ctx.Err() != nil || giveUp(err) {
			return
		}
		f.announce(&Entry{Namespace: f.options.Namespace, Status: StatusLost, Message: err.Error()})
		sleep(ctx, retryStartEvery)
	}
	var all sync.WaitGroup
	for _, s := range f.streams {
		all.Go(func() {
			defer utilruntime.HandleCrash()
			f.keepUp(ctx, s)
		})
	}
	all.Go(func() {
		defer utilruntime.HandleCrash()
		f.keepPinging(ctx)
	})
	for sleep(ctx, examineEvery) {
		f.locked(func(now time.Time) {
			f.tracker.examine(now, f.silence != nil || slices.ContainsFunc(f.streams, (*stream).isOutOfTouch))
			f.announce(f.connection())
		})
	}
	all.Wait()
}

// start lists every kind. firstTry is zero unless earlier tries have failed.
func (f *follower) start(ctx context.Context, opts snapshot.Options, firstTry time.Time) error {
	scope, err := resolveScope(ctx, (*snapshot.Cluster)(f.client), opts)
	if err != nil {
		return err
	}
	inv, streams, err := f.listAll(ctx, scope.queries())
	if err != nil {
		return err
	}
	if refusal := streams[0].failure; refusal != nil && scope.namespace == "" && opts.FallbackNamespace != "" {
		opts.Namespace = opts.FallbackNamespace
		return f.start(ctx, opts, firstTry)
	} else if refusal != nil && !slices.ContainsFunc(streams, (*stream).hasWorkloads) {
		return fmt.Errorf("cannot list deployments: %w", refusal)
	}
	if opts.Namespace != f.options.Namespace {
		inv.AddUnread("namespaces", "you may not list all namespaces, so only "+opts.Namespace+" is watched")
	}
	now := time.Now()
	if !firstTry.IsZero() {
		f.emit(&Entry{Time: Time{now}, Type: TypeGap, Context: inv.Origin().Context, Since: Time{firstTry}, Message: "the cluster could not be read"})
	}
	f.started.Store(true)
	f.streams = streams
	f.tracker = newTracker(inv, func(ref workload.Ref) bool { return scope.selects(inv, ref) }, f.emit, now)
	f.announce(f.connection())
	return nil
}

// listAll fails only for Deployments, whose stream is the first, and not if they are forbidden.
func (f *follower) listAll(ctx context.Context, queries []cluster.Query) (*inventory.Inventory, []*stream, error) {
	streams, lists := make([]*stream, len(queries)), make([]cluster.List, len(queries))
	round, ctx := errgroup.WithContext(ctx)
	for i, query := range queries {
		s := &stream{Query: query}
		streams[i] = s
		round.Go(func() error {
			defer utilruntime.HandleCrash()
			lists[i], s.failure = f.client.List(ctx, query)
			if query.Kind == workload.Deployment && !apierrors.IsForbidden(s.failure) {
				return s.failure
			}
			return nil
		})
	}
	if err := round.Wait(); err != nil {
		return nil, nil, err
	}
	inv := inventory.New(f.client.Origin(), f.client.Now())
	for i, s := range streams {
		inv.Put(lists[i].Objects...)
		if s.failure == nil {
			s.version, s.lastSync = lists[i].ResourceVersion, time.Now()
		}
		s.markIn(inv)
	}
	return inv, streams, nil
}

func (f *follower) locked(do func(now time.Time)) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	// Expiries go by the server's clock. Entries go by ours, which is finer, and the same for all clusters.
	f.tracker.inv.SetNow(f.client.Now())
	do(time.Now())
}

// keepPinging notices a server that says nothing, which a watch cannot.
func (f *follower) keepPinging(ctx context.Context) {
	for sleep(ctx, pingEvery) {
		asked := time.Now()
		err := f.client.Ping(ctx, pingWithin)
		if ctx.Err() != nil {
			return
		}
		f.locked(func(time.Time) {
			if f.silence = err; f.lastEvent.After(asked) {
				f.silence = nil
			}
			for _, s := range f.streams {
				switch {
				case s.cancel == nil:
				case f.silence != nil:
					// Its connection may be dead for good. It resumes where it was.
					s.cancel()
				default:
					s.lastSync = asked
				}
			}
		})
	}
}

func (f *follower) connection() *Entry {
	e := &Entry{Namespace: f.streams[0].Namespace, Status: StatusLive, Unread: (*snapshot.Snapshot)(f.tracker.inv).Unread()}
	lost := f.silence
	if i := slices.IndexFunc(f.streams, (*stream).isLost); lost == nil && i >= 0 {
		lost = f.streams[i].failure
	}
	if lost != nil {
		e.Status, e.Message, e.Unread = StatusLost, lost.Error(), nil
	}
	return e
}

// announce emits a Connection if it is news. An outage is announced once,
// however its errors vary.
func (f *follower) announce(e *Entry) {
	if last := f.announced; last == nil || last.Status != e.Status || !slices.Equal(last.Unread, e.Unread) {
		e.Time, e.Type, e.Context = Time{time.Now()}, TypeConnection, f.client.Origin().Context
		f.announced = e
		f.emit(e)
	}
}

// whyDown is nil if the cluster was being watched when run returned.
func (f *follower) whyDown() error {
	switch f.announced.Status {
	case StatusConnecting:
		return errors.New("the cluster had not answered yet")
	case StatusLost:
		return errors.New(f.announced.Message)
	default:
		return nil
	}
}

// sleep is false if ctx has ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

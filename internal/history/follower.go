package history

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// ExamineEvery bounds how often one workload's state is worked out.
const ExamineEvery = 100 * time.Millisecond

// follower keeps a tracker fed from one cluster, through any outage.
type follower struct {
	cluster *cluster.Client
	client  *cluster.Client
	options snapshot.Options
	emit    func(*Entry)
	// window is how much of the past to begin with.
	window time.Duration

	// started is set once the cluster has been read.
	started atomic.Bool
	// namespace is the one that is watched, or empty for several.
	namespace string
	// namespaces are those that are listed.
	namespaces []string
	evidence   []*details.Poll

	// The mirror's lock guards the tracker, and announced, the latest Connection entry.
	mirror    *mirror.Mirror
	tracker   *tracker
	announced *Entry
}

// run returns when ctx ends. giveUp is asked after each failure to get started.
func (f *follower) run(ctx context.Context, giveUp func(error) bool) {
	const retryStartEvery = 5 * time.Second
	var firstTry time.Time
	for began := time.Now(); ; firstTry = began {
		err := f.start(ctx, firstTry)
		if err == nil {
			break
		} else if ctx.Err() != nil || giveUp(err) {
			return
		}
		f.announce(&Entry{Namespace: f.options.Namespace, Status: StatusLost, Message: err.Error()})
		cluster.Sleep(ctx, retryStartEvery)
	}
	parallel.Do(func() { f.mirror.Run(ctx, f.tracker.update) }, func() { f.mirror.Ping(ctx) }, func() {
		parallel.Each(len(f.evidence), f.evidence, func(poll *details.Poll) { poll.Run(ctx) })
	}, func() {
		for cluster.Sleep(ctx, ExamineEvery) {
			f.mirror.Write(func(*inventory.Inventory) {
				// Entries go by our clock, which is finer than the server's, and the same for all clusters.
				f.tracker.examine(time.Now(), f.mirror.IsBehind())
				f.announce(f.connection())
			})
		}
	})
}

// start lists every kind. firstTry is zero unless earlier tries have failed.
func (f *follower) start(ctx context.Context, firstTry time.Time) error {
	scope, err := resolveScope(ctx, f.cluster, f.options)
	if err != nil {
		return err
	}
	inv, err := f.listScope(ctx, scope.namespaces)
	if err != nil {
		return err
	} else if err := f.mirror.CheckUseful(); err != nil {
		return err
	}
	f.evidence = f.polls(scope.selects)
	first, cancel := context.WithTimeout(ctx, firstPollTime)
	defer cancel()
	past := f.lookBack(first, inv, scope)
	parallel.Do(func() { parallel.Each(len(f.evidence), f.evidence, func(poll *details.Poll) { poll.Once(first) }) }, func() { past() })
	now := time.Now()
	f.emitPast(past(), now)
	if !firstTry.IsZero() {
		f.emit(&Entry{Time: Time{now}, Type: TypeGap, Context: inv.Origin().Context, Since: Time{firstTry}, Message: "the cluster could not be read"})
	}
	f.started.Store(true)
	f.tracker = newTracker(inv, func(ref workload.Ref) bool { return scope.selects(inv, ref) }, f.emit, past().fights, now)
	f.announce(f.connection())
	return nil
}

// lookBack copies what it needs of the inventory now, and reads once the result is asked for.
func (f *follower) lookBack(ctx context.Context, inv *inventory.Inventory, s scope) func() *Past {
	if f.window == 0 {
		return func() *Past { return &Past{} }
	}
	s.namespaces = f.namespaces
	all := inv.TopLevel()
	present := inv.Subset(all...)
	present.Select(slices.DeleteFunc(all, func(ref workload.Ref) bool { return !s.selects(inv, ref) }), nil)
	return sync.OnceValue(func() *Past {
		past, err := (&lookBack{client: f.client, inv: present, scope: &s, window: f.window, walks: maxWalked}).read(ctx)
		if err != nil {
			now := f.client.Now()
			return &Past{Until: now, Entries: []*Entry{{
				Time: Time{now}, Since: Time{now.Add(-f.window)}, Type: TypeGap, Context: inv.Origin().Context, Source: SourceVersions,
				Message: "the past could not be read in time: " + err.Error(),
			}}}
		}
		return past
	})
}

func (f *follower) emitPast(past *Past, now time.Time) {
	// A summary of the recording needs only the last round of a fight.
	lastRound := map[Key]*Entry{}
	for _, e := range past.Entries {
		if e.Type == TypeFinding {
			lastRound[e.Key()] = e
		}
	}
	for _, e := range past.Entries {
		if e.Type != TypeFinding || e == lastRound[e.Key()] {
			f.emit(e.wrapped(now))
		}
	}
}

// listScope reads several namespaces with one watch of all, unless that is forbidden.
func (f *follower) listScope(ctx context.Context, namespaces []string) (*inventory.Inventory, error) {
	if len(namespaces) == 1 && namespaces[0] != "" {
		return f.list(ctx, namespaces...)
	}
	inv, err := f.list(ctx, "")
	switch fallback := f.options.Internal.FallbackNamespace; {
	case err != nil || !apierrors.IsForbidden(f.mirror.Err(workload.Deployment)):
	case namespaces[0] != "":
		return f.list(ctx, namespaces...)
	case fallback != "":
		namespaces = slices.Compact(slices.Sorted(slices.Values(append(namespaces[1:], fallback))))
		inv, err = f.list(ctx, namespaces...)
		verb := " are"
		if len(namespaces) == 1 {
			verb = " is"
		}
		inv.AddUnread("namespaces", "you may not list all namespaces, so only "+text.List(namespaces)+verb+" watched")
	}
	return inv, err
}

func (f *follower) list(ctx context.Context, namespaces ...string) (*inventory.Inventory, error) {
	if f.namespace, f.namespaces = "", namespaces; len(namespaces) == 1 {
		f.namespace = namespaces[0]
	}
	inv := inventory.New(f.client.Origin(), time.Time{})
	f.mirror = mirror.New(f.client, inv, queries(namespaces)...)
	err := f.mirror.List(ctx)
	inv.SetNow(f.client.Now())
	return inv, err
}

func (f *follower) connection() *Entry {
	if err := f.mirror.Lost(); err != nil {
		return &Entry{Namespace: f.namespace, Status: StatusLost, Message: err.Error()}
	}
	return &Entry{Namespace: f.namespace, Status: StatusLive, Unread: f.tracker.inv.Unread()}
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

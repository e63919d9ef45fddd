package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/history/scope"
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

const (
	retryStartEvery = 5 * time.Second
	// firstReadTimeout is as long as the first screen waits for the past and for the first polls.
	firstReadTimeout = 3 * time.Second
)

// follower keeps a tracker fed from one cluster, through any outage.
type follower struct {
	client  *cluster.Client
	options snapshot.Options
	emit    func(*history.Entry)
	// window is how much of the past to begin with.
	window time.Duration

	// startFailure is the error of the latest try to start. It is nil before the first has failed, and once one has worked.
	startFailure atomic.Pointer[error]
	// namespaces are those that the mirror watches. An empty name stands for all.
	namespaces []string
	polls      []*details.Poll

	// The mirror's lock guards tracker and announced.
	mirror  *mirror.Mirror
	tracker *tracker
	// announced is the latest Connection entry.
	announced *history.Entry
}

// run follows the cluster until ctx ends. It calls onStartFailure after each failure to get started.
func (f *follower) run(ctx context.Context, onStartFailure func()) {
	if started := f.startWithRetries(ctx, onStartFailure); !started {
		return
	}
	parallel.Do(
		func() { f.mirror.Run(ctx, f.tracker.update) },
		func() { f.mirror.Ping(ctx) },
		func() { f.runPolls(ctx) },
		func() { f.tracker.drops.ReadReleases(ctx, f.client, f.mirror, f.tracker.notePoll) },
		func() { f.keepExamining(ctx) },
	)
}

// startWithRetries tries to start until that works or ctx ends.
func (f *follower) startWithRetries(ctx context.Context, onFailure func()) (started bool) {
	began := time.Now()
	var downSince time.Time
	for {
		err := f.start(ctx, downSince)
		if err == nil {
			return true
		}
		if ctx.Err() != nil {
			return false
		}
		f.startFailure.Store(&err)
		onFailure()
		if ctx.Err() != nil {
			return false
		}
		downSince = began
		f.announce(&history.Entry{Namespace: f.options.Namespace, Status: history.StatusLost, Message: err.Error()})
		cluster.Sleep(ctx, retryStartEvery)
	}
}

// start lists every kind, and emits the past and the first state of each workload.
// downSince is zero unless earlier tries have failed.
func (f *follower) start(ctx context.Context, downSince time.Time) error {
	watched, err := scope.Resolve(ctx, f.client, f.options)
	if err != nil {
		return err
	}
	inv, err := f.listPermitted(ctx, watched.Namespaces)
	if err != nil {
		return err
	}
	if err := f.mirror.CheckUseful(); err != nil {
		return err
	}
	f.polls = f.newPolls(watched.Selects)
	earlier, falls := f.readPastAndPollOnce(ctx, inv, watched)

	now := time.Now()
	f.emitPast(earlier.Entries, now)
	if !downSince.IsZero() {
		f.emit(history.NewGap(inv.Origin().Context, downSince, now, "the cluster could not be read"))
	}
	f.startFailure.Store(nil)
	f.tracker = newTracker(inv, func(ref workload.Ref) bool { return watched.Selects(inv, ref) }, f.emit, now)
	f.tracker.finder.Resume(earlier.Entries)
	f.tracker.addEarlierFalls(falls, now)
	f.tracker.begin(earlier.Fights, now)
	f.announce(f.connection())
	return nil
}

// readPastAndPollOnce reads the past while it runs each poll once, all within firstReadTimeout.
func (f *follower) readPastAndPollOnce(
	ctx context.Context, inv *inventory.Inventory, watched scope.Scope,
) (earlier *past.Past, falls *past.Falls) {
	ctx, cancel := context.WithTimeout(ctx, firstReadTimeout)
	defer cancel()
	watched.Namespaces = f.namespaces
	// The polls write to the inventory, so the past is read from a copy.
	present := copyWithSelection(inv, &watched)
	parallel.Do(
		func() { parallel.Each(len(f.polls), f.polls, func(poll *details.Poll) { poll.Once(ctx) }) },
		func() { earlier, falls = past.BeforeWatch(ctx, f.client, present, &watched, f.window) },
	)
	return earlier, falls
}

// copyWithSelection returns a copy of an inventory in which the workloads in scope are selected.
func copyWithSelection(inv *inventory.Inventory, watched *scope.Scope) *inventory.Inventory {
	all := inv.TopLevel()
	copied := inv.Subset(all...)
	selected := slices.DeleteFunc(all, func(ref workload.Ref) bool { return !watched.Selects(inv, ref) })
	copied.Select(selected, nil)
	return copied
}

// emitPast emits entries from before the watch, each wrapped in a Past. Of a fight it
// emits only the last round, which is all that a summary of the recording needs.
func (f *follower) emitPast(entries []*history.Entry, now time.Time) {
	lastRound := map[history.Key]*history.Entry{}
	for _, e := range entries {
		if e.Type == history.TypeFinding {
			lastRound[e.Key()] = e
		}
	}
	for _, e := range entries {
		if e.Type != history.TypeFinding || e == lastRound[e.Key()] {
			f.emit(e.Wrapped(now))
		}
	}
}

// listPermitted lists the namespaces. For several it lists the whole cluster, which needs only
// one watch. If that is forbidden it lists them one by one, with the user's own in place of "all".
func (f *follower) listPermitted(ctx context.Context, namespaces []string) (*inventory.Inventory, error) {
	wantsAll := namespaces[0] == metav1.NamespaceAll
	if len(namespaces) == 1 && !wantsAll {
		return f.list(ctx, namespaces...)
	}
	inv, err := f.list(ctx, metav1.NamespaceAll)
	if err != nil || !apierrors.IsForbidden(f.mirror.Err(workload.Deployment)) {
		return inv, err
	}
	if !wantsAll {
		return f.list(ctx, namespaces...)
	}
	fallback := f.options.Internal.FallbackNamespace
	if fallback == "" {
		return inv, nil
	}
	permitted := sets.List(sets.New(namespaces[1:]...).Insert(fallback))
	inv, err = f.list(ctx, permitted...)
	inv.AddUnread(inventory.NamespacesGap, describeFallback(permitted))
	return inv, err
}

func describeFallback(namespaces []string) string {
	verb := "are"
	if len(namespaces) == 1 {
		verb = "is"
	}
	return fmt.Sprintf("you may not list all namespaces, so only %s %s watched", text.List(namespaces), verb)
}

// list fills a new mirror from the namespaces, and returns the mirror's inventory.
func (f *follower) list(ctx context.Context, namespaces ...string) (*inventory.Inventory, error) {
	inv := inventory.New(f.client.Origin(), time.Time{})
	f.namespaces = namespaces
	f.mirror = mirror.New(f.client, inv, queriesFor(namespaces)...)
	err := f.mirror.List(ctx)
	inv.SetNow(f.client.Now())
	return inv, err
}

// queriesFor returns all that a watch reads in some namespaces. The queries do not filter
// by label, because a workload outside the scope can overlap one inside it.
func queriesFor(namespaces []string) []cluster.Query {
	kinds := slices.Concat(workload.Kinds(), workload.RelatedKinds())
	var queries []cluster.Query
	for _, namespace := range namespaces {
		queries = append(queries, cluster.Query{Namespace: namespace}.For(kinds...)...)
		for _, kind := range workload.Kinds() {
			if kind.FailsInEvents {
				queries = append(queries, cluster.FailedCreates(kind, namespace))
			}
		}
	}
	return queries
}

func (f *follower) runPolls(ctx context.Context) {
	parallel.Each(len(f.polls), f.polls, func(poll *details.Poll) { poll.Run(ctx) })
}

// keepExamining emits any changes of states, findings and the connection, every ExamineEvery.
func (f *follower) keepExamining(ctx context.Context) {
	for cluster.Sleep(ctx, ExamineEvery) {
		f.mirror.Write(func(*inventory.Inventory) {
			// Entries go by our clock, which is finer than the server's, and the same for all clusters.
			now := time.Now()
			if f.mirror.IsBehind() {
				f.tracker.examineWhileBehind(now)
			} else {
				f.tracker.examine(now)
			}
			f.announce(f.connection())
		})
	}
}

// connection returns the state of the connection, for announce to complete.
func (f *follower) connection() *history.Entry {
	namespace := metav1.NamespaceAll
	if len(f.namespaces) == 1 {
		namespace = f.namespaces[0]
	}
	if err := f.mirror.Lost(); err != nil {
		return &history.Entry{Namespace: namespace, Status: history.StatusLost, Message: err.Error()}
	}
	return &history.Entry{Namespace: namespace, Status: history.StatusLive, Unread: f.tracker.inv.Unread()}
}

// announce completes and emits a Connection entry, if its status or its unread resources have changed.
// An outage is thus announced once, however its errors vary.
func (f *follower) announce(e *history.Entry) {
	last := f.announced
	if last != nil && last.Status == e.Status && slices.Equal(last.Unread, e.Unread) {
		return
	}
	e.Time = history.Time{Time: time.Now()}
	e.Type = history.TypeConnection
	e.Context = f.client.Origin().Context
	f.announced = e
	f.emit(e)
}

// whyDown returns why the cluster was not being watched when run returned, or nil if it was.
func (f *follower) whyDown() error {
	if failure := f.startFailure.Load(); failure != nil {
		return *failure
	}
	switch f.announced.Status {
	case history.StatusConnecting:
		return errors.New("the cluster had not answered yet")
	case history.StatusLost:
		return errors.New(f.announced.Message)
	default:
		return nil
	}
}

// Package live makes history as it happens. A Session has a follower for each cluster, which
// keeps a mirror of it, and a tracker, which turns the mirror's updates into entries.
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Session is one watch, of clusters or of a dump.
type Session struct {
	// Clusters says what to watch in each cluster.
	Clusters map[*cluster.Client]snapshot.Options
	// Files is shown in place of clusters.
	Files *inventory.Inventory
	// Record, if set, is given every entry as a line.
	Record io.Writer
	// Handle is called with one entry at a time. An error ends the session.
	Handle func(*history.Entry) error
	// Persist keeps trying even if no cluster can be read to begin with.
	Persist bool
	// Window is how much of the past to begin with, in Past entries.
	Window time.Duration

	// mutex guards the fields below, and makes one entry wait for another.
	mutex    sync.Mutex
	lastTime time.Time
	// err is the first error of Record or Handle.
	err error
}

// LogIn lets the clusters' credential plugins prompt, one at a time.
func LogIn(ctx context.Context, clusters map[*cluster.Client]snapshot.Options) error {
	clients := slices.Collect(maps.Keys(clusters))
	parallel.Each(len(clients), clients, func(client *cluster.Client) { client.LogIn(ctx) })
	return ctx.Err()
}

// Run follows the clusters until ctx ends, each at its own pace. It then returns
// an error that names those which were down. For Files it returns at once.
func (s *Session) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	emit := func(e *history.Entry) {
		if err := s.emit(e); err != nil {
			stop()
		}
	}
	emit(&history.Entry{Time: history.Time{Time: time.Now()}, Type: history.TypeRecording, Version: history.Version, FindsDrops: true})
	var down error
	if s.Files != nil {
		showFiles(ctx, s.Files, emit)
	} else {
		down = s.follow(ctx, emit)
	}
	emit(&history.Entry{Time: history.Time{Time: time.Now()}, Type: history.TypeEnd})
	return cmp.Or(s.err, down)
}

// emit records an entry and hands it on. After a failure it does nothing but return that failure.
func (s *Session) emit(e *history.Entry) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.err != nil {
		return s.err
	}
	s.normalizeTimes(e)
	if s.Record != nil {
		s.err = history.Record(s.Record, e)
	}
	if s.err == nil {
		s.err = s.Handle(e)
	}
	return s.err
}

// normalizeTimes cuts an entry's times to what a recording keeps, and never lets time run backwards.
func (s *Session) normalizeTimes(e *history.Entry) {
	if at := e.Time.Truncate(time.Millisecond); at.After(s.lastTime) {
		s.lastTime = at
	}
	e.Time.Time = s.lastTime
	e.Since.Time = e.Since.Truncate(time.Millisecond)
}

// follow runs a follower for each cluster, until ctx ends or all have failed to start.
func (s *Session) follow(ctx context.Context, emit func(*history.Entry)) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	followers := s.newFollowers(emit)
	// giveUp ends the watch once every follower has failed to start: there is
	// then nothing to show, and probably a mistake to fix.
	giveUp := func() {
		if !s.Persist && haveAllFailedToStart(followers) {
			stop()
		}
	}
	parallel.Each(len(followers), followers, func(f *follower) { f.run(ctx, giveUp) })
	return whyAnyDown(followers)
}

// newFollowers returns a follower for each cluster, by context, and announces that each is connecting.
func (s *Session) newFollowers(emit func(*history.Entry)) []*follower {
	byContext := func(a, b *cluster.Client) int { return cmp.Compare(a.Origin().Context, b.Origin().Context) }
	var followers []*follower
	for _, client := range slices.SortedFunc(maps.Keys(s.Clusters), byContext) {
		f := &follower{client: client, options: s.Clusters[client], emit: emit, window: s.Window}
		f.announce(&history.Entry{Namespace: f.options.Namespace, Status: history.StatusConnecting})
		followers = append(followers, f)
	}
	return followers
}

func haveAllFailedToStart(followers []*follower) bool {
	for _, f := range followers {
		if f.startFailure.Load() == nil {
			return false
		}
	}
	return true
}

// whyAnyDown joins the errors of the clusters that were down when their followers returned.
func whyAnyDown(followers []*follower) error {
	var down []error
	for _, f := range followers {
		err := f.whyDown()
		if err != nil && len(followers) > 1 {
			err = fmt.Errorf("context %s: %w", f.client.Origin().Context, err)
		}
		down = append(down, err)
	}
	return errors.Join(down...)
}

// showFiles emits the state and the findings of each workload that was selected in a dump.
func showFiles(ctx context.Context, inv *inventory.Inventory, emit func(*history.Entry)) {
	now := time.Now()
	t := newTracker(inv, inv.IsSelected, emit, now)
	t.addEarlierFalls(past.ReadFalls(ctx, nil, inv), now)
	for _, ref := range inv.Workloads() {
		t.emitReport(ref, now, noHold)
	}
	emit(&history.Entry{
		Time:   history.Time{Time: now},
		Type:   history.TypeConnection,
		Status: history.StatusDumpRead,
		Unread: inv.Unread(),
	})
}

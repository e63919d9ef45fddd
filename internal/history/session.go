package history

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

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Session is one watch, of clusters or of a dump.
type Session struct {
	// Clusters says what to watch in each.
	Clusters map[*cluster.Client]snapshot.Options
	// Files is shown in place of clusters.
	Files *inventory.Inventory
	// Record, if set, is given every entry as a line.
	Record io.Writer
	// Handle is called with one entry at a time. An error ends the session.
	Handle func(*Entry) error
	// Persist keeps trying even if no cluster can be read to begin with.
	Persist bool
	// Window is how much of the past to begin with, in Past entries.
	Window time.Duration

	mutex sync.Mutex
	last  time.Time
	err   error
}

// Run follows the clusters until ctx ends, each at its own pace. It then returns
// an error that names those which were down. For Files it returns at once.
func (s *Session) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	emit := func(e *Entry) {
		if !s.emit(e) {
			stop()
		}
	}
	emit(&Entry{Time: Time{time.Now()}, Type: TypeRecording, Version: Version})
	var down error
	if s.Files != nil {
		showFiles(s.Files, emit)
	} else {
		down = s.follow(ctx, emit, stop)
	}
	emit(&Entry{Time: Time{time.Now()}, Type: TypeEnd})
	return cmp.Or(s.err, down)
}

// emit cuts times to what a recording keeps, and never lets them run backwards.
func (s *Session) emit(e *Entry) (ok bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.err != nil {
		return false
	}
	if at := e.Time.Truncate(time.Millisecond); at.After(s.last) {
		s.last = at
	}
	e.Time, e.Since = Time{s.last}, Time{e.Since.Truncate(time.Millisecond)}
	if s.Record != nil {
		s.err = record(s.Record, e)
	}
	if s.err == nil {
		s.err = s.Handle(e)
	}
	return s.err == nil
}

func (s *Session) follow(ctx context.Context, emit func(*Entry), stop func()) error {
	var followers []*follower
	for _, c := range slices.SortedFunc(maps.Keys(s.Clusters), func(a, b *cluster.Client) int { return cmp.Compare(ContextOf(a), ContextOf(b)) }) {
		f := &follower{cluster: c, client: c, options: s.Clusters[c], emit: emit, window: s.Window}
		f.announce(&Entry{Namespace: f.options.Namespace, Status: StatusConnecting})
		followers = append(followers, f)
	}
	var mutex sync.Mutex
	// Once each has failed to start there is nothing to show, and probably a mistake to fix.
	failures := map[*follower]error{}
	parallel.Each(len(followers), followers, func(f *follower) {
		f.run(ctx, func(err error) bool {
			mutex.Lock()
			defer mutex.Unlock()
			failures[f] = err
			if s.Persist || slices.ContainsFunc(followers, func(f *follower) bool { return failures[f] == nil || f.started.Load() }) {
				return false
			}
			stop()
			return true
		})
	})
	var down []error
	for _, f := range followers {
		err := f.whyDown()
		if !f.started.Load() {
			err = cmp.Or(failures[f], err)
		}
		if err != nil && len(followers) > 1 {
			err = fmt.Errorf("context %s: %w", f.client.Origin().Context, err)
		}
		down = append(down, err)
	}
	return errors.Join(down...)
}

// LogIn lets the clusters' credential plugins prompt, one at a time.
func (s *Session) LogIn(ctx context.Context) error {
	parallel.Each(len(s.Clusters), slices.Collect(maps.Keys(s.Clusters)), func(c *cluster.Client) { c.LogIn(ctx) })
	return ctx.Err()
}

// ContextOf names a cluster as its entries do.
func ContextOf(c *cluster.Client) string { return c.Origin().Context }

func showFiles(inv *inventory.Inventory, emit func(*Entry)) {
	now := time.Now()
	t := &tracker{inv: inv, emit: emit, watched: map[workload.Ref]*watched{}, due: map[workload.Ref]time.Time{}}
	for _, ref := range inv.Workloads() {
		t.report(ref, now, 0)
	}
	emit(&Entry{Time: Time{now}, Type: TypeConnection, Status: StatusFiles, Unread: inv.Unread()})
}

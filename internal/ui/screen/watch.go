package screen

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/live"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// liveFeed stands between a session, which must never wait for the screen, and the
// screen, which wants only the latest frame.
type liveFeed struct {
	session *live.Session
	// clusters has the session's clusters by context.
	clusters map[string]*cluster.Client

	// mutex guards the fields below.
	mutex   sync.Mutex
	board   Board
	hasNews bool
	// nextNamespace is the one to watch once stopRun has ended the session's present run.
	nextNamespace *string
	stopRun       context.CancelFunc
}

// newLiveFeed returns a feed, and makes it the session's Handle.
func newLiveFeed(session *live.Session) *liveFeed {
	f := &liveFeed{session: session, clusters: map[string]*cluster.Client{}, stopRun: func() {}}
	for client := range session.Clusters {
		f.clusters[client.Origin().Context] = client
	}
	session.Handle = f.handle
	return f
}

func (f *liveFeed) handle(e *history.Entry) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.board.Apply(e)
	f.hasNews = true
	return nil
}

// canSwitchNamespace reports whether the session can move to another namespace. A dump cannot,
// and nor can a watch of workloads by name, which are in their own namespaces.
func (f *liveFeed) canSwitchNamespace() bool {
	for _, opts := range f.session.Clusters {
		if len(opts.Names) > 0 && opts.Names[0].Name != "" {
			return false
		}
	}
	return f.session.Files == nil
}

// switchNamespace ends the session's present run, and sets the namespace for the next run.
func (f *liveFeed) switchNamespace(namespace string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.nextNamespace = &namespace
	f.stopRun()
}

// run follows the session and sends its frames, until ctx ends or the session fails.
func (f *liveFeed) run(ctx context.Context, frames chan<- *Frame) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var err error
	follow := func() {
		err = f.follow(ctx)
		stop()
	}
	parallel.Do(follow, func() { f.sendFrames(ctx, frames) })
	return err
}

// follow runs the session, and runs it again for each namespace that is switched to.
func (f *liveFeed) follow(ctx context.Context) error {
	for {
		runCtx, stopRun := context.WithCancel(ctx)
		f.prepareRun(stopRun)
		err := f.session.Run(runCtx)
		if err == nil {
			// A dump is shown at once, and stays until the user has read it.
			<-runCtx.Done()
		}
		// Only switchNamespace cancels a run while ctx goes on.
		isSwitch := runCtx.Err() != nil && ctx.Err() == nil
		stopRun()
		if !isSwitch {
			return err
		}
	}
}

// prepareRun keeps the function that stops the next run, and moves the session to any namespace that was switched to.
func (f *liveFeed) prepareRun(stopRun context.CancelFunc) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.stopRun = stopRun
	if f.nextNamespace == nil {
		return
	}
	// The map is the caller's.
	clusters := maps.Clone(f.session.Clusters)
	for client, opts := range clusters {
		opts.Namespace = *f.nextNamespace
		clusters[client] = opts
	}
	f.session.Clusters = clusters
	// A namespace that may not be read is no reason to close the screen.
	f.session.Persist = true
	f.nextNamespace = nil
}

// sendFrames sends a frame whenever there is something new to draw, at most every frameEvery, until ctx ends.
func (f *liveFeed) sendFrames(ctx context.Context, frames chan<- *Frame) {
	ticker := time.NewTicker(frameEvery)
	defer ticker.Stop()
	var lastSent time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if frame := f.takeFrameSince(lastSent); frame != nil {
			lastSent = frame.Time
			sendFrame(ctx, frames, frame)
		}
	}
}

// takeFrameSince returns a frame, and clears hasNews, if an entry has come or the clock shows
// another second than at last. Otherwise it returns nil.
func (f *liveFeed) takeFrameSince(last time.Time) *Frame {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	now := time.Now()
	if !f.hasNews && now.Unix() == last.Unix() {
		return nil
	}
	f.hasNews = false
	return f.board.Frame(now)
}

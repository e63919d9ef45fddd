package screen

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// watch stands between a session, which must never wait for the screen, and the
// screen, which wants only the latest frame.
type watch struct {
	session  *history.Session
	clusters map[string]*cluster.Client

	mutex   sync.Mutex
	board   Board
	hasNews bool
	// next is the namespace to watch once endScope has ended the present watch.
	next     *string
	endScope context.CancelFunc
}

func newWatch(session *history.Session) *watch {
	w := &watch{session: session, clusters: map[string]*cluster.Client{}, endScope: func() {}}
	for c := range session.Clusters {
		w.clusters[history.ContextOf(c)] = c
	}
	session.Handle = func(e *history.Entry) error {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.board.Apply(e)
		w.hasNews = true
		return nil
	}
	return w
}

// canRescope is false for workloads that were named, which are where they are.
func (w *watch) canRescope() bool {
	for _, opts := range w.session.Clusters {
		if len(opts.Names) > 0 && opts.Names[0].Name != "" {
			return false
		}
	}
	return w.session.Files == nil
}

func (w *watch) rescope(namespace string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.next = &namespace
	w.endScope()
}

// follow runs the session, and again for each namespace that is switched to.
func (w *watch) follow(ctx context.Context) error {
	for {
		scoped, endScope := context.WithCancel(ctx)
		w.beginScope(endScope)
		err := w.session.Run(scoped)
		if err == nil {
			// A dump has been shown whole, and stays until the user has read it.
			<-scoped.Done()
		}
		isSwitch := scoped.Err() != nil && ctx.Err() == nil
		if endScope(); !isSwitch {
			return err
		}
	}
}

func (w *watch) beginScope(end context.CancelFunc) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.endScope = end; w.next == nil {
		return
	}
	clusters := maps.Clone(w.session.Clusters)
	for c, opts := range clusters {
		opts.Namespace = *w.next
		clusters[c] = opts
	}
	// A namespace that may not be read is no reason to throw the user out.
	w.session.Clusters, w.session.Persist, w.next = clusters, true, nil
}

func (w *watch) sendFrames(ctx context.Context, frames chan<- *Frame) {
	var last time.Time
	for ticker := time.NewTicker(frameEvery); ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-ticker.C:
			if frame := w.frameSince(last); frame != nil {
				last = frame.Time
				send(ctx, frames, frame)
			}
		}
	}
}

// frameSince is nil unless there is news, or the clock has moved on.
func (w *watch) frameSince(last time.Time) *Frame {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	now := time.Now()
	if !w.hasNews && now.Unix() == last.Unix() {
		return nil
	}
	w.hasNews = false
	return w.board.Frame(now)
}

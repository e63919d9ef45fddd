package mirror

import (
	"context"
	"iter"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

const (
	// retryEvery is the usual time from one try of a stream to the next. A longer Retry-After overrules it.
	retryEvery = time.Second
	// recheckEvery replaces retryEvery for a kind that is not served, or that the server keeps turning down.
	recheckEvery = 5 * time.Second
	// quickRetries is how often in a row a server that is only starting up may turn a stream down.
	quickRetries = 5
	// toleratedBreaks is how many watches in a row may end in an error before that is reported. A single
	// break is not worth reporting: if the server is gone, the next try says so in better words.
	toleratedBreaks = 2
	// watchTimeout is the least time after which the server is to end a watch, in case the watch is stuck.
	watchTimeout = 5 * time.Minute
)

// stream is the list and watch of one query. Only its own goroutine uses version,
// breaks, wasInterrupted and fallback; the mirror's mutex guards the rest.
//
// It is not a Reflector or a RetryWatcher, because both keep failures to
// themselves: all would seem well while nothing could arrive.
type stream struct {
	cluster.Query
	// version is the resourceVersion to watch from; empty if the stream has to be listed first.
	version string
	// breaks counts watches in a row that ended in an error.
	breaks int
	// wasInterrupted is set if a watch has failed or ended early since the last list.
	wasInterrupted bool
	// fallback is the list that a resumed watch was checked against, and nil once that watch has delivered
	// an event. It saves a second list if a restarted server answers that the resourceVersion is too old.
	fallback *cluster.List

	// err is the error of the latest try; nil if that succeeded.
	err error
	// expired is why the stream has to be listed again, or nil. An expiry is routine, but until
	// the new list the objects may be stale, so no write may rest on them.
	expired error
	// lastSync is when the stream was last known to be up to date; zero if it never was.
	lastSync time.Time
	// cancelWatch ends the watch that is delivering events. It is nil between watches.
	cancelWatch context.CancelFunc
	// cancelList ends the list that checks an interrupted watch. It is nil at any other time.
	cancelList context.CancelFunc
}

func (s *stream) isWatching() bool { return s.cancelWatch != nil }

// follow lists and watches a stream again and again, until ctx ends.
func (m *Mirror) follow(ctx context.Context, s *stream) {
	failuresInARow := 0
	for {
		began := time.Now()
		err := m.listAndWatch(ctx, s)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			failuresInARow = 0
		} else {
			failuresInARow++
			m.recordFailure(s, err)
		}
		restOfInterval := s.retryInterval(failuresInARow, err) - time.Since(began)
		cluster.Sleep(ctx, max(restOfInterval, cluster.RetryAfter(err)))
	}
}

// retryInterval returns the time from the start of one try to the start of the next. A server
// that does not answer at all is always tried at the quick rate, so that its return is soon seen.
func (s *stream) retryInterval(failuresInARow int, err error) time.Duration {
	keepsBeingRefused := failuresInARow > quickRetries && !cluster.IsClusterWide(err)
	if s.health() == notServed || keepsBeingRefused {
		return recheckEvery
	}
	return retryEvery
}

// updateAndNotify locks the mirror and calls edit, which changes the stream and the inventory and
// fills in the Update. It then records the kind's health, and passes the Update to the handler.
func (m *Mirror) updateAndNotify(s *stream, edit func(*Update)) {
	m.Write(func(*inventory.Inventory) {
		update := Update{Kind: s.Kind, Time: time.Now()}
		edit(&update)
		m.recordHealth(s.Kind)
		m.handle(update)
	})
}

// recordFailure records the error of a stream's latest try. If the error shows that the
// kind's CRD has been removed, the stream's objects are removed too.
func (m *Mirror) recordFailure(s *stream, err error) {
	m.updateAndNotify(s, func(update *Update) {
		s.err = err
		wasUninstalled := s.health() == notServed && !s.lastSync.IsZero()
		if !wasUninstalled {
			return
		}
		update.Changes = replaceObjects(m.inv, s.Query, nil)
		update.Listed = true
		s.version = ""
		s.expired = nil
		s.lastSync = time.Time{}
	})
}

// abandonVersion gives up a resourceVersion that cannot be watched from. The stream goes
// on from its fallback if it has one, and otherwise has to be listed again.
func (m *Mirror) abandonVersion(s *stream, err error) {
	if s.fallback != nil {
		m.applyList(s, *s.fallback)
		return
	}
	m.updateAndNotify(s, func(*Update) {
		s.version = ""
		s.expired = err
	})
}

// applyList replaces a stream's objects with a new list, from which the next watch will start.
func (m *Mirror) applyList(s *stream, list cluster.List) {
	s.version = list.ResourceVersion
	s.breaks = 0
	s.wasInterrupted = false
	s.fallback = nil
	m.updateAndNotify(s, func(update *Update) {
		update.Changes = replaceObjects(m.inv, s.Query, list.Objects)
		update.Listed = true
		update.Since = s.lastSync
		s.err = nil
		s.expired = nil
		s.lastSync = update.Time
	})
}

// listAndWatch makes one try of a stream: it lists if it has to, and then watches until that ends.
func (m *Mirror) listAndWatch(ctx context.Context, s *stream) error {
	s.fallback = nil
	if s.version == "" {
		list, err := m.client.List(ctx, s.Query)
		if err != nil {
			return err
		}
		m.applyList(s, list)
	}
	return m.watch(ctx, s)
}

// watch opens one watch from the stream's version, and applies its events until it ends.
// It returns only an error that is worth reporting; after any other end, the next try goes on.
func (m *Mirror) watch(ctx context.Context, s *stream) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	timeout := wait.Jitter(watchTimeout, 1).Truncate(time.Second)
	opened := time.Now()
	events, err := m.client.Watch(ctx, s.Query, s.version, timeout)
	if isVersionUnavailable(err) {
		m.abandonVersion(s, err)
		return nil
	}
	if err != nil {
		s.wasInterrupted = true
		return err
	}

	// The check comes after the watch is open, so that a server which rejects watches is spared the list.
	if s.wasInterrupted {
		mayResume, err := m.resumeOrReplace(ctx, s, cancel)
		if ctx.Err() != nil {
			// The mirror is stopping, or Ping ended the list and reports the silent server itself.
			return nil
		}
		if !mayResume {
			// err is nil if the list succeeded and replaced the objects. The next try then watches from that list.
			return err
		}
	}

	err = m.receive(s, events, cancel)
	s.wasInterrupted = err != nil || !endedOnTime(time.Since(opened), timeout)
	if err == nil || ctx.Err() != nil {
		return nil
	}
	return m.handleBreak(s, err)
}

// resumeOrReplace checks an interrupted stream against a new list, and reports whether its watch may go on.
// If not, the list replaces the stream's objects. Meanwhile Ping may call cancel, which ends ctx.
func (m *Mirror) resumeOrReplace(ctx context.Context, s *stream, cancel context.CancelFunc) (mayResume bool, err error) {
	m.Write(func(*inventory.Inventory) { s.cancelList = cancel })
	defer m.Write(func(*inventory.Inventory) { s.cancelList = nil })

	list, err := m.client.List(ctx, s.Query)
	if err != nil {
		return false, err
	}
	m.Read(func(inv *inventory.Inventory) { mayResume = canResumeWatch(inv, s.Query, s.version, list) })
	if !mayResume {
		m.applyList(s, list)
		return false, nil
	}
	s.wasInterrupted = false
	s.fallback = &list
	return true, nil
}

// receive marks a stream as healthy, and applies the events of its watch until that ends.
// Meanwhile Ping may call cancel, which ends the watch.
func (m *Mirror) receive(s *stream, events iter.Seq2[cluster.WatchEvent, error], cancel context.CancelFunc) error {
	m.updateAndNotify(s, func(*Update) {
		s.cancelWatch = cancel
		s.err = nil
	})
	defer m.Write(func(*inventory.Inventory) { s.cancelWatch = nil })

	for event, err := range events {
		if err != nil {
			return err
		}
		s.fallback = nil
		s.version = event.Object.Metadata().ResourceVersion
		s.breaks = 0
		m.updateAndNotify(s, func(update *Update) {
			s.lastSync = update.Time
			m.lastEvent = update.Time
			update.Changes = applyEvent(m.inv, event)
		})
	}
	return nil
}

// applyEvent makes the inventory show an event, and returns what that changed. A bookmark changes nothing.
func applyEvent(inv *inventory.Inventory, event cluster.WatchEvent) []Change {
	ref := event.Object.Metadata().Ref
	before := inv.GetOrUndecodable(ref)
	switch {
	case event.Type == watch.Added || event.Type == watch.Modified:
		inv.Put(event.Object)
		return []Change{{Before: before, After: event.Object}}
	case event.Type == watch.Deleted && before != nil:
		inv.Delete(ref)
		return []Change{{Before: before}}
	default:
		return nil
	}
}

// handleBreak prepares a stream for its next try, after a watch has ended in an error.
// It returns that error if it is worth reporting.
func (m *Mirror) handleBreak(s *stream, err error) error {
	switch {
	case isVersionUnavailable(err):
		m.abandonVersion(s, err)
		return nil
	case cluster.RetryAfter(err) > 0:
		// The caller takes the delay from the error.
		return err
	case s.breaks < toleratedBreaks:
		s.breaks++
		return nil
	default:
		// Watching from this version keeps failing, so start again from a list.
		s.version = ""
		return err
	}
}

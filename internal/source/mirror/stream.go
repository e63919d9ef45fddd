package mirror

import (
	"context"
	"iter"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

const (
	// A stream is tried again after retryEvery, or after recheckEvery once the server
	// has turned it down more often than one that is starting up would. A longer Retry-After overrules both.
	retryEvery, recheckEvery = time.Second, 5 * time.Second
	quickRetries             = 5
	// watchTimeout has the server end a watch, in case it is stuck.
	watchTimeout = 5 * time.Minute
)

// stream is the list and watch of one query. Only its own goroutine uses version,
// broken, wasInterrupted and fallback; the mirror's mutex guards the rest.
//
// It is not a Reflector or a RetryWatcher, because both keep failures to
// themselves: all would seem well while nothing could arrive.
type stream struct {
	cluster.Query
	// version is where to resume; empty if it has to be listed.
	version string
	// broken counts watches in a row that ended in an error.
	broken int
	// wasInterrupted is set if a watch has failed or ended early since the last list.
	wasInterrupted bool
	// fallback is the list that a resumed watch was checked against, until that watch
	// delivers. It saves a second list when a restarted server answers that version is too old.
	fallback *cluster.List

	// err is from the latest try.
	err error
	// expired is why it has to be listed again. That is routine, but nothing may be written from it meanwhile.
	expired error
	// lastSync is when it was last known to be up to date; zero if it never was.
	lastSync time.Time
	// cancel is set while a watch is open.
	cancel context.CancelFunc
	// cancelList is set during the list that verifies a watch.
	cancelList context.CancelFunc
}

func (m *Mirror) follow(ctx context.Context, s *stream) {
	for failures := 0; ; {
		began, pause := time.Now(), retryEvery
		err := m.listAndWatch(ctx, s)
		if ctx.Err() != nil {
			return
		}
		if failures++; err == nil {
			failures = 0
		} else {
			m.fail(s, err)
		}
		if s.health() == notServed || failures > quickRetries && !cluster.IsFatal(err) {
			pause = recheckEvery
		}
		cluster.Sleep(ctx, max(pause-time.Since(began), cluster.RetryAfter(err)))
	}
}

// update has edit change a stream and the inventory, and tells the handler.
func (m *Mirror) update(s *stream, edit func(*Update)) {
	m.Write(func(*inventory.Inventory) {
		u := Update{Kind: s.Kind, Time: time.Now()}
		edit(&u)
		m.recordHealth(s.Kind)
		m.handle(u)
	})
}

func (m *Mirror) fail(s *stream, err error) {
	m.update(s, func(u *Update) {
		if s.err = err; s.health() == notServed && !s.lastSync.IsZero() {
			u.Changes, u.Listed = replace(m.inv, s.Query, nil), true
			s.version, s.expired, s.lastSync = "", nil, time.Time{}
		}
	})
}

// expire gives up a version that cannot be watched from.
func (m *Mirror) expire(s *stream, err error) {
	if s.fallback != nil {
		m.store(s, *s.fallback)
		return
	}
	m.update(s, func(*Update) { s.version, s.expired = "", err })
}

// store makes a list the state of a stream.
func (m *Mirror) store(s *stream, list cluster.List) {
	s.version = list.ResourceVersion
	s.broken = 0
	s.wasInterrupted = false
	s.fallback = nil
	m.update(s, func(u *Update) {
		u.Changes = replace(m.inv, s.Query, list.Objects)
		u.Listed = true
		u.Since = s.lastSync
		s.err = nil
		s.expired = nil
		s.lastSync = u.Time
	})
}

// verify checks an interrupted stream against a new list, and reports whether its watch
// may go on. If not, the list takes the place of what the stream had.
func (m *Mirror) verify(ctx context.Context, s *stream) (resumes bool, err error) {
	list, err := m.client.List(ctx, s.Query)
	if err != nil {
		return false, err
	}
	m.Read(func(inv *inventory.Inventory) { resumes = catchesUp(inv, s.Query, s.version, list) })
	if !resumes {
		m.store(s, list)
		return false, nil
	}
	s.wasInterrupted = false
	s.fallback = &list
	return true, nil
}

// listAndWatch lists if it has to, and then watches until that ends.
func (m *Mirror) listAndWatch(ctx context.Context, s *stream) error {
	s.fallback = nil
	if s.version == "" {
		list, err := m.client.List(ctx, s.Query)
		if err != nil {
			return err
		}
		m.store(s, list)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	timeout := wait.Jitter(watchTimeout, 1).Truncate(time.Second)
	opened := time.Now()
	events, err := m.client.Watch(ctx, s.Query, s.version, timeout)
	if cannotResume(err) {
		m.expire(s, err)
		return nil
	} else if err != nil {
		s.wasInterrupted = true
		return err
	}
	// The list comes after the watch is open, so that a server which turns watches down is asked for none.
	if s.wasInterrupted {
		m.Write(func(*inventory.Inventory) { s.cancelList = cancel })
		resumes, err := m.verify(ctx, s)
		m.Write(func(*inventory.Inventory) { s.cancelList = nil })
		if ctx.Err() != nil {
			return nil
		}
		if !resumes {
			return err
		}
	}
	m.update(s, func(*Update) { s.cancel, s.err = cancel, nil })
	err = m.receive(s, events)
	m.Write(func(*inventory.Inventory) { s.cancel = nil })
	s.wasInterrupted = err != nil || !endedOnTime(time.Since(opened), timeout)

	// One break is not worth telling: if the server is gone, the next try says so in better words.
	const tolerated = 2
	switch {
	case err == nil || ctx.Err() != nil:
	case cannotResume(err):
		m.expire(s, err)
	case cluster.RetryAfter(err) > 0:
		return err
	case s.broken < tolerated:
		s.broken++
	default:
		s.version = ""
		return err
	}
	return nil
}

func (m *Mirror) receive(s *stream, events iter.Seq2[cluster.WatchEvent, error]) error {
	for event, err := range events {
		if err != nil {
			return err
		}
		s.fallback = nil
		meta := event.Object.Metadata()
		m.update(s, func(u *Update) {
			s.version, s.broken, s.lastSync, m.lastEvent = meta.ResourceVersion, 0, u.Time, u.Time
			switch before := m.inv.Stored(meta.Ref); {
			case event.Type == watch.Added || event.Type == watch.Modified:
				m.inv.Put(event.Object)
				u.Changes = []Change{{before, event.Object}}
			case event.Type == watch.Deleted && before != nil:
				m.inv.Delete(meta.Ref)
				u.Changes = []Change{{Before: before}}
			}
		})
	}
	return nil
}

// cannotResume covers a version that is too old, and one that the server says it has not reached.
func cannotResume(err error) bool {
	return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
}

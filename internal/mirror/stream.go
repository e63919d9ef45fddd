package mirror

import (
	"context"
	"iter"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
)

const (
	// A stream is tried again after retryEvery, or after recheckEvery once the server
	// has turned it down more often than one that is starting up would.
	retryEvery, recheckEvery = time.Second, 5 * time.Second
	quickRetries             = 5
	// watchTimeout has the server end a watch, in case it is stuck.
	watchTimeout = 5 * time.Minute
)

// stream is the list and watch of one query. Only its own goroutine uses version
// and broken; the mirror's mutex guards the rest.
//
// It is not a Reflector or a RetryWatcher, because both keep failures to
// themselves: all would seem well while nothing could arrive.
type stream struct {
	cluster.Query
	// version is where to resume; empty if it has to be listed.
	version string
	// broken counts watches in a row that ended in an error.
	broken int
	// err is from the latest try.
	err error
	// expired is why it has to be listed again. That is routine, but nothing may be written from it meanwhile.
	expired error
	// lastSync is when it was last known to be up to date; zero if it never was.
	lastSync time.Time
	// cancel is set while a watch is open.
	cancel context.CancelFunc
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
		cluster.Sleep(ctx, pause-time.Since(began))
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

func (m *Mirror) expire(s *stream, err error) {
	m.update(s, func(*Update) { s.version, s.expired = "", err })
}

// listAndWatch lists if it has to, and then watches until that ends.
func (m *Mirror) listAndWatch(ctx context.Context, s *stream) error {
	if s.version == "" {
		list, err := m.client.List(ctx, s.Query)
		if err != nil {
			return err
		}
		m.update(s, func(u *Update) {
			u.Changes, u.Listed, u.Since = replace(m.inv, s.Query, list.Objects), true, s.lastSync
			s.version, s.broken, s.err, s.expired, s.lastSync = list.ResourceVersion, 0, nil, nil, u.Time
		})
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events, err := m.client.Watch(ctx, s.Query, s.version, wait.Jitter(watchTimeout, 1))
	if cannotResume(err) {
		m.expire(s, err)
		return nil
	} else if err != nil {
		return err
	}
	m.update(s, func(*Update) { s.cancel, s.err = cancel, nil })
	err = m.receive(s, events)
	m.Write(func(*inventory.Inventory) { s.cancel = nil })

	// One break is not worth telling: if the server is gone, the next try says so in better words.
	const tolerated = 2
	switch {
	case err == nil || ctx.Err() != nil:
	case cannotResume(err):
		m.expire(s, err)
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

// cannotResume covers a version that is too old, and one from before etcd was restored.
func cannotResume(err error) bool {
	return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
}

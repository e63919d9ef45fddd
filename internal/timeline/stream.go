package timeline

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// stream is the watch of one kind. The follower's mutex guards it.
//
// It is not a Reflector or a RetryWatcher, because both keep failures to
// themselves: the screen would say "live" while nothing could arrive.
type stream struct {
	cluster.Query
	// version is where to resume; empty if the kind has to be listed.
	version string
	// lastSync is when it was last known to be up to date; zero if it never was.
	lastSync time.Time
	// failure is from the latest try, and broken counts watches in a row that ended in an error.
	failure error
	broken  int
	// cancel is set while a watch is open.
	cancel context.CancelFunc
}

func (s *stream) isNotServed() bool {
	return errors.Is(s.failure, cluster.ErrNotServed) && !s.Kind.BuiltIn
}

func (s *stream) hasWorkloads() bool {
	return s.failure == nil && (workload.IsListed(s.Kind.Ref("", "")) || s.Kind == workload.ServiceScaleKind)
}

// isLost tells an outage from the failure of a kind that one can do without.
func (s *stream) isLost() bool {
	return s.Kind == workload.Deployment && s.failure != nil && (!apierrors.IsForbidden(s.failure) || !s.lastSync.IsZero())
}

// isOutOfTouch is true of a kind that is about to catch up. One that keeps
// failing is noted as unread, and does not hold back all findings for ever.
func (s *stream) isOutOfTouch() bool {
	const patience = 30 * time.Second
	return s.isLost() || s.cancel == nil && !s.isNotServed() && !apierrors.IsForbidden(s.failure) && time.Since(s.lastSync) < patience
}

// markIn records what is known of the kind.
func (s *stream) markIn(inv *inventory.Inventory) {
	reason := "forbidden"
	if s.failure != nil && !apierrors.IsForbidden(s.failure) {
		reason = s.failure.Error()
	}
	switch {
	case s.failure == nil, s.isLost():
		inv.MarkRead(s.Kind)
	case s.isNotServed():
		inv.MarkNotServed(s.Kind)
	case s.lastSync.IsZero():
		inv.MarkUnread(s.Kind, reason)
	default:
		// What was read still stands, or its findings would seem to have cleared.
		inv.MarkRead(s.Kind)
		inv.AddUnread(s.Kind.Resource, "no longer up to date: "+reason)
	}
}

func (f *follower) keepUp(ctx context.Context, s *stream) {
	const recheckEvery = 15 * time.Second
	for pause := time.Duration(0); sleep(ctx, pause); {
		began := time.Now()
		err := f.catchUp(ctx, s)
		if ctx.Err() != nil {
			return
		}
		f.locked(func(now time.Time) {
			if err != nil {
				f.setFailure(s, err)
			}
			switch pause = retryEvery - now.Sub(began); {
			case s.isNotServed():
				if s.version = ""; !s.lastSync.IsZero() {
					f.tracker.replace(s.Kind, nil, time.Time{}, now)
				}
				pause, s.lastSync = recheckEvery, time.Time{}
			// A server that is starting up forbids everything for a moment.
			case apierrors.IsForbidden(err) && now.Sub(s.lastSync) > recheckEvery:
				pause = recheckEvery
			}
		})
	}
}

func (f *follower) setFailure(s *stream, err error) {
	inv := f.tracker.inv
	covered := inv.WasListed(s.Kind)
	_, noted := inv.WhyUnread(s.Kind)
	s.failure = err
	s.markIn(inv)
	if _, notedNow := inv.WhyUnread(s.Kind); covered != inv.WasListed(s.Kind) || noted != notedNow {
		f.tracker.touchAll()
	}
}

// catchUp lists the kind if it has to, and then watches it until that ends.
func (f *follower) catchUp(ctx context.Context, s *stream) error {
	if s.version == "" {
		list, err := f.client.List(ctx, s.Query)
		if err != nil {
			return err
		}
		f.locked(func(now time.Time) {
			f.tracker.replace(s.Kind, list.Objects, s.lastSync, now)
			s.version, s.lastSync, s.broken = list.ResourceVersion, now, 0
			f.setFailure(s, nil)
		})
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events, err := f.client.Watch(ctx, s.Query, metav1.ListOptions{ResourceVersion: s.version})
	if cannotResume(err) {
		f.locked(func(time.Time) { s.version = "" })
		return nil
	} else if err != nil {
		return err
	}
	defer events.Stop()
	f.locked(func(time.Time) {
		s.cancel = cancel
		f.setFailure(s, nil)
	})
	err = f.receive(s, events)
	f.locked(func(time.Time) { err = s.ended(err, ctx.Err() != nil) })
	return err
}

func (f *follower) receive(s *stream, events watch.Interface) error {
	for event := range events.ResultChan() {
		item, ok := event.Object.(*cluster.Item)
		if !ok {
			return apierrors.FromObject(event.Object)
		}
		meta := item.Summary.Metadata()
		f.locked(func(now time.Time) {
			s.version, s.lastSync, s.broken, f.lastEvent = meta.ResourceVersion, now, 0, now
			switch event.Type {
			case watch.Added, watch.Modified:
				f.tracker.put(item.Summary, now)
			case watch.Deleted:
				f.tracker.remove(meta.Ref, now)
			default:
			}
		})
	}
	return nil
}

// ended returns the error that ended a watch, if it is worth telling. One break
// is not: if the server is gone, the next try says so in better words.
func (s *stream) ended(err error, cancelled bool) error {
	const tolerated = 2
	s.cancel = nil
	switch {
	case err == nil || cancelled:
	case cannotResume(err):
		s.version = ""
	case s.broken < tolerated:
		s.broken++
	default:
		s.version = ""
		return err
	}
	return nil
}

// cannotResume covers a version that is too old, and one from before etcd was restored.
func cannotResume(err error) bool {
	return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
}

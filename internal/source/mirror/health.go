package mirror

import (
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// health is what a stream's latest request came to, from best to worst.
type health int

const (
	healthy health = iota
	// notServed means that the cluster lacks a custom kind, which is no failure.
	notServed
	// stale means that the stream was read once, and fails now.
	stale
	// unread means that the stream has only ever failed.
	unread
)

func (s *stream) health() health {
	switch {
	case s.err == nil:
		return healthy
	case errors.Is(s.err, cluster.ErrNotServed) && !s.Kind.BuiltIn:
		return notServed
	case s.lastSync.IsZero():
		return unread
	default:
		return stale
	}
}

// standsForCluster reports whether a failure of this stream counts as a failure of the whole cluster.
// That holds only for Deployments: a cluster that fails on any other kind alone can still be explained.
func (s *stream) standsForCluster() bool { return s.Kind == workload.Deployment }

// isLost reports whether the stream stands for the cluster, and has stopped working.
func (s *stream) isLost() bool { return s.standsForCluster() && s.health() == stale }

// isWorseThan reports whether the stream is less healthy than another. At equal health any failure is worse
// than a denial: callers go on after a denial, so it must not hide the failure in another namespace.
func (s *stream) isWorseThan(other *stream) bool {
	if s.health() != other.health() {
		return s.health() > other.health()
	}
	return apierrors.IsForbidden(other.err)
}

// isCatchingUp reports whether the stream is between two watches, and was up to date a short while ago.
func (s *stream) isCatchingUp() bool {
	const timeout = 30 * time.Second
	return !s.isWatching() && !apierrors.IsForbidden(s.err) && time.Since(s.lastSync) < timeout
}

// worstStream returns the least healthy stream of a kind, ignoring optional ones. If there is none, it returns a healthy stream.
func (m *Mirror) worstStream(kind *workload.Kind) *stream {
	worst := &stream{}
	for _, s := range m.streams {
		if s.Kind == kind && !s.Optional && s.isWorseThan(worst) {
			worst = s
		}
	}
	return worst
}

// recordHealth notes in the inventory whether a kind is read, going by its worst stream.
func (m *Mirror) recordHealth(kind *workload.Kind) {
	s := m.worstStream(kind)
	switch s.health() {
	case healthy:
		m.inv.MarkRead(kind)
	case notServed:
		m.inv.MarkNotServed(kind)
	case stale:
		// What was read still stands, or its findings would seem to have cleared.
		m.inv.MarkRead(kind)
		// The loss of the whole cluster is reported by Lost, and not as a gap.
		if !s.isLost() {
			m.inv.AddUnread(kind.Resource, "no longer up to date: "+inventory.DescribeFailure(s.err))
		}
	case unread:
		m.inv.MarkFailed(kind, s.err)
	}
}

// Err returns why a kind is not up to date, or nil if it is. Not being served is no failure.
func (m *Mirror) Err(kind *workload.Kind) error {
	if s := m.worstStream(kind); s.health() > notServed {
		return s.err
	}
	for _, s := range m.streams {
		if s.Kind == kind && s.expired != nil {
			return s.expired
		}
	}
	return nil
}

// CheckUseful fails if List could not read Deployments. It tolerates a denial if any other workloads or
// ServiceScales were read: an orchestrator that reads only ServiceScales can still write an intent.
func (m *Mirror) CheckUseful() error {
	err := m.Err(workload.Deployment)
	if err == nil {
		return nil
	}
	wasRead := func(kind *workload.Kind) bool { return m.inv.WasListed(kind) && !m.inv.NotServed(kind) }
	usefulKinds := append(workload.Kinds(), workload.ServiceScaleKind)
	if apierrors.IsForbidden(err) && slices.ContainsFunc(usefulKinds, wasRead) {
		return nil
	}
	return fmt.Errorf("cannot list deployments: %w", err)
}

// Lost returns why the cluster as a whole can no longer be watched, or nil if it can.
func (m *Mirror) Lost() error {
	if m.pingErr != nil {
		return m.pingErr
	}
	for _, s := range m.streams {
		if s.isLost() {
			return s.err
		}
	}
	return nil
}

// IsBehind reports whether the cluster is lost or a kind is about to catch up. A kind
// that keeps failing is a gap in the inventory, and is not waited for.
func (m *Mirror) IsBehind() bool {
	return m.Lost() != nil || slices.ContainsFunc(m.streams, (*stream).isCatchingUp)
}

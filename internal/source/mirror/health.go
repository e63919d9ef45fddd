package mirror

import (
	"context"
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
	notServed
	// stale was read once and fails now, and unread has only failed.
	stale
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
	}
	return stale
}

// standsForCluster is true of Deployments. A cluster that fails on
// any other kind alone can still be explained.
func (s *stream) standsForCluster() bool { return s.Kind == workload.Deployment }

func (s *stream) isLost() bool { return s.standsForCluster() && s.health() == stale }

// worst returns the least healthy stream of a kind, and a healthy one if there is none.
// A denial hides no other failure, since callers go on after one.
func (m *Mirror) worst(kind *workload.Kind) *stream {
	worst := &stream{}
	for _, s := range m.streams {
		isWorse := s.health() > worst.health() || s.health() == worst.health() && apierrors.IsForbidden(worst.err)
		if s.Kind == kind && !s.Optional && isWorse {
			worst = s
		}
	}
	return worst
}

func (m *Mirror) recordHealth(kind *workload.Kind) {
	switch s := m.worst(kind); s.health() {
	case healthy:
		m.inv.MarkRead(kind)
	case notServed:
		m.inv.MarkNotServed(kind)
	case stale:
		// What was read still stands, or its findings would seem to have cleared.
		if m.inv.MarkRead(kind); !s.isLost() {
			m.inv.AddUnread(kind.Resource, "no longer up to date: "+Reason(s.err))
		}
	case unread:
		m.inv.MarkUnread(kind, Reason(s.err))
	}
}

// Reason says in a few words why something could not be read.
func Reason(err error) string {
	if apierrors.IsForbidden(err) {
		return inventory.Forbidden
	}
	return err.Error()
}

// Err returns why a kind is not up to date. Not being served is no failure.
func (m *Mirror) Err(kind *workload.Kind) error {
	if s := m.worst(kind); s.health() > notServed {
		return s.err
	}
	if i := slices.IndexFunc(m.streams, func(s *stream) bool { return s.Kind == kind && s.expired != nil }); i >= 0 {
		return m.streams[i].expired
	}
	return nil
}

// CheckUseful fails if List found nothing to show. Deployments may be forbidden:
// an orchestrator that reads only ServiceScales can write an intent.
func (m *Mirror) CheckUseful() error {
	err := m.Err(workload.Deployment)
	readable := func(kind *workload.Kind) bool { return m.inv.WasListed(kind) && !m.inv.NotServed(kind) }
	if err == nil || apierrors.IsForbidden(err) && slices.ContainsFunc(append(workload.Kinds(), workload.ServiceScaleKind), readable) {
		return nil
	}
	return fmt.Errorf("cannot list deployments: %w", err)
}

// Lost returns why the cluster as a whole can no longer be watched, if so.
func (m *Mirror) Lost() error {
	if i := slices.IndexFunc(m.streams, (*stream).isLost); m.pingErr == nil && i >= 0 {
		return m.streams[i].err
	}
	return m.pingErr
}

// IsBehind reports whether the cluster is lost or a kind is about to catch up. One
// that keeps failing is a gap in the inventory, and is not waited for.
func (m *Mirror) IsBehind() bool {
	const timeout = 30 * time.Second
	return m.Lost() != nil || slices.ContainsFunc(m.streams, func(s *stream) bool {
		return s.cancel == nil && !apierrors.IsForbidden(s.err) && time.Since(s.lastSync) < timeout
	})
}

// Ping notices a server that says nothing, which a watch cannot. It runs beside Run.
func (m *Mirror) Ping(ctx context.Context) {
	// A silent server is lost within the sum of these two.
	const every, within = 2 * time.Second, 3 * time.Second
	for cluster.Sleep(ctx, every) {
		asked := time.Now()
		err := m.client.Ping(ctx, within)
		if ctx.Err() != nil {
			return
		}
		m.Write(func(*inventory.Inventory) {
			if m.pingErr = err; m.lastEvent.After(asked) {
				m.pingErr = nil
			}
			for _, s := range m.streams {
				switch {
				case s.cancelList != nil && m.pingErr != nil:
					s.cancelList()
				case s.cancel == nil:
				case m.pingErr != nil:
					// Its connection may be dead for good. It resumes where it was.
					s.cancel()
				default:
					s.lastSync = asked
				}
			}
		})
	}
}

package mirror

import (
	"context"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// A server that has gone silent counts as lost within the sum of these two.
const (
	pingInterval = 2 * time.Second
	pingTimeout  = 3 * time.Second
)

// Ping sends the server a liveness request every few seconds, until ctx ends. Run it
// beside Run: a watch cannot tell a dead connection from a quiet cluster.
func (m *Mirror) Ping(ctx context.Context) {
	for cluster.Sleep(ctx, pingInterval) {
		sent := time.Now()
		err := m.client.Ping(ctx, pingTimeout)
		if ctx.Err() != nil {
			return
		}
		m.Write(func(*inventory.Inventory) { m.recordPing(sent, err) })
	}
}

// recordPing records the result of a ping. If the server is alive, every open watch was up to
// date when the ping was sent. If not, the open requests are ended. The mirror must be locked.
func (m *Mirror) recordPing(sent time.Time, err error) {
	if m.lastEvent.After(sent) {
		// An event proves as well as an answer that the server is alive.
		err = nil
	}
	m.pingErr = err
	for _, s := range m.streams {
		if err != nil {
			s.interrupt()
		} else if s.isWatching() {
			s.lastSync = sent
		}
	}
}

// interrupt ends the stream's open watch, or the list that checks it, since
// the connection may be dead for good. The stream then resumes where it was.
func (s *stream) interrupt() {
	switch {
	case s.cancelList != nil:
		s.cancelList()
	case s.isWatching():
		s.cancelWatch()
	}
}

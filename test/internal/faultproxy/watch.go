package faultproxy

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// eventBacklog is how many events may wait before the server feels the delay.
const eventBacklog = 4096

var errExpired = errors.New("expired by the fault proxy")

// stream is an open watch.
type stream struct {
	req *Request
	// end breaks the watch. Its argument is what the client is to see.
	end context.CancelCauseFunc
	// isProtobuf is false for a watch in JSON.
	isProtobuf bool
}

// hold keeps back the events of matching watches until released is closed.
type hold struct {
	match    Match
	released chan struct{}
}

// event is one frame of a watch, or the error that ended it.
type event struct {
	frame []byte
	err   error
	due   time.Time
}

// DelayEvents makes each event of a watch arrive late by d.
func DelayEvents(d time.Duration) Hook {
	return func(req *Request, next Next) (*http.Response, error) {
		req.eventDelay += d
		return next()
	}
}

// HoldWatches keeps back the events of matching watches, open or yet to open,
// until release is called.
func (p *Proxy) HoldWatches(match Match) (release func()) {
	added := &hold{match: match, released: make(chan struct{})}
	p.locked(func() { p.holds = append(p.holds, added) })
	return func() {
		p.locked(func() {
			if i := slices.Index(p.holds, added); i >= 0 {
				p.holds = slices.Delete(p.holds, i, i+1)
				close(added.released)
			}
		})
	}
}

// CutWatches breaks the matching open watches, and says how many there were.
// Events that were held or delayed are lost.
func (p *Proxy) CutWatches(match Match) int { return p.endWatches(match, errDropped) }

// ExpireWatches is CutWatches with a last event of 410 Expired, which tells the
// client that it cannot resume.
func (p *Proxy) ExpireWatches(match Match) int { return p.endWatches(match, errExpired) }

func (p *Proxy) endWatches(match Match, cause error) (ended int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for s := range p.streams {
		if match(s.req) {
			s.end(cause)
			delete(p.streams, s)
			ended++
		}
	}
	return ended
}

// relayWatch replaces resp's body with a pipe that is written an event at a time,
// so that a fault always falls between two events.
func (p *Proxy) relayWatch(req *Request, resp *http.Response) {
	ctx, end := context.WithCancelCause(req.Context())
	open := &stream{req: req, end: end, isProtobuf: isProtobuf(resp)}
	p.locked(func() { p.streams[open] = struct{}{} })

	upstream := resp.Body
	body, client := io.Pipe()
	resp.Body = body
	context.AfterFunc(req.Context(), func() { body.Close() })

	events := make(chan event, eventBacklog)
	go open.readEvents(ctx, upstream, events)
	go func() {
		defer upstream.Close()
		defer end(nil)
		err := p.deliver(ctx, req, events, client)
		p.locked(func() { delete(p.streams, open) })
		if errors.Is(err, errExpired) {
			err = open.writeExpiry(client)
		}
		client.CloseWithError(err)
	}()
}

// readEvents sends the server's events, and last the error that ended them, unless ctx ends first.
func (s *stream) readEvents(ctx context.Context, upstream io.Reader, events chan<- event) {
	frames := bufio.NewReader(upstream)
	for {
		frame, err := s.readFrame(frames)
		select {
		case events <- event{frame: frame, err: err, due: time.Now().Add(s.req.eventDelay)}:
		case <-ctx.Done():
			return
		}
		if err != nil {
			return
		}
	}
}

// deliver writes each event to the client, once it is due and no hold applies. It returns what ended the watch.
func (p *Proxy) deliver(ctx context.Context, req *Request, events <-chan event, client io.Writer) error {
	for {
		next := receive(ctx, events)
		receive(ctx, time.After(time.Until(next.due)))
		p.awaitRelease(ctx, req)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if next.err != nil {
			return next.err
		}
		if _, err := client.Write(next.frame); err != nil {
			return err
		}
	}
}

// awaitRelease waits until no hold matches a watch, or ctx ends.
func (p *Proxy) awaitRelease(ctx context.Context, req *Request) {
	for {
		released := p.heldUntil(req)
		if released == nil || ctx.Err() != nil {
			return
		}
		receive(ctx, released)
	}
}

// receive waits for a value from a channel. It returns the zero value if ctx ends first.
func receive[T any](ctx context.Context, from <-chan T) (value T) {
	select {
	case value = <-from:
	case <-ctx.Done():
	}
	return value
}

// heldUntil returns the channel of the first hold that matches a watch, or nil.
func (p *Proxy) heldUntil(req *Request) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, h := range p.holds {
		if h.match(req) {
			return h.released
		}
	}
	return nil
}

// readFrame reads a line of JSON, or a protobuf message and its length prefix.
func (s *stream) readFrame(r *bufio.Reader) ([]byte, error) {
	if !s.isProtobuf {
		return r.ReadBytes('\n')
	}
	const prefixSize = 4
	prefix, err := r.Peek(prefixSize)
	if err != nil {
		return nil, err
	}
	frame := make([]byte, prefixSize+binary.BigEndian.Uint32(prefix))
	_, err = io.ReadFull(r, frame)
	return frame, err
}

// writeExpiry writes an event of 410 Expired, in the watch's encoding.
func (s *stream) writeExpiry(w io.Writer) (err error) {
	status := failure(http.StatusGone, s.req, 0)
	expiry := metav1.WatchEvent{Type: string(watch.Error)}
	if !s.isProtobuf {
		expiry.Object.Object = status
		return json.NewEncoder(w).Encode(expiry)
	}
	expiry.Object.Raw, err = encodeProtobuf(status)
	if err != nil {
		return err
	}
	message, err := expiry.Marshal()
	if err != nil {
		return err
	}
	prefix := binary.BigEndian.AppendUint32(nil, uint32(len(message)))
	_, err = w.Write(append(prefix, message...))
	return err
}

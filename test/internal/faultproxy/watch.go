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
	end context.CancelCauseFunc
}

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
	h := &hold{match, make(chan struct{})}
	p.update(func() { p.holds = append(p.holds, h) })
	return func() {
		p.update(func() {
			if i := slices.Index(p.holds, h); i >= 0 {
				p.holds = slices.Delete(p.holds, i, i+1)
				close(h.released)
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

// relayWatch replaces resp's body with one that is written an event at a time,
// so that a fault always falls between two.
func (p *Proxy) relayWatch(req *Request, resp *http.Response) {
	ctx, end := context.WithCancelCause(req.Context())
	s := &stream{req, end}
	p.update(func() { p.streams[s] = struct{}{} })

	upstream := resp.Body
	protobuf := isProtobuf(resp)
	body, client := io.Pipe()
	resp.Body = body
	context.AfterFunc(req.Context(), func() { body.Close() })

	events := make(chan event, eventBacklog)
	go func() {
		frames := bufio.NewReader(upstream)
		for {
			frame, err := readFrame(frames, protobuf)
			select {
			case events <- event{frame, err, time.Now().Add(req.eventDelay)}:
			case <-ctx.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()
	go func() {
		defer upstream.Close()
		defer end(nil)
		err := p.deliver(ctx, req, events, client)
		p.update(func() { delete(p.streams, s) })
		if errors.Is(err, errExpired) {
			err = writeExpiry(client, req, protobuf)
		}
		client.CloseWithError(err)
	}()
}

func (p *Proxy) deliver(ctx context.Context, req *Request, events <-chan event, client io.Writer) error {
	for {
		e := receive(ctx, events)
		receive(ctx, time.After(time.Until(e.due)))
		for held := p.heldUntil(req); held != nil && ctx.Err() == nil; held = p.heldUntil(req) {
			receive(ctx, held)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if e.err != nil {
			return e.err
		}
		if _, err := client.Write(e.frame); err != nil {
			return err
		}
	}
}

// receive returns the zero value if ctx ends first.
func receive[T any](ctx context.Context, from <-chan T) (value T) {
	select {
	case value = <-from:
	case <-ctx.Done():
	}
	return value
}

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
func readFrame(r *bufio.Reader, protobuf bool) ([]byte, error) {
	if !protobuf {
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

func writeExpiry(w io.Writer, req *Request, protobuf bool) (err error) {
	status := failure(http.StatusGone, req, 0)
	e := metav1.WatchEvent{Type: string(watch.Error)}
	if !protobuf {
		e.Object.Object = status
		return json.NewEncoder(w).Encode(e)
	}
	e.Object.Raw, err = encodeProtobuf(status)
	if err != nil {
		return err
	}
	message, err := e.Marshal()
	if err != nil {
		return err
	}
	_, err = w.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(message))), message...))
	return err
}

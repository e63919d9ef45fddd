package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

// transport gives up on a silent server and reads the server's clock from its
// replies. It sits inside the credential plugins, so a login is not timed.
type transport struct {
	next    http.RoundTripper
	silence time.Duration
	clock   *serverClock
}

// silenceError is not a net.Error, which client-go would retry.
type silenceError struct{ silence time.Duration }

func (e silenceError) Error() string { return fmt.Sprintf("no answer for %s", e.silence) }

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	body := &guardedBody{cancel: cancel, silence: t.silence, cause: func() error { return context.Cause(ctx) }}
	body.timer = time.AfterFunc(t.silence, func() { cancel(silenceError{t.silence}) })
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	body.timer.Stop()
	if err != nil {
		defer cancel(nil)
		return nil, body.explain(err)
	}
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		t.clock.offset.Store(int64(time.Until(date)))
		if replyTime, ok := ctx.Value(replyTimeKey{}).(*time.Time); ok {
			*replyTime = date
		}
	}
	body.ReadCloser, body.mayIdle = response.Body, request.URL.Query().Get("watch") == "true"
	response.Body = body
	return response, nil
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (t *transport) WrappedRoundTripper() http.RoundTripper { return t.next }

type guardedBody struct {
	io.ReadCloser
	timer   *time.Timer
	silence time.Duration
	mayIdle bool
	cancel  context.CancelCauseFunc
	cause   func() error
}

func (b *guardedBody) Read(p []byte) (int, error) {
	if !b.mayIdle {
		b.timer.Reset(b.silence)
		defer b.timer.Stop()
	}
	n, err := b.ReadCloser.Read(p)
	return n, b.explain(err)
}

func (b *guardedBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}

func (b *guardedBody) explain(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	if silent, ok := errors.AsType[silenceError](b.cause()); ok {
		return silent
	}
	return err
}

type serverClock struct{ offset atomic.Int64 }

func (c *serverClock) now() time.Time {
	return time.Now().Add(time.Duration(c.offset.Load())).Round(0)
}

type replyTimeKey struct{}

// withReplyTime has the transport store the Date of a request's reply.
func withReplyTime(ctx context.Context, into *time.Time) context.Context {
	return context.WithValue(ctx, replyTimeKey{}, into)
}

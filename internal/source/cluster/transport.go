package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// transport gives up on a silent server and reads the server's clock from its
// replies. It sits inside the credential plugin, whose time is not the server's.
type transport struct {
	next    http.RoundTripper
	silence time.Duration
	// livez is set if a server that answers there is waited for beyond the silence.
	livez *url.URL
	clock *serverClock
}

// silenceError is not a net.Error, which client-go would retry.
type silenceError struct {
	silence time.Duration
	// isAlive means that the server answered its health check meanwhile.
	isAlive bool
}

func (e silenceError) Error() string {
	if e.isAlive {
		return fmt.Sprintf("it is alive, but left a request unanswered for %s", e.silence)
	}
	return fmt.Sprintf("no answer for %s", e.silence)
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	body := &guardedBody{transport: t, request: request.WithContext(ctx), cancel: cancel}
	stop := body.startTimer()
	response, err := t.send(body.request)
	stop()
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

// send connects again after client-go's fixed limits on a dial and a handshake, so
// that only the silence decides when a server is given up on, and in what words.
func (t *transport) send(request *http.Request) (*http.Response, error) {
	for ctx := request.Context(); ; {
		response, err := t.next.RoundTrip(request)
		if !isConnectTimeout(err) || request.Body != nil && request.GetBody == nil || !Sleep(ctx, time.Second) {
			return response, err
		}
		if request = request.Clone(ctx); request.Body != nil {
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// isConnectTimeout means that nothing was sent. net/http does not export the handshake's error.
func isConnectTimeout(err error) bool {
	if operation, ok := errors.AsType[*net.OpError](err); ok && operation.Timeout() {
		return operation.Op == "dial" || operation.Op == "proxyconnect"
	}
	return err != nil && strings.HasSuffix(err.Error(), "TLS handshake timeout")
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (t *transport) WrappedRoundTripper() http.RoundTripper { return t.next }

// outwait takes over halfway through a silence, and returns when it is time to give
// up. Each further half has to bring an answer from the health check.
func (t *transport) outwait(ctx context.Context, request *http.Request) silenceError {
	half := t.silence / 2
	for waited := half; waited < maxBusy; waited += half {
		round, cancel := context.WithTimeout(ctx, half)
		isAlive := t.livez != nil && t.isAlive(round, request)
		<-round.Done()
		if cancel(); !isAlive {
			return silenceError{silence: t.silence}
		}
	}
	return silenceError{silence: maxBusy, isAlive: true}
}

// isAlive takes any answer for proof. It asks with the request's credentials, since
// the API server closes the connection of an anonymous client.
func (t *transport) isAlive(ctx context.Context, request *http.Request) bool {
	probe := &http.Request{Method: http.MethodGet, URL: t.livez, Header: http.Header{}}
	for _, name := range []string{"Authorization", "User-Agent"} {
		probe.Header[name] = request.Header[name]
	}
	response, err := t.next.RoundTrip(probe.WithContext(ctx))
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	return true
}

type guardedBody struct {
	io.ReadCloser
	transport *transport
	request   *http.Request
	mayIdle   bool
	cancel    context.CancelCauseFunc
}

// startTimer cancels the request unless stop is called in time.
func (b *guardedBody) startTimer() (stop func()) {
	t := b.transport
	if t.livez == nil {
		timer := time.AfterFunc(t.silence, func() { b.cancel(silenceError{silence: t.silence}) })
		return func() { timer.Stop() }
	}
	waiting, answered := context.WithCancel(b.request.Context())
	timer := time.AfterFunc(t.silence/2, func() {
		defer utilruntime.HandleCrash()
		if err := t.outwait(waiting, b.request); waiting.Err() == nil {
			b.cancel(err)
		}
	})
	return func() {
		timer.Stop()
		answered()
	}
}

func (b *guardedBody) Read(p []byte) (int, error) {
	if !b.mayIdle {
		defer b.startTimer()()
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
	if silent, ok := errors.AsType[silenceError](context.Cause(b.request.Context())); ok {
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

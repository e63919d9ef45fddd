package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// transport gives up on a silent server and reads the server's clock from its replies.
// It comes after the login, so a credential plugin's time does not count as silence.
type transport struct {
	next    http.RoundTripper
	silence time.Duration
	// livez is the server's health check. If it is set, a server that answers there is waited for beyond the silence.
	livez *url.URL
	clock *serverClock
}

// newTransport allows a silence of timeout. If that is zero, it allows DefaultSilence, and more to a server that is alive.
func newTransport(next http.RoundTripper, server *url.URL, timeout time.Duration, clock *serverClock) *transport {
	t := &transport{next: next, silence: cmp.Or(timeout, DefaultSilence), clock: clock}
	if timeout == 0 {
		t.livez = new(*server)
		t.livez.Path = path.Join("/", server.Path, livezPath)
		t.livez.RawQuery = "exclude=" + livezExclude
	}
	return t
}

// silenceError means that the server left a request unanswered for too long. It is
// not a net.Error, which client-go would retry.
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
	guard := silenceGuard{transport: t, request: request.WithContext(ctx), cancel: cancel}
	stopTimer := guard.startTimer()
	response, err := t.send(guard.request)
	stopTimer()
	if err != nil {
		defer cancel(nil)
		return nil, guard.explain(err)
	}
	t.clock.observe(ctx, response)
	isWatch := request.URL.Query().Get("watch") == "true"
	response.Body = &guardedBody{body: response.Body, guard: guard, mayIdle: isWatch}
	return response, nil
}

// send sends a request, and tries again each time client-go's fixed limit on a dial or a handshake
// runs out, so that only the silence decides when a server is given up on, and in what words.
func (t *transport) send(request *http.Request) (*http.Response, error) {
	canResend := request.Body == nil || request.GetBody != nil
	for {
		response, err := t.next.RoundTrip(request)
		if !isConnectTimeout(err) || !canResend {
			return response, err
		}
		if !Sleep(request.Context(), time.Second) {
			return response, err
		}
		request, err = rewound(request)
		if err != nil {
			return nil, err
		}
	}
}

// rewound returns a copy of a request, whose body can be read from the start.
func rewound(request *http.Request) (*http.Request, error) {
	copied := request.Clone(request.Context())
	if request.Body == nil {
		return copied, nil
	}
	var err error
	copied.Body, err = request.GetBody()
	return copied, err
}

// isConnectTimeout reports whether a dial or a TLS handshake timed out, so that nothing was sent.
func isConnectTimeout(err error) bool {
	if operation, ok := errors.AsType[*net.OpError](err); ok && operation.Timeout() {
		return operation.Op == "dial" || operation.Op == "proxyconnect"
	}
	// net/http does not export the handshake's error.
	return err != nil && strings.HasSuffix(err.Error(), "TLS handshake timeout")
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (t *transport) WrappedRoundTripper() http.RoundTripper { return t.next }

// waitWhileAlive returns the error for a request once it is time to give up on it. It is called halfway through
// the silence, and from then on asks the health check once in each half. It gives up when a check goes unanswered.
func (t *transport) waitWhileAlive(ctx context.Context, request *http.Request) silenceError {
	half := t.silence / 2
	for waited := half; waited < maxBusy; waited += half {
		round, cancel := context.WithTimeout(ctx, half)
		isAlive := t.probeLivez(round, request)
		// The round lasts its full time even after a quick answer, which spaces the probes.
		<-round.Done()
		cancel()
		if !isAlive {
			return silenceError{silence: t.silence}
		}
	}
	return silenceError{silence: maxBusy, isAlive: true}
}

// probeLivez requests the health check, and reports whether any answer came. It sends the credentials
// of the waiting request, since the API server closes the connection of an anonymous client.
func (t *transport) probeLivez(ctx context.Context, waiting *http.Request) bool {
	probe := &http.Request{Method: http.MethodGet, URL: t.livez, Header: http.Header{}}
	for _, name := range []string{"Authorization", "User-Agent"} {
		probe.Header[name] = waiting.Header[name]
	}
	response, err := t.next.RoundTrip(probe.WithContext(ctx))
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	return true
}

// silenceGuard cancels one request if the server is silent for too long.
type silenceGuard struct {
	transport *transport
	request   *http.Request
	cancel    context.CancelCauseFunc
}

// startTimer cancels the request unless stop is called in time.
func (g *silenceGuard) startTimer() (stop func()) {
	silence := g.transport.silence
	if g.transport.livez == nil {
		timer := time.AfterFunc(silence, func() { g.cancel(silenceError{silence: silence}) })
		return func() { timer.Stop() }
	}
	unanswered, markAnswered := context.WithCancel(g.request.Context())
	timer := time.AfterFunc(silence/2, func() {
		defer utilruntime.HandleCrash()
		err := g.transport.waitWhileAlive(unanswered, g.request)
		if unanswered.Err() == nil {
			g.cancel(err)
		}
	})
	return func() {
		timer.Stop()
		markAnswered()
	}
}

// explain returns the silenceError in place of err if the guard cancelled the request.
func (g *silenceGuard) explain(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	cause := context.Cause(g.request.Context())
	if silent, ok := errors.AsType[silenceError](cause); ok {
		return silent
	}
	return err
}

// guardedBody is the body of a reply, each read of which may last for one silence.
type guardedBody struct {
	body  io.ReadCloser
	guard silenceGuard
	// mayIdle lifts the limit, since a watch is silent while nothing changes.
	mayIdle bool
}

func (b *guardedBody) Read(p []byte) (int, error) {
	if !b.mayIdle {
		stopTimer := b.guard.startTimer()
		defer stopTimer()
	}
	n, err := b.body.Read(p)
	return n, b.guard.explain(err)
}

func (b *guardedBody) Close() error {
	defer b.guard.cancel(nil)
	return b.body.Close()
}

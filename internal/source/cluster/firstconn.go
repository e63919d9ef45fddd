package cluster

import (
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"
)

// maxHold is how long one stalled handshake may keep the other requests from making their own.
const maxHold = 2 * time.Second

// firstConnection holds requests back until the first one has its connection. net/http
// learns of HTTP/2 only then, and would meanwhile make a TLS handshake for each list.
type firstConnection struct {
	next    http.RoundTripper
	started atomic.Bool
	// made is closed when the other requests may go ahead.
	made chan struct{}
}

func newFirstConnection(next http.RoundTripper) *firstConnection {
	return &firstConnection{next: next, made: make(chan struct{})}
}

func (f *firstConnection) RoundTrip(request *http.Request) (*http.Response, error) {
	isFirst := f.started.CompareAndSwap(false, true)
	if isFirst {
		return f.sendFirst(request)
	}
	select {
	case <-f.made:
	case <-request.Context().Done():
	}
	return f.next.RoundTrip(request)
}

// sendFirst releases the other requests when this one has its connection, has failed, or has taken maxHold.
func (f *firstConnection) sendFirst(request *http.Request) (*http.Response, error) {
	release := sync.OnceFunc(func() { close(f.made) })
	defer release()
	timer := time.AfterFunc(maxHold, release)
	defer timer.Stop()
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { release() }}
	traced := httptrace.WithClientTrace(request.Context(), trace)
	return f.next.RoundTrip(request.WithContext(traced))
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (f *firstConnection) WrappedRoundTripper() http.RoundTripper { return f.next }

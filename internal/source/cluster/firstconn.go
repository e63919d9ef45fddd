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
	made    chan struct{}
}

func (f *firstConnection) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if f.started.CompareAndSwap(false, true) {
		release := sync.OnceFunc(func() { close(f.made) })
		defer release()
		defer time.AfterFunc(maxHold, release).Stop()
		return f.next.RoundTrip(request.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { release() }})))
	}
	select {
	case <-f.made:
	case <-ctx.Done():
	}
	return f.next.RoundTrip(request)
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (f *firstConnection) WrappedRoundTripper() http.RoundTripper { return f.next }

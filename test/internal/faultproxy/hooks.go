package faultproxy

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var errDropped = errors.New("dropped by the fault proxy")

// Before runs f, such as a competing write, and then forwards the request.
// f is not on the test's goroutine, so it must not call t.Fatal.
func Before(f func()) Hook {
	return func(_ *Request, next Next) (*http.Response, error) {
		f()
		return next()
	}
}

// After runs f once the server has answered, before the client hears of it.
func After(f func()) Hook {
	return func(_ *Request, next Next) (*http.Response, error) {
		defer f()
		return next()
	}
}

// Delay waits before it forwards the request.
func Delay(d time.Duration) Hook {
	return func(req *Request, next Next) (*http.Response, error) {
		select {
		case <-time.After(d):
			return next()
		case <-req.Context().Done():
			return nil, errDropped
		}
	}
}

// Hang neither forwards the request nor answers it.
func Hang(req *Request, _ Next) (*http.Response, error) {
	<-req.Context().Done()
	return nil, errDropped
}

// Drop breaks the connection and does not forward the request.
func Drop(*Request, Next) (*http.Response, error) { return nil, errDropped }

// DropReply lets the request take effect, and then breaks the connection.
func DropReply(_ *Request, next Next) (*http.Response, error) {
	if resp, err := next(); err == nil {
		resp.Body.Close()
	}
	return nil, errDropped
}

// Fail answers with a Status of this HTTP code and does not forward the request.
// A 409 is a Conflict, and a 410 is Expired, as for an old continue token.
func Fail(code int) Hook { return FailRetryAfter(code, 0) }

// FailRetryAfter is Fail with a Retry-After header, which client-go obeys.
func FailRetryAfter(code, seconds int) Hook {
	return func(req *Request, _ Next) (*http.Response, error) {
		body, err := json.Marshal(failure(code, req, seconds))
		if err != nil {
			return nil, err
		}
		resp := &http.Response{StatusCode: code, Header: http.Header{"Content-Type": {"application/json"}}}
		if seconds > 0 {
			resp.Header.Set("Retry-After", strconv.Itoa(seconds))
		}
		setBody(resp, body)
		return resp, nil
	}
}

// failure builds the Status with which the API server would fail a request.
func failure(code int, req *Request, retryAfter int) *metav1.Status {
	resource := schema.GroupResource{Resource: req.Resource}
	status := apierrors.NewGenericServerResponse(code, req.Verb, resource, req.Name, "injected fault", retryAfter, false).Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	switch code {
	case http.StatusConflict:
		status.Reason = metav1.StatusReasonConflict
	case http.StatusGone:
		status.Reason = metav1.StatusReasonExpired
	}
	return &status
}

// Replay forwards the first successful request for each URL and format, and
// gives later ones that same reply, Date and all: a stale read. Watches pass.
func Replay() Hook {
	type reply struct {
		header http.Header
		body   []byte
	}
	var replies sync.Map
	return func(req *Request, next Next) (*http.Response, error) {
		key := [...]string{req.Method, req.Path, req.Query.Encode(), req.Header.Get("Accept"), req.Header.Get("Accept-Encoding")}
		if stored, ok := replies.Load(key); ok {
			earlier := stored.(reply)
			resp := &http.Response{StatusCode: http.StatusOK, Header: earlier.header.Clone()}
			setBody(resp, earlier.body)
			return resp, nil
		}
		resp, err := next()
		if err != nil || resp.StatusCode != http.StatusOK || req.Verb == "watch" {
			return resp, err
		}
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		if err != nil {
			return nil, err
		}
		replies.LoadOrStore(key, reply{header: resp.Header.Clone(), body: body})
		setBody(resp, body)
		return resp, nil
	}
}

// SkewDate makes the server's clock seem to be ahead by d.
func SkewDate(d time.Duration) Hook {
	return func(_ *Request, next Next) (*http.Response, error) {
		resp, err := next()
		if err != nil {
			return nil, err
		}
		// The server is on this machine, so its clock is ours.
		resp.Header.Set("Date", time.Now().Add(d).UTC().Format(http.TimeFormat))
		return resp, nil
	}
}

// Gate holds requests until it is released. Hook one of its Hold methods.
type Gate struct {
	arrived, released chan struct{}
	arrive, release   sync.Once
}

// NewGate returns a closed gate.
func NewGate() *Gate { return &Gate{arrived: make(chan struct{}), released: make(chan struct{})} }

// Arrived is closed once something has reached the gate.
func (g *Gate) Arrived() <-chan struct{} { return g.arrived }

// Release lets everything through, now and later.
func (g *Gate) Release() { g.release.Do(func() { close(g.released) }) }

// HoldRequest is a Hook that waits before the server sees the request.
func (g *Gate) HoldRequest(req *Request, next Next) (*http.Response, error) {
	if !g.wait(req) {
		return nil, errDropped
	}
	return next()
}

// HoldReply is a Hook that waits after the server has answered, while the
// answer goes stale.
func (g *Gate) HoldReply(req *Request, next Next) (*http.Response, error) {
	resp, err := next()
	if err != nil {
		return resp, err
	}
	if !g.wait(req) {
		resp.Body.Close()
		return nil, errDropped
	}
	return resp, nil
}

// wait reports whether the gate was released before the client gave up.
func (g *Gate) wait(req *Request) bool {
	g.arrive.Do(func() { close(g.arrived) })
	select {
	case <-g.released:
		return true
	case <-req.Context().Done():
		return false
	}
}

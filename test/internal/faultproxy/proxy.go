// Package faultproxy is a loopback proxy in front of a real API server. It logs
// every request, and lets a test hold, fail, replay or alter the ones it picks.
// Without a hook, bytes pass unchanged, protobuf and gzip included.
package faultproxy

import (
	"bytes"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

// Hook stands between a request and the server, which it reaches by calling
// next. Returning an error drops the client's connection without a reply.
// A hook runs concurrently for concurrent requests.
type Hook func(req *Request, next Next) (*http.Response, error)

// Next passes a request to the remaining hooks, and then to the server.
type Next func() (*http.Response, error)

type rule struct {
	match Match
	hook  Hook
}

// Proxy is a running proxy.
type Proxy struct {
	server    *httptest.Server
	target    *url.URL
	transport http.RoundTripper
	token     string

	mu      sync.Mutex
	rules   []*rule
	log     []*Entry
	streams map[*stream]struct{}
	holds   []*hold
}

// Start returns a proxy for the server in upstream. Its clients have the rights
// of upstream's bearer token.
func Start(upstream *rest.Config) (*Proxy, error) {
	target, err := url.Parse(upstream.Host)
	if err != nil {
		return nil, err
	}
	anonymous := rest.AnonymousClientConfig(upstream)
	anonymous.DisableCompression = true // whether to compress is the client's choice
	transport, err := rest.TransportFor(anonymous)
	if err != nil {
		return nil, err
	}
	p := &Proxy{target: target, transport: transport, token: upstream.BearerToken, streams: map[*stream]struct{}{}}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.server.EnableHTTP2 = true
	p.server.Config.ErrorLog = log.New(io.Discard, "", 0) // broken connections are the point
	p.server.StartTLS()
	return p, nil
}

// Stop drops every connection, held and hanging requests included.
func (p *Proxy) Stop() {
	_ = p.server.Listener.Close() // first, or a client could reconnect and block Close
	p.server.CloseClientConnections()
	p.server.Close()
}

// Config returns a configuration that goes through the proxy.
func (p *Proxy) Config() *rest.Config {
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	return &rest.Config{Host: p.server.URL, BearerToken: p.token, TLSClientConfig: rest.TLSClientConfig{CAData: ca}, QPS: -1}
}

// Hook applies hook to later requests that match, until remove is called.
// Hooks nest: the one added first is nearest the client.
func (p *Proxy) Hook(match Match, hook Hook) (remove func()) {
	added := &rule{match: match, hook: hook}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = append(p.rules, added)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.rules = slices.DeleteFunc(p.rules, func(r *rule) bool { return r == added })
	}
}

// serve logs a request, and forwards it through the hooks that are in force when it arrives.
func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	req := parseRequest(r, body)
	entry := &Entry{Request: *req, Start: start}
	entry.Header = r.Header.Clone()
	entry.Query = r.URL.Query()
	p.mu.Lock()
	p.log = append(p.log, entry)
	rules := slices.Clone(p.rules)
	p.mu.Unlock()
	defer p.locked(func() { entry.End = time.Now() })

	forwarder := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(p.target) },
		Transport: roundTripper(func(out *http.Request) (*http.Response, error) {
			req.Header = out.Header
			resp, err := p.dispatch(req, out, rules)
			if err != nil {
				return nil, err
			}
			p.logReply(entry, resp)
			return resp, nil
		}),
		FlushInterval: -1, // after every write, for watches
		ErrorLog:      p.server.Config.ErrorLog,
		ErrorHandler:  func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
	forwarder.ServeHTTP(w, r)
}

// logReply notes a reply's status in the entry, and has its size counted as the body is read.
func (p *Proxy) logReply(entry *Entry, resp *http.Response) {
	p.locked(func() { entry.Status = resp.StatusCode })
	addBytes := func(n int) { p.locked(func() { entry.Bytes += n }) }
	resp.Body = countingBody{ReadCloser: resp.Body, count: addBytes}
}

// dispatch gives a request to the first of the rules that matches, or else to the server.
func (p *Proxy) dispatch(req *Request, out *http.Request, rules []*rule) (*http.Response, error) {
	for i, rule := range rules {
		if rule.match(req) {
			next := func() (*http.Response, error) { return p.dispatch(req, out, rules[i+1:]) }
			return rule.hook(req, next)
		}
	}
	return p.forward(req, out)
}

// forward sends out to the server, with the query and the body that the hooks have left in req.
func (p *Proxy) forward(req *Request, out *http.Request) (*http.Response, error) {
	out = out.Clone(req.Context())
	out.URL.RawQuery = req.Query.Encode()
	out.Body = http.NoBody
	out.ContentLength = int64(len(req.Body))
	if len(req.Body) > 0 {
		out.Body = io.NopCloser(bytes.NewReader(req.Body))
	}
	if req.Verb == "watch" {
		out.Header.Del("Accept-Encoding") // so that events can be told apart
	}
	resp, err := p.transport.RoundTrip(out)
	if err == nil && req.Verb == "watch" && resp.StatusCode == http.StatusOK {
		p.relayWatch(req, resp)
	}
	return resp, err
}

// locked runs a function under the proxy's lock.
func (p *Proxy) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

type countingBody struct {
	io.ReadCloser
	count func(int)
}

func (b countingBody) Read(buf []byte) (int, error) {
	n, err := b.ReadCloser.Read(buf)
	b.count(n)
	return n, err
}

package faultproxy

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// Request is one call to the API. Before it calls next, a hook may change
// Query, Header and Body.
type Request struct {
	Method string
	Path   string
	Query  url.Values
	Header http.Header
	Body   []byte

	// Verb is as in RBAC: get, list, watch, create, update, patch or delete.
	Verb string
	// Resource is as in RBAC, such as "deployments" or "deployments/scale".
	// It is empty for discovery.
	Resource        string
	Namespace, Name string

	ctx        context.Context
	eventDelay time.Duration
}

// Context ends when the client gives up or the proxy stops.
func (r *Request) Context() context.Context { return r.ctx }

func parseRequest(r *http.Request, body []byte) *Request {
	req := &Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Body: body, ctx: r.Context()}
	var rest []string
	switch parts := strings.Split(strings.Trim(r.URL.Path, "/"), "/"); {
	case parts[0] == "api" && len(parts) > 2:
		rest = parts[2:]
	case parts[0] == "apis" && len(parts) > 3:
		rest = parts[3:]
	}
	if len(rest) > 2 && rest[0] == "namespaces" {
		req.Namespace, rest = rest[1], rest[2:]
	}
	if len(rest) > 1 {
		req.Name = rest[1]
		rest = slices.Delete(rest, 1, 2)
	}
	req.Resource = strings.Join(rest, "/")

	watch, _ := strconv.ParseBool(req.Query.Get("watch"))
	switch {
	case r.Method == http.MethodPost:
		req.Verb = "create"
	case r.Method == http.MethodPut:
		req.Verb = "update"
	case watch:
		req.Verb = "watch"
	case r.Method == http.MethodGet && req.Resource != "" && req.Name == "":
		req.Verb = "list"
	default:
		req.Verb = strings.ToLower(r.Method)
	}
	return req
}

// Match picks requests.
type Match func(*Request) bool

// Any matches every request.
func Any(*Request) bool { return true }

// Writes matches every request that is not a read, server-side dry runs too.
func Writes(r *Request) bool {
	// Asking who the caller is, or what they may do, takes a POST and stores nothing.
	isQuestion := r.Resource == "selfsubjectreviews" || r.Resource == "selfsubjectaccessreviews"
	return r.Method != http.MethodGet && !isQuestion
}

// On matches a verb on a resource. Either may be "*"; discovery is never matched.
func On(verb, resource string) Match {
	return func(r *Request) bool {
		hasVerb := verb == "*" || verb == r.Verb
		hasResource := resource == "*" || resource == r.Resource
		return r.Resource != "" && hasVerb && hasResource
	}
}

// Named narrows m to the object with this name.
func (m Match) Named(name string) Match {
	return func(r *Request) bool { return r.Name == name && m(r) }
}

// First narrows m to its first n matches.
func (m Match) First(n int) Match {
	var seen atomic.Int64
	return func(r *Request) bool { return m(r) && seen.Add(1) <= int64(n) }
}

// After narrows m to all but its first n matches.
func (m Match) After(n int) Match {
	var seen atomic.Int64
	return func(r *Request) bool { return m(r) && seen.Add(1) > int64(n) }
}

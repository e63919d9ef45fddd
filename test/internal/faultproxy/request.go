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
	// The segments are [namespaces NAMESPACE] RESOURCE [NAME [SUBRESOURCE]].
	segments := segmentsAfterVersion(r.URL.Path)
	if len(segments) > 2 && segments[0] == "namespaces" {
		req.Namespace = segments[1]
		segments = segments[2:]
	}
	if len(segments) > 1 {
		req.Name = segments[1]
		segments = slices.Delete(segments, 1, 2)
	}
	req.Resource = strings.Join(segments, "/")
	req.Verb = verbOf(req)
	return req
}

// segmentsAfterVersion returns what follows /api/VERSION or /apis/GROUP/VERSION in a path, if anything.
func segmentsAfterVersion(path string) []string {
	segments := strings.Split(strings.Trim(path, "/"), "/")
	switch {
	case segments[0] == "api" && len(segments) > 2:
		return segments[2:]
	case segments[0] == "apis" && len(segments) > 3:
		return segments[3:]
	}
	return nil
}

func verbOf(req *Request) string {
	isWatch, _ := strconv.ParseBool(req.Query.Get("watch"))
	isOfCollection := req.Resource != "" && req.Name == ""
	switch {
	case req.Method == http.MethodPost:
		return "create"
	case req.Method == http.MethodPut:
		return "update"
	case isWatch:
		return "watch"
	case req.Method == http.MethodGet && isOfCollection:
		return "list"
	}
	return strings.ToLower(req.Method)
}

// Match picks requests.
type Match func(*Request) bool

// Any matches every request.
func Any(*Request) bool { return true }

// Writes matches every request that is not a read, server-side dry runs too.
func Writes(r *Request) bool {
	// Asking who the caller is, or what they may do, takes a POST and stores nothing.
	isQuestion := r.Resource == "selfsubjectreviews" || r.Resource == "selfsubjectaccessreviews"
	return r.Method != http.MethodGet && !isQuestion && !Probe(r)
}

// Probe matches a dry run that only asks what admission does: whether the hold is in force, or what a pod would be like.
func Probe(r *Request) bool {
	return r.Query.Get("fieldManager") == "servicescale-probe" && r.Query.Has("dryRun")
}

// On matches a verb on a resource. Either may be "*"; discovery and the probe of the hold are never matched.
func On(verb, resource string) Match {
	return func(r *Request) bool {
		hasVerb := verb == "*" || verb == r.Verb
		hasResource := resource == "*" || resource == r.Resource
		return r.Resource != "" && !Probe(r) && hasVerb && hasResource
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

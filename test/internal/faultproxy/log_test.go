package faultproxy

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestParseRequest(t *testing.T) {
	for call, want := range map[string]string{
		"GET /apis/apps/v1":                                       "get   ",
		"GET /apis/apps/v1/deployments?limit=500":                 "list deployments  ",
		"GET /api/v1/namespaces/shop":                             "get namespaces  shop",
		"GET /api/v1/namespaces/shop/pods?watch=true":             "watch pods shop ",
		"POST /api/v1/namespaces/shop/events":                     "create events shop ",
		"PATCH /apis/apps/v1/namespaces/shop/replicasets/a":       "patch replicasets shop a",
		"PUT /apis/apps/v1/namespaces/shop/deployments/web/scale": "update deployments/scale shop web",
	} {
		method, url, _ := strings.Cut(call, " ")
		r := parseRequest(httptest.NewRequest(method, url, http.NoBody), nil)
		if got := strings.Join([]string{r.Verb, r.Resource, r.Namespace, r.Name}, " "); got != want {
			t.Errorf("%s: got %q, want %q", call, got, want)
		}
	}
}

func TestRoundTripsCountsOnlyRequestsInSequence(t *testing.T) {
	span := func(start, end int64) Entry { return Entry{Start: time.Unix(start, 0), End: time.Unix(end, 0)} }
	open := Entry{Start: time.Unix(20, 0)}
	log := Log{span(1, 9), span(1, 3), span(2, 4), span(5, 6), span(10, 11), open}
	if got := log.RoundTrips(); got != 3 {
		t.Errorf("got %d round trips, want 3", got)
	}
}

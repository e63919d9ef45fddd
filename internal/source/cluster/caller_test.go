package cluster

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
)

const reviewOfAnn = `{"status":{"userInfo":{"username":"ann"}}}`

func TestCallerIsAskedForAgainAfterAFailure(t *testing.T) {
	replyWith := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for name, tc := range map[string]struct {
		firstReply http.HandlerFunc
		wantLater  string
	}{
		"a server error":       {replyWith(http.StatusServiceUnavailable), "ann"},
		"an expired login":     {replyWith(http.StatusUnauthorized), "ann"},
		"a gateway's timeout":  {replyWith(http.StatusRequestTimeout), "ann"},
		"a gateway's page":     {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }, "ann"},
		"a broken connection":  {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "ann"},
		"a server before 1.27": {replyWith(http.StatusNotFound), ""},
		"no permission":        {replyWith(http.StatusForbidden), ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var hasRecovered atomic.Bool
			client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
				if hasRecovered.Load() {
					fmt.Fprint(w, reviewOfAnn)
				} else {
					tc.firstReply(w, r)
				}
			})
			if got := client.Caller(t.Context()); got != "" {
				t.Fatalf("the first call got %q", got)
			}
			hasRecovered.Store(true)
			if got := client.Caller(t.Context()); got != tc.wantLater {
				t.Errorf("a later call got %q, want %q", got, tc.wantLater)
			}
		})
	}
}

func TestCallerIsReadOnceAndOutlastsACancelledCall(t *testing.T) {
	var requests atomic.Int32
	client := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, reviewOfAnn)
	})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	client.Caller(cancelled)
	for range 2 {
		if got := client.Caller(t.Context()); got != "ann" {
			t.Errorf("got %q", got)
		}
	}
	if n := requests.Load(); n != 1 {
		t.Errorf("%d requests, want 1", n)
	}
}

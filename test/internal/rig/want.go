package rig

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
)

// WantEqual fails the test with a diff.
func WantEqual[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// WantIn fails the test unless text contains every part.
func WantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

// WantNoWrites ends the test if anything but a read has passed the proxy.
func WantNoWrites(t testing.TB, proxy *faultproxy.Proxy) {
	t.Helper()
	if writes := proxy.Log(faultproxy.Writes); len(writes) > 0 {
		t.Fatalf("want no writes, got:\n%s", writes)
	}
}

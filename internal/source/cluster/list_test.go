package cluster

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// clientOf returns a client of a server that lasts as long as the test.
func clientOf(t *testing.T, serve http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	client, err := New(&rest.Config{Host: server.URL}, inventory.Origin{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// listFrom returns the names of the Deployments that a server lists.
func listFrom(t *testing.T, serve http.HandlerFunc) (names []string, err error) {
	t.Helper()
	client := clientOf(t, serve)
	list, err := client.List(t.Context(), Query{Kind: workload.Deployment})
	for _, object := range list.Objects {
		names = append(names, object.Metadata().Name)
	}
	return names, err
}

func TestAPageThatIsSentAgainLosesAndRepeatsNothing(t *testing.T) {
	const pageSize = 2
	all := []string{"a", "b", "c", "d", "e", "f", "g"}
	for _, cutSize := range []int{pageSize, pageSize - 1, pageSize + 1, len(all)} {
		var wasCut atomic.Bool
		got, err := listFrom(t, func(w http.ResponseWriter, r *http.Request) {
			from, _ := strconv.Atoi(r.URL.Query().Get("continue"))
			to := from + pageSize
			cuts := from > 0 && !wasCut.Swap(true)
			if cuts {
				to = from + cutSize
			}
			var page appsv1.DeploymentList
			for _, name := range all[from:min(to, len(all))] {
				page.Items = append(page.Items, *deploymentNamed(name, 100))
			}
			if to < len(all) {
				page.Continue = strconv.Itoa(to)
			}
			body := onTheWire(t, runtime.ContentTypeProtobuf, &page)
			w.Header().Set("Content-Length", fmt.Sprint(len(body)))
			if cuts {
				body = body[:len(body)-50]
			}
			_, _ = w.Write(body)
		})
		if err != nil || !slices.Equal(got, all) {
			t.Errorf("after a broken page of %d: got %q, %v", cutSize, got, err)
		}
	}
}

func TestAnEnvelopeWithNothingInItIsNoEmptyList(t *testing.T) {
	got, err := listFrom(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, protobufMagic+"\x12\x00") })
	if err == nil {
		t.Errorf("got %q", got)
	}
}

func TestPagesGrowAsFarAsTheirObjectsAllow(t *testing.T) {
	for name, tc := range map[string]struct{ bytesPerObject, want int }{
		"small objects":  {100, maxPageSize},
		"medium objects": {8<<10 - 1, 2048},
		"huge objects":   {1 << 20, minPageSize},
	} {
		if got := nextPageSize(minPageSize, minPageSize*tc.bytesPerObject); got != tc.want {
			t.Errorf("%s: got pages of %d, want %d", name, got, tc.want)
		}
	}
}

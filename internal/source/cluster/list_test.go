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

func listFrom(t *testing.T, serve http.HandlerFunc) (names []string, err error) {
	t.Helper()
	server := httptest.NewServer(serve)
	defer server.Close()
	client, err := New(&rest.Config{Host: server.URL}, inventory.Origin{}, nil)
	if err != nil {
		t.Fatal(err)
	}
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
			to, cuts := from+pageSize, from > 0 && !wasCut.Swap(true)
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
			if w.Header().Set("Content-Length", fmt.Sprint(len(body))); cuts {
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
	if got, err := listFrom(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, protobufMagic+"\x12\x00") }); err == nil {
		t.Errorf("got %q", got)
	}
}

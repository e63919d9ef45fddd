package mirror

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// scriptedServer has no objects, and gives each watch the next of its replies. It is for
// what takes minutes on a real server, and runs on the clock of synctest.
type scriptedServer struct {
	replies []watchReply
	// stop is called by the watch that finds no reply left.
	stop context.CancelFunc

	verbs   []string
	watched []time.Time
}

type watchReply func(*http.Request) *http.Response

func (s *scriptedServer) RoundTrip(request *http.Request) (*http.Response, error) {
	if !request.URL.Query().Has("watch") {
		s.verbs = append(s.verbs, "list")
		return response(http.StatusOK, strings.NewReader(`{"metadata":{"resourceVersion":"50"},"items":[]}`)), nil
	}
	s.verbs = append(s.verbs, "watch")
	s.watched = append(s.watched, time.Now())
	if len(s.replies) == 0 {
		s.stop()
		return nil, context.Canceled
	}
	reply := s.replies[0]
	s.replies = s.replies[1:]
	return reply(request), nil
}

func response(code int, body io.Reader) *http.Response {
	return &http.Response{StatusCode: code, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(body)}
}

// silence is a body that ends after a time.
type silence time.Duration

func (s silence) Read([]byte) (int, error) {
	time.Sleep(time.Duration(s))
	return 0, io.EOF
}

// endsAfterTimeout ends a watch this long after the timeout that it asked for.
func endsAfterTimeout(late time.Duration) watchReply {
	return func(request *http.Request) *http.Response {
		seconds, _ := strconv.Atoi(request.URL.Query().Get("timeoutSeconds"))
		return response(http.StatusOK, silence(time.Duration(seconds)*time.Second+late))
	}
}

func status(code, retryAfter int) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"Status","status":"Failure","code":%d,"details":{"retryAfterSeconds":%d}}`, code, retryAfter)
}

func refuses(code, retryAfter int) watchReply {
	return func(*http.Request) *http.Response { return response(code, strings.NewReader(status(code, retryAfter))) }
}

func sendsError(code, retryAfter int) watchReply {
	return func(*http.Request) *http.Response {
		return response(http.StatusOK, strings.NewReader(`{"type":"ERROR","object":`+status(code, retryAfter)+"}\n"))
	}
}

// serve runs use against a scriptedServer, and returns that.
func serve(t *testing.T, replies []watchReply, use func(context.Context, *cluster.Client)) *scriptedServer {
	t.Helper()
	server := &scriptedServer{replies: replies}
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		server.stop = stop
		client, err := cluster.New(&rest.Config{Host: "http://cluster.invalid", Transport: server}, inventory.Origin{}, nil)
		if err != nil {
			t.Fatal(err)
		}
		use(ctx, client)
	})
	return server
}

func followDeployments(ctx context.Context, client *cluster.Client) {
	inv := inventory.New(client.Origin(), time.Time{})
	New(client, inv, cluster.Query{Kind: workload.Deployment}).Run(ctx, func(Update) {})
}

func TestOnlyAnInterruptedWatchCostsAList(t *testing.T) {
	onTime := endsAfterTimeout(0)
	early := endsAfterTimeout(-time.Minute)
	late := endsAfterTimeout(time.Minute)
	forbidden := refuses(http.StatusForbidden, 0)
	tooOld := sendsError(http.StatusGone, 0)
	for name, test := range map[string]struct {
		replies []watchReply
		want    string
	}{
		"healthy":            {[]watchReply{onTime, onTime, onTime}, "list watch watch watch watch"},
		"ended early":        {[]watchReply{early, onTime, onTime}, "list watch watch list watch watch"},
		"ended late":         {[]watchReply{late, onTime, onTime}, "list watch watch list watch watch"},
		"turned down":        {[]watchReply{forbidden, forbidden, onTime}, "list watch watch watch list watch"},
		"expired":            {[]watchReply{tooOld, onTime}, "list watch list watch watch"},
		"a restarted server": {[]watchReply{early, tooOld, onTime}, "list watch watch list watch watch"},
	} {
		server := serve(t, test.replies, followDeployments)
		if diff := cmp.Diff(test.want, strings.Join(server.verbs, " ")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

package mirror

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// scriptedServer has no objects, and gives each watch the next of its replies. It runs on
// the clock of synctest, so that tests can cover what takes minutes on a real server.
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

// pauses returns the time between each watch and the next.
func (s *scriptedServer) pauses() (pauses []time.Duration) {
	for i := 1; i < len(s.watched); i++ {
		pauses = append(pauses, s.watched[i].Sub(s.watched[i-1]))
	}
	return pauses
}

// shedsLoad answers as flow control does, with a header and no Status.
func shedsLoad(retryAfter int) watchReply {
	return func(*http.Request) *http.Response {
		reply := response(http.StatusTooManyRequests, strings.NewReader("Too many requests, please try again later."))
		reply.Header.Set("Content-Type", "text/plain")
		reply.Header.Set("Retry-After", strconv.Itoa(retryAfter))
		return reply
	}
}

func TestAStreamWaitsForRetryAfter(t *testing.T) {
	for name, test := range map[string]struct {
		reply watchReply
		want  time.Duration
	}{
		"not asked to":     {refuses(http.StatusTooManyRequests, 0), retryEvery},
		"in a Status":      {refuses(http.StatusTooManyRequests, 30), 30 * time.Second},
		"in a header":      {shedsLoad(8), 8 * time.Second},
		"in an event":      {sendsError(http.StatusTooManyRequests, 12), 12 * time.Second},
		"beyond the bound": {refuses(http.StatusServiceUnavailable, 86400), time.Minute},
	} {
		server := serve(t, []watchReply{test.reply}, followDeployments)
		if diff := cmp.Diff([]time.Duration{test.want}, server.pauses()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAReplayWaitsForRetryAfter(t *testing.T) {
	const event = `{"type":"ADDED","object":{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web","resourceVersion":"50"}}}`
	delivers := func(*http.Request) *http.Response { return response(http.StatusOK, strings.NewReader(event)) }
	for name, test := range map[string]struct {
		replies []watchReply
		timeout time.Duration
		pauses  []time.Duration
		givesUp bool
	}{
		"until it is served": {
			replies: []watchReply{shedsLoad(2), sendsError(http.StatusTooManyRequests, 28), delivers},
			timeout: time.Hour, pauses: []time.Duration{2 * time.Second, 28 * time.Second},
		},
		"not beyond its bound": {
			replies: []watchReply{shedsLoad(20), shedsLoad(20), delivers},
			timeout: time.Hour, pauses: []time.Duration{20 * time.Second}, givesUp: true,
		},
		"not beyond its deadline": {
			replies: []watchReply{shedsLoad(5), delivers},
			timeout: 3 * time.Second, givesUp: true,
		},
	} {
		var replay Replay
		var err error
		server := serve(t, test.replies, func(ctx context.Context, client *cluster.Client) {
			ctx, cancel := context.WithTimeout(ctx, test.timeout)
			defer cancel()
			replay, err = ReplayUpTo(ctx, client, cluster.Query{Kind: workload.Deployment}, 50, false)
		})
		if diff := cmp.Diff(test.pauses, server.pauses()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		gaveUp := apierrors.IsTooManyRequests(err) && !errors.Is(err, context.DeadlineExceeded)
		replayed := err == nil && len(replay.Versions) == 1
		if gaveUp != test.givesUp || replayed == test.givesUp {
			t.Errorf("%s: got %d versions and the error %v", name, len(replay.Versions), err)
		}
	}
}

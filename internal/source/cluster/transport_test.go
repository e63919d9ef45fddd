package cluster

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// trickle is a server that sends a byte after each pause.
type trickle struct {
	pauses []time.Duration
	date   time.Time
	ctx    context.Context
}

func (s *trickle) RoundTrip(request *http.Request) (*http.Response, error) {
	s.ctx = request.Context()
	if _, err := s.Read(make([]byte, 1)); err != nil {
		return nil, err
	}
	return &http.Response{Header: http.Header{"Date": {s.date.Format(http.TimeFormat)}}, Body: io.NopCloser(s)}, nil
}

func (s *trickle) Read([]byte) (int, error) {
	if len(s.pauses) == 0 {
		return 0, io.EOF
	}
	select {
	case <-s.ctx.Done():
		return 0, s.ctx.Err()
	case <-time.After(s.pauses[0]):
		s.pauses = s.pauses[1:]
		return 1, nil
	}
}

func TestTransportBoundsSilenceAndNotLength(t *testing.T) {
	const short, long = 9 * time.Second, 11 * time.Second
	for name, tc := range map[string]struct {
		query   string
		pauses  []time.Duration
		givesUp bool
	}{
		"a long reply that keeps coming": {"", []time.Duration{short, short, short, short}, false},
		"no headers":                     {"", []time.Duration{long}, true},
		"a body that stops":              {"", []time.Duration{0, 0, long}, true},
		"an idle watch":                  {"?watch=true", []time.Duration{0, time.Hour}, false},
		"a watch that never starts":      {"?watch=true", []time.Duration{long}, true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				guarded := &transport{next: &trickle{pauses: tc.pauses}, silence: DefaultSilence, clock: &serverClock{}}
				response, err := guarded.RoundTrip(httptest.NewRequest(http.MethodGet, "/"+tc.query, nil))
				if err == nil {
					defer response.Body.Close()
					_, err = io.ReadAll(response.Body)
				}
				if _, silent := errors.AsType[silenceError](err); silent != tc.givesUp || err != nil && !silent {
					t.Errorf("got %v; want giving up to be %v", err, tc.givesUp)
				}
			})
		})
	}
}

type serverFunc func(*http.Request) (*http.Response, error)

func (f serverFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func TestTransportWaitsWhileTheServerIsAlive(t *testing.T) {
	const s, never = time.Second, time.Hour
	for name, tc := range map[string]struct {
		pauses     []time.Duration
		aliveUntil time.Duration
		wantAfter  time.Duration
		want       error
	}{
		"queued":            {[]time.Duration{15 * s}, never, 15 * s, nil},
		"a body that stops": {[]time.Duration{0, 0, 40 * s}, never, 40 * s, nil},
		"silent":            {[]time.Duration{never}, 0, 10 * s, silenceError{silence: 10 * s}},
		"dies meanwhile":    {[]time.Duration{never}, 21 * s, 30 * s, silenceError{silence: 10 * s}},
		"never answered":    {[]time.Duration{never}, never, maxBusy, silenceError{silence: maxBusy, isAlive: true}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				server := serverFunc(func(request *http.Request) (*http.Response, error) {
					switch {
					case request.URL.Path != livezPath:
						return (&trickle{pauses: tc.pauses}).RoundTrip(request)
					case time.Since(began) < tc.aliveUntil:
						return &http.Response{StatusCode: http.StatusForbidden, Body: http.NoBody}, nil
					}
					return (&trickle{pauses: []time.Duration{never}}).RoundTrip(request)
				})
				guarded := &transport{next: server, silence: DefaultSilence, livez: &url.URL{Path: livezPath}, clock: &serverClock{}}
				response, err := guarded.RoundTrip(httptest.NewRequest(http.MethodGet, "/", nil))
				if err == nil {
					defer response.Body.Close()
					_, err = io.ReadAll(response.Body)
				}
				if !errors.Is(err, tc.want) || time.Since(began) != tc.wantAfter {
					t.Errorf("got %v after %s, want %v after %s", err, time.Since(began), tc.want, tc.wantAfter)
				}
			})
		})
	}
}

func TestTransportOutlastsTheHandshakeTimeout(t *testing.T) {
	for _, silence := range []time.Duration{DefaultSilence - 1, DefaultSilence, DefaultSilence + 1, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			server := serverFunc(func(request *http.Request) (*http.Response, error) {
				if body, _ := io.ReadAll(request.Body); string(body) != "patch" {
					t.Errorf("the body of a try is %q", body)
				}
				Sleep(request.Context(), DefaultSilence)
				return nil, errors.New("net/http: TLS handshake timeout")
			})
			request, err := http.NewRequest(http.MethodPatch, "/", strings.NewReader("patch"))
			if err != nil {
				t.Fatal(err)
			}
			began := time.Now()
			response, err := (&transport{next: server, silence: silence}).RoundTrip(request)
			if err == nil {
				defer response.Body.Close()
			}
			if !errors.Is(err, silenceError{silence: silence}) || time.Since(began) != silence {
				t.Errorf("got %v after %s, want to give up after %s", err, time.Since(began), silence)
			}
		})
	}
}

func TestTransportFollowsTheServersClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		date := time.Now().UTC().Add(3 * time.Hour)
		clock := &serverClock{}
		var replyTime time.Time
		guarded := &transport{next: &trickle{pauses: []time.Duration{0}, date: date}, silence: DefaultSilence, clock: clock}
		response, err := guarded.RoundTrip(httptest.NewRequestWithContext(withReplyTime(t.Context(), &replyTime), http.MethodGet, "/", nil))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		time.Sleep(time.Minute)
		if !replyTime.Equal(date) || !clock.now().Equal(date.Add(time.Minute)) {
			t.Errorf("the reply is of %v and a minute later it is %v; the server said %v", replyTime, clock.now(), date)
		}
	})
}

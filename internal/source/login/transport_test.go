//go:build unix

package login

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
)

// script is a plugin whose token is the number of its run. $1 is a folder, and $2 what it does first.
const script = `echo >>"$1/runs"; run=$(($(wc -l <"$1/runs"))); eval "$2"
echo '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"'$run'"}}'`

// session is a real plugin, and a server that accepts only one token.
type session struct {
	t         *testing.T
	dir, url  string
	transport http.RoundTripper
	login     *Login
}

func newSession(t *testing.T, behaviour, acceptedToken string) *session {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+acceptedToken {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	t.Cleanup(server.Close)
	s := &session{t: t, dir: t.TempDir(), url: server.URL}
	config := &rest.Config{Host: server.URL, ExecProvider: &clientcmdapi.ExecConfig{
		APIVersion:      "client.authentication.k8s.io/v1",
		InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		Command:         "sh",
		Args:            []string{"-c", script, "plugin", s.dir, behaviour},
	}}
	var err error
	s.transport, s.login, err = TransportFor(config, inventory.Origin{Context: "east"})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *session) get() (status int, err error) {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.url, nil)
	if err != nil {
		return 0, err
	}
	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

// getUntilSettled repeats a request while it gets a 401, since a refresh goes on in the background.
func (s *session) getUntilSettled() (status int, err error) {
	deadline := time.Now().Add(time.Minute)
	for {
		status, err = s.get()
		if status != http.StatusUnauthorized || time.Now().After(deadline) {
			return status, err
		}
	}
}

// logInLongAgo logs in, and ends the backoff that keeps a new credential from being replaced.
func (s *session) logInLongAgo() {
	if err := s.login.Wait(s.t.Context()); err != nil {
		s.t.Fatal(err)
	}
	s.login.plugin.backoffs.Reset(afterRejection)
}

func (s *session) wantRuns(want int) {
	s.t.Helper()
	runs, err := os.ReadFile(filepath.Join(s.dir, "runs"))
	if err != nil || len(runs) != want {
		s.t.Errorf("%d runs, %v; want %d", len(runs), err, want)
	}
}

func TestManyRequestsShareOneRun(t *testing.T) {
	for name, tc := range map[string]struct {
		behaviour, acceptedToken string
		wantStatus               int
		wantErr                  string
	}{
		"it works":              {acceptedToken: "1", wantStatus: http.StatusOK},
		"its token is rejected": {acceptedToken: "none", wantStatus: http.StatusUnauthorized},
		"it fails": {
			behaviour: "exit 3",
			wantErr:   "credential plugin sh: failed with exit code 3; log in, and check with: kubectl version --context east",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t, tc.behaviour, tc.acceptedToken)
			var requests sync.WaitGroup
			for range 10 {
				requests.Go(func() {
					status, err := s.get()
					if status != tc.wantStatus || err != nil && err.Error() != tc.wantErr {
						t.Errorf("got %d, %v", status, err)
					}
				})
			}
			requests.Wait()
			s.wantRuns(1)
		})
	}
}

func TestARevokedTokenIsReplaced(t *testing.T) {
	s := newSession(t, "", "2")
	s.logInLongAgo()
	if status, err := s.getUntilSettled(); status != http.StatusOK {
		t.Errorf("got %d, %v", status, err)
	}
	s.wantRuns(2)
}

func TestARefreshThatHangsFailsRequestsAfterTheTimeout(t *testing.T) {
	// The second run lasts until the test's folder is removed.
	s := newSession(t, `[ $run = 1 ] || { exec 2>&-; while [ -d "$1" ]; do sleep 0.1; done; }`, "none")
	s.logInLongAgo()
	s.login.timeout = time.Second
	_, err := s.getUntilSettled()
	failure, isFailure := errors.AsType[*Error](err)
	if !isFailure || !isTimeout(failure.cause) || !strings.Contains(err.Error(), "--request-timeout") {
		t.Errorf("got %v, want a timeout", err)
	}
}

func TestAStalledScreenHoldsUpNoRequest(t *testing.T) {
	redrawing := make(chan struct{})
	markRedrawing := sync.OnceFunc(func() { close(redrawing) })
	release := Terminal.Reserve(func() {
		markRedrawing()
		<-t.Context().Done()
	})
	defer release()
	s := newSession(t, "", "1")
	if status, err := s.get(); status != http.StatusOK {
		t.Fatalf("got %d, %v", status, err)
	}
	<-redrawing
}

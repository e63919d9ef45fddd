package login

import (
	"errors"
	"net/http"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// errNothingToReport ends client-go's part in a request whose reply it need not see.
var errNothingToReport = errors.New("no reply to report")

// transport sends requests with the plugin's credential, and never waits for the
// plugin beyond the login's timeout or the request's context.
type transport struct {
	login *Login
	next  http.RoundTripper
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	// As in client-go, a request that has its own credential does not use the plugin.
	if request.Header.Get("Authorization") != "" {
		return t.next.RoundTrip(request)
	}
	// Closing rejection with nothing in it tells authorize's goroutine that the credential is to stay.
	rejection := make(chan *http.Response, 1)
	defer close(rejection)
	authorized, err := t.authorize(request, rejection)
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	response, err := t.next.RoundTrip(authorized)
	isRejected := err == nil && response.StatusCode == http.StatusUnauthorized
	if isRejected && t.login.plugin.claimRefresh() {
		rejection <- response
	}
	return response, err
}

// authorize waits for the login, and returns a copy of the request to which client-go's transport has added the token.
//
// That transport runs in a goroutine, because it may run the plugin at any time and heeds no context.
// The goroutine sends nothing itself, so a request that was given up on cannot be sent late. It waits
// until rejection is closed or gives the server's 401, for which client-go replaces the credential.
func (t *transport) authorize(request *http.Request, rejection <-chan *http.Response) (*http.Request, error) {
	ctx := request.Context()
	if err := t.login.Wait(ctx); err != nil {
		return nil, err
	}
	type outcome struct {
		authorized *http.Request
		err        error
	}
	// Only the first outcome is read. The second is the end of a round trip that was authorized.
	outcomes := make(chan outcome, 2)
	handBack := func(authorized *http.Request) (*http.Response, error) {
		outcomes <- outcome{authorized: authorized}
		if response, isRejected := <-rejection; isRejected {
			return response, nil
		}
		return nil, errNothingToReport
	}
	copied := request.Clone(ctx)
	go func() {
		defer utilruntime.HandleCrash()
		_, err := t.login.plugin.authenticator.roundTrip(copied, handBack) //nolint:bodyclose // RoundTrip's caller closes it.
		outcomes <- outcome{err: err}
	}()

	select {
	case first := <-outcomes:
		if first.err != nil {
			return nil, t.login.explain(first.err)
		}
		return first.authorized, nil
	case <-time.After(t.login.timeout):
		return nil, t.login.explain(timeoutError{timeout: t.login.timeout})
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (t *transport) WrappedRoundTripper() http.RoundTripper { return t.next }

package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
	clienttransport "k8s.io/client-go/transport"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// login is one cluster's use of a credential plugin, which others may share.
type login struct {
	plugin *plugin
	origin inventory.Origin
	// timeout is for a plugin that nobody is answering.
	timeout  time.Duration
	warnings rest.WarningHandler
	// warnedOf is the latest run that was named as slow.
	warnedOf atomic.Pointer[pluginRun]
}

// loginError is a credential plugin that failed or hung.
type loginError struct {
	command string
	// check is a command that runs the plugin, and only reads.
	check string
	err   error
}

func (e *loginError) Error() string {
	next := "log in, and check with"
	if _, silent := errors.AsType[silenceError](e.err); silent {
		next = "allow longer with --request-timeout, or check with"
	}
	return fmt.Sprintf("credential plugin %s: %v; %s: %s", e.command, e.err, next, e.check)
}

// install has a transport take its token or certificate from the plugin.
func (l *login) install(config *clienttransport.Config) error {
	// The authenticator's dialer closes its connections when a certificate is replaced.
	own := clienttransport.Config{DialHolder: config.DialHolder}
	if err := l.plugin.authenticator.UpdateTransportConfig(&own); err != nil {
		return err
	}
	config.DialHolder = own.DialHolder
	config.TLS.GetCertHolder = &clienttransport.GetCertHolder{GetCert: func() (*tls.Certificate, error) {
		cred, err := l.credential(context.Background())
		if err != nil {
			return nil, err
		}
		return cred.certificate, nil
	}}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &loginTransport{login: l, next: next} })
	return nil
}

// credential waits for the plugin no longer than ctx lasts.
func (l *login) credential(ctx context.Context) (*credential, error) {
	for ctx.Err() == nil {
		run := l.plugin.current(ctx, l.timeout)
		l.wait(ctx, run, nil)
		switch {
		case ctx.Err() != nil:
		case run.err != nil:
			return nil, &loginError{command: l.plugin.command, check: l.check(), err: run.err}
		case run.credential != nil:
			return run.credential, nil
		}
		// Whoever began the run left before its turn came.
	}
	return nil, ctx.Err()
}

// wait returns when the run has a result, ctx ends or stalled is closed. It names a slow plugin.
func (l *login) wait(ctx context.Context, run *pluginRun, stalled <-chan struct{}) {
	for slow := run.slow; ; slow = nil {
		select {
		case <-ctx.Done():
		case <-run.done:
		case <-stalled:
			l.warnOf(run)
		case <-slow:
			l.warnOf(run)
			continue
		}
		return
	}
}

func (l *login) warnOf(run *pluginRun) {
	const miscellaneous = 299
	if l.warnings == nil || l.warnedOf.Swap(run) == run {
		return
	}
	message := "still waiting for credential plugin " + l.plugin.command
	if l.origin.Context != "" {
		message += " of context " + l.origin.Context
	}
	l.warnings.HandleWarningHeader(miscellaneous, "", message)
}

func (l *login) check() string {
	words := append([]string{"kubectl", "version"}, l.origin.KubectlFlags...)
	if l.origin.Context != "" && !slices.Contains(words, "--context") {
		words = append(words, "--context", l.origin.Context)
	}
	return text.Command(words...)
}

// LogIn gives the cluster's credential plugin, if it has one, the chance to prompt.
// It does not wait for one that hangs, and leaves a failure to the first request.
func (c *Client) LogIn(ctx context.Context) {
	if l := c.login; l != nil {
		run := l.plugin.current(ctx, l.timeout)
		l.wait(ctx, run, run.stalled)
	}
}

type loginTransport struct {
	*login
	next http.RoundTripper
}

func (t *loginTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Header.Get("Authorization") != "" {
		return t.next.RoundTrip(request)
	}
	cred, err := t.credential(request.Context())
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	if cred.authorization != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", cred.authorization)
	}
	response, err := t.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		cred.rejected.Store(true)
	}
	return response, err
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (t *loginTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

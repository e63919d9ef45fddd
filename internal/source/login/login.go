// Package login puts limits on the credential plugin of a kubeconfig.
//
// client-go runs the plugin, keeps its credential, and replaces one that has expired or
// was rejected. Left alone, it does so inside any request, with no timeout, again after
// each failure, and whatever else is using the terminal. So each request first waits
// here for a login, which has a timeout, takes its turn at the terminal, and is not
// repeated straight after a failure.
package login

import (
	"cmp"
	"context"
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

// defaultTimeout is long enough for a browser that the plugin has opened.
const defaultTimeout = time.Minute

// Login is one context's use of a credential plugin, which other contexts may share.
type Login struct {
	plugin *plugin
	origin inventory.Origin
	// timeout is how long a plugin may run while nobody is answering it.
	timeout  time.Duration
	warnings rest.WarningHandler
	// warnedOf is the latest attempt that a warning has called slow.
	warnedOf atomic.Pointer[attempt]
}

// TransportFor returns a transport that authenticates as config says, with this package's
// limits on any credential plugin. The Login is nil if the transport uses no plugin.
func TransportFor(config *rest.Config, origin inventory.Origin) (http.RoundTripper, *Login, error) {
	if config.ExecProvider == nil || config.AuthProvider != nil {
		plain, err := rest.TransportFor(config)
		return plain, nil, err
	}
	withoutPlugin := *config
	withoutPlugin.ExecProvider = nil
	settings, err := withoutPlugin.TransportConfig()
	if err != nil {
		return nil, nil, err
	}
	// As in kubectl, any other credential takes the place of the plugin's.
	if settings.HasTokenAuth() || settings.HasBasicAuth() || settings.HasCertAuth() {
		plain, err := clienttransport.New(settings)
		return plain, nil, err
	}

	shared, err := pluginFor(config)
	if err != nil {
		return nil, nil, err
	}
	login := &Login{
		plugin:   shared,
		origin:   origin,
		timeout:  cmp.Or(config.Timeout, defaultTimeout),
		warnings: config.WarningHandler,
	}
	if err := shared.authenticator.provideCertificates(settings); err != nil {
		return nil, nil, err
	}
	settings.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return &transport{login: login, next: next}
	})
	authenticated, err := clienttransport.New(settings)
	return authenticated, login, err
}

// Wait returns once client-go has a credential, the plugin has failed or timed out, or ctx has ended.
func (l *Login) Wait(ctx context.Context) error {
	for ctx.Err() == nil {
		current := l.plugin.joinOrStartAttempt(ctx, l.timeout)
		l.await(ctx, current, nil)
		if ctx.Err() != nil {
			break
		}
		if current.err == nil {
			return nil
		}
		if !errors.Is(current.err, errAbandoned) {
			return l.explain(current.err)
		}
		// The request that started the attempt has ended, so this request starts another.
	}
	return ctx.Err()
}

// AllowPrompt gives the plugin the chance to prompt, and returns when it has no more use for
// the terminal. It does not wait for a plugin that hangs, and leaves a failure for Wait to report.
func (l *Login) AllowPrompt(ctx context.Context) {
	current := l.plugin.joinOrStartAttempt(ctx, l.timeout)
	l.await(ctx, current, current.stalled)
}

// await returns when the attempt is done, ctx ends, or the optional channel stopEarly
// is closed. Meanwhile it warns of a slow plugin.
func (l *Login) await(ctx context.Context, current *attempt, stopEarly <-chan struct{}) {
	select {
	case <-ctx.Done():
		return
	case <-current.done:
		return
	case <-current.slow:
		l.warnOfDelay(current)
	}
	select {
	case <-ctx.Done():
	case <-current.done:
	case <-stopEarly:
	}
}

// warnOfDelay names the plugin in a warning, once for each attempt.
func (l *Login) warnOfDelay(slow *attempt) {
	const miscellaneousWarning = 299
	hasWarned := l.warnedOf.Swap(slow) == slow
	if hasWarned || l.warnings == nil {
		return
	}
	message := "still waiting for credential plugin " + l.Command()
	if l.origin.Context != "" {
		message += " of context " + l.origin.Context
	}
	l.warnings.HandleWarningHeader(miscellaneousWarning, "", message)
}

// Command returns the plugin's command, as the kubeconfig gives it.
func (l *Login) Command() string { return l.plugin.command }

// CheckCommand returns a kubectl command line that runs the plugin for this context, and only reads.
func (l *Login) CheckCommand() string {
	words := append([]string{"kubectl", "version"}, l.origin.KubectlFlags...)
	if l.origin.Context != "" && !slices.Contains(words, "--context") {
		words = append(words, "--context", l.origin.Context)
	}
	return text.Command(words...)
}

// explain adds the plugin's name and the next step to the cause of a failed login.
func (l *Login) explain(cause error) error {
	return &Error{command: l.Command(), checkCommand: l.CheckCommand(), cause: cause}
}

// Error means that a credential plugin failed or timed out, so that no request was sent.
type Error struct {
	command      string
	checkCommand string
	cause        error
}

func (e *Error) Error() string {
	nextStep := "log in, and check with"
	if isTimeout(e.cause) {
		nextStep = "allow longer with --request-timeout, or check with"
	}
	return fmt.Sprintf("credential plugin %s: %v; %s: %s", e.command, e.cause, nextStep, e.checkCommand)
}

// timeoutError means that the plugin was still running after the timeout.
type timeoutError struct{ timeout time.Duration }

func (e timeoutError) Error() string { return fmt.Sprintf("no answer for %s", e.timeout) }

func isTimeout(err error) bool {
	_, timedOut := errors.AsType[timeoutError](err)
	return timedOut
}

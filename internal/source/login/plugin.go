package login

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/plugin/pkg/client/auth/exec"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/flowcontrol"
)

// The pause before a plugin runs again doubles from firstBackoff to longestBackoff.
const firstBackoff, longestBackoff = 10 * time.Second, time.Minute

// The keys of a plugin's backoffs.
const (
	afterFailure   = "failure"
	afterRejection = "rejection"
)

// plugins has one entry for each in client-go's own cache, which is global too.
var plugins = struct {
	sync.Mutex
	all map[*exec.Authenticator]*plugin
}{all: map[*exec.Authenticator]*plugin{}}

// plugin decides when a credential plugin may run, for all the contexts that share its credential.
type plugin struct {
	command string
	// acceptsStdin is false if the kubeconfig says never to give the plugin the keyboard.
	acceptsStdin  bool
	terminal      *SharedTerminal
	authenticator *authenticator
	// ensureCredential is the authenticator's method, except in tests.
	ensureCredential func(stdin) error

	// isRunning stays true after a timeout until the process ends. client-go offers no way to kill it.
	isRunning   atomic.Bool
	hasLoggedIn atomic.Bool

	mutex    sync.Mutex
	latest   *attempt
	backoffs *flowcontrol.Backoff
}

// pluginFor returns the plugin of a config. Configs that share a credential get the same one.
func pluginFor(config *rest.Config) (*plugin, error) {
	plugins.Lock()
	defer plugins.Unlock()
	wrapper, err := newAuthenticator(config)
	if err != nil {
		return nil, err
	}
	if shared, exists := plugins.all[wrapper.Authenticator]; exists {
		return shared, nil
	}
	settings := config.ExecProvider
	created := &plugin{
		command:          settings.Command,
		acceptsStdin:     !settings.StdinUnavailable && settings.InteractiveMode != clientcmdapi.NeverExecInteractiveMode,
		terminal:         Terminal,
		authenticator:    wrapper,
		ensureCredential: wrapper.ensureCredential,
		backoffs:         flowcontrol.NewBackOff(firstBackoff, longestBackoff),
	}
	plugins.all[wrapper.Authenticator] = created
	return created, nil
}

// joinOrStartAttempt returns the attempt that is under way or has lately failed, or else starts one.
// ctx bounds only a new attempt's wait for the terminal, and never the plugin's run.
func (p *plugin) joinOrStartAttempt(ctx context.Context, timeout time.Duration) *attempt {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.latest != nil && p.isShared(p.latest) {
		return p.latest
	}
	started := newAttempt(p, timeout)
	p.latest = started
	go func() {
		defer utilruntime.HandleCrash()
		p.finish(started, started.logIn(ctx))
	}()
	return started
}

// isShared reports whether a request takes the result of an earlier attempt: the attempt is under way,
// or it failed and either its plugin is still running or its backoff has not ended. A success is never
// shared, since only client-go knows whether the credential has expired.
func (p *plugin) isShared(earlier *attempt) bool {
	select {
	case <-earlier.done:
	default:
		return true
	}
	if earlier.err == nil || errors.Is(earlier.err, errAbandoned) {
		return false
	}
	return p.isRunning.Load() || p.backoffs.IsInBackOffSinceUpdate(afterFailure, time.Now())
}

// finish gives an attempt's result to those who wait for it, and starts the backoff that the result calls for.
func (p *plugin) finish(ended *attempt, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch {
	case err == nil && !p.hasLoggedIn.Load():
		p.hasLoggedIn.Store(true)
		// If the server rejects so new a credential, another run would give no better one.
		p.backoffs.Next(afterRejection, time.Now())
	case err != nil && !errors.Is(err, errAbandoned):
		p.backoffs.Next(afterFailure, time.Now())
	}
	ended.err = err
	close(ended.done)
}

// claimRefresh reports whether the plugin may run now to replace a credential that the
// server has rejected. If so, it starts the backoff before the next such run.
func (p *plugin) claimRefresh() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.backoffs.IsInBackOffSinceUpdate(afterRejection, time.Now()) {
		return false
	}
	p.backoffs.Next(afterRejection, time.Now())
	return true
}

// start calls ensureCredential in the background, and returns the channel that gets its result.
func (p *plugin) start(input stdin) <-chan error {
	result := make(chan error, 1)
	p.isRunning.Store(true)
	go func() {
		defer utilruntime.HandleCrash()
		err := p.ensureCredential(input)
		if err == nil {
			// The attempt may have timed out meanwhile. Later requests can use the credential at once.
			p.backoffs.Reset(afterFailure)
		}
		p.isRunning.Store(false)
		result <- err
	}()
	return result
}

package cluster

import (
	"context"
	"sync"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/plugin/pkg/client/auth/exec"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const (
	// defaultLoginTimeout is long enough for a browser that the plugin has opened.
	defaultLoginTimeout = time.Minute
	// A plugin that shows no prompt is named after stallTime, and no longer waited for
	// by the others. One that may be prompting is named and given up on much later.
	stallTime                     = 5 * time.Second
	slowPromptTime, promptTimeout = 20 * time.Second, 5 * time.Minute
	// A plugin that failed, or whose credential was rejected, rests before its next run.
	firstRest, longestRest = 10 * time.Second, time.Minute
)

// plugins has one entry for each in client-go's own cache, which is global too.
var plugins = struct {
	sync.Mutex
	all map[*exec.Authenticator]*plugin
}{all: map[*exec.Authenticator]*plugin{}}

// plugin decides when the credential plugin of a kubeconfig runs, for all the
// clusters that share its credential.
type plugin struct {
	command string
	// wantsStdin is false for a plugin that is never to be given the keyboard.
	wantsStdin bool
	// stderr is nil if the plugin writes straight to the process's own.
	stderr *relay

	mutex sync.Mutex
	// authenticator belongs to the latest run until that has ended.
	authenticator *authenticator
	latest        *pluginRun
	// ended is zero while the latest run goes on, which may be after it was given up on.
	ended time.Time
	rest  time.Duration
}

// pluginRun is one attempt to get a credential.
type pluginRun struct {
	// slow is closed when the plugin should be named, and stalled if it then shows no prompt.
	slow, stalled chan struct{}
	// done is closed once the result is set. A run that never began has none.
	done chan struct{}
	pluginResult
}

type pluginResult struct {
	credential *credential
	err        error
}

func pluginFor(config *rest.Config) (*plugin, error) {
	plugins.Lock()
	defer plugins.Unlock()
	settings := config.ExecProvider
	p := &plugin{command: settings.Command, wantsStdin: !settings.StdinUnavailable && settings.InteractiveMode != clientcmdapi.NeverExecInteractiveMode}
	var err error
	p.stderr, err = Terminal.relayDuring(func() (err error) {
		p.authenticator, err = newAuthenticator(config)
		return err
	})
	if err != nil {
		return nil, err
	}
	if shared, ok := plugins.all[p.authenticator.Authenticator]; ok {
		p.stderr.close()
		return shared, nil
	}
	plugins.all[p.authenticator.Authenticator] = p
	return p, nil
}

// current returns the run whose result counts now, and begins one if that is due.
func (p *plugin) current(ctx context.Context, timeout time.Duration) *pluginRun {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.latest != nil && p.ended.IsZero() {
		return p.latest
	}
	rest := firstRest
	if p.latest != nil {
		cred, age := p.latest.credential, time.Since(p.ended)
		switch wentWell := cred != nil && !cred.cameExpired && !cred.rejected.Load(); {
		case wentWell && p.authenticator.hasCredential(), !wentWell && age < p.rest:
			return p.latest
		case !wentWell && age < 2*longestRest:
			rest = min(2*p.rest, longestRest)
		}
	}
	run := &pluginRun{slow: make(chan struct{}), stalled: make(chan struct{}), done: make(chan struct{})}
	p.latest, p.ended, p.rest = run, time.Time{}, rest
	go func() {
		defer utilruntime.HandleCrash()
		s := &supervisor{plugin: p, timeout: timeout, name: sync.OnceFunc(func() { close(run.slow) }), stall: sync.OnceFunc(func() { close(run.stalled) })}
		s.giveUp = sync.OnceFunc(func() {
			run.err = silenceError{silence: s.waited}
			close(run.done)
		})
		p.end(run, s.runInTurn(ctx))
	}()
	return run
}

func (p *plugin) end(run *pluginRun, result pluginResult) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if run.err != nil {
		// It was given up on, but later requests can use what it gave in the end.
		run = &pluginRun{done: make(chan struct{})}
	}
	run.pluginResult, p.latest, p.ended = result, run, time.Now()
	if result == (pluginResult{}) {
		p.latest = nil
	}
	close(run.done)
}

// supervisor sees one run through. client-go offers no way to end the process.
type supervisor struct {
	*plugin
	timeout             time.Duration
	name, stall, giveUp func()
	// waited is set before giveUp is called.
	waited time.Duration
}

// runInTurn has no result if ctx ends before the plugin's turn at the terminal.
func (s *supervisor) runInTurn(ctx context.Context) pluginResult {
	if !s.wantsStdin || !Terminal.isAvailable() {
		return s.supervise(nil)
	}
	turn := Terminal.awaitTurn(ctx, s.authenticator.mode == clientcmdapi.IfAvailableExecInteractiveMode)
	if turn == nil && ctx.Err() == nil {
		// Most plugins that accept a terminal never prompt, and a fleet of them is slow in single file.
		if result := s.supervise(nil); result.err == nil || s.waited > 0 {
			return result
		}
		turn = Terminal.awaitTurn(ctx, false)
	}
	if turn == nil {
		return pluginResult{}
	}
	defer turn.release()
	result := s.supervise(turn)
	if result.err != nil {
		// Ctrl-C may have ended it. The next must not begin to prompt as this process exits.
		Sleep(ctx, terminalPoll)
	}
	return result
}

// supervise returns when the plugin ends. turn is nil if it gets no standard input.
func (s *supervisor) supervise(turn *turn) pluginResult {
	isAttended, began := Terminal.isAvailable(), time.Now()
	ended := make(chan pluginResult, 1)
	s.stderr.reset()
	go func() {
		defer utilruntime.HandleCrash()
		cred, err := s.authenticator.run(turn != nil && isAttended)
		s.stderr.flush()
		Terminal.pluginEnded()
		ended <- pluginResult{cred, err}
	}()
	for ticks, mayPrompt := time.Tick(terminalPoll), false; ; {
		select {
		case result := <-ended:
			return result
		case <-ticks:
		}
		// One that has been answered turns the echo on again, and then still needs time.
		mayPrompt = mayPrompt || isAttended && (s.stderr == nil || s.stderr.hasOutput.Load() || turn.changedModes())
		slowAfter, timeout := stallTime, s.timeout
		if mayPrompt {
			slowAfter, timeout = slowPromptTime, max(promptTimeout, timeout)
			turn.notePrompt()
		}
		switch waited := time.Since(began); {
		case waited >= timeout:
			s.waited = timeout
			turn.release()
			s.giveUp()
		case waited >= slowAfter:
			if s.name(); !mayPrompt {
				turn.release()
				s.stall()
			}
		}
	}
}

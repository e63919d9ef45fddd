package login

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// stallTime is how long a plugin that shows no prompt runs before a warning names it and it loses its turn.
	stallTime = 5 * time.Second
	// A plugin that may be prompting is named in a warning after slowPromptTime, and given up on after promptTimeout.
	slowPromptTime = 20 * time.Second
	promptTimeout  = 5 * time.Minute
)

// stdin says whether a run of the plugin gets standard input.
type stdin bool

const withStdin, withoutStdin stdin = true, false

// errAbandoned means that the request which started an attempt ended before the plugin's
// turn at the terminal came. Any other request starts a new attempt.
var errAbandoned = errors.New("the login was abandoned")

// attempt is one try at getting a credential. Requests that are made meanwhile share it.
// It runs no process if client-go holds a credential that has not expired.
type attempt struct {
	plugin  *plugin
	timeout time.Duration

	// slow is closed when the plugin should be named in a warning.
	slow     chan struct{}
	markSlow func()
	// stalled is closed after slow, if the plugin shows no prompt.
	stalled     chan struct{}
	markStalled func()
	// done is closed once err is set.
	done chan struct{}
	err  error
}

func newAttempt(p *plugin, timeout time.Duration) *attempt {
	a := &attempt{
		plugin:  p,
		timeout: timeout,
		slow:    make(chan struct{}),
		stalled: make(chan struct{}),
		done:    make(chan struct{}),
	}
	a.markSlow = sync.OnceFunc(func() { close(a.slow) })
	a.markStalled = sync.OnceFunc(func() { close(a.stalled) })
	return a
}

// logIn gets a credential, and gives the plugin the keyboard if it may need that.
//
// A plugin that has the keyboard cannot be told from one that hangs, so everything else that needs
// the terminal has to wait for it. Only the first login of a lone context therefore starts with the
// keyboard, as in kubectl. Any other gets the keyboard once it has failed without.
func (a *attempt) logIn(ctx context.Context) error {
	terminal := a.plugin.terminal
	if !a.plugin.acceptsStdin || !terminal.isAvailable() {
		return a.run(withoutStdin, nil)
	}
	var err error
	switch {
	case a.plugin.hasLoggedIn.Load():
		// The credential is nearly always cached, so a request must not wait for a turn.
		err = a.run(withoutStdin, nil)
	case terminal.hasManyContexts.Load():
		err = a.runInTurnWithoutStdin(ctx)
	default:
		return a.runInTurnWithStdin(ctx)
	}
	if err == nil || isTimeout(err) {
		return err
	}
	return a.runInTurnWithStdin(ctx)
}

// runInTurnWithoutStdin runs the plugin without standard input. It first waits briefly for a turn, since a
// plugin can still ask for a password on /dev/tty. If no turn comes it runs the plugin all the same: most
// plugins never prompt, and a fleet that logs in one context at a time is slow.
func (a *attempt) runInTurnWithoutStdin(ctx context.Context) error {
	turn := a.plugin.terminal.awaitTurnBriefly(ctx)
	defer turn.release()
	if ctx.Err() != nil {
		return errAbandoned
	}
	return a.run(withoutStdin, turn)
}

// runInTurnWithStdin waits until nothing else is prompting, and runs the plugin with the keyboard.
func (a *attempt) runInTurnWithStdin(ctx context.Context) error {
	turn := a.plugin.terminal.awaitTurn(ctx)
	defer turn.release()
	if ctx.Err() != nil {
		return errAbandoned
	}
	if !a.plugin.terminal.isAvailable() {
		// The screen opened meanwhile.
		return a.run(withoutStdin, turn)
	}
	return a.run(withStdin, turn)
}

// run asks client-go for a credential, and waits until it has one, the plugin fails, or the timeout passes.
// Meanwhile it marks the attempt as slow or stalled, and releases the turn of a plugin that stalls.
// turn is nil if the plugin has no turn at the terminal.
func (a *attempt) run(input stdin, turn *turn) error {
	began := time.Now()
	result := a.plugin.start(input)
	ticks := time.Tick(terminalPoll)
	for {
		select {
		case err := <-result:
			if err != nil && a.plugin.terminal.isAvailable() {
				// Ctrl-C may have ended the plugin. The pause lets this process see the signal
				// too, so that it does not open another prompt as it exits.
				time.Sleep(terminalPoll)
			}
			return err
		case <-ticks:
		}
		waited := time.Since(began)
		mayBePrompting := turn.detectPasswordPrompt() || input == withStdin
		timeout := a.timeout
		if mayBePrompting {
			timeout = max(timeout, promptTimeout)
		}
		switch {
		case waited >= timeout:
			return timeoutError{timeout: timeout}
		case mayBePrompting && waited >= slowPromptTime:
			a.markSlow()
		case !mayBePrompting && waited >= stallTime:
			turn.release()
			a.markSlow()
			a.markStalled()
		}
	}
}

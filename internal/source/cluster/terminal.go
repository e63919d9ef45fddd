package cluster

import (
	"context"
	"io"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

const (
	terminalPoll = 100 * time.Millisecond
	// turnTimeout is how long a plugin that can do without the terminal waits for it,
	// while no other prompts.
	turnTimeout = 2 * time.Second
)

// Terminal is the process's standard input, which client-go hands to credential plugins.
var Terminal = &SharedTerminal{busy: make(chan struct{}, 1)}

// SharedTerminal has credential plugins, questions and the screen take turns at the keyboard.
type SharedTerminal struct {
	busy   chan struct{}
	isLent atomic.Bool
	// prompted is when the plugin whose turn it was last seemed to be prompting.
	prompted atomic.Pointer[time.Time]
	// redraw is set while the terminal is reserved.
	redraw  atomic.Pointer[func()]
	relayTo atomic.Pointer[io.Writer]
}

// Take waits until no plugin is prompting, and lets none begin to before release is called.
func (t *SharedTerminal) Take() (release func()) {
	t.busy <- struct{}{}
	return func() { <-t.busy }
}

// Reserve has plugins run without standard input until release is called. They can
// still write to the terminal, so redraw is called after each.
func (t *SharedTerminal) Reserve(redraw func()) (release func()) {
	t.redraw.Store(&redraw)
	return func() { t.redraw.CompareAndSwap(&redraw, nil) }
}

// IsLent reports whether a plugin has its turn, and so may have a prompt showing.
func (t *SharedTerminal) IsLent() bool { return t.isLent.Load() }

// RelayTo has the plugins of later clients write to w through a pipe, which tells one
// that prompts from one that hangs. Making such a client replaces os.Stderr for a
// moment, so no other goroutine may be using that variable.
func (t *SharedTerminal) RelayTo(w io.Writer) { t.relayTo.Store(&w) }

func (t *SharedTerminal) isAvailable() bool {
	return t.redraw.Load() == nil && term.IsTerminal(int(os.Stdin.Fd()))
}

func (t *SharedTerminal) pluginEnded() {
	if redraw := t.redraw.Load(); redraw != nil {
		(*redraw)()
	}
}

// awaitTurn returns nil if ctx ends or, with mayGoWithout, after turnTimeout.
func (t *SharedTerminal) awaitTurn(ctx context.Context, mayGoWithout bool) *turn {
	for since, ticks := time.Now(), time.Tick(terminalPoll); ; {
		select {
		case t.busy <- struct{}{}:
			if ctx.Err() != nil {
				<-t.busy
				return nil
			}
			t.isLent.Store(true)
			return &turn{terminal: t, modes: terminalModes()}
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		if prompted := t.prompted.Load(); prompted != nil && prompted.After(since) {
			since = *prompted
		}
		if mayGoWithout && time.Since(since) >= turnTimeout {
			return nil
		}
	}
}

// turn is a plugin's hold on the terminal. Its methods do nothing on nil.
type turn struct {
	terminal *SharedTerminal
	modes    term.State
	released bool
}

func terminalModes() (modes term.State) {
	if state, err := term.GetState(int(os.Stdin.Fd())); err == nil {
		modes = *state
	}
	return modes
}

// changedModes gives away a prompt for a password, which often goes to /dev/tty.
func (t *turn) changedModes() bool { return t != nil && !t.released && terminalModes() != t.modes }

func (t *turn) notePrompt() {
	if t != nil && !t.released {
		t.terminal.prompted.Store(new(time.Now()))
	}
}

func (t *turn) release() {
	if t != nil && !t.released {
		t.released = true
		t.terminal.isLent.Store(false)
		<-t.terminal.busy
	}
}

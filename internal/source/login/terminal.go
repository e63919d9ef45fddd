package login

import (
	"context"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/term"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

const (
	terminalPoll = 100 * time.Millisecond
	// briefWait is how long a run without standard input waits for a turn, while no plugin asks for a password.
	briefWait = 2 * time.Second
)

// Terminal is the process's standard input, which client-go hands to credential plugins.
var Terminal = &SharedTerminal{
	busy:       make(chan struct{}, 1),
	isTerminal: func() bool { return term.IsTerminal(int(os.Stdin.Fd())) },
	watchModes: watchStdinModes,
}

// SharedTerminal gives the keyboard to one user at a time: a credential plugin, a question or the screen.
type SharedTerminal struct {
	// busy is full while a plugin or a question has its turn.
	busy chan struct{}
	// isLent is true while the turn is a plugin's, and asksForPassword once that plugin has turned off the echo.
	isLent          atomic.Bool
	asksForPassword atomic.Bool
	hasManyContexts atomic.Bool
	// redraw is set while the terminal is reserved.
	redraw atomic.Pointer[func()]

	// Tests replace these two.
	isTerminal func() bool
	watchModes func() (haveChanged func() bool)
}

// Take waits until no plugin is prompting, and lets none begin to before release is called.
func (t *SharedTerminal) Take() (release func()) {
	t.busy <- struct{}{}
	return func() { <-t.busy }
}

// Reserve waits until no plugin is prompting, and keeps standard input from all plugins until
// release is called. They can still write to the terminal, so redraw is called after each run.
func (t *SharedTerminal) Reserve(redraw func()) (release func()) {
	endTurn := t.Take()
	defer endTurn()
	t.redraw.Store(&redraw)
	return func() { t.redraw.CompareAndSwap(&redraw, nil) }
}

// IsLent reports whether a plugin has its turn, and so may have a prompt showing.
func (t *SharedTerminal) IsLent() bool { return t.isLent.Load() }

// ShareAmongContexts says that the command uses several contexts. A plugin then gets the
// keyboard only after it has failed without, so that one that hangs holds up no other context.
func (t *SharedTerminal) ShareAmongContexts() { t.hasManyContexts.Store(true) }

// isAvailable reports whether standard input is a terminal that is not reserved.
func (t *SharedTerminal) isAvailable() bool {
	return t.redraw.Load() == nil && t.isTerminal()
}

// startRedraw draws the screen again, if the terminal is reserved for one. It does so in the
// background, because a screen blocks while its terminal takes no output, and no request may wait for that.
func (t *SharedTerminal) startRedraw() {
	redraw := t.redraw.Load()
	if redraw == nil {
		return
	}
	go func() {
		defer utilruntime.HandleCrash()
		(*redraw)()
	}()
}

// awaitTurn waits for a plugin's turn. It returns nil if ctx ends first.
func (t *SharedTerminal) awaitTurn(ctx context.Context) *turn {
	select {
	case t.busy <- struct{}{}:
		return t.lend()
	case <-ctx.Done():
		return nil
	}
}

// awaitTurnBriefly waits for a plugin's turn, and returns nil if ctx ends or briefWait passes first.
// briefWait starts again for as long as the plugin that has the turn is asking for a password.
func (t *SharedTerminal) awaitTurnBriefly(ctx context.Context) *turn {
	ticks := time.Tick(terminalPoll)
	quietSince := time.Now()
	for time.Since(quietSince) < briefWait {
		select {
		case t.busy <- struct{}{}:
			return t.lend()
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		if t.asksForPassword.Load() {
			quietSince = time.Now()
		}
	}
	return nil
}

// lend starts the turn of a plugin that has filled busy.
func (t *SharedTerminal) lend() *turn {
	t.isLent.Store(true)
	return &turn{terminal: t, haveModesChanged: t.watchModes()}
}

// turn is a plugin's hold on the terminal. Its methods do nothing on nil, or after release.
type turn struct {
	terminal         *SharedTerminal
	haveModesChanged func() bool
	isReleased       bool
}

// detectPasswordPrompt reports whether the plugin has turned off the echo during its turn, and if so keeps other
// plugins waiting. It stays true when the echo is back, since a plugin that has been answered still needs time.
func (t *turn) detectPasswordPrompt() bool {
	if t == nil || t.isReleased {
		return false
	}
	if t.haveModesChanged() {
		t.terminal.asksForPassword.Store(true)
	}
	return t.terminal.asksForPassword.Load()
}

func (t *turn) release() {
	if t == nil || t.isReleased {
		return
	}
	t.isReleased = true
	t.terminal.asksForPassword.Store(false)
	t.terminal.isLent.Store(false)
	<-t.terminal.busy
}

// watchStdinModes returns a function that reports whether the terminal's modes differ from what they are now.
func watchStdinModes() (haveChanged func() bool) {
	before := stdinModes()
	return func() bool { return stdinModes() != before }
}

// stdinModes returns the zero value if the modes cannot be read.
func stdinModes() term.State {
	state, err := term.GetState(int(os.Stdin.Fd()))
	if err != nil {
		return term.State{}
	}
	return *state
}

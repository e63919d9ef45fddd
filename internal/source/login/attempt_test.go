package login

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/util/flowcontrol"
)

var errPluginFailed = errors.New("failed with exit code 1")

// answerTime is how long a person takes over a prompt, which is longer than defaultTimeout.
const answerTime = 2 * time.Minute

// desk is a terminal and the fake plugins that share it. It must be used inside a synctest bubble.
type desk struct {
	t         *testing.T
	terminal  *SharedTerminal
	prompts   atomic.Int32
	isEchoOff atomic.Bool
}

func newDesk(t *testing.T) *desk {
	d := &desk{t: t}
	d.terminal = &SharedTerminal{
		busy:       make(chan struct{}, 1),
		isTerminal: func() bool { return true },
		watchModes: func() func() bool { return d.isEchoOff.Load },
	}
	return d
}

// fake is a Login whose plugin is a function. As client-go does, it keeps a credential once it has one.
type fake struct {
	*Login
	mutex         sync.Mutex
	hasCredential bool
	runs          []stdin
	warnings      []string
}

func (d *desk) add(behave func(stdin) error) *fake {
	f := &fake{}
	f.Login = &Login{timeout: defaultTimeout, warnings: f, plugin: &plugin{
		acceptsStdin: true,
		terminal:     d.terminal,
		backoffs:     flowcontrol.NewBackOff(firstBackoff, longestBackoff),
		ensureCredential: func(input stdin) error {
			if !f.beginRun(input) {
				return nil
			}
			err := behave(input)
			f.setHasCredential(err == nil)
			return err
		},
	}}
	return f
}

// beginRun records a run, unless the credential makes one needless.
func (f *fake) beginRun(input stdin) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if !f.hasCredential {
		f.runs = append(f.runs, input)
	}
	return !f.hasCredential
}

func (f *fake) setHasCredential(has bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.hasCredential = has
}

func (f *fake) HandleWarningHeader(_ int, _, message string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.warnings = append(f.warnings, message)
}

func (d *desk) wantRuns(f *fake, want ...stdin) {
	d.t.Helper()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if !slices.Equal(f.runs, want) {
		d.t.Errorf("the runs had standard input: %v, want %v", f.runs, want)
	}
}

// logIn waits for some logins at once, and fails the test unless all succeed.
func (d *desk) logIn(fakes ...*fake) (took time.Duration) {
	began := time.Now()
	var group sync.WaitGroup
	for _, f := range fakes {
		group.Go(func() {
			if err := f.Wait(d.t.Context()); err != nil {
				d.t.Error(err)
			}
		})
	}
	group.Wait()
	return time.Since(began)
}

func (d *desk) showPrompt() {
	if d.prompts.Add(1) > 1 {
		d.t.Error("two prompts share the terminal")
	}
	time.Sleep(answerTime)
	d.prompts.Add(-1)
}

func (d *desk) promptOnStdin(input stdin) error {
	if input == withoutStdin {
		return errPluginFailed
	}
	d.showPrompt()
	return nil
}

// promptOnTTY asks for a password even without standard input, and is slow both before and after.
func (d *desk) promptOnTTY(stdin) error {
	time.Sleep(time.Second)
	d.isEchoOff.Store(true)
	d.showPrompt()
	d.isEchoOff.Store(false)
	time.Sleep(2 * briefWait)
	return nil
}

func (d *desk) hang(stdin) error {
	<-d.t.Context().Done()
	return errPluginFailed
}

func succeedInASecond(stdin) error {
	time.Sleep(time.Second)
	return nil
}

func TestALoneContextGetsTheKeyboardAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		lone := d.add(d.promptOnStdin)
		d.logIn(lone, lone, lone)
		d.wantRuns(lone, withStdin)
	})
}

func TestARefreshMayPromptUnlessTheScreenIsOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		lone := d.add(d.promptOnStdin)
		d.logIn(lone)
		lone.setHasCredential(false)
		d.logIn(lone)
		d.wantRuns(lone, withStdin, withoutStdin, withStdin)

		d.terminal.Reserve(func() {})
		lone.setHasCredential(false)
		if err := lone.Wait(t.Context()); err == nil {
			t.Error("it logged in under the screen")
		}
		d.wantRuns(lone, withStdin, withoutStdin, withStdin, withoutStdin)
	})
}

func TestACachedCredentialWaitsForNoPrompt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		quiet := d.add(succeedInASecond)
		d.logIn(quiet)
		release := d.terminal.Take()
		defer release()
		if took := d.logIn(quiet); took != 0 {
			t.Errorf("it waited %s", took)
		}
	})
}

func TestAFleetPromptsOneAtATime(t *testing.T) {
	for name, tc := range map[string]struct {
		behave   func(*desk, stdin) error
		wantRuns []stdin
	}{
		"on standard input": {(*desk).promptOnStdin, []stdin{withoutStdin, withStdin}},
		"on /dev/tty":       {(*desk).promptOnTTY, []stdin{withoutStdin}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				d := newDesk(t)
				d.terminal.ShareAmongContexts()
				behave := func(input stdin) error { return tc.behave(d, input) }
				fleet := []*fake{d.add(behave), d.add(behave), d.add(behave)}
				d.logIn(fleet...)
				for _, f := range fleet {
					d.wantRuns(f, tc.wantRuns...)
				}
			})
		})
	}
}

func TestAQuietFleetLogsInTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		d.terminal.ShareAmongContexts()
		var fleet []*fake
		for range 100 {
			fleet = append(fleet, d.add(succeedInASecond))
		}
		if took := d.logIn(fleet...); took > briefWait+time.Second {
			t.Errorf("it took %s", took)
		}
	})
}

func TestAHungPluginHoldsUpNeitherAPromptNorTheScreen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		d.terminal.ShareAmongContexts()
		hung := d.add(d.hang)
		began := time.Now()
		hung.AllowPrompt(t.Context())
		if took := time.Since(began); took != stallTime {
			t.Errorf("the screen would wait %s", took)
		}
		if took := d.logIn(d.add(d.promptOnStdin)); took > answerTime+time.Second {
			t.Errorf("a prompt took %s", took)
		}
		if len(hung.warnings) != 1 {
			t.Errorf("the warnings are %q, want one", hung.warnings)
		}
	})
}

func TestAHungPluginTimesOutAndIsNotRunAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		d.terminal.ShareAmongContexts()
		hung := d.add(d.hang)
		for _, wantWait := range []time.Duration{defaultTimeout, 0} {
			began := time.Now()
			failure, isFailure := errors.AsType[*Error](hung.Wait(t.Context()))
			if !isFailure || !isTimeout(failure.cause) || time.Since(began) != wantWait {
				t.Errorf("got %v after %s, want a timeout after %s", failure, time.Since(began), wantWait)
			}
			time.Sleep(time.Hour)
		}
		d.wantRuns(hung, withoutStdin)
	})
}

func TestACredentialThatComesAfterTheTimeoutIsUsedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		d.terminal.ShareAmongContexts()
		late := d.add(func(stdin) error {
			time.Sleep(defaultTimeout + time.Second)
			return nil
		})
		if err := late.Wait(t.Context()); err == nil {
			t.Fatal("it did not time out")
		}
		time.Sleep(2 * time.Second)
		d.logIn(late)
		d.wantRuns(late, withoutStdin)
	})
}

func TestAFailingPluginBacksOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		d.terminal.isTerminal = func() bool { return false }
		began := time.Now()
		var runsAt []int
		failing := d.add(func(stdin) error {
			runsAt = append(runsAt, int(time.Since(began).Seconds()))
			return errPluginFailed
		})
		for range 200 {
			if err := failing.Wait(t.Context()); err == nil {
				t.Fatal("it logged in")
			}
			time.Sleep(time.Second)
		}
		if want := []int{0, 10, 30, 70, 130, 190}; !slices.Equal(runsAt, want) {
			t.Errorf("it ran at the seconds %v, want %v", runsAt, want)
		}
	})
}

func TestARequestThatLeftOpensNoPromptAndFailsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		lone := d.add(d.promptOnStdin)
		time.AfterFunc(time.Minute, d.terminal.Take())
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := lone.Wait(impatient); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		d.wantRuns(lone)
		d.logIn(lone)
		d.wantRuns(lone, withStdin)
	})
}

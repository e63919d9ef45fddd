package rig

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// Result is what a command printed, and how it ended.
type Result struct {
	Stdout, Stderr string
	// ExitCode is -1 if a signal ended the command.
	ExitCode int

	t       testing.TB
	command string
}

func (r Result) String() string {
	return fmt.Sprintf("$ %s\nexit code %d\nstdout:\n%s\nstderr:\n%s", r.command, r.ExitCode, r.Stdout, r.Stderr)
}

// WantExit ends the test unless the command exited with code.
func (r Result) WantExit(code int) Result {
	r.t.Helper()
	if r.ExitCode != code {
		r.t.Fatalf("want exit code %d from\n%s", code, r)
	}
	return r
}

// WantStdout fails the test unless stdout contains every part.
func (r Result) WantStdout(parts ...string) Result {
	r.t.Helper()
	return r.want("stdout", r.Stdout, parts)
}

// WantStderr fails the test unless stderr contains every part.
func (r Result) WantStderr(parts ...string) Result {
	r.t.Helper()
	return r.want("stderr", r.Stderr, parts)
}

func (r Result) want(stream, text string, parts []string) Result {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Errorf("want %q on %s of\n%s", part, stream, r)
		}
	}
	return r
}

// Decode reads stdout as one JSON value.
func (r Result) Decode(into any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), into); err != nil {
		r.t.Fatalf("decoding stdout: %v\n%s", err, r)
	}
}

// Process is a command in the background.
type Process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr syncBuffer
	done           chan struct{}
}

func startProcess(t testing.TB, cmd *exec.Cmd, stdin string) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, done: make(chan struct{})}
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &p.stdout
	cmd.Stderr = &p.stderr
	Check(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // the exit code says it
		close(p.done)
	}()
	t.Cleanup(func() { p.Kill() })
	return p
}

// Stdout returns what has been printed so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr returns what has been printed so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Done is closed when the command has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Signal sends sig to the command, which must still be running.
func (p *Process) Signal(sig os.Signal) {
	p.t.Helper()
	Check(p.t, p.cmd.Process.Signal(sig))
}

// Kill ends the command at once, if it is still running.
func (p *Process) Kill() Result {
	_ = p.cmd.Process.Kill() // fails only if it has already ended
	<-p.done
	return p.result()
}

// Wait waits for the command to end, and fails the test after Timeout.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(Timeout):
		p.t.Fatalf("still running after %s:\n%s", Timeout, p.Kill())
	}
	return p.result()
}

// WaitOutput waits until text appears on stdout or stderr.
func (p *Process) WaitOutput(text string) {
	p.t.Helper()
	Eventually(p.t, func() error {
		// This comes before the output is read, so that text printed just before the end is not missed.
		hadEnded := p.hasEnded()
		if strings.Contains(p.Stdout(), text) || strings.Contains(p.Stderr(), text) {
			return nil
		}
		if hadEnded {
			p.t.Fatalf("ended without printing %q:\n%s", text, p.result())
		}
		return fmt.Errorf("no %q in\nstdout:\n%s\nstderr:\n%s", text, p.Stdout(), p.Stderr())
	})
}

func (p *Process) hasEnded() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *Process) result() Result {
	return Result{
		Stdout: p.Stdout(), Stderr: p.Stderr(), ExitCode: p.cmd.ProcessState.ExitCode(),
		t: p.t, command: filepath.Base(p.cmd.Path) + " " + strings.Join(p.cmd.Args[1:], " "),
	}
}

type syncBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *syncBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

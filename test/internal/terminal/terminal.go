// Package terminal runs a command in a pseudo-terminal, behind an emulator that
// says what a person would see.
package terminal

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// Terminal is a running command and its screen.
type Terminal struct {
	cmd *exec.Cmd
	// tty is the command's end, kept open so that its modes can be read afterwards.
	pty, tty *os.File
	initial  *term.State

	mutex    sync.Mutex
	emulator *vt.Emulator
	output   bytes.Buffer
	drawn    chan struct{}
	exited   chan struct{}
}

// Start runs cmd. Streams that it does not set are the terminal.
func Start(cmd *exec.Cmd, width, height int) (*Terminal, error) {
	t := &Terminal{cmd: cmd, emulator: vt.NewEmulator(width, height), drawn: make(chan struct{}, 1), exited: make(chan struct{})}
	var err error
	t.pty, t.tty, err = pty.Open()
	if err != nil {
		return nil, err
	}
	if err := t.startCommand(width, height); err != nil {
		_ = t.pty.Close()
		_ = t.tty.Close()
		return nil, err
	}
	go func() { _, _ = io.Copy(screenWriter{t}, t.pty) }()
	// This passes the emulator's answers to queries back to the command.
	go func() { _, _ = io.Copy(t.pty, t.emulator) }()
	go func() {
		_ = cmd.Wait()
		close(t.exited)
	}()
	return t, nil
}

// startCommand attaches the command to the terminal, notes the terminal's modes, and starts the command.
func (t *Terminal) startCommand(width, height int) (err error) {
	if t.cmd.Stdin == nil {
		t.cmd.Stdin = t.tty
	}
	t.cmd.Stdout = t.tty
	t.cmd.Stderr = t.tty
	t.cmd.Env = append(t.cmd.Env, "TERM=xterm-256color", "TZ=UTC")
	controlFromStdout(t.cmd)
	t.initial, err = term.GetState(int(t.tty.Fd()))
	if err != nil {
		return err
	}
	if err := t.Resize(width, height); err != nil {
		return err
	}
	return t.cmd.Start()
}

// screenWriter takes the command's output. It keeps the start of it, draws it, and signals Drawn.
type screenWriter struct{ *Terminal }

func (w screenWriter) Write(p []byte) (int, error) {
	const kept = 1 << 20
	w.mutex.Lock()
	defer w.mutex.Unlock()
	room := max(kept-w.output.Len(), 0)
	w.output.Write(p[:min(len(p), room)])
	n, err := w.emulator.Write(p)
	select {
	case w.drawn <- struct{}{}:
	default:
	}
	return n, err
}

// Screen returns the text on the screen.
func (t *Terminal) Screen() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return ansi.Strip(t.emulator.Render())
}

// Row returns the text of one line, at less cost than Screen.
func (t *Terminal) Row(y int) string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	var row []byte
	for x := range t.emulator.Width() {
		if cell := t.emulator.CellAt(x, y); cell != nil {
			row = append(row, cell.Content...)
		}
	}
	return string(row)
}

// Output returns the first megabyte that the command wrote, escapes and all.
func (t *Terminal) Output() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.output.String()
}

// Drawn receives after the command has written something.
func (t *Terminal) Drawn() <-chan struct{} { return t.drawn }

// Exited is closed when the command has ended.
func (t *Terminal) Exited() <-chan struct{} { return t.exited }

// Type sends keys.
func (t *Terminal) Type(keys string) error {
	_, err := t.pty.WriteString(keys)
	return err
}

// Resize changes the size, and tells the command.
func (t *Terminal) Resize(width, height int) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.emulator.Resize(width, height)
	return pty.Setsize(t.tty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
}

// IsRestored reports whether the modes, screen and cursor are as they were at the start.
func (t *Terminal) IsRestored() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	now, err := term.GetState(int(t.pty.Fd()))
	hasInitialModes := err == nil && *now == *t.initial
	return hasInitialModes && !t.emulator.IsAltScreen() && !t.emulator.CursorHidden()
}

// Close kills the command if it is still running.
func (t *Terminal) Close() {
	_ = t.cmd.Process.Kill()
	<-t.exited
	_ = t.tty.Close()
	_ = t.pty.Close()
}

package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/servicescale/kubectl-servicescale/internal/source/login"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
)

// clearLine moves to the start of the line and erases it.
const clearLine = "\r" + ansi.EraseLineRight

// console is everything but results: warnings, errors, progress and questions.
// It is safe for concurrent use, and escapes what it prints.
type console struct {
	genericiooptions.IOStreams

	mutex       sync.Mutex
	warned      map[string]bool
	failed      bool
	hasProgress bool
	// prompt is the question that awaits an answer. Other clusters go on meanwhile.
	prompt string

	answers *bufio.Reader
}

func newConsole(streams genericiooptions.IOStreams) *console {
	return &console{IOStreams: streams, warned: map[string]bool{}, answers: bufio.NewReader(streams.In)}
}

// terminalWidth returns the columns of a terminal, or 0 for any other stream.
func terminalWidth(stream io.Writer) int {
	const assumed = 80
	file, ok := stream.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return assumed
}

// styleFor returns the colours and the width of prose that suit a stream.
func styleFor(stream io.Writer, now time.Time) render.Style {
	const widestProse = 110
	return render.Style{Color: printers.AllowsColorOutput(stream), Width: min(terminalWidth(stream), widestProse), Now: now}
}

// write prints text that is already escaped.
func (c *console) write(escaped string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.writeLocked(escaped)
}

// writeLocked prints text over any progress line, and repeats an open question below it.
func (c *console) writeLocked(escaped string) {
	if c.hasProgress {
		escaped = clearLine + escaped
		c.hasProgress = false
	}
	if c.prompt != "" {
		escaped = "\n" + escaped + c.prompt
	}
	_, _ = io.WriteString(c.ErrOut, escaped)
}

// swapErrOut sends all later output to another writer, and returns the previous one.
func (c *console) swapErrOut(to io.Writer) io.Writer {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	previous := c.ErrOut
	c.ErrOut = to
	return previous
}

// note prints one line.
func (c *console) note(format string, args ...any) {
	c.write(text.Line(fmt.Sprintf(format, args...)) + "\n")
}

// warn prints each warning once.
func (c *console) warn(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	c.mutex.Lock()
	repeated := c.warned[warning]
	c.warned[warning] = true
	c.mutex.Unlock()
	if !repeated {
		c.note("Warning: %s", warning)
	}
}

// HandleWarningHeader passes on the API server's warnings.
func (c *console) HandleWarningHeader(code int, _, message string) {
	const miscellaneous = 299
	if code == miscellaneous && message != "" {
		c.warn("%s", message)
	}
}

// printError prints an error on one line.
func (c *console) printError(err error) {
	oneLine := strings.Join(strings.Fields(err.Error()), " ")
	c.note("error: %s", oneLine)
}

// reportError prints the failure of one cluster or object, while the rest go on, and marks the command as failed.
func (c *console) reportError(err error) {
	if !errors.Is(err, context.Canceled) {
		c.printError(err)
	}
	c.markFailed()
}

func (c *console) markFailed() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.failed = true
}

func (c *console) hasReportedError() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.failed
}

// progress shows a line on a terminal until something else is written; the
// empty line clears it.
func (c *console) progress(line string) {
	width := terminalWidth(c.ErrOut)
	if width == 0 || os.Getenv("TERM") == "dumb" {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	mayCoverPrompt := c.prompt != "" || login.Terminal.IsLent()
	if mayCoverPrompt {
		return
	}
	if line != "" || c.hasProgress {
		_, _ = io.WriteString(c.ErrOut, clearLine+ansi.Truncate(text.Line(line), width-1, "…"))
	}
	c.hasProgress = line != ""
}

// canAsk reports whether someone is there to answer.
func (c *console) canAsk() bool {
	return printers.IsTerminal(c.In) && terminalWidth(c.ErrOut) > 0
}

var errDeclined = errors.New("nothing was changed")

// confirm shows a preview, already escaped, and asks a question once no credential
// plugin is prompting. It returns errDeclined unless the answer is yes.
func (c *console) confirm(preview, question string) error {
	release := login.Terminal.Take()
	defer release()
	c.setPrompt(preview, text.Line(question)+" [y/N] ")
	answer, _ := c.answers.ReadString('\n')
	c.setPrompt("", "")
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "y" && answer != "yes" {
		return errDeclined
	}
	return nil
}

// setPrompt prints a preview and a question, and keeps the question in view until the next call.
func (c *console) setPrompt(preview, prompt string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.prompt = ""
	c.writeLocked(preview + prompt)
	c.prompt = prompt
}

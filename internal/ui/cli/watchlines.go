package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
)

// linePrinter is "watch" without a screen: changes go to stdout, and the state
// of each connection to stderr.
type linePrinter struct {
	*watchOptions
	// mayDrop leaves out lines, where the printer would otherwise wait for a stdout that has stalled.
	mayDrop bool
	lines   *outputQueue
	// status has the latest status of each context.
	status map[string]history.Status
}

// entryFeed calls handle with one entry at a time, until there are no more or ctx ends.
type entryFeed func(ctx context.Context, handle func(*history.Entry) error) error

// printAll prints the entries of a feed. Neither stdout nor stderr can keep it from ending with ctx.
func (p *linePrinter) printAll(ctx context.Context, feed entryFeed) error {
	flushMessages := p.queueMessages()
	defer flushMessages(ctx)

	feedCtx, stopFeed := context.WithCancel(ctx)
	defer stopFeed()
	p.lines = newOutputQueue(p.Out, p.gapLine, stopFeed)
	feedErr := feed(feedCtx, func(e *history.Entry) error { return p.print(feedCtx, e) })

	unwritten, writeErr := p.lines.drain(ctx)
	if writeErr != nil {
		p.printError(writeErr)
		return errWatchFailed
	}
	if unwritten > 0 {
		p.printError(fmt.Errorf("standard output is not being read, so %s", p.describeLeftOut(unwritten)))
		return errWatchFailed
	}
	return feedErr
}

// queueMessages puts a queue before stderr. The function that it returns waits for
// the queue to empty, and takes it away again unless stderr has stalled.
func (p *linePrinter) queueMessages() (flush func(context.Context)) {
	describe := func(dropped droppedTexts) string {
		return "Warning: standard error was not being read, so left out " + text.Count(dropped.count, "message") + "\n"
	}
	messages := newOutputQueue(p.ErrOut, describe, func() {})
	stderr := p.swapErrOut(messageWriter{messages})
	return func(ctx context.Context) {
		if unwritten, _ := messages.drain(ctx); unwritten == 0 {
			p.swapErrOut(stderr)
		}
	}
}

// messageWriter is an io.Writer that offers each message to a queue, and so never waits.
type messageWriter struct{ *outputQueue }

func (w messageWriter) Write(message []byte) (int, error) {
	w.offer(string(message), time.Now())
	return len(message), nil
}

func (p *linePrinter) printRecording(ctx context.Context, recording io.Reader) error {
	return p.printAll(ctx, func(ctx context.Context, handle func(*history.Entry) error) error {
		cutLines, err := history.Read(ctx, recording, func(e *history.Entry, _ []byte) error { return handle(e) })
		if cutLines > 0 && err == nil {
			p.warn("the recording was cut off mid-line; left out %s", text.Count(cutLines, "line"))
		}
		return err
	})
}

// printChanges prints the changes among some entries, and nothing about connections.
func (p *linePrinter) printChanges(ctx context.Context, entries []*history.Entry) error {
	return p.printAll(ctx, func(_ context.Context, handle func(*history.Entry) error) error {
		for _, e := range entries {
			if !e.IsChange() {
				continue
			}
			if err := handle(e); err != nil {
				return err
			}
		}
		return nil
	})
}

// print writes a change to stdout, or the news of a connection to stderr. It ignores other entries.
func (p *linePrinter) print(ctx context.Context, e *history.Entry) error {
	if p.isWantedPast(e) {
		e = e.Unwrapped()
	}
	switch {
	case e.Type == history.TypeRecording:
		// Every session begins with this entry, so the map exists before any Connection.
		p.status = map[string]history.Status{}
	case e.Type == history.TypeConnection:
		p.noteConnection(e)
	case e.IsChange():
		return p.printChange(ctx, e)
	}
	return nil
}

// isWantedPast reports whether an entry is from before the watch, and --since asks for it.
func (p *linePrinter) isWantedPast(e *history.Entry) bool {
	// A finding of the past would never be cleared.
	if e.Type != history.TypePast || e.Was == history.TypeFinding || p.since == 0 {
		return false
	}
	// A watch reads only as much of the past as was asked for, but a recording may have more.
	return p.replay == "" || e.Time.Sub(e.At.Time) <= p.since
}

// printChange queues the line of a change. If the queue is full it waits, or with mayDrop drops the line.
func (p *linePrinter) printChange(ctx context.Context, e *history.Entry) error {
	line, err := p.lineFor(e)
	if err != nil {
		return err
	}
	if !p.mayDrop {
		p.lines.put(ctx, line, e.Time.Time)
		return nil
	}
	if beganDropping := p.lines.offer(line, e.Time.Time); beganDropping {
		p.note("Warning: standard output is not being read, so lines are left out until it is; the recording goes on")
	}
	return nil
}

func (p *linePrinter) lineFor(e *history.Entry) (string, error) {
	if p.asJSON {
		return e.JSON()
	}
	return render.ChangeLine(e), nil
}

// gapLine returns the line that stands in for those that were left out, for whoever reads only stdout.
func (p *linePrinter) gapLine(dropped droppedTexts) string {
	why := "standard output was not being read, so " + p.describeLeftOut(dropped.count)
	// A Gap has no field that could fail to encode.
	line, _ := p.lineFor(history.NewGap("", dropped.first, dropped.last, why))
	return line
}

// describeLeftOut says how many lines were left out, and how to see them if there is a recording.
func (p *linePrinter) describeLeftOut(lines int) string {
	message := "left out " + text.Count(lines, "line")
	if p.record != "" {
		message += "; see them with: " + text.Command("kubectl", "servicescale", "watch", "--replay", p.record)
	}
	return message
}

// noteConnection says on stderr that a cluster is watched, lost or back, and what cannot be read of it.
func (p *linePrinter) noteConnection(e *history.Entry) {
	name, prefix := "the cluster", ""
	if e.Context != "" {
		name = "context " + e.Context
		prefix = name + ": "
	}
	before := p.status[e.Context]
	p.status[e.Context] = e.Status
	switch {
	case e.Status == history.StatusLost:
		p.note("Warning: lost %s, and retrying: %s", name, e.Message)
	case e.Status == history.StatusLive && before == history.StatusLost:
		p.note("Reconnected to %s.", name)
	case e.Status == history.StatusLive && before != history.StatusLive:
		p.note("Watching %s of %s.", watchedNamespaces(e), name)
	}
	for _, gap := range e.Unread {
		p.warn("%sthe answer is partial: %s: %s", prefix, gap.Resource, gap.Reason)
	}
}

func watchedNamespaces(connection *history.Entry) string {
	if connection.Namespace == "" {
		return "all namespaces"
	}
	return "namespace " + connection.Namespace
}

package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// linePrinter is "watch" without a screen: changes go to stdout, and the state
// of each connection to stderr.
type linePrinter struct {
	*watchOptions
	// mayDrop leaves out lines, where it would otherwise wait for a stdout that has stalled.
	mayDrop bool
	lines   *outputQueue
	status  map[string]history.Status
}

// run prints the entries that feed hands it. Neither stream can keep it from ending with ctx.
func (p *linePrinter) run(ctx context.Context, feed func(context.Context, func(*history.Entry) error) error) error {
	messages := newOutputQueue(p.ErrOut, func(d dropped) string {
		return "Warning: standard error was not being read, so left out " + text.Count(d.count, "message") + "\n"
	}, func() {})
	stderr := p.swapErrOut(messageWriter{messages})
	defer func() {
		if unwritten, _ := messages.drain(ctx); unwritten == 0 {
			p.swapErrOut(stderr)
		}
	}()
	feeding, stop := context.WithCancel(ctx)
	defer stop()
	p.lines = newOutputQueue(p.Out, p.gapLine, stop)
	err := feed(feeding, func(e *history.Entry) error { return p.print(feeding, e) })
	switch unwritten, writeErr := p.lines.drain(ctx); {
	case writeErr != nil:
		p.printError(writeErr)
	case unwritten > 0:
		p.printError(fmt.Errorf("standard output is not being read, so %s", p.leftOut(unwritten)))
	default:
		return err
	}
	return errWatchFailed
}

func (p *linePrinter) leftOut(lines int) string {
	message := "left out " + text.Count(lines, "line")
	if p.record != "" {
		message += "; see them with: " + text.Command("kubectl", "servicescale", "watch", "--replay", p.record)
	}
	return message
}

// messageWriter never waits for standard error.
type messageWriter struct{ *outputQueue }

func (w messageWriter) Write(message []byte) (int, error) {
	w.offer(string(message), time.Now())
	return len(message), nil
}

func (p *linePrinter) replay(ctx context.Context, recording io.Reader) error {
	return p.run(ctx, func(ctx context.Context, handle func(*history.Entry) error) error {
		cutLines, err := history.Read(ctx, recording, func(e *history.Entry, _ []byte) error { return handle(e) })
		if cutLines > 0 && err == nil {
			p.warn("the recording was cut off mid-line; left out %s", text.Count(cutLines, "line"))
		}
		return err
	})
}

func (p *linePrinter) print(ctx context.Context, e *history.Entry) error {
	// A finding of the past would never be cleared.
	if was := e.Unwrapped(); p.since > 0 && was.Type != history.TypeFinding && (p.watchOptions.replay == "" || e.Time.Sub(was.Time.Time) <= p.since) {
		e = was
	}
	switch {
	case e.Type == history.TypeRecording:
		p.status = map[string]history.Status{}
	case e.Type == history.TypeConnection:
		p.noteConnection(e)
	case e.IsChange():
		line, err := p.lineFor(e)
		if err != nil {
			return err
		}
		if !p.mayDrop {
			p.lines.put(ctx, line, e.Time.Time)
		} else if p.lines.offer(line, e.Time.Time) {
			p.note("Warning: standard output is not being read, so lines are left out until it is; the recording goes on")
		}
	}
	return nil
}

func (p *linePrinter) lineFor(e *history.Entry) (string, error) {
	if p.format == "json" {
		return e.JSON()
	}
	return e.Line(), nil
}

// gapLine stands in for the lines that were left out, for whoever reads only stdout.
func (p *linePrinter) gapLine(d dropped) string {
	// It has no field that could fail to encode.
	line, _ := p.lineFor(&history.Entry{
		Time: history.Time{Time: d.last}, Type: history.TypeGap, Since: history.Time{Time: d.first},
		Message: "standard output was not being read, so " + p.leftOut(d.count),
	})
	return line
}

func (p *linePrinter) noteConnection(e *history.Entry) {
	cluster, prefix := "the cluster", ""
	if e.Context != "" {
		cluster, prefix = "context "+e.Context, "context "+e.Context+": "
	}
	switch was := p.status[e.Context]; {
	case e.Status == history.StatusLost:
		p.note("Warning: lost %s, and retrying: %s", cluster, e.Message)
	case e.Status == history.StatusLive && was == history.StatusLost:
		p.note("Reconnected to %s.", cluster)
	case e.Status == history.StatusLive && was != history.StatusLive:
		where := "namespace " + e.Namespace
		if e.Namespace == "" {
			where = "all namespaces"
		}
		p.note("Watching %s of %s.", where, cluster)
	}
	p.status[e.Context] = e.Status
	for _, gap := range e.Unread {
		p.warn("%sthe answer is partial: %s: %s", prefix, gap.Resource, gap.Reason)
	}
}

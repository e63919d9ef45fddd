package cli

import (
	"context"
	"io"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/timeline"
)

// linePrinter is "watch" without a screen: changes go to stdout, and the state
// of each connection to stderr.
type linePrinter struct {
	*watchOptions
	status map[string]timeline.Status
}

func (p *linePrinter) replay(ctx context.Context, recording io.Reader) error {
	cutLines, err := timeline.Read(ctx, recording, func(e *timeline.Entry, _ []byte) error { return p.print(e) })
	if cutLines > 0 && err == nil {
		p.warn("the recording was cut off mid-line; left out %s", text.Count(cutLines, "line"))
	}
	return err
}

func (p *linePrinter) print(e *timeline.Entry) (err error) {
	switch {
	case e.Type == timeline.TypeRecording:
		p.status = map[string]timeline.Status{}
	case e.Type == timeline.TypeConnection:
		p.noteConnection(e)
	case e.IsChange():
		line := e.Line()
		if p.format == "json" {
			if line, err = e.JSON(); err != nil {
				return err
			}
		}
		_, err = io.WriteString(p.Out, line)
	}
	return err
}

func (p *linePrinter) noteConnection(e *timeline.Entry) {
	cluster, prefix := "the cluster", ""
	if e.Context != "" {
		cluster, prefix = "context "+e.Context, "context "+e.Context+": "
	}
	switch was := p.status[e.Context]; {
	case e.Status == timeline.StatusLost:
		p.note("Warning: lost %s, and retrying: %s", cluster, e.Message)
	case e.Status == timeline.StatusLive && was == timeline.StatusLost:
		p.note("Reconnected to %s.", cluster)
	case e.Status == timeline.StatusLive && was != timeline.StatusLive:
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

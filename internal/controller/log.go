package controller

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"sync"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// NewLogger writes a line for each record, as key=value pairs or as JSON.
func NewLogger(w io.Writer, asJSON bool) *slog.Logger {
	opts := &slog.HandlerOptions{ReplaceAttr: escapeAttr}
	if asJSON {
		return slog.New(slog.NewJSONHandler(w, opts))
	}
	return slog.New(slog.NewTextHandler(w, opts))
}

// escapeAttr escapes the control characters in a value. JSON's own escaping would not do:
// it passes C1 and bidirectional controls, and "jq -r" would restore the rest.
func escapeAttr(_ []string, attr slog.Attr) slog.Attr {
	if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
		attr.Value = slog.StringValue(text.Line(fmt.Sprint(attr.Value)))
	}
	return attr
}

// librariesHandler keeps only the problems of client-go and controller-runtime,
// which narrate each step of a start and report a shutdown as an error.
type librariesHandler struct{ next slog.Handler }

func (h librariesHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn
}

// Handle drops a record whose error is only that the process is stopping.
func (h librariesHandler) Handle(ctx context.Context, record slog.Record) error {
	for attr := range record.Attrs {
		if err, ok := attr.Value.Any().(error); ok && errors.Is(err, context.Canceled) {
			return nil
		}
	}
	return h.next.Handle(ctx, record)
}

func (h librariesHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return librariesHandler{next: h.next.WithAttrs(attrs)}
}

func (h librariesHandler) WithGroup(name string) slog.Handler {
	return librariesHandler{next: h.next.WithGroup(name)}
}

// logDeduper remembers what was last logged about each workload. It is safe for concurrent use.
type logDeduper struct {
	mutex  sync.Mutex
	logged map[workload.Ref]string
}

// recordIfNew records a message, and reports whether it differs from the last about that workload.
func (l *logDeduper) recordIfNew(about workload.Ref, message string) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.logged == nil {
		l.logged = map[workload.Ref]string{}
	}
	previous, exists := l.logged[about]
	l.logged[about] = message
	return !exists || previous != message
}

func (l *logDeduper) forget(about workload.Ref) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	delete(l.logged, about)
}

// keepOnly forgets every workload that is not in keep.
func (l *logDeduper) keepOnly(keep map[workload.Ref]bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	maps.DeleteFunc(l.logged, func(about workload.Ref, _ string) bool { return !keep[about] })
}

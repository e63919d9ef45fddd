package controller

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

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

// escapeAttr is needed because JSON passes C1 and bidirectional controls, and
// "jq -r" would restore the rest.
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

func (h librariesHandler) Handle(ctx context.Context, record slog.Record) error {
	for attr := range record.Attrs {
		if err, ok := attr.Value.Any().(error); ok && errors.Is(err, context.Canceled) {
			return nil
		}
	}
	return h.next.Handle(ctx, record)
}

func (h librariesHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return librariesHandler{h.next.WithAttrs(attrs)}
}

func (h librariesHandler) WithGroup(name string) slog.Handler {
	return librariesHandler{h.next.WithGroup(name)}
}

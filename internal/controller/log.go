package controller

import (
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

package screen

import (
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
)

// The signs for an intent, and for a change of an autoscaler's bounds.
const (
	intentSign = "◆"
	boundsSign = "↕"
)

// changeLine shows a change's time, a label, a sign and what happened. The label is escaped, and may be empty.
func changeLine(change *history.Entry, label string, zone *time.Location) string {
	sign, color := changeSign(change)
	what := render.DescribeChange(change)
	if change.Type == history.TypeFinding && change.Action != history.ActionCleared {
		// The line has no room to name the workload twice.
		message := strings.TrimPrefix(change.Finding.Message, change.Key().String()+" ")
		what = color.Render(text.Line(string(change.Finding.Code))) + " " + text.Line(message)
	}
	if change.Source != "" && change.Source != history.SourceAuditLog {
		what += palette.Faint.Render(" (before the watch)")
	}
	clock := palette.Faint.Render(change.Time.In(zone).Format(time.TimeOnly))
	return " " + clock + " " + label + color.Render(sign) + " " + what
}

// changeSign returns the sign for a change, and its style.
func changeSign(change *history.Entry) (string, lipgloss.Style) {
	switch {
	case change.IsWriteOfCount():
		return countChangeSign(change), palette.Plain
	case change.Type == history.TypeBounds:
		return boundsSign, palette.Plain
	case change.Type == history.TypeGap:
		return "╱", palette.Yellow
	case change.Type == history.TypeFinding && change.Action == history.ActionCleared:
		return "✓", palette.Green
	case change.Type == history.TypeFinding && render.IsDropFinding(*change.Finding):
		return dropSign, dropStyle
	case change.Type == history.TypeFinding:
		return badge(change.Finding.Severity)
	}
	return intentSign, palette.Magenta
}

// countChangeSign returns the sign for a workload's creation, deletion or change of count.
func countChangeSign(change *history.Entry) string {
	switch {
	case change.Type == history.TypeCreated:
		return "+"
	case change.Type == history.TypeDeleted:
		return "×"
	case change.Possible:
		return "○"
	case change.From == nil || change.To == nil:
		return "●"
	case *change.To > *change.From:
		return "▲"
	}
	return "▼"
}

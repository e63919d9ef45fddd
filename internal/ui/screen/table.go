package screen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// tableLine is one workload's line in the table.
type tableLine struct {
	row        *Row
	isSelected bool
	// isStale marks a row of a cluster that is lost.
	isStale bool
}

// draw returns the line, cut to a width. A stale line is faint.
func (l tableLine) draw(columns []column[*Row], width int) string {
	if l.isSelected {
		return l.drawSelected(columns, width)
	}
	sign, color := l.badge()
	line := " " + color.Render(sign) + " "
	for _, c := range columns {
		cell := c.pad(c.cell(l.row, c.width))
		if l.isStale {
			cell = palette.Faint.Render(ansi.Strip(cell))
		}
		line += cell
	}
	return ansi.Truncate(line, width, "")
}

// drawSelected returns the line in reverse video, across the whole width.
func (l tableLine) drawSelected(columns []column[*Row], width int) string {
	sign, color := l.badge()
	reversed := color.Reverse(true)
	line := reversed.Render("›" + sign + " ")
	for _, c := range columns {
		cell := c.cell(l.row, c.width)
		if c.isDrawing {
			line += cell + reversed.Render(spaces(c.gap))
		} else {
			line += reversed.Render(ansi.Strip(c.pad(cell)))
		}
	}
	line += reversed.Render(spaces(width - ansi.StringWidth(line)))
	return ansi.Truncate(line, width, "")
}

// badge returns the sign and style of the row's worst finding. Without a problem, a row that is stale
// or was not fully examined gets "?", so that it does not pass for healthy, and else one that has dropped gets "▼".
func (l tableLine) badge() (string, lipgloss.Style) {
	sign, color := badge(l.row.Severity())
	switch {
	case sign != noBadge:
		return sign, color
	case l.isStale || l.row.IsUnknown():
		return "?", color
	case l.row.hasDropped():
		return dropSign, dropStyle
	}
	return sign, color
}

// overrideCell marks a workload that has an override.
func overrideCell(row *Row) string {
	if len(row.Overrides) == 0 {
		return ""
	}
	return palette.Magenta.Render(intentSign)
}

// wantCell returns "10", or "10→20" while the intents give another count.
func wantCell(row *Row) string {
	return strings.Replace(render.Size(row.Report), "->", "→", 1)
}

func currentCell(row *Row) string { return render.Current(row.Report) }

// readyCell returns the number of ready pods, highlighted if that is fewer than are wanted.
func readyCell(row *Row) string {
	counts := row.Report.Replicas
	if counts.Ready != nil && *counts.Ready < counts.Spec {
		return palette.Yellow.Bold(true).Render(render.Count(counts.Ready))
	}
	return render.Count(counts.Ready)
}

func intentsCell(row *Row) string { return render.ShortIntents(row.Report.Intents) }

// writerCell names the writer of a drop, or else the last writer. Where "(inferred)" would be cut
// off, a "?" takes its place, so that a guess never passes for a record.
func writerCell(row *Row, width int) string {
	writer := row.Report.LastWriter
	if row.hasDropped() {
		writer = row.Report.Drop.Writer
	}
	cell := render.ShortWriter(writer)
	switch {
	case writer.Basis == inspect.BasisInferred && ansi.StringWidth(cell) > width:
		return clip(text.Line(writer.Name), width-len("?")) + "?"
	case writer.Basis == inspect.BasisUnknown:
		return palette.Faint.Render(cell)
	}
	return cell
}

// findingCell shows a drop, or else the worst finding.
func findingCell(row *Row, width int) string {
	switch {
	case row.hasDropped():
		return dropCell(row, width)
	case len(row.Report.Findings) > 0:
		return worstFindingCode(row.Report.Findings, row.Report.Drift, width)
	case row.IsUnknown():
		return "unknown"
	}
	return palette.Faint.Render("-")
}

func describeDrop(drop *inspect.Drop) string {
	return fmt.Sprintf("%s fell %d→%d", dropSign, drop.From, drop.To)
}

// dropCell shows a drop and, as far as there is room, the worst of the other findings or their number.
func dropCell(row *Row, width int) string {
	const narrowestCode = 12
	cell := describeDrop(row.Report.Drop)
	if ansi.StringWidth(cell) > width {
		// Cut short, it would give a wrong count.
		cell = strings.Replace(cell, " fell ", " ", 1)
	}
	cell = dropStyle.Render(cell)
	others := row.otherFindings()
	count := "+" + strconv.Itoa(len(others))
	room := width - ansi.StringWidth(cell+" ")
	switch {
	case len(others) == 0 || room < len(count):
		return cell
	case room < narrowestCode:
		return cell + " " + count
	}
	return cell + " " + worstFindingCode(others, row.Report.Drift, room)
}

// worstFindingCode returns the code of the first of some findings and, if there is room, how many more there are.
func worstFindingCode(findings []inspect.Finding, drift inspect.Drift, width int) string {
	worst := &findings[0]
	_, color := badge(worst.Severity)
	code := text.Line(string(worst.Code))
	if worst.Code == inspect.CodeReplicaSetAnnotationDrift && len(code) > width {
		// Cut short, the code would lose the one word that matters.
		code = text.Line("Drift: " + string(drift))
	}
	others := len(findings) - 1
	suffix := " +" + strconv.Itoa(others)
	if others > 0 && len(code+suffix) <= width {
		return color.Render(code) + suffix
	}
	return color.Render(clip(code, width))
}

// sparkline draws a bar for each of the latest sizes, and not for each span of
// time, so that a fight shows as a saw whatever its period.
func sparkline(row *Row, width int) string {
	sizes := latestSizes(row.History, width)
	if len(sizes) <= 1 {
		return palette.Faint.Render(strings.Repeat("─", width))
	}
	// The full block is left out, since it would merge with the row above.
	levels := []rune("▁▂▃▄▅▆▇")
	topLevel := int64(len(levels) - 1)
	peak := max(int64(slices.Max(sizes)), 1)
	var bars strings.Builder
	for _, replicas := range sizes {
		bars.WriteRune(levels[int64(replicas)*topLevel/peak])
	}
	padding := strings.Repeat("─", width-len(sizes))
	return palette.Faint.Render(padding) + palette.Cyan.Render(bars.String())
}

// latestSizes returns up to limit of the latest wanted sizes, oldest first. It leaves out
// unknown sizes, and a size that repeats the one before it.
func latestSizes(points []Point, limit int) []int32 {
	var sizes []int32
	for _, point := range slices.Backward(points) {
		if len(sizes) == limit {
			break
		}
		isKnown := point.Wanted >= 0
		isRepeat := len(sizes) > 0 && sizes[len(sizes)-1] == point.Wanted
		if isKnown && !isRepeat {
			sizes = append(sizes, point.Wanted)
		}
	}
	slices.Reverse(sizes)
	return sizes
}

package screen

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/mitchellh/go-wordwrap"

	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// noBadge is the sign of a workload without a Warning or an Error.
const noBadge = " "

// dropSign marks a workload whose count has dropped.
const dropSign = "▼"

var dropStyle = palette.Yellow.Bold(true)

// badge returns a sign for a severity, so that colour is never alone, and its style.
func badge(severity inspect.Severity) (string, lipgloss.Style) {
	switch severity {
	case inspect.SeverityError:
		return "✗", palette.Red.Bold(true)
	case inspect.SeverityWarning:
		return "!", palette.Yellow.Bold(true)
	default:
		return noBadge, palette.Plain
	}
}

// size is a part of the screen, in cells.
type size struct{ width, height int }

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// clip cuts text that is wider than a width, and ends it with an ellipsis.
func clip(s string, width int) string { return ansi.Truncate(s, max(width, 0), ellipsis) }

// fit cuts or pads text to exactly a width.
func fit(s string, width int) string {
	s = clip(s, width)
	return s + spaces(width-ansi.StringWidth(s))
}

// fitRight cuts or pads text to exactly a width, with any padding at the left.
func fitRight(s string, width int) string {
	s = clip(s, width)
	return spaces(width-ansi.StringWidth(s)) + s
}

// fitHeight returns a copy of some lines, cut or padded to exactly a height.
func fitHeight(lines []string, height int) []string {
	fitted := make([]string, max(height, 0))
	copy(fitted, lines)
	return fitted
}

// spread puts left and right at the ends of a line. If both do not fit, left is cut.
func spread(left, right string, width int) string {
	right = " " + right
	return fit(left, width-ansi.StringWidth(right)) + right
}

// ruleHeight is the one line that a rule takes.
const ruleHeight = 1

// roomInRule returns the width that a rule with a note leaves for its title.
func roomInRule(note string, width int) int {
	const endDashes, padding = 2, 2
	if note == "" {
		return width - endDashes - padding
	}
	return width - endDashes - 2*padding - ansi.StringWidth(note)
}

// rule returns a line across the screen, as in "─ title ──────── note ─". The note may be empty.
func rule(title, note string, width int) string {
	const endDashes = 2
	title = " " + clip(title, roomInRule(note, width)) + " "
	if note != "" {
		note = " " + note + " "
	}
	middleDashes := max(width-endDashes-ansi.StringWidth(title+note), 0)
	end := palette.Faint.Render("─")
	return end + title + palette.Faint.Render(strings.Repeat("─", middleDashes)) + note + end
}

// linesOf splits a block of text, such as package render returns, into lines, and folds those that are too long.
func linesOf(block string, width int) []string {
	if block == "" {
		return nil
	}
	const narrowest, hangingIndent = 20, 6
	// Each fold must take more than the indent adds, or folding would never end.
	const shortestPart = hangingIndent + 2
	var lines []string
	for line := range strings.SplitSeq(strings.TrimSuffix(block, "\n"), "\n") {
		for width >= narrowest && ansi.StringWidth(line) > width {
			cut := max(foldColumn(line, width), shortestPart)
			lines = append(lines, ansi.Truncate(line, cut, ""))
			line = spaces(hangingIndent) + ansi.TruncateLeft(line, cut, "")
		}
		lines = append(lines, line)
	}
	return lines
}

// foldColumn returns where to fold a line that is wider than a width: after the last comma that fits, or
// else the last space. If neither is in the second half of the width, it cuts a word.
func foldColumn(line string, width int) int {
	fitting := ansi.Strip(ansi.Truncate(line, width, ""))
	for _, separator := range []string{", ", " "} {
		i := strings.LastIndex(fitting, separator)
		if i >= 0 && ansi.StringWidth(fitting[:i]) > width/2 {
			return ansi.StringWidth(fitting[:i+len(separator)])
		}
	}
	return ansi.StringWidth(fitting)
}

// proseLines breaks escaped words into lines with a margin on either side. It breaks at spaces only, so that no name is split at a hyphen.
func proseLines(escaped string, width int) []string {
	const margins = 2
	wrapped := wordwrap.WrapString(escaped, uint(max(width-margins, 1)))
	return strings.Split(" "+strings.ReplaceAll(wrapped, "\n", "\n "), "\n")
}

// clipHeight cuts lines of some width to a height of one or more, and then ends the last with an ellipsis.
func clipHeight(lines []string, height, width int) []string {
	if len(lines) <= height {
		return lines
	}
	last := clip(lines[height-1]+ellipsis, width)
	return append(lines[:height-1:height-1], last)
}

// clamp returns n, moved to between low and high. If high is below low, it returns low.
func clamp(n, low, high int) int { return max(min(n, high), low) }

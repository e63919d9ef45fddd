package screen

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/mitchellh/go-wordwrap"

	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// badge returns a sign for a severity, so that colour is never alone, and its style.
func badge(severity inspect.Severity) (string, lipgloss.Style) {
	switch severity {
	case inspect.SeverityError:
		return "✗", palette.Red.Bold(true)
	case inspect.SeverityWarning:
		return "!", palette.Yellow.Bold(true)
	default:
		return " ", palette.Plain
	}
}

// size is a part of the screen, in cells.
type size struct{ width, height int }

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func clip(s string, width int) string { return ansi.Truncate(s, max(width, 0), "…") }

// fit cuts or pads to exactly a width.
func fit(s string, width int) string {
	s = clip(s, width)
	return s + spaces(width-ansi.StringWidth(s))
}

func fitRight(s string, width int) string {
	s = clip(s, width)
	return spaces(width-ansi.StringWidth(s)) + s
}

// spread puts left and right at the ends of a line. Left gives way.
func spread(left, right string, width int) string {
	return fit(left, width-ansi.StringWidth(right)-1) + " " + right
}

// rule is a line across the screen with a title at its left and a note at its right.
func rule(title, note string, width int) string {
	if note != "" {
		note = " " + note + " "
	}
	title = " " + clip(title, width-ansi.StringWidth(note)-4) + " "
	return palette.Faint.Render("─") + title + palette.Faint.Render(strings.Repeat("─", max(width-ansi.StringWidth(title+note)-2, 0))) + note + palette.Faint.Render("─")
}

// linesOf splits what package render returns, and folds what it leaves too long.
func linesOf(block string, width int) []string {
	if block == "" {
		return nil
	}
	var lines []string
	for line := range strings.SplitSeq(strings.TrimSuffix(block, "\n"), "\n") {
		const hanging, narrowest = 6, 20
		for width >= narrowest && ansi.StringWidth(line) > width {
			head := ansi.Strip(ansi.Truncate(line, width, ""))
			for _, pause := range []string{", ", " "} {
				if i := strings.LastIndex(head, pause); i >= 0 && ansi.StringWidth(head[:i]) > width/2 {
					head = head[:i+len(pause)]
					break
				}
			}
			cut := max(ansi.StringWidth(head), hanging+2)
			lines = append(lines, ansi.Truncate(line, cut, ""))
			line = spaces(hanging) + ansi.TruncateLeft(line, cut, "")
		}
		lines = append(lines, line)
	}
	return lines
}

// wrap breaks escaped words at spaces only, so that no name is split at a hyphen.
func wrap(escaped string, width int) string { return wordwrap.WrapString(escaped, uint(max(width, 1))) }

// exactly cuts or pads to a number of lines.
func exactly(lines []string, height int) []string {
	out := make([]string, max(height, 0))
	copy(out, lines)
	return out
}

func clamp(n, low, high int) int { return max(min(n, high), low) }

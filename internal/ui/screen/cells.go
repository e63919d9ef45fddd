package screen

import (
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// cell is a character of a drawing. The zero value is a blank.
type cell struct {
	char  rune
	style *lipgloss.Style
}

// unseenCell stands where changes may have been missed.
var unseenCell = cell{char: '╱', style: &palette.Faint}

// paint joins cells into a line, with one escape sequence for each run of cells that share a style.
func paint(cells []cell) string {
	var line, run strings.Builder
	for i, c := range cells {
		if c.style == nil {
			line.WriteByte(' ')
			continue
		}
		run.WriteRune(c.char)
		endsRun := i == len(cells)-1 || cells[i+1].style != c.style
		if endsRun {
			line.WriteString(c.style.Render(run.String()))
			run.Reset()
		}
	}
	return line.String()
}

package screen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// lane is one writer of the count, or one intent. The reconciler writes for all
// orchestrators, so theirs are the lanes that say who asked.
type lane struct {
	name     string
	isIntent bool
	changes  []*history.Entry
}

// lanesOf returns the lanes with a change on the axis, the busiest first.
func lanesOf(points []Point, a axis) []*lane {
	byName := map[string]*lane{}
	for _, point := range points {
		e := point.Change
		if e == nil || e.Type == history.TypeFinding || a.column(point.Time) < 0 {
			continue
		}
		name := e.Writer.Label()
		if e.Type == history.TypeIntent {
			name = "intent " + e.Intent.Name
		}
		if byName[name] == nil {
			byName[name] = &lane{name: name, isIntent: e.Type == history.TypeIntent}
		}
		byName[name].changes = append(byName[name].changes, e)
	}
	return slices.SortedFunc(maps.Values(byName), func(x, y *lane) int {
		return cmp.Or(len(y.changes)-len(x.changes), cmp.Compare(x.name, y.name))
	})
}

func lanes(points []Point, a axis, labelWidth, most int) []string {
	all, margin := lanesOf(points, a), spaces(labelWidth+2)
	if len(all) == 0 {
		return []string{margin + palette.Faint.Render("No write in this time.")}
	}
	shown := all
	if len(all) > most {
		shown = all[:most-1]
	}
	slices.SortFunc(shown, func(x, y *lane) int { return cmp.Compare(x.name, y.name) })
	colors := []lipgloss.Style{palette.Yellow, palette.Blue, palette.Green, palette.Red}
	var intents, writers []string
	for _, l := range shown {
		if l.isIntent {
			intents = append(intents, l.draw(a, labelWidth, palette.Magenta))
		} else {
			writers = append(writers, l.draw(a, labelWidth, colors[len(writers)%len(colors)]))
		}
	}
	if hidden := len(all) - len(shown); hidden > 0 {
		writers = append(writers, margin+palette.Faint.Render(fmt.Sprintf("%d quieter lanes are left out.", hidden)))
	}
	return append(intents, writers...)
}

func (l *lane) draw(a axis, labelWidth int, style lipgloss.Style) string {
	style = style.Bold(true)
	cells := make([]cell, len(a.unseen))
	for x := range cells {
		if cells[x] = (cell{'·', &palette.Faint}); a.unseen[x] {
			cells[x].char = '╱'
		}
	}
	// From the right, so that a number is written only where the next mark leaves room.
	free := len(cells)
	for i, e := range slices.Backward(l.changes) {
		x := a.column(e.Time.Time)
		if x >= free {
			continue
		}
		mark, value := markOf(e)
		isRoomBefore := x >= len(value) && (i == 0 || a.column(l.changes[i-1].Time.Time) < x-len(value))
		switch {
		case x+len(value) < free:
			mark += value
		case i == len(l.changes)-1 && isRoomBefore:
			mark, x = value+mark, x-len(value)
		}
		for j, char := range []rune(mark) {
			cells[x+j] = cell{char, &style}
		}
		free = x
	}
	return style.Render(fitRight(text.Line(l.name), labelWidth)) + "  " + paint(cells)
}

// markOf returns one sign, and a value in ASCII.
func markOf(e *history.Entry) (sign, value string) {
	switch {
	case e.Type != history.TypeIntent && e.To == nil:
		return arrow(e), ""
	case e.Type != history.TypeIntent:
		return arrow(e), strconv.Itoa(int(*e.To))
	case e.Action == history.ActionRemoved:
		return "◇", "off"
	case e.Possible:
		return "◆", ""
	}
	return "◆", strings.NewReplacer("at least ", ">=", "at most ", "<=").Replace(intent.Describe(e.Intent.Intent))
}

package screen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// lane is one writer of the count or of an autoscaler's bounds, or one intent. The reconciler writes for
// all orchestrators, so it is the lanes of the intents that say who asked.
type lane struct {
	name     string
	isIntent bool
	// changes are oldest first.
	changes []*history.Entry
}

// lanesOf returns the lanes with a change on the axis, the busiest first.
func lanesOf(points []Point, a axis) []*lane {
	byName := map[string]*lane{}
	for _, point := range points {
		change := point.Change
		if change == nil || change.Type == history.TypeFinding || a.column(point.Time) == beforeAxis {
			continue
		}
		name := laneName(change)
		if byName[name] == nil {
			byName[name] = &lane{name: name, isIntent: change.Type == history.TypeIntent}
		}
		byName[name].changes = append(byName[name].changes, change)
	}
	return slices.SortedFunc(maps.Values(byName), func(x, y *lane) int {
		return cmp.Or(cmp.Compare(len(y.changes), len(x.changes)), cmp.Compare(x.name, y.name))
	})
}

func laneName(change *history.Entry) string {
	switch change.Type {
	case history.TypeIntent:
		return "intent " + change.Intent.Name
	case history.TypeBounds:
		// In its writer's lane it would be hidden by the change of count that follows.
		return change.Writer.Label() + ": bounds"
	default:
		return change.Writer.Label()
	}
}

// drawLanes draws the lanes of the intents and then those of the writers, each in order of name.
// If there are more than mostLines, the last line counts the quietest, which are left out.
func drawLanes(points []Point, a axis, labelWidth, mostLines int) []string {
	margin := spaces(labelWidth + chartEdgeWidth)
	all := lanesOf(points, a)
	if len(all) == 0 {
		return []string{margin + palette.Faint.Render("No write in this time.")}
	}
	shown := all
	if len(all) > mostLines {
		shown = all[:mostLines-1]
	}
	slices.SortFunc(shown, func(x, y *lane) int { return cmp.Compare(x.name, y.name) })

	names := sets.New[string]()
	for _, l := range all {
		names.Insert(l.name)
	}
	labels := newNameSet(names)

	writerColors := []lipgloss.Style{palette.Yellow, palette.Blue, palette.Green, palette.Red}
	var intents, writers []string
	for _, l := range shown {
		label := fitRight(labels.shorten(l.name, labelWidth), labelWidth)
		if l.isIntent {
			intents = append(intents, l.draw(a, label, palette.Magenta))
			continue
		}
		color := writerColors[len(writers)%len(writerColors)]
		writers = append(writers, l.draw(a, label, color))
	}
	lines := slices.Concat(intents, writers)
	if hidden := len(all) - len(shown); hidden > 0 {
		lines = append(lines, margin+palette.Faint.Render(fmt.Sprintf("%d quieter lanes are left out.", hidden)))
	}
	return lines
}

// draw returns the lane's label, and a mark for each change along a dotted line.
func (l *lane) draw(a axis, label string, color lipgloss.Style) string {
	style := color.Bold(true)
	cells := emptyLane(a)
	// Marks are placed from the right, so that a value is written only where the next mark leaves room.
	nextMark := len(cells)
	for i, change := range slices.Backward(l.changes) {
		if a.column(change.Time.Time) >= nextMark {
			continue
		}
		mark, start := l.placeMark(i, a, nextMark)
		for j, char := range []rune(mark) {
			cells[start+j] = cell{char: char, style: &style}
		}
		nextMark = start
	}
	return style.Render(label) + spaces(chartEdgeWidth) + paint(cells)
}

// emptyLane returns a dot for each column of the axis, or a stroke where changes may have been missed.
func emptyLane(a axis) []cell {
	cells := make([]cell, a.columns())
	for x := range cells {
		cells[x] = cell{char: '·', style: &palette.Faint}
		if a.unseen[x] {
			cells[x] = unseenCell
		}
	}
	return cells
}

// placeMark returns the text for the lane's i-th change, and the column where it starts. The value follows the
// sign if it fits before the column nextMark. Otherwise only the latest change keeps its value, before the sign.
func (l *lane) placeMark(i int, a axis, nextMark int) (mark string, start int) {
	sign, value := markOf(l.changes[i])
	x := a.column(l.changes[i].Time.Time)
	if x+len(value) < nextMark {
		return sign + value, x
	}
	previousMark := beforeAxis
	if i > 0 {
		previousMark = a.column(l.changes[i-1].Time.Time)
	}
	isLatest := i == len(l.changes)-1
	valueStart := x - len(value)
	if isLatest && valueStart >= 0 && valueStart > previousMark {
		return value + sign, valueStart
	}
	return sign, x
}

// markOf returns a change's sign, which is one character, and its value in ASCII, which may be empty.
func markOf(change *history.Entry) (sign, value string) {
	if change.IsWriteOfCount() {
		if change.To != nil {
			value = strconv.Itoa(int(*change.To))
		}
		return countChangeSign(change), value
	}
	switch {
	case change.Type == history.TypeBounds:
		to := change.Bounds.To
		return boundsSign, history.Count(to.Min) + "-" + history.Count(to.Max)
	case change.Action == history.ActionRemoved:
		return "◇", "off"
	case change.Possible:
		return intentSign, ""
	}
	shorten := strings.NewReplacer("at least ", ">=", "at most ", "<=")
	return intentSign, shorten.Replace(intent.Describe(change.Intent.Intent))
}

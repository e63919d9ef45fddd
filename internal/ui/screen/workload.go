package screen

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
)

// workloadPane is one workload: its size over time, a lane for each writer, and
// what "explain" says. It scrolls as one page.
type workloadPane struct {
	keys  *keyMap
	zone  *time.Location
	frame *Frame
	key   history.Key
	// row is nil while the workload does not exist.
	row *Row
	// span is how much time the chart covers; 0 chooses by itself.
	span   time.Duration
	offset int
}

func newWorkloadPane(keys *keyMap, zone *time.Location, row *Row, frame *Frame) *workloadPane {
	return &workloadPane{keys: keys, zone: zone, frame: frame, key: row.Key, row: row}
}

func (w *workloadPane) show(frame *Frame) {
	w.frame, w.row = frame, nil
	if i := slices.IndexFunc(frame.Rows, func(row *Row) bool { return row.Key == w.key }); i >= 0 {
		w.row = frame.Rows[i]
	}
}

func (w *workloadPane) update(msg tea.Msg, room size) {
	press, ok := msg.(tea.KeyPressMsg)
	if !ok || w.row == nil {
		return
	}
	all := spans()
	current := slices.Index(all, newAxis(w.frame, w.row, w.span, room.width).span)
	switch {
	case key.Matches(press, w.keys.zoomIn):
		w.span = all[max(current-1, 0)]
	case key.Matches(press, w.keys.zoomOut):
		w.span = all[min(current+1, len(all)-1)]
	default:
		last := len(w.page(room)) - room.height + 1
		w.offset = clamp(min(w.offset, last)+w.keys.movement(press, room.height-2), 0, last)
	}
}

func (w *workloadPane) view(room size) []string {
	title := palette.Bold.Render(text.Line(w.key.String())) + " in " + text.Line(w.key.Namespace)
	if len(w.frame.Connections) > 1 {
		title += " on " + text.Line(w.key.Context)
	}
	if w.row == nil {
		return []string{rule(title, "", room.width), " It does not exist at this moment, or is no longer watched."}
	}
	if sign, color := badge(w.row.Severity()); sign != " " {
		title = color.Render(sign) + " " + title
	}
	page, height := w.page(room), room.height-1
	offset := clamp(w.offset, 0, len(page)-height)
	lines := exactly(page[offset:], height)
	if below := len(page) - offset - height; below > 0 {
		lines[height-1] = palette.Faint.Render(fmt.Sprintf(" ↓ %d more lines", below+1))
	}
	return append([]string{rule(title, w.legend(), room.width)}, lines...)
}

// legend gives the counts, each beside the mark that the chart draws it with.
func (w *workloadPane) legend() string {
	var past string
	if w.row.History[0].IsPast {
		past = palette.Cyan.Render("─") + " before the watch  "
	}
	return past + palette.Cyan.Bold(true).Render("━") + " " + wantCell(w.row, 0) + " wanted  " + palette.Green.Render("░") + " " + readyCell(w.row, 0) + " ready"
}

func (w *workloadPane) page(room size) []string {
	var lines []string
	if !isDump(w.frame) {
		lines = drawHistory(w.frame, w.row, w.span, w.zone, size{room.width, clamp(room.height/4, 4, 14)}, clamp(room.height/4, 4, 10))
	}
	return append(lines, w.details(size{room.width, room.height - 1 - len(lines)})...)
}

// details are in two columns where there is room for them.
func (w *workloadPane) details(room size) []string {
	const twoColumns, shownChanges = 170, 30
	r, width, isSplit := w.row.Report, room.width, room.width >= twoColumns
	if isSplit {
		width = width/2 - 1
	}
	style := render.Style{Color: true, Width: width - 1, Now: w.frame.Time}
	section := func(title string, lines []string) []string {
		if len(lines) == 0 {
			return nil
		}
		return append([]string{rule(palette.Bold.Render(title), "", width)}, lines...)
	}
	var changes []string
	for _, point := range slices.Backward(w.row.History) {
		if point.Change != nil && len(changes) < shownChanges {
			changes = append(changes, clip(" "+changeLine(point.Change, "", w.zone), width))
		}
	}
	findings := section("Findings", linesOf(style.Findings(r), width))
	state := slices.Concat(
		section("Who wants what", linesOf(style.Parties(r), width)),
		section("Intents", linesOf(style.Ledger(r), width)),
		section("Pods", linesOf(style.Tree(r), width)))
	if !isSplit {
		return slices.Concat(findings, state, section("Changes", changes))
	}
	left := slices.Concat(findings, state)
	right := section("Changes", changes)
	lines := exactly(left, max(len(left), min(len(right), room.height)))
	for i := range min(len(lines), len(right)) {
		lines[i] = strings.TrimRight(fit(lines[i], width+2)+right[i], " ")
	}
	return lines
}

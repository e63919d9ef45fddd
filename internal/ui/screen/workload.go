package screen

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
)

// workloadPane is one workload: its size over time, a lane for each writer, and
// what "explain" says. It scrolls as one page.
type workloadPane struct {
	keys  *keyMap
	names *places
	zone  *time.Location
	frame *Frame
	key   history.Key
	// row is nil while the workload does not exist.
	row *Row
	// span is how much time the chart covers; 0 chooses by itself.
	span time.Duration
	// offset is the number of lines that are scrolled out of view.
	offset int
}

func newWorkloadPane(keys *keyMap, names *places, zone *time.Location, row *Row, frame *Frame) *workloadPane {
	return &workloadPane{keys: keys, names: names, zone: zone, frame: frame, key: row.Key, row: row}
}

// show takes a new frame, and finds the workload in it.
func (w *workloadPane) show(frame *Frame) {
	w.frame = frame
	w.row = nil
	if i := slices.IndexFunc(frame.Rows, func(row *Row) bool { return row.Key == w.key }); i >= 0 {
		w.row = frame.Rows[i]
	}
}

func (w *workloadPane) update(msg tea.Msg, room size) {
	press, isKey := msg.(tea.KeyPressMsg)
	if !isKey || w.row == nil {
		return
	}
	switch {
	case key.Matches(press, w.keys.zoomIn):
		w.widenSpan(-1, room)
	case key.Matches(press, w.keys.zoomOut):
		w.widenSpan(1, room)
	default:
		w.scroll(press, room)
	}
}

// widenSpan moves some steps along chartSpans, from the span that is on screen.
func (w *workloadPane) widenSpan(steps int, room size) {
	onScreen := newAxis(w.frame, w.row, w.span, room.width).span
	i := slices.Index(chartSpans, onScreen) + steps
	w.span = chartSpans[clamp(i, 0, len(chartSpans)-1)]
}

func (w *workloadPane) scroll(press tea.KeyPressMsg, room size) {
	const moreLinesNoteHeight = 1
	height := room.height - ruleHeight
	lastOffset := len(w.page(room)) - height
	// The page may have become shorter since the last key.
	offset := min(w.offset, lastOffset)
	offset += w.keys.movement(press, height-moreLinesNoteHeight)
	w.offset = clamp(offset, 0, lastOffset)
}

// view draws the title, and the part of the page that is scrolled into view.
func (w *workloadPane) view(room size) []string {
	if w.row == nil {
		return []string{w.title(room.width), " It is gone, or no longer watched. Press esc to go back."}
	}
	page := w.page(room)
	height := room.height - ruleHeight
	offset := clamp(w.offset, 0, len(page)-height)
	lines := fitHeight(page[offset:], height)
	if below := len(page) - offset - height; below > 0 {
		// The note itself hides one more line.
		lines[height-1] = palette.Faint.Render(fmt.Sprintf(" ↓ %d more lines", below+1))
	}
	return append([]string{w.title(room.width)}, lines...)
}

// title returns the rule that names the workload, after its badge. The longest legend that leaves room for the names follows.
func (w *workloadPane) title(width int) string {
	const roomForNames = 42
	if w.row == nil {
		return rule(w.names.title(w.key, roomInRule("", width)), "", width)
	}
	var lead string
	if sign, color := badge(w.row.Severity()); sign != noBadge {
		lead = color.Render(sign) + " "
	}
	needed := min(ansi.StringWidth(lead+w.names.title(w.key, width)), roomForNames)
	legend := w.legend()
	for len(legend) > 0 && roomInRule(strings.Join(legend, "  "), width) < needed {
		legend = legend[1:]
	}
	note := strings.Join(legend, "  ")
	room := roomInRule(note, width) - ansi.StringWidth(lead)
	return rule(lead+w.names.title(w.key, room), note, width)
}

// legend says what the chart's marks stand for, and gives the counts. What matters least comes first.
func (w *workloadPane) legend() []string {
	wanted := palette.Cyan.Bold(true).Render("━") + " " + wantCell(w.row) + " wanted"
	ready := palette.Green.Render("░") + " " + readyCell(w.row) + " ready"
	counts := wanted + "  " + ready
	if w.row.History[0].IsPast {
		return []string{palette.Cyan.Render("─") + " before the watch", counts}
	}
	return []string{counts}
}

// page returns all that can be scrolled through: the chart, which a dump lacks, and the details.
func (w *workloadPane) page(room size) []string {
	var chart []string
	if !isDump(w.frame) {
		chart = w.chart(room).draw()
	}
	beneathChart := size{width: room.width, height: room.height - ruleHeight - len(chart)}
	return append(chart, w.details(beneathChart)...)
}

// chart gives a quarter of the height each to the plot and to the lanes, within limits.
func (w *workloadPane) chart(room size) historyChart {
	const shortest = 4
	const tallestPlot, mostLanes = 14, 10
	quarter := room.height / 4
	return historyChart{
		frame:      w.frame,
		row:        w.row,
		zone:       w.zone,
		span:       w.span,
		width:      room.width,
		plotHeight: clamp(quarter, shortest, tallestPlot),
		mostLanes:  clamp(quarter, shortest, mostLanes),
	}
}

// details returns what "explain" says and then the changes. On a wide screen the changes are
// at the right, and only as many as fit the room or stand beside the explanation.
func (w *workloadPane) details(room size) []string {
	const widthForTwoColumns, columnGap = 170, 2
	if room.width < widthForTwoColumns {
		return append(w.explanation(room.width), w.changes(room.width)...)
	}
	columnWidth := (room.width - columnGap) / 2
	left := w.explanation(columnWidth)
	right := w.changes(columnWidth)
	height := max(len(left), min(len(right), room.height))
	lines := fitHeight(left, height)
	for i := range min(height, len(right)) {
		lines[i] = strings.TrimRight(fit(lines[i], columnWidth+columnGap)+right[i], " ")
	}
	return lines
}

// explanation returns the sections that the pane shares with "explain".
func (w *workloadPane) explanation(width int) []string {
	const rightMargin = 1
	style := render.Style{Color: true, Width: width - rightMargin, Now: w.frame.Time}
	report := w.row.Report
	var fixes []string
	for _, finding := range report.Findings {
		fixes = append(fixes, finding.Fix)
	}
	return slices.Concat(
		titledSection("Findings", linesWithCommands(style.Findings(report), fixes, width), width),
		titledSection("Who wants what", linesOf(style.Parties(report), width), width),
		titledSection("Intents", linesOf(style.Ledger(report), width), width),
		titledSection("Pods", linesOf(style.Tree(report), width), width),
	)
}

// changes returns the section of the workload's latest changes, newest first.
func (w *workloadPane) changes(width int) []string {
	const mostChanges = 30
	var lines []string
	for _, point := range slices.Backward(w.row.History) {
		if len(lines) == mostChanges {
			break
		}
		if point.Change != nil {
			lines = append(lines, clip(" "+changeLine(point.Change, "", w.zone), width))
		}
	}
	return titledSection("Changes", lines, width)
}

// titledSection returns lines under a rule with a title, or nothing if there are no lines.
func titledSection(title string, lines []string, width int) []string {
	if len(lines) == 0 {
		return nil
	}
	return append([]string{rule(palette.Bold.Render(title), "", width)}, lines...)
}

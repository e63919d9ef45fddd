package screen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// fleet is the table of workloads, with a preview of the selected one and the
// latest changes beneath it.
type fleet struct {
	size
	keys  *keyMap
	zone  *time.Location
	frame *Frame

	filter       textinput.Model
	namespace    string
	problemsOnly bool

	// rows pass the filters. total, errors and warnings count the namespace's.
	rows                    []*Row
	total, errors, warnings int
	shape                   tableShape
	// chosen is the selected workload, and cursor where it is now.
	chosen         history.Key
	cursor, offset int
}

func newFleet(keys *keyMap, zone *time.Location) *fleet {
	return &fleet{keys: keys, zone: zone, frame: &Frame{}, filter: newInput(" /")}
}

func (f *fleet) isTyping() bool { return f.filter.Focused() }

func (f *fleet) selected() *Row {
	if len(f.rows) == 0 {
		return nil
	}
	return f.rows[f.cursor]
}

func (f *fleet) show(frame *Frame) {
	// Until a cluster has been read whole, a worse workload may yet come.
	if !hasAnswer(f.frame) && f.cursor == 0 {
		f.chosen = history.Key{}
	}
	f.frame = frame
	f.sift()
}

func hasAnswer(frame *Frame) bool {
	return len(withStatus(frame, history.StatusConnecting)) < len(frame.Connections)
}

func (f *fleet) keepNamespace(namespace string) {
	f.namespace, f.cursor = namespace, 0
	f.sift()
}

// sift applies the filters, and finds the selection again.
func (f *fleet) sift() {
	words := strings.Fields(strings.ToLower(f.filter.Value()))
	f.rows, f.total, f.errors, f.warnings, f.shape = f.rows[:0], 0, 0, 0, tableShape{manyContexts: len(f.frame.Connections) > 1}
	for _, row := range f.frame.Rows {
		if f.namespace != "" && row.Namespace != f.namespace {
			continue
		}
		f.total++
		f.shape.measure(row)
		switch row.Severity() {
		case inspect.SeverityError:
			f.errors++
		case inspect.SeverityWarning:
			f.warnings++
		default:
		}
		if (!f.problemsOnly || row.Report.HasProblem() || row.IsUnknown()) && matches(row, words) {
			f.rows = append(f.rows, row)
		}
	}
	if i := slices.IndexFunc(f.rows, func(row *Row) bool { return row.Key == f.chosen }); i >= 0 {
		f.cursor = i
	}
	f.move(0)
}

// matches wants every word somewhere in the row.
func matches(row *Row, words []string) bool {
	if len(words) == 0 {
		return true
	}
	r := row.Report
	parts := []string{row.Context, row.Namespace, row.Kind + "/" + row.Name, r.LastWriter.Name, r.LastWriter.Manager}
	for i := range r.Intents {
		parts = append(parts, r.Intents[i].Name)
	}
	for _, finding := range r.Findings {
		parts = append(parts, string(finding.Code))
	}
	all := strings.ToLower(strings.Join(parts, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) })
}

func (f *fleet) move(by int) {
	if f.cursor = clamp(f.cursor+by, 0, len(f.rows)-1); len(f.rows) > 0 {
		f.chosen = f.rows[f.cursor].Key
	}
}

func (f *fleet) update(msg tea.Msg) {
	press, _ := msg.(tea.KeyPressMsg)
	switch {
	case press.Code == tea.KeyEscape && (f.isTyping() || f.filter.Value() != ""):
		f.filter.Reset()
		f.filter.Blur()
	case f.isTyping() && press.Code == tea.KeyEnter:
		f.filter.Blur()
	case f.isTyping() && press.Code != tea.KeyUp && press.Code != tea.KeyDown:
		before := f.filter.Value()
		if f.filter, _ = f.filter.Update(msg); f.filter.Value() != before {
			f.cursor, f.chosen = 0, history.Key{}
		}
	case key.Matches(press, f.keys.filter):
		f.filter.Focus()
	case key.Matches(press, f.keys.problems), press.Code == tea.KeyEscape && f.problemsOnly:
		f.problemsOnly = !f.problemsOnly
	default:
		f.move(f.keys.movement(press, f.tableHeight()))
		return
	}
	f.sift()
}

// resize also scrolls the selection into view.
func (f *fleet) resize(to size) {
	f.size = to
	height := f.tableHeight()
	f.offset = clamp(clamp(f.offset, f.cursor-height+1, f.cursor), 0, len(f.rows)-height)
}

const previewHeight, previewChartHeight = 4, 10

// tableHeight counts rows. A short table leaves its room to the changes.
func (f *fleet) tableHeight() int {
	const titles, roomy = 2, 18
	room := f.height - titles
	if f.height >= roomy {
		room -= previewHeight + max(f.height/5, 4)
	}
	return max(min(room, f.total), 1)
}

func (f *fleet) view() []string {
	columns := f.shape.columns(f.width)
	lines := []string{rule(f.title(), f.scrollNote(), f.width), headings(columns)}
	stale := map[string]bool{}
	for _, c := range withStatus(f.frame, history.StatusLost) {
		stale[c.Context] = true
	}
	for i := f.offset; i < min(f.offset+f.tableHeight(), len(f.rows)); i++ {
		lines = append(lines, tableLine(columns, f.rows[i], i == f.cursor, stale[f.rows[i].Context], f.width))
	}
	if len(f.rows) == 0 {
		lines = append(lines, "   "+f.whyEmpty())
	}
	lines = exactly(lines, 2+f.tableHeight())
	if f.height-len(lines) >= previewHeight {
		lines = append(lines, exactly(f.preview(), previewHeight)...)
	}
	if row := f.selected(); row != nil && f.height-len(lines) >= previewChartHeight+6 && !isDump(f.frame) {
		const chartHeight, laneCount = 6, 3
		lines = append(lines, exactly(drawHistory(f.frame, row, 0, f.zone, size{f.width, chartHeight}, laneCount), previewChartHeight)...)
	}
	if room := f.height - len(lines) - 1; room > 0 {
		lines = append(append(lines, rule(palette.Bold.Render("Changes"), "", f.width)), f.changes(room)...)
	}
	return lines
}

func (f *fleet) title() string {
	title := palette.Bold.Render("Workloads") + fmt.Sprintf(" %d", len(f.rows))
	if len(f.rows) != f.total {
		title += fmt.Sprintf(" of %d", f.total)
	}
	if f.problemsOnly {
		title += palette.Cyan.Render(" problems only")
	}
	if filter := f.filter.Value(); filter != "" {
		title += palette.Cyan.Render(" /" + text.Line(filter))
	}
	return title
}

func (f *fleet) scrollNote() string {
	if len(f.rows) <= f.tableHeight() {
		return ""
	}
	return fmt.Sprintf("%d-%d", f.offset+1, f.offset+f.tableHeight())
}

func (f *fleet) whyEmpty() string {
	switch {
	case !hasAnswer(f.frame):
		return "Reading…"
	case f.total == 0 && len(withStatus(f.frame, history.StatusLost)) > 0:
		return "Nothing could be read."
	case f.total == 0:
		return "No workloads here. Press n for another namespace."
	case f.filter.Value() != "":
		return "Nothing matches. Press esc to clear the filter."
	}
	return "No problems found. Press p to see every workload."
}

// preview says in words what is the matter with the selected workload.
func (f *fleet) preview() []string {
	row := f.selected()
	if row == nil {
		return nil
	}
	r, note := row.Report, ""
	if len(r.Intents) > 0 {
		note = clip(render.ShortIntents(r.Intents), f.width/2)
	}
	sentence := r.Summary
	if r.HasProblem() {
		sentence = r.Findings[0].Message
	} else if row.Fall != nil {
		sentence = render.Style{Now: f.frame.Time}.RecentChange(row.Fall) + " " + sentence
	}
	lines := strings.Split(" "+strings.ReplaceAll(wrap(text.Line(sentence), f.width-2), "\n", "\n "), "\n")
	if len(lines) >= previewHeight {
		last := previewHeight - 2
		lines[last] = clip(lines[last]+lines[last+1], f.width)
	}
	return append([]string{rule(palette.Bold.Render(text.Line(row.String())), note, f.width)}, lines...)
}

// changes lists the latest, newest first.
func (f *fleet) changes(room int) []string {
	words := strings.Fields(strings.ToLower(f.filter.Value()))
	shown := map[history.Key]bool{}
	if len(words) > 0 || f.problemsOnly {
		for _, row := range f.rows {
			shown[row.Key] = true
		}
	}
	var lines []string
	for _, e := range slices.Backward(f.frame.Recent) {
		passes := (len(words) == 0 && !f.problemsOnly || shown[e.Key()]) && cmp.Or(f.namespace, e.Namespace) == e.Namespace
		if len(lines) < room && (passes || e.Type == history.TypeGap) {
			lines = append(lines, changeLine(e, f.shape.label(e.Key(), f.width), f.zone))
		}
	}
	if len(lines) == 0 {
		return []string{palette.Faint.Render(" None yet.")}
	}
	return lines
}

// changeLine takes an escaped label, which may be empty.
func changeLine(e *history.Entry, label string, zone *time.Location) string {
	sign, color := "◆", palette.Magenta
	switch {
	case e.IsWrite() && e.Type != history.TypeIntent:
		sign, color = arrow(e), palette.Plain
	case e.Type == history.TypeGap:
		sign, color = "╱", palette.Yellow
	case e.Type == history.TypeFinding && e.Action == history.ActionCleared:
		sign, color = "✓", palette.Green
	case e.Type == history.TypeFinding:
		sign, color = badge(e.Finding.Severity)
	}
	what := e.Describe()
	if e.Type == history.TypeFinding && e.Action != history.ActionCleared {
		what = color.Render(text.Line(string(e.Finding.Code))) + " " + text.Line(e.Finding.Message)
	}
	if e.Source != "" && e.Source != history.SourceAuditLog {
		what += palette.Faint.Render(" (before the watch)")
	}
	return " " + palette.Faint.Render(e.Time.In(zone).Format(time.TimeOnly)) + " " + label + color.Render(sign) + " " + what
}

func arrow(e *history.Entry) string {
	switch {
	case e.Type == history.TypeCreated:
		return "+"
	case e.Type == history.TypeDeleted:
		return "×"
	case e.Possible:
		return "○"
	case e.From == nil || e.To == nil:
		return "●"
	case *e.To > *e.From:
		return "▲"
	}
	return "▼"
}

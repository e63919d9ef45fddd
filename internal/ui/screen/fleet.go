package screen

import (
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// fleet is the table of workloads, with a preview of the selected one and the
// latest changes beneath it.
type fleet struct {
	size
	keys  *keyMap
	zone  *time.Location
	frame *Frame
	names *places

	filter textinput.Model
	// namespace is empty for all namespaces.
	namespace    string
	problemsOnly bool

	// rows are those of the frame that pass all the filters.
	rows []*Row
	// counts and shape cover all the rows of the namespace, whatever the other filters.
	counts fleetCounts
	shape  tableShape

	// chosen is the selected workload, and cursor its present place in rows.
	chosen history.Key
	cursor int
	// offset is the number of rows that are scrolled out of view.
	offset int
}

// fleetCounts counts workloads, and those whose worst finding is an Error or a Warning.
type fleetCounts struct {
	total, errors, warnings int
}

func (c *fleetCounts) add(row *Row) {
	c.total++
	switch row.Severity() {
	case inspect.SeverityError:
		c.errors++
	case inspect.SeverityWarning:
		c.warnings++
	default:
	}
}

func newFleet(keys *keyMap, names *places, zone *time.Location) *fleet {
	return &fleet{keys: keys, names: names, zone: zone, frame: &Frame{}, filter: newInput(" /")}
}

func (f *fleet) isTyping() bool { return f.filter.Focused() }

// selected returns the selected row, or nil if there are no rows.
func (f *fleet) selected() *Row {
	if len(f.rows) == 0 {
		return nil
	}
	return f.rows[f.cursor]
}

// show takes a new frame.
func (f *fleet) show(frame *Frame) {
	// Until a cluster has been read whole, a worse workload may yet come. A selection
	// that is at the top therefore stays at the top, and does not follow its workload.
	if !anyClusterHasAnswered(f.frame) && f.cursor == 0 {
		f.chosen = history.Key{}
	}
	f.frame = frame
	f.applyFilters()
}

// showOnlyNamespace shows only one namespace, or all if it is empty.
func (f *fleet) showOnlyNamespace(namespace string) {
	f.namespace = namespace
	f.cursor = 0
	f.applyFilters()
}

// filterWords returns the words of the filter, in lower case.
func (f *fleet) filterWords() []string {
	return strings.Fields(strings.ToLower(f.filter.Value()))
}

// applyFilters works out the rows, the counts and the table's shape, and finds the selected workload again.
func (f *fleet) applyFilters() {
	f.rows = f.rows[:0]
	f.counts = fleetCounts{}
	f.shape = tableShape{}
	words := f.filterWords()
	for _, row := range f.frame.Rows {
		if !isInNamespace(row.Namespace, f.namespace) {
			continue
		}
		f.counts.add(row)
		f.shape.measure(row)
		passesProblemFilter := !f.problemsOnly || row.Report.HasProblem() || row.IsUnknown()
		if passesProblemFilter && rowHasWords(row, words) {
			f.rows = append(f.rows, row)
		}
	}

	cursor := slices.IndexFunc(f.rows, func(row *Row) bool { return row.Key == f.chosen })
	if cursor < 0 {
		cursor = f.cursor
	}
	f.selectAt(cursor)
}

// rowHasWords reports whether every lower-case word is somewhere in a row's names, writer, intents or findings.
func rowHasWords(row *Row, words []string) bool {
	if len(words) == 0 {
		return true
	}
	report := row.Report
	parts := []string{row.Context, row.Namespace, row.Kind + "/" + row.Name, report.LastWriter.Name, report.LastWriter.Manager}
	for i := range report.Intents {
		parts = append(parts, report.Intents[i].Name)
	}
	for _, finding := range report.Findings {
		parts = append(parts, string(finding.Code))
	}
	searched := strings.ToLower(strings.Join(parts, " "))
	for _, word := range words {
		if !strings.Contains(searched, word) {
			return false
		}
	}
	return true
}

// selectAt selects the row at an index, or the nearest one.
func (f *fleet) selectAt(index int) {
	f.cursor = clamp(index, 0, len(f.rows)-1)
	if row := f.selected(); row != nil {
		f.chosen = row.Key
	}
}

// update handles a key, or pasted text. The up and down arrows move the selection even while the filter is being typed.
func (f *fleet) update(msg tea.Msg) {
	// Any other message gives a press that matches no key.
	press, _ := msg.(tea.KeyPressMsg)
	isEscape := press.Code == tea.KeyEscape
	isArrow := press.Code == tea.KeyUp || press.Code == tea.KeyDown
	hasFilter := f.isTyping() || f.filter.Value() != ""
	switch {
	case isEscape && hasFilter:
		f.clearFilter()
	case f.isTyping() && press.Code == tea.KeyEnter:
		f.filter.Blur()
	case f.isTyping() && !isArrow:
		f.typeIntoFilter(msg)
	case key.Matches(press, f.keys.filter):
		f.filter.Focus()
	case key.Matches(press, f.keys.problems), isEscape && f.problemsOnly:
		f.problemsOnly = !f.problemsOnly
		f.applyFilters()
	default:
		f.selectAt(f.cursor + f.keys.movement(press, f.tableHeight()))
	}
}

func (f *fleet) clearFilter() {
	f.filter.Reset()
	f.filter.Blur()
	f.applyFilters()
}

// typeIntoFilter edits the filter. If that changes it, the first row that matches is selected.
func (f *fleet) typeIntoFilter(msg tea.Msg) {
	if hasChanged := typeInto(&f.filter, msg); hasChanged {
		f.cursor = 0
		f.chosen = history.Key{}
		f.applyFilters()
	}
}

// resize sets the room for the pane, and scrolls the selection into view.
func (f *fleet) resize(room size) {
	f.size = room
	height := f.tableHeight()
	offsetShowingCursor := clamp(f.offset, f.cursor-height+1, f.cursor)
	lastOffset := len(f.rows) - height
	f.offset = clamp(offsetShowingCursor, 0, lastOffset)
}

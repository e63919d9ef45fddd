package screen

import (
	"slices"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// fleet is the table of workloads, with a preview of the selected one and the
// latest changes beneath it.
type fleet struct {
	size
	list[history.Key, Row]
	zone  *time.Location
	frame *Frame
	names *places

	// namespace is empty for all namespaces.
	namespace    string
	problemsOnly bool
	// treated is the selected row as it was when the user wrote to it, or nil.
	treated *Row

	// counts and shape cover all the rows of the namespace, whatever the other filters.
	counts fleetCounts
	shape  tableShape
}

// fleetCounts counts workloads, those that have dropped, and those whose worst finding is an Error or a Warning.
type fleetCounts struct {
	total, drops, errors, warnings int
}

func (c *fleetCounts) add(row *Row) {
	c.total++
	if row.hasDropped() {
		c.drops++
	}
	switch row.Severity() {
	case inspect.SeverityError:
		c.errors++
	case inspect.SeverityWarning:
		c.warnings++
	default:
	}
}

func newFleet(keys *keyMap, names *places, zone *time.Location) *fleet {
	return &fleet{list: newList(keys, keyOfRow), names: names, zone: zone, frame: &Frame{}}
}

func keyOfRow(row *Row) history.Key { return row.Key }

// show takes a new frame.
func (f *fleet) show(frame *Frame) {
	// Until a cluster has been read whole, a worse workload may yet come. A selection
	// that is at the top therefore stays at the top, and does not follow its workload.
	if !anyClusterHasAnswered(f.frame) && f.cursor == 0 {
		f.forgetSelection()
	}
	f.frame = frame
	f.letGoOfRepaired()
	f.applyFilters()
}

// noteWrite notes that the user writes to a workload, if that is the selected one.
func (f *fleet) noteWrite(workload history.Key) {
	if row := f.selected(); row != nil && row.Key == workload {
		f.treated = row
	}
}

// letGoOfRepaired keeps the cursor in its place once the user's write has made the selected row
// better. That row moves down the list, and to follow it would scroll the other problems out of sight.
func (f *fleet) letGoOfRepaired() {
	if f.treated == nil || f.treated.Key != f.chosen {
		f.treated = nil
		return
	}
	rankBefore := render.Rank(f.treated.Report)
	isRepaired := func(row *Row) bool { return row.Key == f.treated.Key && render.Rank(row.Report) > rankBefore }
	if slices.ContainsFunc(f.frame.Rows, isRepaired) {
		f.chosen = history.Key{}
		f.treated = nil
	}
}

// applyFilters works out the rows, the counts and the table's shape.
func (f *fleet) applyFilters() {
	rows := f.rows[:0]
	f.counts = fleetCounts{}
	f.shape = tableShape{}
	words := f.filterWords()
	for _, row := range f.frame.Rows {
		if !isInNamespace(row.Namespace, f.namespace) {
			continue
		}
		f.counts.add(row)
		f.shape.measure(row)
		passesProblemFilter := !f.problemsOnly || row.needsAttention()
		if passesProblemFilter && rowHasWords(row, words) {
			rows = append(rows, row)
		}
	}
	f.setRows(rows)
}

// rowHasWords reports whether every lower-case word is somewhere in a row's names, writers, intents or findings.
func rowHasWords(row *Row, words []string) bool {
	if len(words) == 0 {
		return true
	}
	report := row.Report
	texts := append(namesOf(row.Key), report.LastWriter.Name, report.LastWriter.Manager)
	if drop := report.Drop; drop != nil {
		texts = append(texts, describeDrop(drop), drop.Writer.Name, drop.Writer.Manager)
	}
	for i := range report.Intents {
		texts = append(texts, report.Intents[i].Name)
	}
	for _, finding := range report.Findings {
		texts = append(texts, string(finding.Code))
	}
	return haveAllWords(texts, words)
}

// namesOf returns the names by which a filter finds a workload.
func namesOf(workload history.Key) []string {
	return []string{workload.Context, workload.Namespace, workload.Kind + "/" + workload.Name}
}

// update handles a key, or pasted text.
func (f *fleet) update(msg tea.Msg) {
	press, _ := msg.(tea.KeyPressMsg)
	escapesProblems := press.Code == tea.KeyEscape && f.problemsOnly && !f.hasFilter()
	togglesProblems := key.Matches(press, f.keys.problems) && !f.isTyping()
	if escapesProblems || togglesProblems {
		f.problemsOnly = !f.problemsOnly
		f.applyFilters()
		return
	}
	if needsNewRows := f.handle(msg, f.tableHeight()); needsNewRows {
		f.applyFilters()
	}
}

// resize sets the room for the pane, and scrolls the selection into view.
func (f *fleet) resize(room size) {
	f.size = room
	f.scrollToSelection(f.tableHeight())
}

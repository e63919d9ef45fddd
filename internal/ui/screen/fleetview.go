package screen

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// The heights of the parts of the fleet pane, in lines.
const (
	// tableTitleHeight is the table's rule and its headings.
	tableTitleHeight = 2
	// previewHeight is a rule and the text beneath it.
	previewHeight      = ruleHeight + previewTextHeight
	previewTextHeight  = 3
	previewPlotHeight  = 6
	previewLaneCount   = 3
	previewChartHeight = previewPlotHeight + chartRulerHeight + previewLaneCount
)

// tableHeight returns how many rows the table has room for. A tall pane keeps room for the preview and the
// changes, and a short table leaves its room to them.
func (f *fleet) tableHeight() int {
	const tallPane, shortestChanges = 18, 4
	room := f.height - tableTitleHeight
	if f.height >= tallPane {
		changesHeight := max(f.height/5, shortestChanges)
		room -= previewHeight + changesHeight
	}
	return clamp(f.counts.total, 1, room)
}

// view draws the table, and beneath it as many as fit of the preview, its chart and the changes.
func (f *fleet) view() []string {
	const changesBeneathChart = 6
	lines := f.table()
	if f.height-len(lines) >= previewHeight {
		lines = append(lines, fitHeight(f.preview(), previewHeight)...)
	}
	hasRoomForChart := f.height-len(lines) >= previewChartHeight+changesBeneathChart
	if hasRoomForChart && f.selected() != nil && !isDump(f.frame) {
		chart := historyChart{
			frame: f.frame, row: f.selected(), zone: f.zone,
			width: f.width, plotHeight: previewPlotHeight, mostLanes: previewLaneCount,
		}
		lines = append(lines, fitHeight(chart.draw(), previewChartHeight)...)
	}
	if room := f.height - len(lines) - ruleHeight; room > 0 {
		lines = append(lines, rule(palette.Bold.Render("Changes"), "", f.width))
		lines = append(lines, f.changes(room)...)
	}
	return lines
}

// table draws the title, the headings and the rows that are in view.
func (f *fleet) table() []string {
	height := f.tableHeight()
	columns := f.shape.columns(f.names, f.width)
	var otherFilter string
	if f.problemsOnly {
		otherFilter = "problems only"
	}
	lines := []string{f.titleRule("Workloads", otherFilter, f.counts.total, height, f.width), headings(columns, gutter)}
	if len(f.rows) == 0 {
		lines = append(lines, spaces(gutter)+f.whyEmpty())
	}
	isLost := lostContexts(f.frame)
	end := min(f.offset+height, len(f.rows))
	for i := f.offset; i < end; i++ {
		line := tableLine{row: f.rows[i], isSelected: i == f.cursor, isStale: isLost.Has(f.rows[i].Context)}
		lines = append(lines, line.draw(columns, f.width))
	}
	return fitHeight(lines, tableTitleHeight+height)
}

// whyEmpty says why the table has no rows.
func (f *fleet) whyEmpty() string {
	hasLostCluster := len(withStatus(f.frame, history.StatusLost)) > 0
	switch {
	case !anyClusterHasAnswered(f.frame):
		return "Reading…"
	case f.counts.total == 0 && hasLostCluster:
		return "Nothing could be read."
	case f.counts.total == 0:
		return "No workloads here. Press n for another namespace."
	case f.filter.Value() != "":
		return "Nothing matches. Press esc to clear the filter."
	}
	return "No problems found. Press p to see every workload."
}

// preview says in words what is the matter with the selected workload, under a rule with its name and intents.
func (f *fleet) preview() []string {
	row := f.selected()
	if row == nil {
		return nil
	}
	var intents string
	if len(row.Report.Intents) > 0 {
		intents = clip(render.ShortIntents(row.Report.Intents), f.width*2/5)
	}
	title := rule(f.names.title(row.Key, roomInRule(intents, f.width)), intents, f.width)
	var lines []string
	for _, sentence := range previewSentences(row) {
		lines = append(lines, proseLines(text.Line(sentence), f.width)...)
	}
	return append([]string{title}, clipHeight(lines, previewTextHeight, f.width)...)
}

// previewSentences returns a workload's drop and its worst other problem, or else its summary. They are not escaped.
func previewSentences(row *Row) []string {
	var sentences []string
	if i := slices.IndexFunc(row.Report.Findings, render.IsDropFinding); i >= 0 {
		sentences = append(sentences, row.Report.Findings[i].Message)
	}
	if others := row.otherFindings(); len(others) > 0 && others[0].Severity != inspect.SeverityInfo {
		sentences = append(sentences, others[0].Message)
	}
	if sentences == nil {
		return []string{row.Report.Summary}
	}
	return sentences
}

// changes lists the latest changes of the workloads that pass the filters, newest first. Gaps are always listed.
func (f *fleet) changes(room int) []string {
	passesFilters := f.changeFilter()
	label := f.names.labelColumns(f.width)
	var lines []string
	for _, change := range slices.Backward(f.frame.Recent) {
		if len(lines) == room {
			break
		}
		if change.Type == history.TypeGap || passesFilters(change) {
			lines = append(lines, changeLine(change, cellsOf(change.Key(), label), f.zone))
		}
	}
	if len(lines) == 0 {
		return []string{palette.Faint.Render(" None yet.")}
	}
	return lines
}

// changeFilter returns a test of whether a change passes the filters. With no filter but the
// namespace, the changes of workloads that have gone pass too.
func (f *fleet) changeFilter() func(*history.Entry) bool {
	if len(f.filterWords()) == 0 && !f.problemsOnly {
		return func(change *history.Entry) bool { return isInNamespace(change.Namespace, f.namespace) }
	}
	hasRow := map[history.Key]bool{}
	for _, row := range f.rows {
		hasRow[row.Key] = true
	}
	return func(change *history.Entry) bool { return hasRow[change.Key()] }
}

package screen

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// list is the rows of a pane, with the filter that narrows them and the selection. K identifies a row of type R.
type list[K comparable, R any] struct {
	keys   *keyMap
	keyOf  func(*R) K
	filter textinput.Model
	// rows are those that pass the filters.
	rows []*R

	// chosen is the selected row, and cursor its present place in rows.
	chosen K
	cursor int
	// offset is the number of rows that are scrolled out of view.
	offset int
}

func newList[K comparable, R any](keys *keyMap, keyOf func(*R) K) list[K, R] {
	return list[K, R]{keys: keys, keyOf: keyOf, filter: newInput(" /")}
}

func (l *list[K, R]) isTyping() bool { return l.filter.Focused() }

func (l *list[K, R]) hasFilter() bool { return l.isTyping() || l.filter.Value() != "" }

// filterWords returns the words of the filter, in lower case.
func (l *list[K, R]) filterWords() []string {
	return strings.Fields(strings.ToLower(l.filter.Value()))
}

// haveAllWords reports whether every lower-case word is somewhere in some texts.
func haveAllWords(texts, words []string) bool {
	searched := strings.ToLower(strings.Join(texts, " "))
	for _, word := range words {
		if !strings.Contains(searched, word) {
			return false
		}
	}
	return true
}

// selected returns the selected row, or nil if there are no rows.
func (l *list[K, R]) selected() *R {
	if len(l.rows) == 0 {
		return nil
	}
	return l.rows[l.cursor]
}

// setRows replaces the rows, and finds the selected one again. If that is gone, the row in its place is selected.
func (l *list[K, R]) setRows(rows []*R) {
	l.rows = rows
	cursor := slices.IndexFunc(rows, func(row *R) bool { return l.keyOf(row) == l.chosen })
	if cursor < 0 {
		cursor = l.cursor
	}
	l.selectAt(cursor)
}

// selectAt selects the row at an index, or the nearest one.
func (l *list[K, R]) selectAt(index int) {
	l.cursor = clamp(index, 0, len(l.rows)-1)
	if row := l.selected(); row != nil {
		l.chosen = l.keyOf(row)
	}
}

// forgetSelection makes the next setRows select the first row.
func (l *list[K, R]) forgetSelection() {
	var none K
	l.chosen = none
	l.cursor = 0
}

// handle takes a key or pasted text, given the rows in a page, and reports whether the filter may have
// changed. The up and down arrows move the selection even while the filter is being typed.
func (l *list[K, R]) handle(msg tea.Msg, page int) (needsNewRows bool) {
	// Any other message gives a press that matches no key.
	press, _ := msg.(tea.KeyPressMsg)
	isArrow := press.Code == tea.KeyUp || press.Code == tea.KeyDown
	switch {
	case press.Code == tea.KeyEscape && l.hasFilter():
		l.filter.Reset()
		l.filter.Blur()
		return true
	case l.isTyping() && press.Code == tea.KeyEnter:
		l.filter.Blur()
	case l.isTyping() && !isArrow:
		if hasChanged := typeInto(&l.filter, msg); hasChanged {
			l.forgetSelection()
			return true
		}
	case key.Matches(press, l.keys.filter):
		l.filter.Focus()
	default:
		l.selectAt(l.cursor + l.keys.movement(press, page))
	}
	return false
}

// scrollToSelection scrolls as little as brings the selection into a page of some rows.
func (l *list[K, R]) scrollToSelection(page int) {
	offsetShowingCursor := clamp(l.offset, l.cursor-page+1, l.cursor)
	l.offset = clamp(offsetShowingCursor, 0, len(l.rows)-page)
}

// titleRule returns a rule that counts the rows out of a total, names the filters, and says which
// rows are in the page unless all are, as in "Workloads 50 of 70 problems only /hpa ── 21-40".
func (l *list[K, R]) titleRule(name, otherFilter string, total, page, width int) string {
	title := palette.Bold.Render(name) + fmt.Sprintf(" %d", len(l.rows))
	if len(l.rows) != total {
		title += fmt.Sprintf(" of %d", total)
	}
	if otherFilter != "" {
		title += palette.Cyan.Render(" " + otherFilter)
	}
	if filter := l.filter.Value(); filter != "" {
		title += palette.Cyan.Render(" /" + text.Line(filter))
	}
	var inView string
	if len(l.rows) > page {
		inView = fmt.Sprintf("%d-%d", l.offset+1, l.offset+page)
	}
	return rule(title, inView, width)
}

package screen

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// The smallest screen that anything is drawn on.
const (
	smallestWidth  = 40
	smallestHeight = 10
)

func (m *model) isTooSmall() bool { return m.width < smallestWidth || m.height < smallestHeight }

// bodySize returns the room that the header, the banners and the footer leave for a pane.
func (m *model) bodySize() size {
	const headerAndFooter = 2
	return size{width: m.width, height: m.height - headerAndFooter - len(m.banners())}
}

func (m *model) View() tea.View {
	view := tea.NewView(strings.Join(m.lines(), "\n"))
	view.AltScreen = true
	return view
}

// lines returns the whole screen: exactly as many lines as it is high, and none wider than it is.
func (m *model) lines() []string {
	var lines []string
	if m.isTooSmall() {
		lines = []string{"Too small:", fmt.Sprintf("needs %dx%d.", smallestWidth, smallestHeight), "q quits."}
	} else {
		lines = slices.Concat([]string{m.header()}, m.banners(), m.bodyLines(), []string{m.footer()})
	}
	lines = fitHeight(lines, m.height)
	for i := range lines {
		lines[i] = clip(lines[i], m.width)
	}
	return lines
}

// bodyLines returns the open pane, with any dialog over it.
func (m *model) bodyLines() []string {
	room := m.bodySize()
	var lines []string
	if m.workload != nil {
		lines = m.workload.view(room)
	} else {
		lines = m.fleet.view()
	}
	lines = fitHeight(lines, room.height)
	if m.dialog != nil {
		return overlay(lines, m.dialog.view(room), room)
	}
	return lines
}

// footer shows the keys of whatever has the keyboard, and the filter while it is being typed.
func (m *model) footer() string {
	if m.dialog != nil {
		return hintLine(m.dialog.hints(), m.width)
	}
	if m.fleet.isTyping() {
		hints := []key.Binding{hint("enter", "keep"), hint("esc", "clear")}
		return spread(m.fleet.filter.View(), hintLine(hints, m.width), m.width)
	}
	const helpWidth = 9
	paneHints := hintLine(m.paneHints(), m.width-helpWidth)
	helpHint := hintLine(hintsOf(m.keys.help), helpWidth)
	return spread(paneHints, helpHint, m.width)
}

// paneHints returns the keys of the open pane. The last are the first to go on a narrow screen.
func (m *model) paneHints() []key.Binding {
	keys := m.keys
	actions := hintsOf(keys.heal, keys.set, keys.unset)
	if m.workload != nil {
		scrollAndZoom := []key.Binding{hint("↑↓", "scroll"), hint("z Z", "zoom")}
		return slices.Concat(hintsOf(keys.back), keys.replayHints(), scrollAndZoom, actions, hintsOf(keys.quit))
	}
	filters := hintsOf(keys.filter, keys.problems)
	return slices.Concat(hintsOf(keys.open), keys.replayHints(), filters, actions, hintsOf(keys.namespace, keys.quit))
}

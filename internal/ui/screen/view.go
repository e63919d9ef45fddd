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
	switch {
	case m.workload != nil:
		lines = m.workload.view(room)
	case m.overrides != nil:
		lines = m.overrides.view()
	default:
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
	if filter := m.openFilter(); filter.Focused() {
		hints := []key.Binding{hint("enter", "keep"), hint("esc", "clear")}
		return spread(filter.View(), hintLine(hints, m.width), m.width)
	}
	const helpWidth = 9
	paneHints := hintLine(m.paneHints(), m.width-helpWidth)
	helpHint := hintLine(hintsOf(m.keys.help), helpWidth)
	return spread(paneHints, helpHint, m.width)
}

// paneHints returns the keys of the open pane. The last are the first to go on a narrow screen.
func (m *model) paneHints() []key.Binding {
	keys := m.keys
	switch {
	case m.workload != nil:
		scrollAndZoom := []key.Binding{hint("↑↓", "scroll"), hint("z Z", "zoom")}
		actions := hintsOf(keys.undo, keys.heal, keys.set, keys.unset)
		return slices.Concat(hintsOf(keys.back), keys.replayHints(), scrollAndZoom, actions, hintsOf(keys.intents, keys.quit))
	case m.overrides != nil:
		end := keys.unset
		end.SetHelp("u", "end this intent")
		others := hintsOf(keys.open, keys.filter, keys.namespace, keys.quit)
		return slices.Concat(hintsOf(keys.back), []key.Binding{end}, keys.replayHints(), others)
	}
	first := hintsOf(keys.open, keys.undo, keys.intents)
	others := hintsOf(keys.filter, keys.problems, keys.heal, keys.set, keys.unset, keys.namespace, keys.quit)
	return slices.Concat(first, keys.replayHints(), others)
}

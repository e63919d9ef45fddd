package screen

import (
	"strings"

	"charm.land/bubbles/v2/help"
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// hint returns a key to show at the foot of the screen. It only labels; some other binding acts.
func hint(shown, description string) key.Binding { return bind(shown, description, shown) }

// hintsOf returns bindings as hints, each shown by its first key and its first word only.
func hintsOf(bindings ...key.Binding) []key.Binding {
	for i, binding := range bindings {
		firstKey, _, _ := strings.Cut(binding.Help().Key, " ")
		firstWord, _, _ := strings.Cut(binding.Help().Desc, " ")
		bindings[i].SetHelp(firstKey, firstWord)
	}
	return bindings
}

// replayHints returns the hints for a replay's keys, or none if no replay is shown.
func (k *keyMap) replayHints() []key.Binding {
	if !k.pause.Enabled() {
		return nil
	}
	return []key.Binding{hint("space", "pause"), hint(", .", "step"), hint("[ ]", "seek"), hint("- +", "speed")}
}

// newHelp returns the model that draws both the hints and the full help.
func newHelp() help.Model {
	const keyWidth = 10
	keyStyle := palette.Cyan.Bold(true)
	return help.Model{
		ShortSeparator: "  ",
		Styles:         help.Styles{ShortKey: keyStyle, FullKey: keyStyle.Inline(false).Width(keyWidth)},
	}
}

// hintLine shows as many hints as fit whole.
func hintLine(hints []key.Binding, width int) string {
	const margins = 2
	view := newHelp()
	view.SetWidth(width - margins)
	return " " + view.ShortHelpView(hints) + " "
}

// helpDialog lists every key. Any key that does not scroll it closes it.
type helpDialog struct {
	keys   *keyMap
	offset int
}

func (h *helpDialog) update(msg tea.Msg, room size) (dialog, tea.Cmd) {
	press, isKey := msg.(tea.KeyPressMsg)
	if !isKey {
		return h, nil
	}
	lines := h.keys.movement(press, insideBox(room).height)
	if lines == 0 {
		return nil, nil
	}
	h.offset = h.view(room).scrolledBy(lines, room)
	return h, nil
}

func (h *helpDialog) view(size) box {
	return box{title: "Keys", body: h.keys.helpLines(), offset: h.offset}
}

func (*helpDialog) hints() []key.Binding {
	return []key.Binding{hint("esc", "close"), hint("↑↓", "scroll")}
}

// helpLines lays the groups of keys out in two columns, above a legend of the signs.
func (k *keyMap) helpLines() []string {
	const columnWidth = 34
	left := helpGroup("Move", k.up, k.down, k.pageUp, k.pageDown, k.top, k.bottom, k.open, k.back) +
		helpGroup("General", k.help, k.redraw, k.quit, k.interrupt)
	right := helpGroup("Show", k.filter, k.namespace, k.problems, k.intents, hint("z Z", "zoom in, out")) +
		helpGroup("Act, after a dry run", k.undo, k.heal, k.set, k.unset) +
		helpGroup("Replay", k.pause, k.step, k.stepBack, k.seek, k.seekBack, k.toStart, k.toEnd, k.faster, k.slower)
	left = lipgloss.PlaceHorizontal(columnWidth, lipgloss.Left, left)
	lines := strings.Split(lipgloss.JoinHorizontal(lipgloss.Top, left, right), "\n")
	// The columns end in blank lines, and the legend starts on the last.
	lines[len(lines)-1] = "Rows:    ✗ error  ! warning  ? unknown  ▼ a drop  ◆ an override"
	return append(lines, "Changes: ▲▼● a count  ○ maybe  ↕ bounds  ◆◇ an intent  ╱ not seen")
}

// helpGroup returns a title over the bindings that are enabled, or nothing if none is.
func helpGroup(title string, bindings ...key.Binding) string {
	keys := newHelp().FullHelpView([][]key.Binding{bindings})
	if keys == "" {
		return ""
	}
	return palette.Bold.Render(title) + "\n" + keys + "\n\n"
}

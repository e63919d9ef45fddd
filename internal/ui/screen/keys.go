package screen

import (
	"strings"

	"charm.land/bubbles/v2/help"
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// keyMap is every binding. Help is made from it, and leaves out the disabled.
type keyMap struct {
	up, down, pageUp, pageDown, top, bottom, open, back key.Binding
	filter, namespace, problems, zoomIn, zoomOut        key.Binding
	heal, set, unset                                    key.Binding
	pause, step, stepBack, seek, seekBack               key.Binding
	toStart, toEnd, faster, slower                      key.Binding
	help, redraw, quit, interrupt                       key.Binding
}

func bind(shown, description string, keys ...string) key.Binding {
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(shown, description))
}

func newKeyMap(canAct, isReplay bool) *keyMap {
	k := &keyMap{
		up: bind("↑ k", "up", "up", "k"), down: bind("↓ j", "down", "down", "j"),
		pageUp:   bind("pgup ^b", "a page up", "pgup", "ctrl+b", "ctrl+u"),
		pageDown: bind("pgdn ^f", "a page down", "pgdown", "ctrl+f", "ctrl+d"),
		top:      bind("home g", "top", "home", "g"), bottom: bind("end G", "bottom", "end", "G"),
		open: bind("enter → l", "open", "enter", "right", "l"), back: bind("esc ← h", "back", "esc", "left", "h"),

		filter: bind("/", "filter", "/"), namespace: bind("n", "namespace", "n"), problems: bind("p", "problems", "p"),
		zoomIn: bind("z", "zoom in", "z"), zoomOut: bind("Z", "zoom out", "Z"),

		heal: bind("H", "heal", "H"), set: bind("s", "set intent", "s"), unset: bind("u", "unset", "u"),

		pause: bind("space", "pause", "space"), step: bind(".", "next change", "."), stepBack: bind(",", "previous change", ","),
		seek: bind("]", "seek ahead", "]"), seekBack: bind("[", "seek back", "["),
		toStart: bind("0", "start", "0"), toEnd: bind("$", "end", "$"),
		faster: bind("+", "faster", "+", "="), slower: bind("-", "slower", "-"),

		help: bind("?", "help", "?"), redraw: bind("^l", "redraw", "ctrl+l"), quit: bind("q", "quit", "q"),
		interrupt: bind("^c", "quit at any time", "ctrl+c"),
	}
	for _, b := range []*key.Binding{&k.heal, &k.set, &k.unset} {
		b.SetEnabled(canAct)
	}
	for _, b := range []*key.Binding{&k.pause, &k.step, &k.stepBack, &k.seek, &k.seekBack, &k.toStart, &k.toEnd, &k.faster, &k.slower} {
		b.SetEnabled(isReplay)
	}
	return k
}

// movement returns how many lines a key moves by; 0 for any other key.
func (k *keyMap) movement(msg tea.KeyPressMsg, page int) int {
	const far = 1 << 30
	for binding, lines := range map[*key.Binding]int{&k.up: -1, &k.down: 1, &k.pageUp: -page, &k.pageDown: page, &k.top: -far, &k.bottom: far} {
		if key.Matches(msg, *binding) {
			return lines
		}
	}
	return 0
}

// hint is a key at the foot of the screen. It only labels; some other binding acts.
func hint(shown, description string) key.Binding { return bind(shown, description, shown) }

// hintsOf shows each binding by its first key.
func hintsOf(bindings ...key.Binding) []key.Binding {
	for i, b := range bindings {
		first, _, _ := strings.Cut(b.Help().Key, " ")
		bindings[i].SetHelp(first, b.Help().Desc)
	}
	return bindings
}

func (k *keyMap) replayHints() []key.Binding {
	if !k.pause.Enabled() {
		return nil
	}
	return []key.Binding{hint("space", "pause"), hint(", .", "step"), hint("[ ]", "seek"), hint("- +", "speed")}
}

func newHelp() help.Model {
	const keyWidth = 10
	keys := palette.Cyan.Bold(true)
	return help.Model{ShortSeparator: "  ", Styles: help.Styles{ShortKey: keys, FullKey: keys.Inline(false).Width(keyWidth)}}
}

// hintLine shows as many hints as fit whole.
func hintLine(hints []key.Binding, width int) string {
	view := newHelp()
	view.SetWidth(width - 2)
	return " " + view.ShortHelpView(hints) + " "
}

// helpLines lays the groups of keys out in two columns.
func (k *keyMap) helpLines() []string {
	const columnWidth = 34
	group := func(title string, bindings ...key.Binding) string {
		if keys := newHelp().FullHelpView([][]key.Binding{bindings}); keys != "" {
			return palette.Bold.Render(title) + "\n" + keys + "\n\n"
		}
		return ""
	}
	left := group("Move", k.up, k.down, k.pageUp, k.pageDown, k.top, k.bottom, k.open, k.back) +
		group("General", k.help, k.redraw, k.quit, k.interrupt)
	right := group("Show", k.filter, k.namespace, k.problems, k.zoomIn, k.zoomOut) +
		group("Act, after a dry run", k.heal, k.set, k.unset) +
		group("Replay", k.pause, k.step, k.stepBack, k.seek, k.seekBack, k.toStart, k.toEnd, k.faster, k.slower)
	lines := strings.Split(lipgloss.JoinHorizontal(lipgloss.Top, lipgloss.PlaceHorizontal(columnWidth, lipgloss.Left, left), right), "\n")
	lines[len(lines)-1] = "✗ error  ! warning  ? unknown  ▲▼● a write  ○ maybe  ◆ intent  ╱ not seen"
	return lines
}

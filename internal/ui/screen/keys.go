package screen

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// keyMap is every binding. Help is made from it, and leaves out the disabled.
type keyMap struct {
	up, down, pageUp, pageDown, top, bottom, open, back   key.Binding
	filter, namespace, problems, intents, zoomIn, zoomOut key.Binding
	undo, heal, set, unset                                key.Binding
	pause, step, stepBack, seek, seekBack                 key.Binding
	toStart, toEnd, faster, slower                        key.Binding
	help, redraw, quit, interrupt                         key.Binding
}

// bind returns a binding of some keys. shown is how the help writes those keys, beside the description.
func bind(shown, description string, keys ...string) key.Binding {
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(shown, description))
}

func newKeyMap() *keyMap {
	return &keyMap{
		up:       bind("↑ k", "up", "up", "k"),
		down:     bind("↓ j", "down", "down", "j"),
		pageUp:   bind("pgup ^b", "a page up", "pgup", "ctrl+b", "ctrl+u"),
		pageDown: bind("pgdn ^f", "a page down", "pgdown", "ctrl+f", "ctrl+d"),
		top:      bind("home g", "top", "home", "g"),
		bottom:   bind("end G", "bottom", "end", "G"),
		open:     bind("enter → l", "open", "enter", "right", "l"),
		back:     bind("esc ← h", "back", "esc", "left", "h"),

		filter:    bind("/", "filter", "/"),
		namespace: bind("n", "namespace", "n"),
		problems:  bind("p", "problems", "p"),
		intents:   bind("i", "intents in force", "i"),
		zoomIn:    bind("z", "zoom in", "z"),
		zoomOut:   bind("Z", "zoom out", "Z"),

		undo:  bind("U", "undo a drop or change", "U"),
		heal:  bind("H", "heal", "H"),
		set:   bind("s", "set an intent", "s"),
		unset: bind("u", "unset an intent", "u"),

		pause:    bind("space", "pause", "space"),
		step:     bind(".", "next change", "."),
		stepBack: bind(",", "previous change", ","),
		seek:     bind("]", "seek ahead", "]"),
		seekBack: bind("[", "seek back", "["),
		toStart:  bind("0", "start", "0"),
		toEnd:    bind("$", "end", "$"),
		faster:   bind("+", "faster", "+", "="),
		slower:   bind("-", "slower", "-"),

		help:      bind("?", "help", "?"),
		redraw:    bind("^l", "redraw", "ctrl+l"),
		quit:      bind("q", "quit", "q"),
		interrupt: bind("^c", "quit at any time", "ctrl+c"),
	}
}

func (k *keyMap) disableActions() {
	disableBindings(&k.undo, &k.heal, &k.set, &k.unset)
}

func (k *keyMap) disableReplay() {
	disableBindings(&k.pause, &k.step, &k.stepBack, &k.seek, &k.seekBack, &k.toStart, &k.toEnd, &k.faster, &k.slower)
}

func disableBindings(bindings ...*key.Binding) {
	for _, binding := range bindings {
		binding.SetEnabled(false)
	}
}

// movement returns how many lines a key moves down by, given the lines in a page. It is
// negative for a move up, and 0 for any other key.
func (k *keyMap) movement(msg tea.KeyPressMsg, page int) int {
	const allTheWay = 1 << 30
	switch {
	case key.Matches(msg, k.up):
		return -1
	case key.Matches(msg, k.down):
		return 1
	case key.Matches(msg, k.pageUp):
		return -page
	case key.Matches(msg, k.pageDown):
		return page
	case key.Matches(msg, k.top):
		return -allTheWay
	case key.Matches(msg, k.bottom):
		return allTheWay
	}
	return 0
}

package screen

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// dialog is a box over a pane. It has the keyboard while it is open.
type dialog interface {
	// update returns the dialog to show next, or nil to close.
	update(msg tea.Msg, room size) (dialog, tea.Cmd)
	view(room size) box
	hints() []hint
}

// box is a dialog's content, escaped. Only body scrolls.
type box struct {
	title            string
	head, body, foot []string
	offset           int
}

// inside is the room within a box's border.
func inside(room size) size {
	const widest = 88
	return size{min(room.width-6, widest), room.height - 2}
}

// lastOffset is how far the body can scroll.
func (b *box) lastOffset(room size) int {
	return max(len(b.head)+len(b.body)+len(b.foot)-inside(room).height, 0)
}

// overlay draws a box in the middle of some lines.
func overlay(lines []string, b box, room size) []string {
	width, last := inside(room).width, b.lastOffset(room)
	offset, note := clamp(b.offset, 0, last), ""
	if offset < last {
		note = " ↓ more "
	}
	body := exactly(b.body[min(offset, len(b.body)):], len(b.body)-last)
	title := " " + clip(b.title, width-2) + " "
	across := func(beside string) string { return strings.Repeat("─", width+1-ansi.StringWidth(beside)) }
	drawn := []string{cyan.on("╭─") + bold.on(title) + cyan.on(across(title)+"╮")}
	for _, line := range slices.Concat(b.head, body, b.foot) {
		drawn = append(drawn, cyan.on("│ ")+fit(line, width)+cyan.on(" │"))
	}
	drawn = append(drawn, cyan.on("╰"+across(note))+bold.on(note)+cyan.on("─╯"))

	top, left := max((len(lines)-len(drawn))/2, 0), (room.width-width-4)/2
	for y := range lines {
		behind := fit(ansi.Strip(lines[y]), room.width)
		if lines[y] = faint.on(behind); y >= top && y-top < len(drawn) {
			lines[y] = faint.on(fit(ansi.Truncate(behind, left-1, ""), left)) + drawn[y-top] + " " + faint.on(ansi.TruncateLeft(behind, left+width+5, ""))
		}
	}
	return lines
}

// notice is text to read. Any key that does not scroll it closes it.
type notice struct {
	keys   *keyMap
	title  string
	lines  func(width int) []string
	offset int
}

func (n *notice) update(msg tea.Msg, room size) (dialog, tea.Cmd) {
	if press, ok := msg.(tea.KeyPressMsg); ok {
		by := n.keys.movement(press, inside(room).height)
		if by == 0 {
			return nil, nil
		}
		n.offset = clamp(n.offset+by, 0, new(n.view(room)).lastOffset(room))
	}
	return n, nil
}

func (n *notice) view(room size) box {
	return box{title: n.title, body: n.lines(inside(room).width), offset: n.offset}
}

func (*notice) hints() []hint { return []hint{{"esc", "close"}, {"↑↓", "scroll"}} }

// newInput returns a line of input in the terminal's own colours. It needs no
// commands, so those that it returns can be dropped.
func newInput(prompt string) textinput.Model {
	const longest = 1024
	input := textinput.New()
	input.Prompt, input.CharLimit = prompt, longest
	input.SetStyles(textinput.Styles{})
	input.KeyMap.Paste.SetEnabled(false)
	return input
}

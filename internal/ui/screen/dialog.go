package screen

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// dialog is a box over a pane. It has the keyboard while it is open.
type dialog interface {
	// update returns the dialog to show next, or nil to close.
	update(msg tea.Msg, room size) (dialog, tea.Cmd)
	view(room size) box
	hints() []key.Binding
}

// box is a dialog's content, escaped. Only body scrolls.
type box struct {
	title            string
	head, body, foot []string
	offset           int
}

var boxStyle = lipgloss.NewStyle().Border(lipgloss.RoundedBorder()).BorderForeground(palette.Cyan.GetForeground()).Padding(0, 1).Margin(0, 1)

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
	offset := clamp(b.offset, 0, last)
	content := slices.Concat(b.head, exactly(b.body[min(offset, len(b.body)):], len(b.body)-last), b.foot)
	for i, line := range content {
		content[i] = fit(line, width)
	}
	drawn := strings.Split(boxStyle.Render(strings.Join(content, "\n")), "\n")
	boxWidth, bottom := width+boxStyle.GetHorizontalFrameSize(), len(drawn)-1
	drawn[0] = drawOver(drawn[0], 3, palette.Bold.Render(" "+clip(b.title, width-2)+" "))
	if note := " ↓ more "; offset < last {
		drawn[bottom] = drawOver(drawn[bottom], boxWidth-3-ansi.StringWidth(note), palette.Bold.Render(note))
	}
	top := max((len(lines)-len(drawn))/2, 0)
	for y := range lines {
		if lines[y] = palette.Faint.Render(clip(ansi.Strip(lines[y]), room.width)); y >= top && y-top <= bottom {
			lines[y] = drawOver(lines[y], (room.width-boxWidth)/2, drawn[y-top])
		}
	}
	return lines
}

// drawOver replaces part of a line. Lip Gloss's layers would triple the time for a key.
func drawOver(line string, x int, over string) string {
	return fit(ansi.Truncate(line, x, ""), x) + over + ansi.TruncateLeft(line, x+ansi.StringWidth(over), "")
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

func (*notice) hints() []key.Binding {
	return []key.Binding{hint("esc", "close"), hint("↑↓", "scroll")}
}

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

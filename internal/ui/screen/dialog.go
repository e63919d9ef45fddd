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

// confirmFunc returns the dialog that confirms a request, and the command that makes its dry run.
type confirmFunc func(request) (*confirmation, tea.Cmd)

// box is a dialog's content, escaped. Only body scrolls.
type box struct {
	title            string
	head, body, foot []string
	// command follows the body, and scrolls with it. Its lines take the screen's whole width, with no
	// border or anything else beside them, so that they can be selected and pasted.
	command []string
	// offset is how many lines of body are scrolled out of view. It may be out of range.
	offset int
}

var boxStyle = lipgloss.NewStyle().
	Border(lipgloss.RoundedBorder()).
	BorderForeground(palette.Cyan.GetForeground()).
	Padding(0, 1).
	Margin(0, 1)

// The cells that boxStyle adds around a box's content.
const (
	// boxSideWidth is the margin, the border and the padding, at the left or at the right.
	boxSideWidth = 3
	// boxBorderHeight is the top and the bottom border together.
	boxBorderHeight = 2
)

// insideBox returns the room for a box's content, given the room for the box.
func insideBox(room size) size {
	const widest = 88
	return size{width: min(room.width-2*boxSideWidth, widest), height: room.height - boxBorderHeight}
}

// titlePadding is the space on either side of a box's title.
const titlePadding = 2

// overflowOfTitle returns a title as lines of a width, if the border of a box that wide would cut it.
func overflowOfTitle(title string, width int) []string {
	if ansi.StringWidth(title) <= width-titlePadding {
		return nil
	}
	return linesOf(title, width)
}

// lastOffset returns how far the body can scroll, which is the number of lines that do not fit.
func (b box) lastOffset(room size) int {
	height := len(b.head) + len(b.body) + len(b.command) + len(b.foot)
	return max(height-insideBox(room).height, 0)
}

// scrolledBy returns the offset after scrolling by some lines, as far as the body goes.
func (b box) scrolledBy(lines int, room size) int {
	return clamp(b.offset+lines, 0, b.lastOffset(room))
}

// inView returns the lines of the body and of the command that are scrolled into view.
func (b box) inView(room size) (body, command []string) {
	all := slices.Concat(b.body, b.command)
	start := min(b.scrolledBy(0, room), len(all))
	end := max(start+len(all)-b.lastOffset(room), start)
	split := clamp(len(b.body), start, end)
	return all[start:split], all[split:end]
}

// boxLeft returns the column where a box starts, in the middle of some room.
func boxLeft(room size) int { return (room.width-insideBox(room).width)/2 - boxSideWidth }

// draw returns the lines of the box with its border. The top border has the title, and the
// bottom border says if there is more to scroll to.
func (b box) draw(room size) []string {
	width := insideBox(room).width
	body, command := b.inView(room)
	content := slices.Concat(b.head, body, make([]string, len(command)), b.foot)
	for i, line := range content {
		content[i] = fit(line, width)
	}
	lines := strings.Split(boxStyle.Render(strings.Join(content, "\n")), "\n")

	title := " " + clip(b.title, width-titlePadding) + " "
	lines[0] = drawOver(lines[0], boxSideWidth, palette.Bold.Render(title))
	if max(b.offset, 0) < b.lastOffset(room) {
		const note = " ↓ more "
		bottom := len(lines) - 1
		noteStart := boxSideWidth + width - ansi.StringWidth(note)
		lines[bottom] = drawOver(lines[bottom], noteStart, palette.Bold.Render(note))
	}
	return lines
}

// overlay dims some lines, and draws a box in the middle of them.
func overlay(lines []string, b box, room size) []string {
	boxLines := b.draw(room)
	top := max((len(lines)-len(boxLines))/2, 0)
	for y := range lines {
		lines[y] = palette.Faint.Render(clip(ansi.Strip(lines[y]), room.width))
		if y >= top && y < top+len(boxLines) {
			lines[y] = drawOver(lines[y], boxLeft(room), boxLines[y-top])
		}
	}
	body, command := b.inView(room)
	commandTop := top + boxBorderHeight/2 + len(b.head) + len(body)
	copy(lines[min(commandTop, len(lines)):], command)
	return lines
}

// drawOver replaces the part of a line from column x on with other text. Lip Gloss's layers
// could do this, but would triple the time for a key.
func drawOver(line string, x int, over string) string {
	before := fit(ansi.Truncate(line, x, ""), x)
	after := ansi.TruncateLeft(line, x+ansi.StringWidth(over), "")
	return before + over + after
}

// newInput returns a line of input in the terminal's own colours. The input neither blinks nor
// reads the clipboard, so the commands that its Update returns can be dropped.
func newInput(prompt string) textinput.Model {
	const longest = 1024
	input := textinput.New()
	input.Prompt = prompt
	input.CharLimit = longest
	input.SetStyles(textinput.Styles{})
	input.KeyMap.Paste.SetEnabled(false)
	return input
}

// typeInto gives a message to an input, and reports whether its text changed.
func typeInto(input *textinput.Model, msg tea.Msg) (hasChanged bool) {
	before := input.Value()
	*input, _ = input.Update(msg)
	return input.Value() != before
}

// markSelected returns a line of a list, with a pointer before it if it is the selected one.
func markSelected(line string, isSelected bool) string {
	if isSelected {
		return palette.Cyan.Bold(true).Render("› ") + palette.Bold.Render(line)
	}
	return "  " + line
}

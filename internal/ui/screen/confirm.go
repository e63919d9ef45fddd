package screen

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
)

// confirmation takes an action from its dry run, through a question, to its outcome.
type confirmation struct {
	keys    *keyMap
	act     func(request) result
	request request
	// form is where the request was typed, or nil.
	form *intentForm
	// result is nil while the cluster is being asked.
	result *result
	// offset is how far the result is scrolled.
	offset int
}

// reply is the result of a request. It names the dialog that asked, so that one which comes late is dropped.
type reply struct {
	to     *confirmation
	result result
}

// newConfirmation returns the dialog, and the command that makes its dry run.
func newConfirmation(keys *keyMap, act func(request) result, r request) (*confirmation, tea.Cmd) {
	c := &confirmation{keys: keys, act: act, request: r}
	return c, c.send()
}

// send forgets the last result, and returns the command that runs the request. The request is
// only a dry run until its agreed plan is set.
func (c *confirmation) send() tea.Cmd {
	c.result = nil
	c.offset = 0
	// The command runs in another goroutine, so it gets copies.
	act, asked := c.act, c.request
	return func() tea.Msg { return reply{to: c, result: act(asked)} }
}

// isAsking reports whether a plan is on screen, and awaits a yes.
func (c *confirmation) isAsking() bool { return c.result != nil && c.result.plan != "" }

// isWriting reports whether a plan was agreed to, and its outcome is awaited.
func (c *confirmation) isWriting() bool { return c.result == nil && c.request.agreed != "" }

// isFinished reports whether a result is on screen that leaves nothing to agree to.
func (c *confirmation) isFinished() bool { return c.result != nil && c.result.plan == "" }

// canGoBack reports whether there is a form to go back to, and its request has not been carried out.
func (c *confirmation) canGoBack() bool {
	isDone := c.isFinished() && c.result.change != nil && c.result.change.GoesAhead()
	return c.form != nil && !isDone
}

func (c *confirmation) update(msg tea.Msg, room size) (dialog, tea.Cmd) {
	switch msg := msg.(type) {
	case reply:
		if msg.to == c {
			c.result = &msg.result
		}
	case tea.KeyPressMsg:
		return c.press(msg, room)
	}
	return c, nil
}

// press handles a key. During a write every key is ignored, so that the outcome is seen.
func (c *confirmation) press(msg tea.KeyPressMsg, room size) (dialog, tea.Cmd) {
	if c.isWriting() {
		return c, nil
	}
	name := msg.String()
	leaves := name == "esc" || name == "enter" && c.isFinished()
	switch {
	case name == "y" && c.isAsking():
		c.request.agreed = c.result.plan
		return c, c.send()
	case leaves && c.canGoBack():
		return c.form, nil
	case leaves || name == "n" || name == "q":
		return nil, nil
	}
	page := insideBox(room).height / 2
	c.offset = c.view(room).scrolledBy(c.keys.movement(msg, page), room)
	return c, nil
}

// view lets the names scroll with the result, since in a small box they may leave it no room.
func (c *confirmation) view(room size) box {
	width := insideBox(room).width
	title := text.Line(c.request.String())
	return box{
		title:   title,
		body:    slices.Concat(overflowOfTitle(title, width), placeLines(c.request.on, width), c.bodyLines(width)),
		command: c.commandLines(room),
		foot:    c.footLines(width),
		offset:  c.offset,
	}
}

// bodyLines shows the result, or else what is awaited.
func (c *confirmation) bodyLines(width int) []string {
	switch {
	case c.isWriting():
		return []string{"", "Writing…"}
	case c.result == nil:
		return []string{"", "Making a dry run…"}
	}
	style := render.Style{Color: true, Width: width, Now: c.result.at}
	return linesOf("\n"+c.result.describe(style)+"\n", width)
}

// commandLines shows the result's next command, if it has one.
func (c *confirmation) commandLines(room size) []string {
	if c.result == nil || c.result.fix == "" {
		return nil
	}
	return append(commandLines(c.result.fix, boxLeft(room)+boxSideWidth, room.width), "")
}

// footLines puts the question, or says how to close a finished dialog.
func (c *confirmation) footLines(width int) []string {
	switch {
	case c.isAsking():
		question := "Go ahead on " + clusterName(c.request.on) + "? [y/n]"
		if c.request.agreed != "" {
			question = "The plan has changed, so nothing was written. " + question
		}
		return linesOf(palette.Bold.Render(question), width)
	case c.isFinished() && c.canGoBack():
		return []string{palette.Faint.Render("Press esc to go back to the form.")}
	case c.isFinished():
		return []string{palette.Faint.Render("Press esc to close.")}
	}
	return nil
}

func (c *confirmation) hints() []key.Binding {
	switch {
	case c.isWriting():
		return nil
	case c.isAsking():
		return []key.Binding{hint("y", "go ahead"), hint("n", "cancel"), hint("↑↓", "scroll")}
	case c.canGoBack():
		return []key.Binding{hint("esc", "back"), hint("n", "cancel"), hint("↑↓", "scroll")}
	}
	return []key.Binding{hint("esc", "close"), hint("↑↓", "scroll")}
}

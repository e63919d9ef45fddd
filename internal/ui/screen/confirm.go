package screen

import (
	"cmp"
	"fmt"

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
	// result is nil while the cluster is being asked.
	result *result
	offset int
}

// reply names the dialog that asked, so that one which comes late is dropped.
type reply struct {
	to *confirmation
	result
}

func newConfirmation(keys *keyMap, act func(request) result, r request) (dialog, tea.Cmd) {
	c := &confirmation{keys: keys, act: act, request: r}
	return c, c.send()
}

func (c *confirmation) send() tea.Cmd {
	act, r := c.act, c.request
	c.result, c.offset = nil, 0
	return func() tea.Msg { return reply{c, act(r)} }
}

func (c *confirmation) isAsking() bool  { return c.result != nil && c.result.plan != "" }
func (c *confirmation) isWriting() bool { return c.result == nil && c.request.agreed != "" }

func (c *confirmation) update(msg tea.Msg, room size) (dialog, tea.Cmd) {
	switch msg := msg.(type) {
	case reply:
		if msg.to == c {
			c.result = &msg.result
		}
	case tea.KeyPressMsg:
		switch name := msg.String(); {
		case c.isWriting():
		case name == "y" && c.isAsking():
			c.request.agreed = c.result.plan
			return c, c.send()
		case name == "esc", name == "n", name == "q", name == "enter" && c.result != nil && !c.isAsking():
			return nil, nil
		default:
			c.offset = clamp(c.offset+c.keys.movement(msg, inside(room).height/2), 0, new(c.view(room)).lastOffset(room))
		}
	}
	return c, nil
}

func (c *confirmation) view(room size) box {
	on, width := c.request.on, inside(room).width
	cluster := text.Line(cmp.Or(on.Context, "(no context)"))
	b := box{title: text.Line(c.request.String()), offset: c.offset}
	b.head = linesOf(fmt.Sprintf("Cluster %s, namespace %s", palette.Bold.Render(cluster), palette.Bold.Render(text.Line(on.Namespace))), width)
	switch {
	case c.isWriting():
		b.body = []string{"", "Writing…"}
	case c.result == nil:
		b.body = []string{"", "Making a dry run…"}
	default:
		b.body = linesOf("\n"+c.result.describe(render.Style{Color: true, Width: width, Now: c.result.at})+"\n", width)
		b.foot = []string{palette.Faint.Render("Press esc to close.")}
	}
	if c.isAsking() {
		question := "Go ahead on " + cluster + "? [y/n]"
		if c.request.agreed != "" {
			question = "The plan has changed. " + question
		}
		b.foot = linesOf(palette.Bold.Render(question), width)
	}
	return b
}

func (c *confirmation) hints() []key.Binding {
	switch {
	case c.isWriting():
		return nil
	case c.isAsking():
		return []key.Binding{hint("y", "go ahead"), hint("n", "cancel"), hint("↑↓", "scroll")}
	}
	return []key.Binding{hint("esc", "close"), hint("↑↓", "scroll")}
}

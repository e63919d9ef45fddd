package screen

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// The fields of an intentForm, in order.
const (
	fieldName = iota
	fieldAsks
	fieldNumber
	fieldPriority
	fieldLifetime
	fieldReason
	fieldCount
)

// ask is one of the things that an intent can ask, as the flags of "set" are.
type ask struct {
	name, meaning string
	set           func(in *v1alpha1.Intent, n *int32)
}

func asks() []ask {
	return []ask{
		{"at least", "a floor", func(in *v1alpha1.Intent, n *int32) { in.AtLeast = n }},
		{"at most", "a cap", func(in *v1alpha1.Intent, n *int32) { in.AtMost = n }},
		{"pin", "this count, whatever the others ask", func(in *v1alpha1.Intent, n *int32) { in.Replicas, in.Priority = n, intent.PinPriority }},
		{"percent", "of the baseline: 200 doubles it", func(in *v1alpha1.Intent, n *int32) { in.Percent = n }},
		{"add", "to the baseline; may be negative", func(in *v1alpha1.Intent, n *int32) { in.Add = n }},
		{"replicas", "a baseline", func(in *v1alpha1.Intent, n *int32) { in.Replicas = n }},
	}
}

// intentForm asks for what "set" takes as flags.
type intentForm struct {
	row     *Row
	confirm func(request) (dialog, tea.Cmd)
	inputs  [fieldCount]textinput.Model
	ask     int
	focus   int
	problem error
}

func newIntentForm(row *Row, confirm func(request) (dialog, tea.Cmd)) *intentForm {
	f := &intentForm{row: row, confirm: confirm}
	for i := range f.inputs {
		f.inputs[i] = newInput("")
	}
	f.inputs[fieldName].SetValue("oncall")
	f.focusOn(fieldNumber)
	return f
}

func (f *intentForm) focusOn(field int) {
	f.inputs[f.focus].Blur()
	f.focus = (field + fieldCount) % fieldCount
	f.inputs[f.focus].Focus()
}

const formLabelWidth = 10

func (f *intentForm) update(msg tea.Msg, room size) (dialog, tea.Cmd) {
	press, _ := msg.(tea.KeyPressMsg)
	switch name := press.String(); {
	case name == "esc":
		return nil, nil
	case name == "enter":
		r, err := f.request()
		if f.problem = err; err == nil {
			return f.confirm(r)
		}
	case name == "down", name == "tab":
		f.focusOn(f.focus + 1)
	case name == "up", name == "shift+tab":
		f.focusOn(f.focus - 1)
	case f.focus != fieldAsks:
		f.inputs[f.focus].SetWidth(inside(room).width - formLabelWidth - 3)
		f.inputs[f.focus], _ = f.inputs[f.focus].Update(msg)
	case name == "right", name == "l", name == "space":
		f.ask = (f.ask + 1) % len(asks())
	case name == "left", name == "h":
		f.ask = (f.ask + len(asks()) - 1) % len(asks())
	}
	return f, nil
}

func (f *intentForm) request() (request, error) {
	value := func(field int) string { return strings.TrimSpace(f.inputs[field].Value()) }
	r, chosen := request{verb: verbSet, name: value(fieldName), adopts: f.row.Report.ServiceScale == nil}, asks()[f.ask]
	r.intent.Reason = value(fieldReason)
	number := value(fieldNumber)
	if chosen.name == "percent" {
		number = strings.TrimSuffix(number, "%")
	}
	n, err := strconv.ParseInt(number, 10, 32)
	if err != nil {
		return r, errors.New("give a whole number, such as 12")
	}
	chosen.set(&r.intent, new(int32(n)))
	if given := value(fieldPriority); given != "" {
		priority, err := strconv.ParseInt(given, 10, 32)
		if err != nil {
			return r, errors.New("the priority must be a whole number")
		} else if r.intent.Priority != 0 {
			return r, errors.New("a pin has its own priority; for another, choose replicas")
		}
		r.intent.Priority = int32(priority)
	}
	if given := value(fieldLifetime); given != "" {
		if r.lifetime, err = time.ParseDuration(given); err != nil || r.lifetime < time.Second {
			return r, errors.New("say how long it lasts as in 30m or 2h, or leave that empty")
		}
	}
	return r, intent.Validate(r.name, r.intent)
}

func (f *intentForm) view(room size) box {
	b := box{title: "Set an intent on " + text.Line(f.row.String()), offset: f.focus - 1}
	b.head = []string{"Now " + wantCell(f.row, 0) + ", with " + render.ShortIntents(f.row.Report.Intents)}
	if f.row.Report.ServiceScale == nil {
		b.head = []string{"Now " + wantCell(f.row, 0) + ", with no ServiceScale: this adopts it first"}
	}
	labels := [fieldCount]string{"Name", "Asks", "Number", "Priority", "For", "Reason"}
	examples := [fieldCount]string{fieldPriority: "0", fieldLifetime: "until it is removed, or such as 2h", fieldReason: "why, for whoever is on call"}
	for i, label := range labels {
		value := text.Line(f.inputs[i].Value())
		switch chosen := asks()[f.ask]; {
		case i == fieldAsks:
			value = "‹ " + chosen.name + " ›  " + palette.Faint.Render(chosen.meaning)
		case i == f.focus:
			value = f.inputs[i].View()
		case value == "":
			value = palette.Faint.Render(examples[i])
		}
		b.body = append(b.body, marked(fit(label, formLabelWidth), i == f.focus)+value)
	}
	if f.problem != nil {
		for _, line := range linesOf(render.Style{Width: inside(room).width}.Prose("", "error: "+f.problem.Error()), inside(room).width) {
			b.foot = append(b.foot, palette.Red.Render(line))
		}
	}
	return b
}

func (*intentForm) hints() []key.Binding {
	return []key.Binding{hint("enter", "dry run"), hint("esc", "cancel"), hint("↑↓", "field"), hint("←→", "what it asks")}
}

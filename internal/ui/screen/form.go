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

// intentKind is one of the things that an intent can ask, as the flags of "set" are.
type intentKind struct {
	name, meaning string
	// unit is a suffix that the number may have.
	unit string
	// withNumber returns the intent of this kind for a number.
	withNumber func(n *int32) v1alpha1.Intent
}

// intentKinds are in the order in which the form offers them.
var intentKinds = []intentKind{
	{
		name: "at least", meaning: "a floor",
		withNumber: func(n *int32) v1alpha1.Intent { return v1alpha1.Intent{AtLeast: n} },
	},
	{
		name: "at most", meaning: "a cap",
		withNumber: func(n *int32) v1alpha1.Intent { return v1alpha1.Intent{AtMost: n} },
	},
	{
		name: "pin", meaning: "this count, whatever the others ask",
		withNumber: func(n *int32) v1alpha1.Intent { return v1alpha1.Intent{Replicas: n, Priority: intent.PinPriority} },
	},
	{
		name: "percent", meaning: "of the baseline: 200 doubles it", unit: "%",
		withNumber: func(n *int32) v1alpha1.Intent { return v1alpha1.Intent{Percent: n} },
	},
	{
		name: "add", meaning: "to the baseline; may be negative",
		withNumber: func(n *int32) v1alpha1.Intent { return v1alpha1.Intent{Add: n} },
	},
	{
		name: "replicas", meaning: "a baseline",
		withNumber: func(n *int32) v1alpha1.Intent { return v1alpha1.Intent{Replicas: n} },
	},
}

// intentForm asks for what "set" takes as flags.
type intentForm struct {
	row     *Row
	confirm confirmFunc
	// inputs has one for each field. That of fieldAsks stays empty, since kind holds its value.
	inputs [fieldCount]textinput.Model
	// kind is an index into intentKinds.
	kind int
	// focus is the field that has the keyboard.
	focus int
	// problem says why the form was last refused.
	problem error
}

func newIntentForm(row *Row, confirm confirmFunc) *intentForm {
	f := &intentForm{row: row, confirm: confirm}
	for i := range f.inputs {
		f.inputs[i] = newInput("")
	}
	f.inputs[fieldName].SetValue("oncall")
	f.focusOn(fieldNumber)
	return f
}

// focusOn gives the keyboard to a field. One past either end wraps around.
func (f *intentForm) focusOn(field int) {
	f.inputs[f.focus].Blur()
	f.focus = wrapIndex(field, fieldCount)
	f.inputs[f.focus].Focus()
}

// wrapIndex turns -1 into the last index of a list, and the list's length into the first.
func wrapIndex(index, length int) int { return (index + length) % length }

const formLabelWidth = 10

func (f *intentForm) update(msg tea.Msg, room size) (dialog, tea.Cmd) {
	// Any other message, such as pasted text, gives a press that matches no key.
	press, _ := msg.(tea.KeyPressMsg)
	switch press.String() {
	case "esc":
		return nil, nil
	case "enter":
		return f.submit()
	case "down", "tab":
		f.focusOn(f.focus + 1)
	case "up", "shift+tab":
		f.focusOn(f.focus - 1)
	default:
		if f.focus == fieldAsks {
			f.chooseKind(press)
		} else {
			f.typeIntoField(msg, room)
		}
	}
	return f, nil
}

// submit goes on to the confirmation, or stays and shows what is wrong.
func (f *intentForm) submit() (dialog, tea.Cmd) {
	r, err := f.request()
	f.problem = err
	if err != nil {
		return f, nil
	}
	next, cmd := f.confirm(r)
	next.form = f
	return next, cmd
}

func (f *intentForm) chooseKind(press tea.KeyPressMsg) {
	switch press.String() {
	case "right", "l", "space":
		f.kind = wrapIndex(f.kind+1, len(intentKinds))
	case "left", "h":
		f.kind = wrapIndex(f.kind-1, len(intentKinds))
	}
}

func (f *intentForm) typeIntoField(msg tea.Msg, room size) {
	const pointerWidth, cursorWidth = 2, 1
	input := &f.inputs[f.focus]
	input.SetWidth(insideBox(room).width - pointerWidth - formLabelWidth - cursorWidth)
	typeInto(input, msg)
}

// value returns what was typed in a field, without the spaces around it.
func (f *intentForm) value(field int) string {
	return strings.TrimSpace(f.inputs[field].Value())
}

// request returns the action that the form describes, or says what is wrong with it.
func (f *intentForm) request() (request, error) {
	asked, err := f.intent()
	if err != nil {
		return request{}, err
	}
	lifetime, err := f.lifetime()
	if err != nil {
		return request{}, err
	}
	name := f.value(fieldName)
	if err := intent.Validate(name, asked); err != nil {
		return request{}, err
	}
	return request{verb: verbSet, name: name, intent: asked, lifetime: lifetime, adopts: f.row.Report.ServiceScale == nil}, nil
}

// intent reads the fields for the kind, the number, the priority and the reason.
func (f *intentForm) intent() (v1alpha1.Intent, error) {
	kind := intentKinds[f.kind]
	number, err := strconv.ParseInt(strings.TrimSuffix(f.value(fieldNumber), kind.unit), 10, 32)
	if err != nil {
		return v1alpha1.Intent{}, errors.New("give a whole number, such as 12")
	}
	asked := kind.withNumber(new(int32(number)))
	asked.Reason = f.value(fieldReason)
	if f.value(fieldPriority) == "" {
		return asked, nil
	}

	priority, err := strconv.ParseInt(f.value(fieldPriority), 10, 32)
	if err != nil {
		return v1alpha1.Intent{}, errors.New("the priority must be a whole number")
	}
	if asked.Priority != 0 {
		return v1alpha1.Intent{}, errors.New("a pin has its own priority; for another, choose replicas")
	}
	asked.Priority = int32(priority)
	return asked, nil
}

// lifetime reads how long the intent lasts. It returns 0 if the field is empty.
func (f *intentForm) lifetime() (time.Duration, error) {
	if f.value(fieldLifetime) == "" {
		return 0, nil
	}
	lifetime, err := time.ParseDuration(f.value(fieldLifetime))
	if err != nil || lifetime < time.Second {
		return 0, errors.New("give a duration, as in 30m or 2h, or leave For empty")
	}
	return lifetime, nil
}

func (f *intentForm) view(room size) box {
	width := insideBox(room).width
	labels := [fieldCount]string{"Name", "Asks", "Number", "Priority", "For", "Reason"}
	var fields []string
	for field, label := range labels {
		fields = append(fields, markSelected(fit(label, formLabelWidth), field == f.focus)+f.drawValue(field))
	}
	return box{
		title: "Set an intent on " + text.Line(f.row.String()),
		head:  append(placeLines(f.row.Key, width), f.presentState()),
		body:  fields,
		foot:  f.problemLines(width),
		// In a small box, the field before the focused one stays in view.
		offset: f.focus - 1,
	}
}

// presentState gives the workload's size and intents, or says that it will be adopted.
func (f *intentForm) presentState() string {
	if f.row.Report.ServiceScale == nil {
		return "Now " + wantCell(f.row) + ", with no ServiceScale: this adopts it first"
	}
	return "Now " + wantCell(f.row) + ", with " + intentsCell(f.row)
}

// drawValue shows a field's value or, if it is empty and not focused, a faint placeholder.
func (f *intentForm) drawValue(field int) string {
	placeholders := [fieldCount]string{
		fieldPriority: "0",
		fieldLifetime: "until it is removed, or such as 2h",
		fieldReason:   "why, for whoever is on call",
	}
	input := &f.inputs[field]
	switch {
	case field == fieldAsks:
		kind := intentKinds[f.kind]
		return "‹ " + kind.name + " ›  " + palette.Faint.Render(kind.meaning)
	case field == f.focus:
		return input.View()
	case input.Value() == "":
		return palette.Faint.Render(placeholders[field])
	}
	return text.Line(input.Value())
}

// problemLines says in red why the form was refused, if it was.
func (f *intentForm) problemLines(width int) []string {
	if f.problem == nil {
		return nil
	}
	prose := render.Style{Width: width}.Prose("", "error: "+f.problem.Error())
	lines := linesOf(prose, width)
	for i := range lines {
		lines[i] = palette.Red.Render(lines[i])
	}
	return lines
}

func (*intentForm) hints() []key.Binding {
	return []key.Binding{hint("enter", "dry run"), hint("esc", "cancel"), hint("↑↓", "field"), hint("←→", "what it asks")}
}

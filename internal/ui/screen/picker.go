package screen

import (
	"maps"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// picker chooses from a list that typing narrows.
type picker struct {
	title string
	// about is the workload that the choices belong to, if there is one.
	about   *Row
	choices []choice
	// freeChoice makes a choice of what was typed, and reports whether it can be one. It may be nil.
	freeChoice func(typed string) (choice, bool)
	// choose returns the dialog and the command that follow from a choice.
	choose func(value string) (dialog, tea.Cmd)
	input  textinput.Model
	cursor int
}

// choice is one line of a picker.
type choice struct {
	value string
	// label is escaped.
	label string
}

// matches reports whether a choice's value contains what was typed. A choice with
// no value, such as "all namespaces", matches by the start of its label.
func (c choice) matches(typed string) bool {
	if c.value == "" {
		return strings.HasPrefix(c.label, typed)
	}
	return strings.Contains(c.value, typed)
}

func newPicker(title string, choices []choice, choose func(string) (dialog, tea.Cmd)) *picker {
	p := &picker{title: title, choices: choices, choose: choose, input: newInput("/")}
	p.input.Focus()
	return p
}

// namespaceChosen is the message that switches namespace. It is empty for all namespaces.
type namespaceChosen string

// newNamespacePicker offers the namespaces seen and, if another can be watched, any that is typed.
func newNamespacePicker(frame *Frame, canWatchOthers bool) *picker {
	workloadsIn := map[string]int{}
	for _, row := range frame.Rows {
		workloadsIn[row.Namespace]++
	}
	choices := []choice{{value: "", label: "all namespaces"}}
	for _, name := range slices.Sorted(maps.Keys(workloadsIn)) {
		count := palette.Faint.Render(text.Count(workloadsIn[name], "workload"))
		choices = append(choices, choice{value: name, label: text.Line(name) + "  " + count})
	}
	p := newPicker("Namespace", choices, func(name string) (dialog, tea.Cmd) {
		return nil, func() tea.Msg { return namespaceChosen(name) }
	})
	if canWatchOthers {
		p.title += ": choose one, or type any name"
		p.freeChoice = func(typed string) (choice, bool) {
			isListed := workloadsIn[typed] > 0
			isValid := len(validation.IsDNS1123Label(typed)) == 0
			return choice{value: typed, label: "watch namespace " + text.Line(typed)}, isValid && !isListed
		}
	}
	return p
}

// newIntentPicker offers a workload's intents for removal.
func newIntentPicker(row *Row, confirm confirmFunc) *picker {
	var choices []choice
	// The latest applied comes first: it is the likeliest to go, and the baseline the least.
	for _, in := range slices.Backward(row.Report.Intents) {
		label := text.Line(in.Name + "  " + intent.Describe(in.Intent) + "  " + in.Reason)
		choices = append(choices, choice{value: in.Name, label: label})
	}
	p := newPicker("Remove an intent from "+text.Line(row.String()), choices, func(name string) (dialog, tea.Cmd) {
		return confirm(request{verb: verbUnset, name: name})
	})
	p.about = row
	return p
}

// matching returns the choices that match what was typed, and then any free choice.
func (p *picker) matching() []choice {
	typed := strings.TrimSpace(p.input.Value())
	var matching []choice
	for _, c := range p.choices {
		if c.matches(typed) {
			matching = append(matching, c)
		}
	}
	if p.freeChoice == nil {
		return matching
	}
	if free, isAllowed := p.freeChoice(typed); isAllowed {
		matching = append(matching, free)
	}
	return matching
}

func (p *picker) update(msg tea.Msg, _ size) (dialog, tea.Cmd) {
	// Any other message, such as pasted text, gives a press that matches no key.
	press, _ := msg.(tea.KeyPressMsg)
	switch press.String() {
	case "esc":
		return nil, nil
	case "enter":
		if matching := p.matching(); len(matching) > 0 {
			return p.choose(matching[p.cursor].value)
		}
	case "up", "ctrl+p", "shift+tab":
		p.cursor--
	case "down", "ctrl+n", "tab":
		p.cursor++
	default:
		if hasChanged := typeInto(&p.input, msg); hasChanged {
			p.cursor = 0
		}
	}
	p.cursor = clamp(p.cursor, 0, len(p.matching())-1)
	return p, nil
}

func (p *picker) view(room size) box {
	var lines []string
	for i, c := range p.matching() {
		lines = append(lines, markSelected(c.label, i == p.cursor))
	}
	if len(lines) == 0 {
		lines = []string{"  Nothing matches."}
	}
	offsetCentringCursor := p.cursor - insideBox(room).height/2
	var place []string
	if p.about != nil {
		place = placeLines(p.about.Key, insideBox(room).width)
	}
	return box{title: p.title, head: append(place, p.input.View()), body: lines, offset: offsetCentringCursor}
}

func (*picker) hints() []key.Binding {
	return []key.Binding{hint("↑↓", "choose"), hint("enter", "go on"), hint("esc", "cancel")}
}

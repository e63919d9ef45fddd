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
	title   string
	choices []choice
	// other makes a choice of what was typed, if it can be one. It may be nil.
	other  func(typed string) (choice, bool)
	chosen func(value string) (dialog, tea.Cmd)
	input  textinput.Model
	cursor int
}

// choice has an escaped label.
type choice struct{ value, label string }

func newPicker(title string, choices []choice, chosen func(string) (dialog, tea.Cmd)) *picker {
	p := &picker{title: title, choices: choices, chosen: chosen, input: newInput("/")}
	p.input.Focus()
	return p
}

// namespaceChosen is empty for all namespaces.
type namespaceChosen string

// newNamespacePicker offers the namespaces seen and, if another can be watched, any that is typed.
func newNamespacePicker(frame *Frame, canWatchOthers bool) *picker {
	counts := map[string]int{}
	for _, row := range frame.Rows {
		counts[row.Namespace]++
	}
	choices := []choice{{"", "all namespaces"}}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		choices = append(choices, choice{name, text.Line(name) + "  " + palette.Faint.Render(text.Count(counts[name], "workload"))})
	}
	p := newPicker("Namespace", choices, func(name string) (dialog, tea.Cmd) {
		return nil, func() tea.Msg { return namespaceChosen(name) }
	})
	if canWatchOthers {
		p.title += ": choose one, or type any name"
		p.other = func(typed string) (choice, bool) {
			return choice{typed, "watch namespace " + text.Line(typed)}, counts[typed] == 0 && len(validation.IsDNS1123Label(typed)) == 0
		}
	}
	return p
}

func newIntentPicker(row *Row, confirm func(request) (dialog, tea.Cmd)) *picker {
	var choices []choice
	for _, in := range row.Report.Intents {
		choices = append(choices, choice{in.Name, text.Line(in.Name + "  " + intent.Describe(in.Intent) + "  " + in.Reason)})
	}
	// The latest applied is the likeliest to go, and the baseline the least.
	slices.Reverse(choices)
	return newPicker("Remove an intent from "+text.Line(row.String()), choices, func(name string) (dialog, tea.Cmd) {
		return confirm(request{verb: verbUnset, name: name})
	})
}

func (p *picker) matching() []choice {
	typed := strings.TrimSpace(p.input.Value())
	matching := slices.DeleteFunc(slices.Clone(p.choices), func(c choice) bool {
		return !strings.Contains(c.value, typed) && (c.value != "" || !strings.HasPrefix(c.label, typed))
	})
	if p.other != nil {
		if c, ok := p.other(typed); ok {
			matching = append(matching, c)
		}
	}
	return matching
}

func (p *picker) update(msg tea.Msg, _ size) (dialog, tea.Cmd) {
	press, _ := msg.(tea.KeyPressMsg)
	switch matching := p.matching(); press.String() {
	case "esc":
		return nil, nil
	case "enter":
		if len(matching) > 0 {
			return p.chosen(matching[p.cursor].value)
		}
	case "up", "ctrl+p", "shift+tab":
		p.cursor--
	case "down", "ctrl+n", "tab":
		p.cursor++
	default:
		before := p.input.Value()
		if p.input, _ = p.input.Update(msg); p.input.Value() != before {
			p.cursor = 0
		}
	}
	p.cursor = clamp(p.cursor, 0, len(p.matching())-1)
	return p, nil
}

func (p *picker) view(room size) box {
	b := box{title: p.title, head: []string{p.input.View()}, offset: p.cursor - inside(room).height/2}
	for i, c := range p.matching() {
		b.body = append(b.body, marked(c.label, i == p.cursor))
	}
	if len(b.body) == 0 {
		b.body = []string{"  Nothing matches."}
	}
	return b
}

func marked(line string, isSelected bool) string {
	if isSelected {
		return palette.Cyan.Bold(true).Render("› ") + palette.Bold.Render(line)
	}
	return "  " + line
}

func (*picker) hints() []key.Binding {
	return []key.Binding{hint("↑↓", "choose"), hint("enter", "go on"), hint("esc", "cancel")}
}

// Package screen is the terminal UI of "watch". Its models only draw frames and
// turn keys into commands; whatever may block runs in a command or a feed.
package screen

import (
	"slices"
	"time"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/servicescale/kubectl-servicescale/internal/history"
)

// backend is what the models reach the world through.
type backend struct {
	frames <-chan *Frame
	// act makes a dry run or a write, and may block. It is nil where nothing can be written.
	act func(request) result
	// steer queues a move of a replay, and does not block. It is nil unless a replay is shown.
	steer func(func(*Player))
	// rescope queues a watch of another namespace, and does not block. It is nil where there can be none.
	rescope func(namespace string)

	// notes say what the screen may be missing, and why.
	notes     []string
	recording bool
	zone      *time.Location
}

// model routes messages to the panes, and lays them out.
type model struct {
	backend
	size
	keys  *keyMap
	frame *Frame
	// names are those of the frame, and the panes share them.
	names *places
	fleet *fleet
	// overrides is set while the intents in force are listed, in place of the fleet.
	overrides *overridesPane
	// workload is set while a workload is open, in place of either list.
	workload *workloadPane
	// dialog is set while one is open over any pane.
	dialog dialog
}

func newModel(b backend) *model {
	keys := newKeyMap()
	if b.act == nil {
		keys.disableActions()
	}
	if b.steer == nil {
		keys.disableReplay()
	}
	names := &places{}
	m := &model{backend: b, keys: keys, names: names, fleet: newFleet(keys, names, b.zone)}
	m.show(&Frame{})
	return m
}

// awaitFrame returns the command that waits for one frame, and quits when there are no more. It is
// called again after each frame, so one read is outstanding.
func awaitFrame(frames <-chan *Frame) tea.Cmd {
	return func() tea.Msg {
		frame, isOpen := <-frames
		if !isOpen {
			return tea.QuitMsg{}
		}
		return frame
	}
}

func (m *model) Init() tea.Cmd { return awaitFrame(m.frames) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.size = size{width: msg.Width, height: msg.Height}
	case *Frame:
		m.show(msg)
		cmd = awaitFrame(m.frames)
	case namespaceChosen:
		m.switchNamespace(string(msg))
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	default:
		cmd = m.forward(msg)
	}
	// Any message may have moved the selection, or changed the room that the banners take.
	m.fleet.resize(m.bodySize())
	if m.overrides != nil {
		m.overrides.resize(m.bodySize())
	}
	return m, cmd
}

func (m *model) show(frame *Frame) {
	m.frame = frame
	m.names.learn(frame, m.fleet.namespace)
	m.fleet.show(frame)
	if m.overrides != nil {
		m.overrides.show(frame, m.fleet.namespace)
	}
	if m.workload != nil {
		m.workload.show(frame)
	}
}

// forward gives a message to whatever has the keyboard.
func (m *model) forward(msg tea.Msg) tea.Cmd {
	var cmd tea.Cmd
	switch {
	case m.dialog != nil:
		m.dialog, cmd = m.dialog.update(msg, m.bodySize())
		if c, isConfirmation := m.dialog.(*confirmation); isConfirmation && c.isWriting() {
			m.fleet.noteWrite(c.request.on)
		}
	case m.workload != nil:
		m.workload.update(msg, m.bodySize())
	case m.overrides != nil:
		m.overrides.update(msg)
	default:
		m.fleet.update(msg)
	}
	return cmd
}

// openFilter returns the filter of the list that is open, or that lies beneath an open workload.
func (m *model) openFilter() *textinput.Model {
	if m.overrides != nil {
		return &m.overrides.filter
	}
	return &m.fleet.filter
}

// press routes a key. On a screen that is too small to show anything, only quitting and redrawing work.
func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	isTyping := m.dialog != nil || m.openFilter().Focused()
	quitKeyIsText := isTyping && !m.isTooSmall()
	switch {
	case key.Matches(msg, m.keys.interrupt):
		return tea.Quit
	case key.Matches(msg, m.keys.quit) && !quitKeyIsText:
		return tea.Quit
	case key.Matches(msg, m.keys.redraw):
		return tea.ClearScreen
	case m.isTooSmall():
		return nil
	case isTyping:
		return m.forward(msg)
	case key.Matches(msg, m.keys.undo, m.keys.heal, m.keys.set, m.keys.unset):
		return m.beginAction(msg)
	}
	return m.navigate(msg)
}

// navigate handles a key that moves a replay, opens or closes something, or belongs to the open pane.
func (m *model) navigate(msg tea.KeyPressMsg) tea.Cmd {
	if move := m.keys.replayMove(msg); move != nil {
		m.steer(move)
		return nil
	}
	isBack := key.Matches(msg, m.keys.back)
	clearsFilter := msg.Code == tea.KeyEscape && m.openFilter().Value() != ""
	switch {
	case key.Matches(msg, m.keys.help):
		m.dialog = &helpDialog{keys: m.keys}
	case key.Matches(msg, m.keys.intents):
		m.toggleOverrides()
	case m.workload != nil && isBack:
		m.workload = nil
	case m.workload != nil:
		return m.forward(msg)
	case m.overrides != nil && isBack && !clearsFilter:
		m.overrides = nil
	case key.Matches(msg, m.keys.open) && m.selectedRow() != nil:
		m.workload = newWorkloadPane(m.keys, m.names, m.zone, m.selectedRow(), m.frame)
	case key.Matches(msg, m.keys.namespace):
		m.dialog = newNamespacePicker(m.frame, m.switchingNeedsNewWatch())
	default:
		return m.forward(msg)
	}
	return nil
}

// toggleOverrides shows the intents in force, or the fleet if those are on the screen already.
func (m *model) toggleOverrides() {
	switch {
	case m.overrides == nil:
		m.overrides = newOverridesPane(m.keys, m.names)
		m.overrides.show(m.frame, m.fleet.namespace)
	case m.workload == nil:
		m.overrides = nil
	}
	m.workload = nil
}

// switchingNeedsNewWatch reports whether only one namespace is watched, and a watch of another can be started.
func (m *model) switchingNeedsNewWatch() bool {
	watchesOneNamespace := slices.ContainsFunc(m.frame.Connections, func(c *history.Entry) bool { return c.Namespace != "" })
	return watchesOneNamespace && m.rescope != nil
}

func (m *model) switchNamespace(namespace string) {
	if m.switchingNeedsNewWatch() {
		m.rescope(namespace)
	}
	m.fleet.namespace = namespace
	m.fleet.cursor = 0
	m.show(m.frame)
}

// selectedRow returns the workload that is open or selected, or nil.
func (m *model) selectedRow() *Row {
	switch {
	case m.workload != nil:
		return m.workload.row
	case m.overrides == nil:
		return m.fleet.selected()
	case m.overrides.selected() == nil:
		return nil
	}
	return m.overrides.selected().workload
}

// selectedIntent returns the name of the intent that is selected on the screen, or "".
func (m *model) selectedIntent() string {
	if m.workload != nil || m.overrides == nil || m.overrides.selected() == nil {
		return ""
	}
	return m.overrides.selected().key().intent
}

// beginAction opens the first dialog of the action that a key stands for.
func (m *model) beginAction(msg tea.KeyPressMsg) tea.Cmd {
	row := m.selectedRow()
	if row == nil {
		return nil
	}
	confirm := func(r request) (*confirmation, tea.Cmd) {
		r.on = row.Key
		return newConfirmation(m.keys, m.act, r)
	}
	var cmd tea.Cmd
	switch {
	case key.Matches(msg, m.keys.undo):
		m.dialog, cmd = confirm(undoOf(row))
	case key.Matches(msg, m.keys.heal):
		m.dialog, cmd = confirm(request{verb: verbHeal})
	case key.Matches(msg, m.keys.set):
		m.dialog = newIntentForm(row, confirm)
	case key.Matches(msg, m.keys.unset) && m.selectedIntent() != "":
		m.dialog, cmd = confirm(request{verb: verbUnset, name: m.selectedIntent()})
	case key.Matches(msg, m.keys.unset):
		m.dialog, cmd = beginUnset(row, confirm)
	}
	return cmd
}

// beginUnset returns the dialog that asks which intent to remove. A workload without a ServiceScale
// has no intents, so it gets a dialog that says so, and how to adopt the workload.
func beginUnset(row *Row, confirm confirmFunc) (dialog, tea.Cmd) {
	if row.Report.ServiceScale == nil {
		return confirm(request{verb: verbExplainUnadopted})
	}
	return newIntentPicker(row, confirm), nil
}

// Package screen is the terminal UI of "watch". Its models only draw frames and
// turn keys into commands; whatever may block runs in a command or a feed.
package screen

import (
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/servicescale/kubectl-servicescale/internal/history"
)

// backend is what the models reach the world through.
type backend struct {
	frames <-chan *Frame
	// act may block. It is nil where nothing can be written.
	act func(request) result
	// steer queues a move of a replay, and rescope a watch of another namespace.
	// Neither blocks, and either may be nil.
	steer   func(func(*Player))
	rescope func(namespace string)

	notes     []string
	recording bool
	zone      *time.Location
}

// smallest is the least that anything is drawn in, or any key but quit obeyed.
const smallestWidth, smallestHeight = 40, 10

// model routes messages and lays out the panes.
type model struct {
	backend
	size
	keys  *keyMap
	frame *Frame
	fleet *fleet
	// workload is set while one is open, and dialog while one is over either pane.
	workload *workloadPane
	dialog   dialog
}

func newModel(b backend) *model {
	keys := newKeyMap(b.act != nil, b.steer != nil)
	return &model{backend: b, keys: keys, frame: &Frame{}, fleet: newFleet(keys, b.zone)}
}

// nextFrame is called again after each frame, so one read is outstanding.
func nextFrame(frames <-chan *Frame) tea.Cmd {
	return func() tea.Msg {
		if frame, ok := <-frames; ok {
			return frame
		}
		return tea.QuitMsg{}
	}
}

func (m *model) Init() tea.Cmd { return nextFrame(m.frames) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.size = size{msg.Width, msg.Height}
	case *Frame:
		m.frame, cmd = msg, nextFrame(m.frames)
		m.fleet.show(msg)
		if m.workload != nil {
			m.workload.show(msg)
		}
	case namespaceChosen:
		m.switchNamespace(string(msg))
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	default:
		cmd = m.forward(msg)
	}
	m.fleet.resize(m.body())
	return m, cmd
}

// forward gives a message to whatever has the keyboard.
func (m *model) forward(msg tea.Msg) (cmd tea.Cmd) {
	switch {
	case m.dialog != nil:
		m.dialog, cmd = m.dialog.update(msg, m.body())
	case m.workload != nil:
		m.workload.update(msg, m.body())
	default:
		m.fleet.update(msg)
	}
	return cmd
}

func (m *model) isTooSmall() bool { return m.width < smallestWidth || m.height < smallestHeight }

func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	k, isTyping := m.keys, m.dialog != nil || m.fleet.isTyping()
	switch {
	case key.Matches(msg, k.interrupt), key.Matches(msg, k.quit) && (!isTyping || m.isTooSmall()):
		return tea.Quit
	case key.Matches(msg, k.redraw):
		return tea.ClearScreen
	case m.isTooSmall():
	case isTyping:
		return m.forward(msg)
	case key.Matches(msg, k.help):
		m.dialog = &notice{keys: k, title: "Keys", lines: func(int) []string { return k.helpLines() }}
	case key.Matches(msg, k.heal, k.set, k.unset):
		return m.beginAction(msg)
	case m.steerBy(msg):
	case m.workload != nil && key.Matches(msg, k.back):
		m.workload = nil
	case m.workload == nil && key.Matches(msg, k.open) && m.fleet.selected() != nil:
		m.workload = newWorkloadPane(k, m.zone, m.fleet.selected(), m.frame)
	case m.workload == nil && key.Matches(msg, k.namespace):
		m.dialog = newNamespacePicker(m.frame, m.mustRescope())
	default:
		return m.forward(msg)
	}
	return nil
}

func (m *model) steerBy(msg tea.KeyPressMsg) bool {
	const seekSteps, slowest, fastest = 20, 0.25, 256
	seek := func(p *Player) time.Duration { return max(p.End.Sub(p.Start)/seekSteps, time.Second) }
	k := m.keys
	for binding, move := range map[*key.Binding]func(*Player){
		&k.pause:    func(p *Player) { p.Paused = !p.Paused },
		&k.step:     func(p *Player) { p.Step(true) },
		&k.stepBack: func(p *Player) { p.Step(false) },
		&k.seek:     func(p *Player) { p.Seek(p.Now().Add(seek(p))) },
		&k.seekBack: func(p *Player) { p.Seek(p.Now().Add(-seek(p))) },
		&k.toStart:  func(p *Player) { p.Seek(p.Start) },
		&k.toEnd:    func(p *Player) { p.Seek(p.End) },
		&k.faster:   func(p *Player) { p.Speed = min(p.Speed*2, fastest) },
		&k.slower:   func(p *Player) { p.Speed = max(p.Speed/2, slowest) },
	} {
		if key.Matches(msg, *binding) {
			m.steer(move)
			return true
		}
	}
	return false
}

// mustRescope reports whether other namespaces are not being watched already.
func (m *model) mustRescope() bool {
	return m.rescope != nil && slices.ContainsFunc(m.frame.Connections, func(c *history.Entry) bool { return c.Namespace != "" })
}

func (m *model) switchNamespace(namespace string) {
	if m.mustRescope() {
		m.rescope(namespace)
	}
	m.fleet.keepNamespace(namespace)
}

// subject is the workload that an action would be on, or nil.
func (m *model) subject() *Row {
	if m.workload != nil {
		return m.workload.row
	}
	return m.fleet.selected()
}

func (m *model) beginAction(msg tea.KeyPressMsg) (cmd tea.Cmd) {
	row := m.subject()
	if row == nil {
		return nil
	}
	confirm := func(r request) (dialog, tea.Cmd) {
		r.on = row.Key
		return newConfirmation(m.keys, m.act, r)
	}
	switch {
	case key.Matches(msg, m.keys.heal):
		m.dialog, cmd = confirm(request{verb: verbHeal})
	case key.Matches(msg, m.keys.set):
		m.dialog = newIntentForm(row, confirm)
	case row.Report.ServiceScale == nil:
		// The dry run's error says why, and how to adopt it.
		m.dialog, cmd = confirm(request{verb: verbCheckAdopted})
	default:
		m.dialog = newIntentPicker(row, confirm)
	}
	return cmd
}

// body is what the header, the banners and the footer leave.
func (m *model) body() size {
	return size{m.width, m.height - 2 - len(m.banners())}
}

func (m *model) View() tea.View {
	view := tea.NewView(strings.Join(m.lines(), "\n"))
	view.AltScreen = true
	return view
}

func (m *model) lines() []string {
	lines := []string{"Too small:", "needs 40x10.", "q quits."}
	if !m.isTooSmall() {
		lines = slices.Concat([]string{m.header()}, m.banners(), m.bodyLines(), []string{m.footer()})
	}
	lines = exactly(lines, m.height)
	for i := range lines {
		lines[i] = clip(lines[i], m.width)
	}
	return lines
}

func (m *model) bodyLines() []string {
	var lines []string
	body := m.body()
	if m.workload != nil {
		lines = m.workload.view(body)
	} else {
		lines = m.fleet.view()
	}
	if lines = exactly(lines, body.height); m.dialog != nil {
		return overlay(lines, m.dialog.view(body), body)
	}
	return lines
}

func (m *model) footer() string {
	k := m.keys
	switch {
	case m.dialog != nil:
		return hintLine(m.dialog.hints(), m.width)
	case m.fleet.isTyping():
		return spread(m.fleet.filter.View(), hintLine([]key.Binding{hint("enter", "keep"), hint("esc", "clear")}, m.width), m.width)
	}
	actions := hintsOf(k.heal, k.set, k.unset)
	hints := slices.Concat(hintsOf(k.open), k.replayHints(), hintsOf(k.filter, k.problems), actions, hintsOf(k.namespace, k.quit))
	if m.workload != nil {
		hints = slices.Concat(hintsOf(k.back), k.replayHints(), []key.Binding{hint("↑↓", "scroll"), hint("z Z", "zoom")}, actions, hintsOf(k.quit))
	}
	const helpWidth = 9
	return spread(hintLine(hints, m.width-helpWidth), hintLine(hintsOf(k.help), helpWidth), m.width)
}

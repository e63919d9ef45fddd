package past

import (
	"slices"
	"sort"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// WithDrops returns a recording's entries with a drop in each State that has one, if its watch did not look for
// drops. It adds a State where a drop grows too old. The entries must be in order.
func WithDrops(entries []*history.Entry) []*history.Entry {
	return (&dropMarker{}).addAll(entries)
}

// dropMarker copies entries, and puts drops in their States.
type dropMarker struct {
	// announces adds a Finding wherever a drop appears or clears.
	announces bool
	entries   []*history.Entry
	// workloads are those of the present watch. It is nil if that watch found its own drops.
	workloads map[history.Key]*markedWorkload
	// expiries are when the drops grow too old, soonest first.
	expiries []dropExpiry
}

// markedWorkload is what the entries so far show of one workload.
type markedWorkload struct {
	parties   []inspect.Party
	series    drop.Series
	lastWrite *history.Entry
	// state is the last State, as it came.
	state *history.Entry
	// finding is nil outside a drop, and until is the latest expiry that was noted.
	finding *inspect.Finding
	until   time.Time
}

type dropExpiry struct {
	key history.Key
	at  time.Time
}

func (m *dropMarker) addAll(entries []*history.Entry) []*history.Entry {
	for _, e := range entries {
		m.add(e)
	}
	return m.entries
}

func (m *dropMarker) add(e *history.Entry) {
	if e.Type == history.TypeRecording {
		m.beginWatch(e)
	}
	m.expireUpTo(e.Time.Time)
	switch original := e.Unwrapped(); {
	case m.workloads == nil:
	case e.Type == history.TypeState:
		m.addState(e)
		return
	case e.Type == history.TypeGone:
		delete(m.workloads, e.Key())
	case original.IsWriteOfCount() && !original.Possible:
		m.findOrAdd(e.Key()).addWrite(*original)
	}
	m.entries = append(m.entries, e)
}

func (m *dropMarker) beginWatch(header *history.Entry) {
	m.expiries = nil
	m.workloads = nil
	if !header.FindsDrops {
		m.workloads = map[history.Key]*markedWorkload{}
	}
}

func (m *dropMarker) findOrAdd(key history.Key) *markedWorkload {
	if m.workloads[key] == nil {
		m.workloads[key] = &markedWorkload{}
	}
	return m.workloads[key]
}

func (w *markedWorkload) addWrite(e history.Entry) {
	if w.lastWrite != nil {
		hasIntentInForce := w.state != nil && len(w.state.Overrides) > 0
		e.Replaced = writerReplacedBy(&e, w.lastWrite, hasIntentInForce)
	}
	w.series = history.AddToSeries(w.series, &e)
	w.lastWrite = &e
}

// addState adds a State, or a copy of it with the drop that its workload is in.
func (m *dropMarker) addState(state *history.Entry) {
	w := m.findOrAdd(state.Key())
	w.state = state
	w.parties = withParties(w.parties, state.Report)
	var finding *inspect.Finding
	if found, isDropped := w.find(); isDropped {
		state, finding = stateWithDrop(state, found)
		m.noteExpiry(w, found.Until)
	}
	switch {
	case w.finding == nil && finding != nil:
		m.announce(state, history.ActionAppeared, finding)
	case w.finding != nil && finding == nil:
		m.announce(state, history.ActionCleared, w.finding)
	}
	w.finding = finding
	m.entries = append(m.entries, state)
}

// find returns the drop that the workload was in at its last State, unless that State has it already.
func (w *markedWorkload) find() (found drop.Drop, isDropped bool) {
	report := w.state.Report
	if len(w.series) == 0 || report.Absent || report.Drop != nil {
		return drop.Drop{}, false
	}
	inv, then := standIn(w.state.Key().Ref, w.parties, w.state.Time.Time)
	then.Replicas = report.Replicas.Spec
	return drop.Find(inv, then, w.series, w.state.Time.Time)
}

// stateWithDrop returns a copy of a State with a drop, and the finding of that. It suggests no undo, since the drop may be long over.
func stateWithDrop(state *history.Entry, found drop.Drop) (*history.Entry, *inspect.Finding) {
	report := *state.Report
	report.Findings = slices.Clone(report.Findings)
	history.AddDrop(&report, found, inventory.Origin{})
	i := slices.IndexFunc(report.Findings, func(f inspect.Finding) bool { return f.Code == inspect.CodeReplicasDropped })
	report.Findings[i].Fix = ""
	marked := *state
	marked.Report = &report
	return &marked, &report.Findings[i]
}

func (m *dropMarker) announce(state *history.Entry, action history.Action, finding *inspect.Finding) {
	if !m.announces {
		return
	}
	e := history.NewEntry(history.TypeFinding, state.Report.Subject, state.Time.Time)
	e.Action = action
	e.Finding = finding
	m.entries = append(m.entries, e)
}

func (m *dropMarker) noteExpiry(w *markedWorkload, at time.Time) {
	if at.Equal(w.until) {
		return
	}
	w.until = at
	i := sort.Search(len(m.expiries), func(i int) bool { return m.expiries[i].at.After(at) })
	m.expiries = slices.Insert(m.expiries, i, dropExpiry{key: w.state.Key(), at: at})
}

// expireUpTo repeats the last State of each workload whose drop has grown too old by a time.
func (m *dropMarker) expireUpTo(now time.Time) {
	for len(m.expiries) > 0 && !m.expiries[0].at.After(now) {
		expiry := m.expiries[0]
		m.expiries = m.expiries[1:]
		if w := m.workloads[expiry.key]; w != nil && w.finding != nil {
			repeated := *w.state
			repeated.Time.Time = expiry.at
			m.addState(&repeated)
		}
	}
}

package past

import (
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Replayed returns the entries that a watch would have made of a past, for the screen to play.
// describe says what a change was, for the summary of a workload.
func (p *Past) Replayed(describe func(*history.Entry) string) []*history.Entry {
	start := history.Time{Time: p.Until}
	if len(p.Entries) > 0 {
		start = p.Entries[0].Time
	}
	w := &simulatedWatch{
		describe:  describe,
		entries:   []*history.Entry{{Time: start, Type: history.TypeRecording, Version: history.Version}},
		connected: sets.New[string](),
		reports:   map[history.Key]*inspect.Report{},
		fightEnds: map[history.Key]time.Time{},
	}
	for _, e := range p.Entries {
		w.endFights(e.Time.Time)
		w.connect(e)
		w.add(e)
	}
	w.endFights(p.Until)
	end := &history.Entry{Time: history.Time{Time: p.Until}, Type: history.TypeEnd}
	return (&dropMarker{announces: true}).addAll(append(w.entries, end))
}

// simulatedWatch adds to a past's entries the Connection and State entries that a watch has.
type simulatedWatch struct {
	describe func(*history.Entry) string
	entries  []*history.Entry
	// connected has the contexts that have a Connection entry.
	connected sets.Set[string]
	// reports has each workload's latest report.
	reports map[history.Key]*inspect.Report
	// fightEnds has the fights that are on.
	fightEnds map[history.Key]time.Time
}

// connect adds a Connection before the first entry of each cluster.
func (w *simulatedWatch) connect(e *history.Entry) {
	if w.connected.Has(e.Context) {
		return
	}
	w.connected.Insert(e.Context)
	connection := &history.Entry{Time: e.Time, Type: history.TypeConnection, Context: e.Context, Status: history.StatusLive}
	w.entries = append(w.entries, connection)
}

// add adds an entry if a watch would have printed it, and then its workload's new State.
func (w *simulatedWatch) add(e *history.Entry) {
	key := e.Key()
	if w.reports[key] == nil {
		w.addState(reportBefore(e), e.Time.Time)
	}
	_, isFightOn := w.fightEnds[key]
	isRound := e.Type == history.TypeFinding
	isFirstRound := isRound && !isFightOn
	if e.IsWrite() || isFirstRound {
		w.entries = append(w.entries, e)
	}
	if isRound {
		w.fightEnds[key] = e.FightEnds
	}
	w.addState(w.reportAfter(e), e.Time.Time)
}

func (w *simulatedWatch) addState(report inspect.Report, at time.Time) {
	state := history.NewEntry(history.TypeState, report.Subject, at)
	state.Report = &report
	w.reports[state.Key()] = &report
	w.entries = append(w.entries, state)
}

// endFights adds a State without findings for each workload whose fight is over by now.
func (w *simulatedWatch) endFights(now time.Time) {
	for key, end := range w.fightEnds {
		if end.After(now) {
			continue
		}
		report := *w.reports[key]
		report.Findings = nil
		// The fights come in no order, and time must not run backwards.
		lastTime := w.entries[len(w.entries)-1].Time.Time
		w.addState(report, later(end, lastTime))
		delete(w.fightEnds, key)
	}
}

// reportBefore returns the report of a workload before its first entry. The workload is Absent while its count is not known.
func reportBefore(first *history.Entry) inspect.Report {
	return inspect.Report{
		Subject: inventory.Subject{
			Metadata: inventory.Metadata{Namespace: first.Namespace, Name: first.Target.Name},
			Context:  first.Context,
			Target:   first.Target,
		},
		Summary:    "The log has no change of its count so far.",
		Absent:     first.From == nil,
		NoStatus:   true,
		Replicas:   inspect.Replicas{Spec: ptr.Deref(first.From, 0)},
		LastWriter: inspect.Writer{Basis: inspect.BasisUnknown},
		Unread:     []inventory.Unread{{Resource: "the cluster", Reason: "this is a log"}},
	}
}

// reportAfter returns a workload's latest report as an entry changes it.
func (w *simulatedWatch) reportAfter(e *history.Entry) inspect.Report {
	report := *w.reports[e.Key()]
	switch e.Type {
	case history.TypeFinding:
		report.Findings = []inspect.Finding{*e.Finding}
	case history.TypeCounts:
		report.Absent = false
		report.Replicas = inspect.Replicas{Spec: *e.To, Ready: e.Ready}
	case history.TypeScaled, history.TypeCreated, history.TypeDeleted:
		report.Absent = e.To == nil
		report.Replicas.Spec = ptr.Deref(e.To, 0)
		report.Summary = "Last change: " + w.describe(e) + "."
		report.LastWriter = inspect.Writer{Basis: e.Writer.Basis, Name: e.Writer.Name, Manager: e.Writer.Manager, Through: e.Writer.Through}
	default:
	}
	return report
}

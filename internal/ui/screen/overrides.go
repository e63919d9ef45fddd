package screen

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/servicescale/kubectl-servicescale/internal/decide/override"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// overridesPane lists what "intents" does, over all the clusters that are watched.
type overridesPane struct {
	size
	list[overrideKey, overrideRow]
	frame *Frame
	names *places
	// all are the rows of the namespace, whatever the filter.
	all []*overrideRow
}

// overrideRow is one override of a workload. Without an override, it stands for the workload's Remainder.
type overrideRow struct {
	workload *Row
	override *override.Override
}

type overrideKey struct {
	workload history.Key
	intent   string
}

func (r *overrideRow) key() overrideKey {
	if r.override == nil {
		return overrideKey{workload: r.workload.Key}
	}
	return overrideKey{workload: r.workload.Key, intent: r.override.Name}
}

func (r *overrideRow) isUnmet() bool { return r.override != nil && r.override.Unmet }

// rank puts an intent that is not met before all others.
func (r *overrideRow) rank() int {
	if r.isUnmet() {
		return 0
	}
	return 1
}

func newOverridesPane(keys *keyMap, names *places) *overridesPane {
	return &overridesPane{list: newList(keys, (*overrideRow).key), names: names}
}

// show takes a new frame, and the namespace to list. That is empty for all namespaces.
func (p *overridesPane) show(frame *Frame, namespace string) {
	p.frame = frame
	p.all = nil
	for _, row := range frame.Rows {
		if !isInNamespace(row.Namespace, namespace) {
			continue
		}
		for i := range row.Overrides {
			p.all = append(p.all, &overrideRow{workload: row, override: &row.Overrides[i]})
		}
		if row.Remainder != nil {
			p.all = append(p.all, &overrideRow{workload: row})
		}
	}
	// The order leaves out findings, so that the list holds still while its intents are ended one by one.
	slices.SortStableFunc(p.all, func(a, b *overrideRow) int {
		return cmp.Or(
			cmp.Compare(a.rank(), b.rank()),
			cmp.Compare(a.workload.Context, b.workload.Context),
			a.workload.Compare(b.workload.Key),
		)
	})
	p.applyFilter()
}

func (p *overridesPane) applyFilter() {
	words := p.filterWords()
	p.setRows(slices.DeleteFunc(slices.Clone(p.all), func(row *overrideRow) bool { return !row.hasWords(words) }))
}

// hasWords reports whether every lower-case word is somewhere in the workload's names, or in the intent's name, author or reason.
func (r *overrideRow) hasWords(words []string) bool {
	if len(words) == 0 {
		return true
	}
	texts := namesOf(r.workload.Key)
	if o := r.override; o != nil {
		texts = append(texts, o.Name, o.Manager, o.Intent.Author, o.Intent.Reason)
	}
	return haveAllWords(texts, words)
}

// update handles a key, or pasted text.
func (p *overridesPane) update(msg tea.Msg) {
	if needsNewRows := p.handle(msg, p.pageRows()); needsNewRows {
		p.applyFilter()
	}
}

// resize sets the room for the pane, and scrolls the selection into view.
func (p *overridesPane) resize(room size) {
	p.size = room
	p.scrollToSelection(p.pageRows())
}

// overridesOf returns the overrides of a State. A recording may have intents only in its
// reports, and then does not say what the count would be without each.
func overridesOf(state *history.Entry) []override.Override {
	if state.Overrides != nil {
		return state.Overrides
	}
	var overrides []override.Override
	report := state.Report
	for _, in := range report.Intents {
		if in.Name == v1alpha1.IntentSteady || in.State == inspect.IntentExpired {
			continue
		}
		o := override.Override{Name: in.Name, Intent: in.Intent, State: intent.State(in.State), By: in.By, Replicas: &report.Replicas.Spec}
		if in.Writer != nil {
			o.Manager = in.Writer.Manager
			o.Time = in.Writer.Time
		}
		overrides = append(overrides, o)
	}
	return overrides
}

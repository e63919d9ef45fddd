package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/render"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

func (r *shift) print(results []shiftResult) error {
	if len(results) == 0 {
		return nil
	}
	var changes []apply.Change
	for _, result := range results {
		changes = append(changes, result.changes...)
	}
	return printList(r.output, changes, func() string { return r.tables(styleFor(r.Out, r.now()), results) })
}

// preview is what is shown above the question.
func (r *shift) preview(result shiftResult) string {
	style := styleFor(r.ErrOut, r.now())
	shown := r.tables(style, []shiftResult{result})
	warnings := slices.Concat(result.forecast, result.schedule.Defeats())
	for i := range result.changes {
		for _, warning := range result.changes[i].Warnings {
			warnings = append(warnings, result.changes[i].Metadata.Namespace+"/"+result.changes[i].Ref().String()+": "+warning)
		}
	}
	for _, warning := range warnings {
		shown += style.Prose("", "Warning: "+warning)
	}
	return shown
}

// tables puts the totals last, where a long list of workloads leaves them on the screen.
func (r *shift) tables(style render.Style, results []shiftResult) string {
	var rows []render.TierChange
	var totals []render.Capacity
	for _, result := range results {
		for i, change := range result.changes {
			// Errors go to stderr, and would otherwise be read twice.
			if change.Err != nil {
				change.Message = strings.TrimRight(strings.TrimSuffix(change.Message, change.Err.Error()), ";: ")
			}
			row := render.TierChange{Change: &change}
			if tier := result.schedule.Steps[i].Tier; tier != nil {
				row.Tier = tier.Selector.String()
			}
			rows = append(rows, row)
		}
		totals = append(totals, result.capacities()...)
	}
	columns := r.output.columns(r.scope)
	if columns.NoHeaders {
		return style.TierChanges(rows, columns)
	}
	return style.TierChanges(rows, columns) + "\n" + style.Capacities(totals, columns)
}

func (result *shiftResult) capacities() []render.Capacity {
	tiers, sum := result.schedule.Totals()
	var rows []render.Capacity
	for _, t := range append(tiers, sum) {
		row := render.Capacity{
			Context: result.source.label, Workloads: t.Workloads, PodsBefore: t.PodsBefore, PodsAfter: t.PodsAfter,
			CPU:    render.Flow{Freed: t.Freed.MilliCPU, Needed: t.Needed.MilliCPU},
			Memory: render.Flow{Freed: t.Freed.Memory, Needed: t.Needed.Memory},
		}
		if t.Tier != nil {
			row.Tier, row.Percent = t.Tier.Selector.String(), fmt.Sprintf("%d%%", t.Tier.Percent)
		}
		rows = append(rows, row)
	}
	return rows
}

// conclude lists each warning and failure, and sums up.
func (r *shift) conclude(results []shiftResult) error {
	var all []apply.Change
	for _, result := range results {
		src := result.source
		for _, warning := range slices.Concat(result.forecast, result.schedule.Defeats()) {
			src.warn("%s", warning)
		}
		for i := range result.changes {
			change := &result.changes[i]
			name := change.Metadata.Namespace + "/" + change.Ref().String()
			for _, warning := range change.Warnings {
				src.warn("%s: %s", name, warning)
			}
			switch {
			case result.stopped != nil && (errors.Is(change.Err, result.stopped) || errors.Is(change.Err, apply.ErrNotAdopted)):
			case change.Err != nil:
				src.reportError(fmt.Errorf("%s: %w", name, change.Err))
			case isWithheld(*change):
				r.note("%s: %s%s: %s", change.Outcome, src.prefix(), name, change.Message)
			}
		}
		all = append(all, result.changes...)
	}
	if missing := len(r.scope.sources) - len(results); len(all) > 0 && missing > 0 {
		r.note("%s; nothing was done in %s.", countOutcomes(all), r.missingContexts(results))
	} else if len(all) > 0 {
		r.note("%s.", countOutcomes(all))
	}
	return r.outcome(slices.ContainsFunc(all, isWithheld))
}

func (r *shift) missingContexts(results []shiftResult) string {
	var names []string
	for _, src := range r.scope.sources {
		if !slices.ContainsFunc(results, func(result shiftResult) bool { return result.source == src }) {
			names = append(names, src.label)
		}
	}
	return text.List(names)
}

func isWithheld(change apply.Change) bool {
	return change.Outcome == apply.Skipped || change.Outcome == apply.Failed
}

// countOutcomes returns "5 workloads: 4 scaled, 1 skipped".
func countOutcomes(changes []apply.Change) string {
	counts := map[apply.Outcome]int{}
	for i := range changes {
		counts[changes[i].Outcome]++
	}
	var parts []string
	for _, outcome := range []apply.Outcome{apply.Planned, apply.Scaled, apply.Deferred, apply.Unchanged, apply.Skipped, apply.Failed} {
		if n := counts[outcome]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, strings.ToLower(string(outcome))))
		}
	}
	return text.Count(len(changes), "workload") + ": " + strings.Join(parts, ", ")
}

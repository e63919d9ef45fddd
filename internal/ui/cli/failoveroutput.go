package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/failover"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

func (r *failoverRun) print(results []failoverResult) error {
	if len(results) == 0 {
		return nil
	}
	var changes []apply.Change
	for _, result := range results {
		changes = append(changes, result.changes...)
	}
	return printList(r.output, changes, func() string { return r.tables(styleFor(r.Out, r.now()), results) })
}

// preview is what is shown above the question. Other clusters' warnings may
// scroll past meanwhile, so this one's are part of it.
func (r *failoverRun) preview(style render.Style, result failoverResult) string {
	shown := r.tables(style, []failoverResult{result})
	for _, warning := range slices.Concat(result.Forecast, result.Defeats(), r.scope.warningsOf(result.changes)) {
		shown += "Warning: " + text.Line(warning) + "\n"
	}
	return shown
}

// tables puts the totals last, where a long list of workloads leaves them on the screen.
func (r *failoverRun) tables(style render.Style, results []failoverResult) string {
	var rows []render.TierChange
	var totals []plan.Capacity
	for _, result := range results {
		for i, change := range result.changes {
			row := render.TierChange{Change: &change}
			if tier := result.Steps[i].Tier; tier != nil {
				row.Tier = tier.Selector.String()
			}
			rows = append(rows, row)
		}
		tiers, sum := result.Totals()
		totals = append(append(totals, tiers...), sum)
	}
	columns := r.output.columns(r.scope)
	if columns.NoHeaders {
		return style.TierChanges(rows, columns)
	}
	return style.TierChanges(rows, columns) + "\n" + style.Capacities(totals, columns)
}

// conclude lists each warning and failure, and sums up.
func (r *failoverRun) conclude(results []failoverResult) error {
	var all []apply.Change
	for _, result := range results {
		src := result.source
		for _, warning := range slices.Concat(result.Forecast, result.Defeats()) {
			src.warn("%s", warning)
		}
		// What stopped the run has been reported once, and is not repeated for each workload.
		r.report(src, slices.DeleteFunc(slices.Clone(result.changes), func(change apply.Change) bool {
			return result.Stopped != nil && (errors.Is(change.Err, result.Stopped) || errors.Is(change.Err, apply.ErrNotAdopted))
		}))
		for _, change := range result.changes {
			if change.Err == nil && isWithheld(change) {
				r.note("%s: %s%s: %s", change.Outcome, src.prefix(), r.scope.nameOf(change.Ref()), plan.Progress{Message: change.Message, Fix: change.Fix})
			}
		}
		all = append(all, result.changes...)
	}
	if missing := len(r.scope.sources) - len(results); len(all) > 0 && missing > 0 {
		r.note("%s; nothing was done in %s.", countOutcomes(all), r.missingContexts(results))
	} else if len(all) > 0 {
		r.note("%s.", countOutcomes(all))
	}
	for _, result := range results {
		if r.dryRun == apply.DryRunNone && len(result.Timings) > 0 {
			r.note("%s%s.", result.source.prefix(), describeTimings(result.Timings))
		}
	}
	return r.outcome(slices.ContainsFunc(all, isWithheld))
}

// describeTimings returns "Took 3.2s: shrinking 0.4s, growing 2.8s".
func describeTimings(timings []failover.Timing) string {
	var total time.Duration
	parts := make([]string, len(timings))
	for i, timing := range timings {
		total, parts[i] = total+timing.Took, fmt.Sprintf("%s %.1fs", timing.Phase, timing.Took.Seconds())
	}
	return fmt.Sprintf("Took %.1fs: %s", total.Seconds(), strings.Join(parts, ", "))
}

func (r *failoverRun) missingContexts(results []failoverResult) string {
	var names []string
	for _, src := range r.scope.sources {
		if !slices.ContainsFunc(results, func(result failoverResult) bool { return result.source == src }) {
			names = append(names, src.label)
		}
	}
	return text.List(names)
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

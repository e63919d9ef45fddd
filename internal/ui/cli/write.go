package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// writeRun is one run of a command that writes.
type writeRun struct {
	*app
	scope  *scope
	output *output
	dryRun apply.DryRun
	yes    bool
	// verb begins the question, as in "Heal 3 workloads?".
	verb string
	// warnsFirst marks a command that prints its warnings before it acts, even if it asks no question.
	warnsFirst bool
}

// mayAsk reports whether this run would put a question: it writes, --yes was not given, and someone can answer.
func (w *writeRun) mayAsk() bool {
	return !w.yes && w.dryRun == apply.DryRunNone && w.canAsk()
}

// mustAsk reports whether to ask before changing this many workloads of one source.
func (w *writeRun) mustAsk(workloads int) bool {
	isOneOfSeveralClusters := workloads == 1 && len(w.scope.sources) > 1
	mayChangeSeveral := workloads > 1 || isOneOfSeveralClusters
	return mayChangeSeveral && w.mayAsk()
}

// carryOut runs a batch, after a preview and a question where the run needs them.
// show prints the preview's warnings, and returns its table.
func carryOut[R any](
	ctx context.Context, w *writeRun, src *source, batch action.Batch[R], show func(render.Style, []R) string,
) ([]R, error) {
	asks := w.mustAsk(batch.Pending())
	if !asks && !w.warnsFirst {
		return action.Do(ctx, batch, w.dryRun, nil)
	}
	return action.Do(ctx, batch, w.dryRun, func(preview []R) error {
		table := show(styleFor(w.ErrOut, w.now()), preview)
		if !asks {
			return nil
		}
		return w.confirm(table, w.questionFor(src, batch.Pending()))
	})
}

// questionFor returns "Heal 3 workloads in context east?". It names the cluster, so that nobody says yes to the wrong one.
func (w *writeRun) questionFor(src *source, workloads int) string {
	question := w.verb + " " + text.Count(workloads, "workload")
	if src.context != "" {
		question += " in context " + src.context
	}
	return question + "?"
}

// report puts the warnings and errors of changes on stderr, and reports whether any change was skipped or failed.
func (w *writeRun) report(src *source, changes []apply.Change) (answerIsNo bool) {
	w.warnOf(src, changes)
	for i := range changes {
		change := &changes[i]
		if change.Err != nil {
			src.reportError(fmt.Errorf("%s: %w", w.scope.nameOf(change.Ref()), change.Err))
		}
	}
	return slices.ContainsFunc(changes, isWithheld)
}

// warnOf prints the warnings of changes.
func (w *writeRun) warnOf(src *source, changes []apply.Change) {
	for _, warning := range w.scope.warningsOf(changes) {
		src.warn("%s", warning)
	}
}

// warningsOf returns the warnings of changes, each after the name of its workload. A warning that
// many workloads share is given once, so that it does not bury the others.
func (s *scope) warningsOf(changes []apply.Change) []string {
	const many = 5
	namesByWarning := map[string][]string{}
	for i := range changes {
		for _, warning := range changes[i].Warnings {
			namesByWarning[warning] = append(namesByWarning[warning], s.nameOf(changes[i].Ref()))
		}
	}

	var warnings []string
	for i := range changes {
		for _, warning := range changes[i].Warnings {
			name := s.nameOf(changes[i].Ref())
			sharedBy := namesByWarning[warning]
			switch {
			case len(sharedBy) < many:
				warnings = append(warnings, name+": "+warning)
			case name == sharedBy[0]:
				// The first workload stands for all, and the others add nothing.
				warnings = append(warnings, "each of "+text.Few(sharedBy)+": "+warning)
			}
		}
	}
	return warnings
}

// isWithheld reports whether a change was skipped or failed.
func isWithheld(change apply.Change) bool {
	return !change.GoesAhead()
}

// nameOf returns TYPE/NAME for a message, after the namespace if the command may cover several.
func (s *scope) nameOf(ref workload.Ref) string {
	if s.manyNamespaces || s.qualifiesNames {
		return ref.Namespace + "/" + ref.String()
	}
	return ref.String()
}

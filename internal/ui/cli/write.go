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
	// verb and noun make the question, as in "Heal 3 Deployments?".
	verb, noun string
	// warnsFirst marks a command whose warnings must be out before it acts, asked or not.
	warnsFirst bool
}

// mustAsk reports whether to ask before changing this many workloads of one source.
func (w *writeRun) mustAsk(workloads int) bool {
	return !w.yes && w.dryRun == apply.DryRunNone && w.canAsk() && (workloads > 1 || workloads == 1 && len(w.scope.sources) > 1)
}

// carryOut previews a batch, asks about it and runs it. show gives the preview's
// table, and prints its warnings.
func carryOut[R any](ctx context.Context, w *writeRun, src *source, batch action.Batch[R], show func(render.Style, []R) string) ([]R, error) {
	asks := w.mustAsk(batch.Pending())
	if !asks && !w.warnsFirst {
		return action.Do(ctx, batch, w.dryRun, nil)
	}
	return action.Do(ctx, batch, w.dryRun, func(preview []R) error {
		table := show(styleFor(w.ErrOut, w.now()), preview)
		if !asks {
			return nil
		}
		// It names the cluster, so that nobody says yes to the wrong one.
		question := w.verb + " " + text.Count(batch.Pending(), w.noun)
		if src.context != "" {
			question += " in context " + src.context
		}
		return w.confirm(table, question+"?")
	})
}

// report puts the warnings and errors of changes on stderr, and reports whether the answer is no.
func (w *writeRun) report(src *source, changes []apply.Change) (answerIsNo bool) {
	w.warnOf(src, changes)
	for i := range changes {
		if change := &changes[i]; change.Err != nil {
			src.reportError(fmt.Errorf("%s: %w", w.scope.nameOf(change.Ref()), change.Err))
		}
	}
	return slices.ContainsFunc(changes, isWithheld)
}

func (w *writeRun) warnOf(src *source, changes []apply.Change) {
	for _, warning := range w.scope.warningsOf(changes) {
		src.warn("%s", warning)
	}
}

// warningsOf tells a warning once that many workloads share, so that it does not bury the others.
func (s *scope) warningsOf(changes []apply.Change) (warnings []string) {
	const many = 5
	names := map[string][]string{}
	for i := range changes {
		for _, warning := range changes[i].Warnings {
			names[warning] = append(names[warning], s.nameOf(changes[i].Ref()))
		}
	}
	for i := range changes {
		for _, warning := range changes[i].Warnings {
			if name, sharing := s.nameOf(changes[i].Ref()), names[warning]; len(sharing) < many {
				warnings = append(warnings, name+": "+warning)
			} else if name == sharing[0] {
				warnings = append(warnings, "each of "+text.Few(sharing)+": "+warning)
			}
		}
	}
	return warnings
}

func isWithheld(change apply.Change) bool {
	return change.Outcome == apply.Skipped || change.Outcome == apply.Failed
}

// nameOf includes the namespace where there may be several.
func (s *scope) nameOf(ref workload.Ref) string {
	if s.manyNamespaces || s.qualifiesNames {
		return ref.Namespace + "/" + ref.String()
	}
	return ref.String()
}

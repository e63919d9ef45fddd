package render

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
)

// Repairs is the table of "heal", with each row's details beneath it.
func (s Style) Repairs(repairs []heal.Repair, columns Columns) string {
	return table(columns, repairs, []string{"DRIFT", "OUTCOME"}, func(r *heal.Repair) ([]string, string) {
		return columns.row(&r.Subject, string(r.Drift), s.outcome(string(r.Outcome))), s.RepairDetails(r)
	})
}

// RepairDetails gives the reason, each annotation before and after, and what is released.
func (s Style) RepairDetails(r *heal.Repair) string {
	out := s.message(r.Message, r.Fix)
	for _, patch := range r.Patches {
		var changes []string
		for _, key := range slices.Sorted(maps.Keys(patch.Annotations)) {
			changes = append(changes, fmt.Sprintf("%s %s -> %s", path.Base(key), cmp.Or(patch.Before[key], "unset"), patch.Annotations[key]))
		}
		out += indent + text.Line("replicaset/"+patch.ReplicaSet+": "+strings.Join(changes, ", ")) + "\n"
	}
	if r.Outcome == heal.Planned {
		out += s.Prose(indent, "releases: "+cmp.Or(r.Releases, "nothing; no pod is restarted"))
	}
	return out
}

// OutcomeColors is for the outcomes of repairs and of changes alike.
var OutcomeColors = map[string]lipgloss.Style{"Healed": palette.Green, "Scaled": palette.Green, "Skipped": palette.Yellow, "Deferred": palette.Yellow, "Failed": palette.Red}

func (s Style) outcome(outcome string) string { return s.paint(OutcomeColors[outcome], outcome) }

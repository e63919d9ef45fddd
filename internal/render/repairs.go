package render

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/servicescale/kubectl-servicescale/internal/palette"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
)

// Repairs is the table of "heal", with each row's details beneath it.
func (s Style) Repairs(repairs []heal.Repair, columns Columns) string {
	rows := make([][]string, len(repairs))
	for i := range repairs {
		r := &repairs[i]
		rows[i] = columns.row(&r.Subject, string(r.Drift), s.outcome(string(r.Outcome)))
	}
	lines := columns.table(columns.header("DRIFT", "OUTCOME"), rows)
	first := len(lines) - len(repairs)
	for i := range repairs {
		lines[first+i] += s.RepairDetails(&repairs[i])
	}
	return strings.Join(lines, "")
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

// outcome colours the outcomes of repairs and of changes alike.
func (s Style) outcome(outcome string) string {
	colors := map[string]lipgloss.Style{"Healed": palette.Green, "Scaled": palette.Green, "Skipped": palette.Yellow, "Deferred": palette.Yellow, "Failed": palette.Red}
	return s.paint(colors[outcome], outcome)
}

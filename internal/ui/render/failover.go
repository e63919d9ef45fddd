package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// TierChange is a row of a failover's workloads.
type TierChange struct {
	*apply.Change
	// Tier is empty in a failback.
	Tier string
}

// TierChanges is the table of a failover or failback. That may cover a fleet, so
// the steps to each count are shown only when it is wide.
func (s Style) TierChanges(changes []TierChange, columns Columns) string {
	titles := []string{"", "FROM", "TO", "OUTCOME"}
	if len(changes) > 0 && changes[0].Tier != "" {
		titles[0] = "TIER"
	}
	return table(columns, changes, titles, func(c *TierChange) ([]string, string) {
		cells := columns.row(&c.Subject, text.Line(c.Tier), Count(c.From), Count(c.To), s.outcome(string(c.Outcome)))
		if columns.Wide {
			return cells, s.ChangeDetails(c.Change)
		}
		return cells, s.message(c.Detail, c.Fix)
	})
}

// Capacities is the table of tiers, and then the balance of each cluster.
func (s Style) Capacities(totals []plan.Capacity, columns Columns) string {
	rows := [][]string{{"CONTEXT", "TIER", "PERCENT", "WORKLOADS", "PODS", "CPU-FREED", "CPU-NEEDED", "MEMORY-FREED", "MEMORY-NEEDED"}}
	var balances strings.Builder
	for _, t := range totals {
		tier, percent := text.Line(t.Tier), fmt.Sprintf("%d%%", t.Percent)
		if t.Tier == "" {
			tier, percent = "(all)", none
			where, spare := "", t.Balance()
			if columns.Context {
				where = " in " + text.Line(t.Context)
			}
			fmt.Fprintf(&balances, "Balance%s: CPU %s, memory %s\n", where, s.balance(spare.MilliCPU, text.Cores), s.balance(spare.Memory, text.Bytes))
		}
		rows = append(rows, []string{
			text.Line(t.Context), tier, percent, strconv.Itoa(t.Workloads), fmt.Sprintf("%d->%d", t.PodsBefore, t.PodsAfter),
			text.Cores(t.Freed.MilliCPU), text.Cores(t.Needed.MilliCPU), text.Bytes(t.Freed.Memory), text.Bytes(t.Needed.Memory),
		})
	}
	hasTiers := slices.ContainsFunc(totals, func(t plan.Capacity) bool { return t.Tier != "" })
	for _, row := range rows {
		// Align drops a column that is empty throughout.
		if !columns.Context {
			row[0] = ""
		}
		if !hasTiers {
			row[1], row[2] = "", ""
		}
	}
	return strings.Join(Align("", 3, rows), "") + "\n" + balances.String()
}

func (s Style) balance(spare float64, format func(float64) string) string {
	switch {
	case spare < 0:
		return s.paint(palette.Yellow, format(-spare)+" short")
	case spare > 0:
		return format(spare) + " to spare"
	}
	return "even"
}

// Bar returns "[=====     ] 12/24".
func Bar(done, total int) string {
	const width = 20
	filled := width * done / max(total, 1)
	return fmt.Sprintf("[%s%s] %d/%d", strings.Repeat("=", filled), strings.Repeat(" ", width-filled), done, total)
}

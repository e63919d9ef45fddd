package render

import (
	"fmt"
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
	// Tier is the tier's selector; empty in a failback.
	Tier string
}

// TierChanges returns the table of a failover's or failback's workloads. The table may
// cover a fleet, so it shows each workload's intents only when it is wide.
func (s Style) TierChanges(changes []TierChange, columns Columns) string {
	// A failback has no tiers. Its column is then empty throughout, and takes no room.
	tierTitle := ""
	if len(changes) > 0 && changes[0].Tier != "" {
		tierTitle = "TIER"
	}
	return table(columns, changes, []string{tierTitle, "FROM", "TO", "OUTCOME"}, func(row *TierChange) ([]string, string) {
		cells := columns.row(&row.Subject, text.Line(row.Tier), Count(row.From), Count(row.To), s.outcome(string(row.Outcome)))
		if columns.Wide {
			return cells, s.ChangeDetails(row.Change)
		}
		return cells, s.notes(&row.Result)
	})
}

// Capacities returns the table of what each tier and cluster frees and needs, and then the balance of each cluster. It
// leaves out the rows and the resources in which nothing is freed or needed, and returns nothing if that is all of them.
func (s Style) Capacities(totals []plan.Capacity, columns Columns) string {
	rows := [][]string{{"CONTEXT", "TIER", "PERCENT", "WORKLOADS", "PODS", "CPU-FREED", "CPU-NEEDED", "MEMORY-FREED", "MEMORY-NEEDED"}}
	var balances strings.Builder
	var hasTiers, hasCPU, hasMemory bool
	for _, total := range totalsWorthShowing(totals) {
		rows = append(rows, capacityRow(total))
		hasCPU = hasCPU || total.MovesCPU()
		hasMemory = hasMemory || total.MovesMemory()
		if total.IsWholeCluster() {
			balances.WriteString(s.balanceLine(total, columns))
		} else {
			hasTiers = true
		}
	}
	if !hasCPU && !hasMemory {
		return ""
	}

	// Align drops a column that is empty throughout.
	isShown := []bool{columns.Context, hasTiers, hasTiers, true, true, hasCPU, hasCPU, hasMemory, hasMemory}
	for _, row := range rows {
		for column := range row {
			if !isShown[column] {
				row[column] = ""
			}
		}
	}
	return strings.Join(Align("", tableGap, rows), "") + "\n" + balances.String()
}

// totalsWorthShowing leaves out each tier that has no workload, and each cluster in which nothing is freed or needed.
func totalsWorthShowing(totals []plan.Capacity) []*plan.Capacity {
	movesRequests := map[string]bool{}
	for i := range totals {
		if total := &totals[i]; total.IsWholeCluster() {
			movesRequests[total.Context] = total.MovesCPU() || total.MovesMemory()
		}
	}
	var shown []*plan.Capacity
	for i := range totals {
		if total := &totals[i]; movesRequests[total.Context] && total.Workloads > 0 {
			shown = append(shown, total)
		}
	}
	return shown
}

// capacityRow returns the cells for one tier, or for a whole cluster.
func capacityRow(total *plan.Capacity) []string {
	tier, percent := "(all)", none
	if !total.IsWholeCluster() {
		tier = text.Line(total.Tier)
		percent = fmt.Sprintf("%d%%", total.Percent)
	}
	return []string{
		text.Line(total.Context),
		tier,
		percent,
		strconv.Itoa(total.Workloads),
		fmt.Sprintf("%d->%d", total.PodsBefore, total.PodsAfter),
		text.Cores(total.Freed.MilliCPU),
		text.Cores(total.Needed.MilliCPU),
		text.Bytes(total.Freed.Memory),
		text.Bytes(total.Needed.Memory),
	}
}

// balanceLine returns "Balance: CPU 2.5 short, memory 3.5Gi to spare" for a whole cluster.
func (s Style) balanceLine(total *plan.Capacity, columns Columns) string {
	where := ""
	if columns.Context {
		where = " in " + text.Line(total.Context)
	}
	spare := total.Balance()
	var resources []string
	if total.MovesCPU() {
		resources = append(resources, "CPU "+s.balance(spare.MilliCPU, text.Cores))
	}
	if total.MovesMemory() {
		resources = append(resources, "memory "+s.balance(spare.Memory, text.Bytes))
	}
	return "Balance" + where + ": " + strings.Join(resources, ", ") + "\n"
}

// balance returns "2 short", "2 to spare" or "even".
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

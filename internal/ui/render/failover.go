package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// TierChange is a row of a failover's workloads.
type TierChange struct {
	*apply.Change
	// Tier is the tier's selector; empty in a failback.
	Tier string
	// OmitsFit leaves the forecast to the line about the whole cluster, which says the same.
	OmitsFit bool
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
		details := s.notes(&row.Result)
		if forecast := row.Fit; forecast != nil && !forecast.Verdict.IsYes() && !row.OmitsFit {
			details = s.verdict(indent, fitTitle, forecast.Verdict, forecast.Brief) + details
		}
		return cells, details
	})
}

// Capacities returns the table of what each tier and cluster frees and needs, and how many of its pods fit. It leaves
// out the rows and the resources in which nothing is freed or needed, and returns nothing if that is all of them.
func (s Style) Capacities(totals []plan.Capacity, columns Columns) string {
	rows := [][]string{
		{"CONTEXT", "TIER", "PERCENT", "WORKLOADS", "PODS", "CPU-FREED", "CPU-NEEDED", "MEMORY-FREED", "MEMORY-NEEDED", "FIT"},
	}
	var hasTiers, hasCPU, hasMemory, hasFit bool
	for _, total := range totalsWorthShowing(totals) {
		rows = append(rows, capacityRow(total))
		hasTiers = hasTiers || !total.IsWholeCluster()
		hasCPU = hasCPU || total.MovesCPU()
		hasMemory = hasMemory || total.MovesMemory()
		hasFit = hasFit || total.PodsPlaced > 0
	}
	if len(rows) == 1 {
		return ""
	}

	// Align drops a column that is empty throughout.
	isShown := []bool{columns.Context, hasTiers, hasTiers, true, true, hasCPU, hasCPU, hasMemory, hasMemory, hasFit}
	for _, row := range rows {
		for column := range row {
			if !isShown[column] {
				row[column] = ""
			}
		}
	}
	return strings.Join(Align("", tableGap, rows), "")
}

// totalsWorthShowing leaves out each tier that has no workload, and each cluster in which nothing is freed, needed or placed.
func totalsWorthShowing(totals []plan.Capacity) []*plan.Capacity {
	movesRequests := map[string]bool{}
	for i := range totals {
		if total := &totals[i]; total.IsWholeCluster() {
			movesRequests[total.Context] = total.MovesCPU() || total.MovesMemory() || total.PodsPlaced > 0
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
	if total.TakesOver {
		percent = "takeOver"
	}
	fits := none
	if total.PodsPlaced > 0 {
		fits = fmt.Sprintf("%d/%d", total.PodsThatFit, total.PodsPlaced)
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
		fits,
	}
}

// Bar returns "[=====     ] 12/24".
func Bar(done, total int) string {
	const width = 20
	filled := width * done / max(total, 1)
	return fmt.Sprintf("[%s%s] %d/%d", strings.Repeat("=", filled), strings.Repeat(" ", width-filled), done, total)
}

package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/palette"
	"github.com/servicescale/kubectl-servicescale/internal/text"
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
	rows := make([][]string, len(changes))
	tierTitle := ""
	for i, c := range changes {
		rows[i] = columns.row(&c.Subject, text.Line(c.Tier), numberOr(c.From, "?"), numberOr(c.To, "?"), s.outcome(string(c.Outcome)))
		if c.Tier != "" {
			tierTitle = "TIER"
		}
	}
	lines := columns.table(columns.header(tierTitle, "FROM", "TO", "OUTCOME"), rows)
	first := len(lines) - len(changes)
	for i, c := range changes {
		if columns.Wide {
			lines[first+i] += s.ChangeDetails(c.Change)
		} else {
			lines[first+i] += s.message(c.Detail, c.Fix)
		}
	}
	return strings.Join(lines, "")
}

// Capacity is what one tier, or a whole cluster, frees and needs.
type Capacity struct {
	Context string
	// Tier and Percent are empty for a whole cluster.
	Tier, Percent         string
	Workloads             int
	PodsBefore, PodsAfter int64
	// CPU is in millicores, and Memory in bytes.
	CPU, Memory Flow
}

// Flow is an amount of requests that changes hands.
type Flow struct{ Freed, Needed float64 }

// Capacities is the table of tiers, and then the balance of each cluster.
func (s Style) Capacities(totals []Capacity, columns Columns) string {
	header := []string{"CONTEXT", "TIER", "PERCENT", "WORKLOADS", "PODS", "CPU-FREED", "CPU-NEEDED", "MEMORY-FREED", "MEMORY-NEEDED"}
	rows := [][]string{header}
	var balances strings.Builder
	for _, t := range totals {
		tier, percent := text.Line(t.Tier), t.Percent
		if t.Tier == "" {
			tier, percent = "(all)", none
			where := ""
			if columns.Context {
				where = " in " + text.Line(t.Context)
			}
			fmt.Fprintf(&balances, "Balance%s: CPU %s, memory %s\n", where, s.balance(t.CPU, text.Cores), s.balance(t.Memory, text.Bytes))
		}
		rows = append(rows, []string{
			text.Line(t.Context), tier, percent, strconv.Itoa(t.Workloads), fmt.Sprintf("%d->%d", t.PodsBefore, t.PodsAfter),
			text.Cores(t.CPU.Freed), text.Cores(t.CPU.Needed), text.Bytes(t.Memory.Freed), text.Bytes(t.Memory.Needed),
		})
	}
	hasTiers := slices.ContainsFunc(totals, func(t Capacity) bool { return t.Tier != "" })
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

func (s Style) balance(flow Flow, format func(float64) string) string {
	switch spare := flow.Freed - flow.Needed; {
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

package fit

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// totals sums up the comparisons of a test.
type totals struct {
	rows   []string
	grades map[string]map[grade]int
	// verdicts counts what really happened, which shows whether the cases are a fair mix.
	verdicts map[string]int
	// flagged counts the forecasts that flagged a tie, right or not, since a forecast that always did could not be wrong.
	flagged int
}

func newTotals() *totals {
	return &totals{grades: map[string]map[grade]int{}, verdicts: map[string]int{}}
}

// addWorkload counts one workload's growth.
func (t *totals) addWorkload(c comparison) {
	t.add("count", gradeCount(c))
	t.add("verdict", c.gradeVerdict())
	t.verdicts[c.outcome.verdict()]++
	if _, _, isTie := c.forecast.span(); isTie {
		t.flagged++
	}
}

func (t *totals) add(row string, g grade) {
	if t.grades[row] == nil {
		t.rows = append(t.rows, row)
		t.grades[row] = map[grade]int{}
	}
	t.grades[row][g]++
}

func (t *totals) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\nCOMPARED\tSAME\tTIE\tWRONG")
	for _, row := range t.rows {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\n", row, t.grades[row][same], t.grades[row][tied], t.grades[row][wrong])
	}
	table.Flush()
	fmt.Fprintf(&text, "With the scheduler, %d fit, %d fit by preempting, and %d fell short. The forecast flagged a tie in %d.",
		t.verdicts[verdictFits], t.verdicts[verdictPreempts], t.verdicts[verdictDoesNotFit], t.flagged)
	return text.String()
}

package fit

import (
	"fmt"
	"regexp"
	"strconv"
	"testing"
)

const (
	verdictFits       = "Fits"
	verdictPreempts   = "FitsByPreempting"
	verdictDoesNotFit = "DoesNotFit"
)

// forecast is the field "fit" of a report or a ScaleChange.
type forecast struct {
	Replicas   int32    `json:"replicas"`
	Fits       int32    `json:"fits"`
	Preempts   int32    `json:"preempts"`
	Verdict    string   `json:"verdict"`
	Message    string   `json:"message"`
	NotChecked []string `json:"notChecked"`
}

var tiePattern = regexp.MustCompile(`(?s)depends on.*?from (\d{1,9}) to (\d{1,9})`)

// span returns the least and the most pods that a forecast allows for, and whether it flags a tie.
func (f forecast) span() (least, most int32, isTie bool) {
	match := tiePattern.FindStringSubmatch(f.Message)
	if match == nil {
		return f.Fits, f.Fits, false
	}
	from, _ := strconv.Atoi(match[1]) // the pattern takes only numbers that fit
	to, _ := strconv.Atoi(match[2])
	return int32(from), int32(to), true
}

// outcome is what the scheduler did with a workload that grew.
type outcome struct {
	replicas, bound int32
	hasPreempted    bool
	// message is why a pod has no node.
	message string
}

func (o outcome) verdict() string {
	switch {
	case o.bound < o.replicas:
		return verdictDoesNotFit
	case o.hasPreempted:
		return verdictPreempts
	}
	return verdictFits
}

// grade is how well a forecast agrees with the scheduler. A greater one is worse.
type grade int

const (
	same grade = iota
	// tied is a different answer, where the forecast flagged a tie and the real count is in its range.
	tied
	wrong
)

func (g grade) String() string { return [...]string{"same", "tie", "wrong"}[g] }

// comparison is the forecast for one workload, and what then happened.
type comparison struct {
	forecast forecast
	outcome  outcome
}

// gradeCount grades the sum of some workloads' pods, such as a tier's.
func gradeCount(comparisons ...comparison) grade {
	var fits, bound, leastInAll, mostInAll int32
	for _, c := range comparisons {
		if c.forecast.Replicas != c.outcome.replicas {
			return wrong // the forecast is missing, or is for another growth
		}
		least, most, _ := c.forecast.span()
		leastInAll += least
		mostInAll += most
		fits += c.forecast.Fits
		bound += c.outcome.bound
	}
	switch {
	case fits == bound:
		return same
	case leastInAll <= bound && bound <= mostInAll:
		return tied
	}
	return wrong
}

func (c comparison) gradeVerdict() grade {
	least, most, isTie := c.forecast.span()
	isInRange := least <= c.outcome.bound && c.outcome.bound <= most
	switch {
	case c.forecast.Verdict == c.outcome.verdict():
		return same
	case isTie && isInRange:
		return tied
	}
	return wrong
}

// report logs a comparison. If it is wrong, it fails the test with both sides' reasons.
func (c comparison) report(t *testing.T, seed uint64, workload string) {
	t.Helper()
	summary := fmt.Sprintf("seed %d, %s to %d: bound %d (%s), forecast %d (%s); count %s, verdict %s", seed, workload, c.outcome.replicas,
		c.outcome.bound, c.outcome.verdict(), c.forecast.Fits, c.forecast.Verdict, gradeCount(c), c.gradeVerdict())
	if max(gradeCount(c), c.gradeVerdict()) != wrong {
		t.Log(summary)
		return
	}
	t.Errorf("%s\nforecast: %s\nnot checked: %q\nscheduler: %s", summary, c.forecast.Message, c.forecast.NotChecked, c.outcome.message)
}

func TestGrades(t *testing.T) {
	const tie = "the count depends on which zone the first pod takes, from 4 to 12"
	short := forecast{Replicas: 12, Fits: 8, Verdict: verdictDoesNotFit}
	flagged := forecast{Replicas: 12, Fits: 8, Verdict: verdictDoesNotFit, Message: tie}
	whole := forecast{Replicas: 12, Fits: 12, Verdict: verdictFits}
	for _, test := range []struct {
		name           string
		forecast       forecast
		outcome        outcome
		count, verdict grade
	}{
		{"agreed", short, outcome{replicas: 12, bound: 8}, same, same},
		{"off by one", short, outcome{replicas: 12, bound: 9}, wrong, same},
		{"in the range", flagged, outcome{replicas: 12, bound: 4}, tied, same},
		{"at the top of the range", flagged, outcome{replicas: 12, bound: 12}, tied, tied},
		{"below the range", flagged, outcome{replicas: 12, bound: 3}, wrong, same},
		{"unforeseen victims", whole, outcome{replicas: 12, bound: 12, hasPreempted: true}, same, wrong},
		{"no forecast", forecast{}, outcome{replicas: 12}, wrong, wrong},
	} {
		c := comparison{test.forecast, test.outcome}
		count := gradeCount(c)
		verdict := c.gradeVerdict()
		if count != test.count || verdict != test.verdict {
			t.Errorf("%s: got count %s and verdict %s, want %s and %s", test.name, count, verdict, test.count, test.verdict)
		}
	}
}

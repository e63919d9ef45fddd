package autoscaling

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

var noon = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

const (
	cpuIsHigh = "cpu resource utilization (percentage of request) above target"
	allAreLow = "All metrics below target"
	tooFew    = "Current number of replicas below Spec.MinReplicas"
)

func minutesAgo(minutes int) time.Time { return noon.Add(-time.Duration(minutes) * time.Minute) }

// rescaled returns an Event that happened some times, first and last so many minutes ago.
func rescaled(to int, why string, times int32, first, last int) *workload.Event {
	message := fmt.Sprintf("New size: %d; reason: %s", to, why)
	return &workload.Event{Reason: workload.RescaleReason, Message: message, Count: times, First: minutesAgo(first), Time: minutesAgo(last)}
}

func once(to int, why string, ago int) *workload.Event { return rescaled(to, why, 1, ago, ago) }

func TestLastReason(t *testing.T) {
	const external = "external metric lag(&LabelSelector{MatchLabels:map[string]string{a: b,},MatchExpressions:[]LabelSelectorRequirement{},}) above target"
	for name, test := range map[string]struct {
		event *workload.Event
		want  string
	}{
		"cpu":                   {once(4, cpuIsHigh, 0), "it last grew on cpu"},
		"a selector is cut":     {once(4, external, 0), "it last grew on lag"},
		"a bound":               {once(4, tooFew, 0), "it last grew to meet its minimum"},
		"no reason":             {once(4, "", 0), ""},
		"the last has no Event": {once(4, cpuIsHigh, 9), ""},
	} {
		if got := LastReason(&workload.Autoscaler{LastScale: noon}, []*workload.Event{test.event}); got.Brief != test.want {
			t.Errorf("%s: got %+v, want %q", name, got, test.want)
		}
	}
}

func TestFlapping(t *testing.T) {
	type events = []*workload.Event
	for name, test := range map[string]struct {
		events    events
		reversals int32
	}{
		"the same two sizes": {events{rescaled(6, cpuIsHigh, 4, 50, 8), rescaled(2, allAreLow, 4, 44, 2)}, 7},
		"other sizes each time": {events{
			once(5, cpuIsHigh, 50), once(2, allAreLow, 44), once(6, cpuIsHigh, 40), once(3, allAreLow, 30), once(7, cpuIsHigh, 20), once(4, allAreLow, 5),
		}, 5},
		"two peaks":                 {events{rescaled(6, cpuIsHigh, 2, 50, 20), rescaled(2, allAreLow, 2, 44, 2)}, 0},
		"a peak a day":              {events{rescaled(6, cpuIsHigh, 30, 43200, 20), rescaled(2, allAreLow, 30, 43100, 2)}, 0},
		"over an hour ago":          {events{rescaled(6, cpuIsHigh, 9, 150, 70), rescaled(2, allAreLow, 9, 144, 62)}, 0},
		"answers to another writer": {events{rescaled(6, cpuIsHigh, 9, 50, 1), rescaled(3, tooFew, 9, 50, 2)}, 0},
	} {
		got, isFlapping := FindFlapping(&workload.Autoscaler{}, test.events, noon)
		if got.Reversals != test.reversals || isFlapping != (test.reversals > 0) {
			t.Errorf("%s: got %+v, want %d reversals", name, got, test.reversals)
		}
	}
}

func TestAStartupProbeIsAdvisedOnlyForCPU(t *testing.T) {
	revisions := []*workload.Workload{{}, {Meta: workload.Meta{Created: minutesAgo(20)}}}
	for resource, want := range map[string]bool{"cpu": true, "memory": false} {
		got := GrowthInRollout([]*workload.Event{once(4, resource+" resource above target", 19)}, revisions, noon)
		if got == "" || strings.Contains(got, "startup probe") != want {
			t.Errorf("%s: got %q", resource, got)
		}
	}
}

func TestGrowthInRollout(t *testing.T) {
	revisions := []*workload.Workload{{Meta: workload.Meta{Created: minutesAgo(500)}}, {Meta: workload.Meta{Created: minutesAgo(20)}}}
	for name, test := range map[string]struct {
		event     *workload.Event
		revisions []*workload.Workload
		want      bool
	}{
		"as it began":           {once(4, cpuIsHigh, 19), revisions, true},
		"before it":             {once(4, cpuIsHigh, 21), revisions, false},
		"long after it":         {once(4, cpuIsHigh, 2), revisions, false},
		"on an external metric": {once(4, "external metric lag(nil) above target", 19), revisions, false},
		"the first revision":    {once(4, cpuIsHigh, 19), revisions[1:], false},
	} {
		if got := GrowthInRollout([]*workload.Event{test.event}, test.revisions, noon); (got != "") != test.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

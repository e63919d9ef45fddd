package cli

import (
	"slices"
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

func TestReportTotals(t *testing.T) {
	short := inspect.Replicas{Spec: 3, Ready: new(int32(1))}
	warning := []inspect.Finding{{Severity: inspect.SeverityWarning}}
	info := []inspect.Finding{{Severity: inspect.SeverityInfo}}
	for name, tc := range map[string]struct {
		report inspect.Report
		want   reportTotals
	}{
		"readiness unknown":     {inspect.Report{Replicas: inspect.Replicas{Spec: 3}}, reportTotals{workloads: 1}},
		"short, with an Info":   {inspect.Report{Replicas: short, Findings: info}, reportTotals{workloads: 1, starting: 1}},
		"short, with a Warning": {inspect.Report{Replicas: short, Findings: warning}, reportTotals{workloads: 1, withProblem: 1}},
		"something unread":      {inspect.Report{Unread: []snapshot.Unread{{Resource: "pods"}}}, reportTotals{workloads: 1, partlyRead: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := totalReports([]inspect.Report{tc.report}); got != tc.want {
				t.Errorf("got %+v, want %+v", got, tc.want)
			}
		})
	}
}

func TestAFailoverIsDescribedWithEachContextOnceUnlessItHasExpired(t *testing.T) {
	reports := make([]inspect.Report, 4)
	for i, context := range []string{"west", "east", "west", "north"} {
		reports[i].Context = context
		reports[i].Intents = make([]inspect.Intent, 1)
		reports[i].Intents[0].Name = "failover-drill"
	}
	reports[3].Intents[0].State = inspect.IntentExpired

	const manyContexts = true
	want := []string{"Failover drill is in force on 3 workloads in east and west."}
	if got := describeFailovers(reports, manyContexts); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

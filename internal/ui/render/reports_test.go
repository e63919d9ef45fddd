package render

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

func TestSize(t *testing.T) {
	for name, tc := range map[string]struct {
		report inspect.Report
		want   string
	}{
		"not adopted":          {inspect.Report{Replicas: inspect.Replicas{Spec: 10}}, "10"},
		"as the intents give":  {inspect.Report{Replicas: inspect.Replicas{Spec: 10, Desired: new(int32(10))}}, "10"},
		"behind the intents":   {inspect.Report{Replicas: inspect.Replicas{Spec: 10, Desired: new(int32(20))}}, "10->20"},
		"absent":               {inspect.Report{Absent: true}, "?"},
		"absent, with intents": {inspect.Report{Absent: true, Replicas: inspect.Replicas{Desired: new(int32(0))}}, "?->0"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Size(&tc.report); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestAnUnexaminedWorkloadNeverLooksHealthy(t *testing.T) {
	findings := []inspect.Finding{{Severity: inspect.SeverityError, Code: "A"}, {Severity: inspect.SeverityInfo, Code: "B"}}
	for name, tc := range map[string]struct {
		report inspect.Report
		want   string
	}{
		"healthy":            {inspect.Report{Drift: inspect.DriftClean}, none},
		"absent":             {inspect.Report{Absent: true}, "unknown"},
		"unread ReplicaSets": {inspect.Report{Drift: inspect.DriftUnknown}, "unknown"},
		"with findings":      {inspect.Report{Drift: inspect.DriftUnknown, Findings: findings}, "Error: A +1"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := (Style{}).worstFinding(&tc.report); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestIntentsThatTakeNoPartAreInParentheses(t *testing.T) {
	ten := new(int32(10))
	got := ShortIntents([]inspect.Intent{
		{Name: "steady", Intent: v1alpha1.Intent{Replicas: ten}, Result: ten},
		{Name: "floor", Intent: v1alpha1.Intent{AtLeast: ten}, Result: ten},
		{Name: "expired", Intent: v1alpha1.Intent{AtMost: ten}},
	})
	if want := "steady=10,floor>=10,(expired<=10)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestADropAlwaysShowsInItsRow(t *testing.T) {
	drop := inspect.Finding{Severity: inspect.SeverityInfo, Code: inspect.CodeReplicasDropped}
	warning := inspect.Finding{Severity: inspect.SeverityWarning, Code: "A"}
	info := inspect.Finding{Severity: inspect.SeverityInfo, Code: "B"}
	for want, findings := range map[string][]inspect.Finding{
		"Info: ReplicasDropped (fell 8->3)":                {drop},
		"Info: ReplicasDropped (fell 8->3) +1":             {drop, info},
		"Info: ReplicasDropped (fell 8->3), Warning: A +1": {warning, drop, info},
	} {
		if got := (Style{}).worstFinding(&inspect.Report{Findings: findings, Drop: &inspect.Drop{From: 8, To: 3}}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

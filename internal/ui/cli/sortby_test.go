package cli

import (
	"slices"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

func TestSortingByFindingPutsDropsAboveWarnings(t *testing.T) {
	report := func(name string, findings ...inspect.Finding) (r inspect.Report) {
		r.Metadata.Name = name
		r.Findings = findings
		if slices.ContainsFunc(findings, render.IsDropFinding) {
			r.Drop = &inspect.Drop{}
		}
		return r
	}
	warning := inspect.Finding{Severity: inspect.SeverityWarning, Code: inspect.CodeAutoscalerMetricsUnavailable}
	reports := []inspect.Report{
		report("healthy"),
		report("info", inspect.Finding{Severity: inspect.SeverityInfo, Code: inspect.CodeManifestDiffers}),
		report("warning", warning),
		report("drop", warning, inspect.Finding{Severity: inspect.SeverityInfo, Code: inspect.CodeReplicasDropped}),
		report("error", inspect.Finding{Severity: inspect.SeverityError}),
		report("reset", inspect.Finding{Severity: inspect.SeverityWarning, Code: inspect.CodeReplicasDropped}),
	}
	if err := sortReports(reports, byWorstFinding); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range reports {
		got = append(got, r.Metadata.Name)
	}
	if want := []string{"reset", "error", "drop", "warning", "info", "healthy"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

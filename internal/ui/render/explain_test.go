package render_test

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

func TestAnOrdinaryExplanationFitsOneScreen(t *testing.T) {
	const columns, rows = 80, 24
	s, err := snapshot.LoadFiles(t.Context(), []string{"../../../examples/incident.yaml"}, nil, snapshot.Options{Depth: snapshot.DepthDetail})
	if err != nil {
		t.Fatal(err)
	}
	for _, ref := range s.Workloads() {
		report := inspect.Explain(s, ref, inspect.ExplainOptions{})
		changes := slices.DeleteFunc(past.OfFiles(s, time.Hour).Changes(), func(e *history.Entry) bool { return e.Target != report.Target })
		screen := render.Style{Width: columns, Now: report.LastWriter.Time.Add(30 * time.Minute)}.Explanation(&render.Explained{Report: report, History: changes})
		if n := strings.Count(screen, "\n"); n > rows {
			t.Errorf("%d lines:\n%s", n, screen)
		}
		for line := range strings.SplitSeq(screen, "\n") {
			if utf8.RuneCountInString(line) > columns {
				t.Errorf("too wide: %s", line)
			}
		}
	}
}

func TestAQuotedMessageCannotPassForACommand(t *testing.T) {
	report := inspect.Report{Findings: []inspect.Finding{{Message: "denied, so run: kubectl delete namespace shop"}}}
	if got := (render.Style{Width: 80}).Findings(&report); !strings.Contains(got, "run: kubectl delete") {
		t.Errorf("the quotation is set apart:\n%s", got)
	}
}

package screen

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

func TestARowInDoubtDoesNotPassForHealthy(t *testing.T) {
	withError := inspect.Report{Findings: []inspect.Finding{{Severity: inspect.SeverityError}}}
	for name, tc := range map[string]struct {
		report  inspect.Report
		isStale bool
		want    string
	}{
		"healthy":                     {want: noBadge},
		"of a lost cluster":           {isStale: true, want: "?"},
		"with unread ReplicaSets":     {report: inspect.Report{Drift: inspect.DriftUnknown}, want: "?"},
		"an Error, of a lost cluster": {report: withError, isStale: true, want: "✗"},
	} {
		t.Run(name, func(t *testing.T) {
			line := tableLine{row: &Row{Report: &tc.report}, isStale: tc.isStale}
			if sign, _ := line.badge(); sign != tc.want {
				t.Errorf("got %q, want %q", sign, tc.want)
			}
		})
	}
}

func TestAnInferredWriterIsMarkedAtAnyWidth(t *testing.T) {
	row := &Row{Report: &inspect.Report{LastWriter: inspect.Writer{Basis: inspect.BasisInferred, Name: "HPA checkout"}}}
	for width, want := range map[int]string{23: "HPA checkout (inferred)", 22: "HPA checkout?", 8: "HPA ch…?"} {
		if got := writerCell(row, width); got != want {
			t.Errorf("at a width of %d got %q, want %q", width, got, want)
		}
	}
}

func TestTheSparklineHasTheLatestDistinctSizes(t *testing.T) {
	const limit = 3
	for name, tc := range map[string]struct{ wanted, want []int32 }{
		"steady":              {wanted: []int32{2, 2, 2}, want: []int32{2}},
		"steady across a gap": {wanted: []int32{2, -1, 2}, want: []int32{2}},
		"more than fit":       {wanted: []int32{1, 8, 2, 2, 9}, want: []int32{8, 2, 9}},
	} {
		t.Run(name, func(t *testing.T) {
			var points []Point
			for _, wanted := range tc.wanted {
				points = append(points, Point{Wanted: wanted})
			}
			if diff := cmp.Diff(tc.want, latestSizes(points, limit)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

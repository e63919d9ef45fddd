package render

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

func TestTheCountAfterEachLimitOfAServiceScale(t *testing.T) {
	limits := &inspect.ServiceScale{MinReplicas: new(int32(3)), MaxReplicas: new(int32(8))}
	for name, tc := range map[string]struct {
		results []*int32
		want    []string
	}{
		"within the limits":           {results: []*int32{new(int32(5))}, want: []string{"5", "5"}},
		"below the minimum":           {results: []*int32{new(int32(1))}, want: []string{"3", "3"}},
		"above the maximum":           {results: []*int32{new(int32(5)), new(int32(10))}, want: []string{"10", "8"}},
		"the last intent not applied": {results: []*int32{new(int32(5)), nil}, want: []string{"5", "5"}},
		"no intent applied":           {results: []*int32{nil}},
	} {
		t.Run(name, func(t *testing.T) {
			const countColumn = 2
			report := inspect.Report{ServiceScale: limits}
			for _, result := range tc.results {
				report.Intents = append(report.Intents, inspect.Intent{Result: result})
			}
			var got []string
			for _, row := range replicaLimitRows(&report) {
				got = append(got, row[countColumn])
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

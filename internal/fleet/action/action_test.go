package action

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// recordingBatch is a Batch that only notes which of its methods were called.
type recordingBatch struct{ calls []string }

func (b *recordingBatch) Pending() int { return 1 }

func (b *recordingBatch) Preview(context.Context) []string {
	b.calls = append(b.calls, "preview")
	return []string{"previewed"}
}

func (b *recordingBatch) Run(context.Context) []string {
	b.calls = append(b.calls, "run")
	return []string{"ran"}
}

func TestDo(t *testing.T) {
	errNo := errors.New("no")
	agree := func([]string) error { return nil }
	refuse := func([]string) error { return errNo }
	for name, tc := range map[string]struct {
		dryRun  apply.DryRun
		review  func([]string) error
		calls   []string
		results []string
		err     error
	}{
		"no review":        {calls: []string{"run"}, results: []string{"ran"}},
		"a yes":            {review: agree, calls: []string{"preview", "run"}, results: []string{"ran"}},
		"a no":             {review: refuse, calls: []string{"preview"}, err: errNo},
		"a client dry run": {dryRun: apply.DryRunClient, review: refuse, calls: []string{"preview"}, results: []string{"previewed"}},
		"a server dry run": {dryRun: apply.DryRunServer, calls: []string{"run"}, results: []string{"ran"}},
	} {
		t.Run(name, func(t *testing.T) {
			batch := &recordingBatch{}
			results, err := Do(t.Context(), batch, tc.dryRun, tc.review)
			if !slices.Equal(batch.calls, tc.calls) {
				t.Errorf("called %q, want %q", batch.calls, tc.calls)
			}
			if !slices.Equal(results, tc.results) || !errors.Is(err, tc.err) {
				t.Errorf("got %q and %v, want %q and %v", results, err, tc.results, tc.err)
			}
		})
	}
}

// Package action is the course that every write takes, from a command or from the
// terminal UI: a preview, a chance to say no, and the run.
package action

import (
	"context"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// maxParallelWrites is how many workloads of one cluster are written at once.
const maxParallelWrites = 16

// Batch is the writes of one command in one cluster. R is the result for one workload.
type Batch[R any] interface {
	// Pending counts the workloads that a run may change.
	Pending() int
	// Preview returns the results of a client dry run.
	Preview(ctx context.Context) []R
	// Run makes the writes, and returns their results.
	Run(ctx context.Context) []R
}

// Do runs a batch, or only previews it in a client dry run. review, if it is set, sees
// the preview before anything is written, and stops the run by returning an error.
func Do[R any](ctx context.Context, batch Batch[R], dryRun apply.DryRun, review func(preview []R) error) ([]R, error) {
	if dryRun == apply.DryRunClient {
		return batch.Preview(ctx), nil
	}
	if review != nil {
		if err := review(batch.Preview(ctx)); err != nil {
			return nil, err
		}
	}
	return batch.Run(ctx), nil
}

// Package action is the course that every write takes, from a command or from the
// terminal UI: a preview, a chance to say no, and the run.
package action

import (
	"context"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// Batch is the writes of one command in one cluster.
type Batch[R any] interface {
	// Pending counts the workloads that a run may change.
	Pending() int
	// Preview gives the results of a client dry run.
	Preview(ctx context.Context) []R
	Run(ctx context.Context) []R
}

// Do previews a batch or runs it. review, if it is set, sees the preview before
// anything is written, and stops the run by returning an error.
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

// maxParallelWrites is for each cluster.
const maxParallelWrites = 16

// Package action is the course that every write takes, from a command or from the
// terminal UI: a preview, a chance to say no, and the run.
package action

import (
	"context"

	"golang.org/x/sync/errgroup"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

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

// inParallel maps items with a bounded number of goroutines, keeping their order.
func inParallel[In, Out any](items []In, do func(In) Out) []Out {
	results := make([]Out, len(items))
	var workers errgroup.Group
	workers.SetLimit(maxParallelWrites)
	for i, item := range items {
		workers.Go(func() error {
			defer utilruntime.HandleCrash()
			results[i] = do(item)
			return nil
		})
	}
	_ = workers.Wait()
	return results
}

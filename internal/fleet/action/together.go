package action

import (
	"context"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/parallel"
)

// Together is one Batch made of those of several clusters, so that they have one preview.
// They run at once, and their results come in order.
type Together[R any] []Batch[R]

// Pending implements Batch.
func (t Together[R]) Pending() int {
	pending := 0
	for _, batch := range t {
		pending += batch.Pending()
	}
	return pending
}

// Preview implements Batch.
func (t Together[R]) Preview(ctx context.Context) []R {
	return t.each(func(batch Batch[R]) []R { return batch.Preview(ctx) })
}

// Run implements Batch.
func (t Together[R]) Run(ctx context.Context) []R {
	return t.each(func(batch Batch[R]) []R { return batch.Run(ctx) })
}

func (t Together[R]) each(do func(Batch[R]) []R) []R {
	return slices.Concat(parallel.Map(len(t), t, do)...)
}

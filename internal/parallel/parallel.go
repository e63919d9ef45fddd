// Package parallel runs work on goroutines that defer HandleCrash, so that a panic
// restores the terminal. Each function returns when all the work is done.
package parallel

import (
	"context"

	"k8s.io/client-go/util/workqueue"
)

// Each calls do with every item, at most limit at a time.
func Each[T any](limit int, items []T, do func(T)) {
	workqueue.ParallelizeUntil(context.Background(), limit, len(items), func(i int) { do(items[i]) })
}

// Map is Each with results, in the order of the items.
func Map[In, Out any](limit int, items []In, do func(In) Out) []Out {
	results := make([]Out, len(items))
	workqueue.ParallelizeUntil(context.Background(), limit, len(items), func(i int) { results[i] = do(items[i]) })
	return results
}

// Do calls all the functions at once.
func Do(all ...func()) { Each(len(all), all, func(f func()) { f() }) }

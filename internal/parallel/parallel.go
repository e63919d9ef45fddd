// Package parallel runs work on goroutines that defer HandleCrash, so that a panic
// restores the terminal. Each function returns when all the work is done.
package parallel

import (
	"context"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/util/workqueue"
)

// Each calls do with every item, at most limit at a time.
func Each[T any](limit int, items []T, do func(T)) {
	Map(limit, items, func(item T) struct{} { do(item); return struct{}{} })
}

// Map is Each with results, in the order of the items.
func Map[In, Out any](limit int, items []In, do func(In) Out) []Out {
	results := make([]Out, len(items))
	workqueue.ParallelizeUntil(context.Background(), limit, len(items), func(i int) {
		// The workqueue's own runs only after the caller has been let go.
		defer utilruntime.HandleCrash()
		results[i] = do(items[i])
	})
	return results
}

// Do calls all the functions at once.
func Do(all ...func()) { Each(len(all), all, func(f func()) { f() }) }

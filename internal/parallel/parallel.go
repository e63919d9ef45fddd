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
	eachIndex(limit, len(items), func(i int) { do(items[i]) })
}

// Map calls do with every item, at most limit at a time, and returns the results in the order of the items.
func Map[In, Out any](limit int, items []In, do func(In) Out) []Out {
	results := make([]Out, len(items))
	eachIndex(limit, len(items), func(i int) { results[i] = do(items[i]) })
	return results
}

// Do calls all the functions at once.
func Do(functions ...func()) {
	eachIndex(len(functions), len(functions), func(i int) { functions[i]() })
}

// eachIndex calls do with each number from 0 to count-1, at most limit at a time.
func eachIndex(limit, count int, do func(int)) {
	workqueue.ParallelizeUntil(context.Background(), limit, count, func(i int) {
		// The workqueue defers HandleCrash too, but runs it only after it has let the caller go on.
		defer utilruntime.HandleCrash()
		do(i)
	})
}

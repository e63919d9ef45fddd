package live_test

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/live"
	"github.com/servicescale/kubectl-servicescale/internal/ui/screen"
)

// The benchmark is outside the package so as to reach the screen's board, which holds most of the heap.
func BenchmarkAnHourOfChanges(b *testing.B) {
	live.AnHourOfChanges(b, func() func(*history.Entry) { return new(screen.Board).Apply })
}

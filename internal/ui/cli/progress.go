package cli

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/failover"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
)

// progressBars shares the one progress line among clusters.
type progressBars struct {
	console *console
	mutex   sync.Mutex
	// busy are the clusters that are under way, in the order in which they started.
	busy    []*source
	drawnAt time.Time
}

// show notes a cluster's progress. The line has the bar of the cluster that started first, and counts the others.
func (b *progressBars) show(src *source, phase failover.Phase, done, total int) {
	const redrawEvery = 50 * time.Millisecond
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if !slices.Contains(b.busy, src) {
		b.busy = append(b.busy, src)
	}
	if src != b.busy[0] {
		return
	}
	isMidway := done > 0 && done < total
	if isMidway && time.Since(b.drawnAt) < redrawEvery {
		return
	}
	line := fmt.Sprintf("%s%s %s", src.prefix(), phase, render.Bar(done, total))
	if others := len(b.busy) - 1; others > 0 {
		line += fmt.Sprintf(", and %s under way", text.Count(others, "more context"))
	}
	b.drawnAt = time.Now()
	b.console.progress(line)
}

// remove forgets a cluster that is done, and clears the line if it had that cluster's bar.
func (b *progressBars) remove(src *source) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	i := slices.Index(b.busy, src)
	if i < 0 {
		return
	}
	b.busy = slices.Delete(b.busy, i, i+1)
	if i == 0 {
		b.console.progress("")
	}
}

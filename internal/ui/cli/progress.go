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
	busy    []*source
	drawn   time.Time
}

// show draws the cluster that started first, and counts the others.
func (b *progressBars) show(src *source, phase failover.Phase, done, total int) {
	const frame = 50 * time.Millisecond
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if !slices.Contains(b.busy, src) {
		b.busy = append(b.busy, src)
	}
	if src != b.busy[0] || done > 0 && done < total && time.Since(b.drawn) < frame {
		return
	}
	line := fmt.Sprintf("%s%s %s", src.prefix(), phase, render.Bar(done, total))
	if others := len(b.busy) - 1; others > 0 {
		line += fmt.Sprintf(", and %s under way", text.Count(others, "more context"))
	}
	b.drawn = time.Now()
	b.console.progress(line)
}

func (b *progressBars) remove(src *source) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if i := slices.Index(b.busy, src); i >= 0 {
		if b.busy = slices.Delete(b.busy, i, i+1); i == 0 {
			b.console.progress("")
		}
	}
}

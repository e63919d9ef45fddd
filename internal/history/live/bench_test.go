package live

import (
	"fmt"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// AnHourOfChanges follows the live heap for longer than a real server
// could be waited on: 4,000 workloads, 200 changes a second, by a simulated clock.
func AnHourOfChanges(b *testing.B, newSink func() func(*history.Entry)) {
	const workloads, perTick, ticksPerMinute = 4000, 20, int(time.Minute / ExamineEvery)
	nth := func(n int) workload.Object {
		w := web(int32(n/workloads%7), workload.FieldOwner{Manager: "bench", ViaScale: true})
		w.Name = strconv.Itoa(n % workloads)
		return w
	}
	for b.Loop() {
		s := newScene(b)
		s.tracker = newTracker(s.inv, func(workload.Ref) bool { return true }, newSink(), start)
		n := 0
		for minute := 1; minute <= 60; minute++ {
			for range ticksPerMinute {
				for range perTick {
					s.put(nth(n))
					n++
				}
				s.wait(ExamineEvery)
			}
			if minute == 10 || minute == 30 || minute == 60 {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				b.ReportMetric(float64(stats.HeapAlloc>>20), fmt.Sprintf("MiB-at-%dm", minute))
			}
		}
		runtime.KeepAlive(s)
	}
}

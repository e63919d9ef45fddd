package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// BenchmarkManyManifests shows whether the time for each workload stays the same as their number grows.
func BenchmarkManyManifests(b *testing.B) {
	for _, size := range []int{500, 2000, 8000} {
		var dump, manifests strings.Builder
		for i := range size {
			name := fmt.Sprint("w", i)
			w := running(name, name, 3)
			autoscaler := hpa("minReplicas: 2, maxReplicas: 9")
			autoscaler.name = name
			autoscaler.spec = strings.Replace(autoscaler.spec, "name: web", "name: "+name, 1)
			dump.WriteString(documents(w.applied(), autoscaler.applied()))
			manifests.WriteString(documents(w, autoscaler))
		}
		measure := func(command string, run func(*testing.B)) {
			b.Run(fmt.Sprint(command, "/", size), func(b *testing.B) {
				for b.Loop() {
					run(b)
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*size), "µs/workload")
			})
		}
		measure("diff", func(b *testing.B) { predict(b, dump.String(), manifests.String(), nextapply.Options{}) })
		measure("get", func(b *testing.B) {
			files := strings.NewReader(dump.String() + manifests.String())
			review, err := snapshot.LoadFiles(b.Context(), []string{"-"}, files, snapshot.Options{Depth: details.DepthFindings})
			if err != nil {
				b.Fatal(err)
			}
			inspect.Workloads(review)
		})
	}
}

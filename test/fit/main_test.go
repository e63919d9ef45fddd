// Package fit compares the plugin's forecast of how many pods fit with what the real kube-scheduler then does.
package fit

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

var (
	cluster = clusterWithScheduler()

	firstSeed = flag.Uint64("seed", 1, "the seed of the first random cluster, and of the first random failover")
	clusters  = flag.Uint64("clusters", 10, "how many random clusters to compare, on consecutive seeds")
	failovers = flag.Uint64("failovers", 3, "how many random failovers to compare, on consecutive seeds")
	keepDir   = flag.String("keep", "", "a folder in which to save a dump of each wrong case, from before its growth")
	examples  = flag.String("examples", "", "a folder in which to save the take-over's plan and dumps, for the manual")
)

func TestMain(m *testing.M) {
	rig.UseRaceBuild()
	cluster.Main(m)
}

// clusterWithScheduler returns a cluster, not yet started, with the real scheduler, the ServiceScale CRD and the classes of pods.
func clusterWithScheduler() *rig.Cluster {
	setUp := func(ctx context.Context, plane *controlplane.Plane) error {
		return errors.Join(createClasses(ctx, plane.Client), rig.InstallCRD(ctx, plane))
	}
	return &rig.Cluster{NoCRDs: true, Options: controlplane.Options{Scheduler: true, Setup: setUp}}
}

// runSeeds runs a subtest for each of count seeds, one at a time, since each has all the nodes to itself.
func runSeeds(t *testing.T, count uint64, run func(t *testing.T, seed uint64)) {
	t.Helper()
	if count == 0 {
		t.Skip("the flags ask for no seeds")
	}
	t.Logf("running seeds %d to %d", *firstSeed, *firstSeed+count-1)
	for i := range count {
		seed := *firstSeed + i
		t.Run(fmt.Sprint(seed), func(t *testing.T) { run(t, seed) })
	}
}

// Package hpasum compares the sums that explain shows with those of the real HPA controller. It has
// a control plane of its own, since other suites rely on a cluster that has no metrics of pods.
package hpasum

import (
	"context"
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

var (
	cluster    = rig.Cluster{NoCRDs: true}
	podMetrics standin.PodMetrics
)

func TestMain(m *testing.M) {
	var stopExternal, stopPods func()
	cluster.Options.Setup = func(ctx context.Context, plane *controlplane.Plane) (err error) {
		stopExternal, err = standin.StartMetrics(ctx, plane.Client)
		if err != nil {
			return err
		}
		stopPods, err = podMetrics.Start(ctx, plane.Client)
		return err
	}
	cluster.Main(m)
	stopExternal()
	stopPods()
}

// Package policy tests the hold's admission policies on a real API server, rule by rule.
// No reconciler runs: the tests write the labels themselves.
package policy

import (
	"context"
	"errors"
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

var cluster = rig.Cluster{
	Hold:    true,
	Options: controlplane.Options{NoControllers: true, FeatureGates: "HPAScaleToZero=true", Setup: installCRDs},
}

func TestMain(m *testing.M) { cluster.Main(m) }

// installCRDs installs ours last, so the server can mutate every kind once it answers the probe.
func installCRDs(ctx context.Context, plane *controlplane.Plane) error {
	err := standin.InstallSchemaless(ctx, plane.Client, "keda.sh", "v1alpha1", "ScaledObject")
	return errors.Join(err, rig.InstallCRD(ctx, plane))
}

// begin starts a parallel test that needs the hold.
func begin(t *testing.T) *rig.Namespace {
	t.Helper()
	cluster.NeedsHold(t)
	return cluster.Parallel(t)
}

// Package diagnose tests get, explain and heal against a real control plane that
// has nothing of this project installed.
package diagnose

import (
	"context"
	"errors"
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

var cluster rig.Cluster

func TestMain(m *testing.M) {
	var stopMetrics func()
	cluster.Options.Setup = func(ctx context.Context, plane *controlplane.Plane) (err error) {
		stopMetrics, err = standin.StartMetrics(ctx, plane.Client)
		return errors.Join(err,
			standin.InstallSchemaless(ctx, plane.Client, "example.test", "v1", "Database"),
			standin.InstallSchemaless(ctx, plane.Client, "example.test", "v1", "CronScaler"))
	}
	cluster.Main(m)
	stopMetrics()
}

// wantRepair checks that heal printed one repair, and returns it.
func wantRepair(t *testing.T, result rig.Result, drift inspect.Drift, outcome heal.Outcome) heal.Repair {
	t.Helper()
	repairs := rig.Items[heal.Repair](result)
	if len(repairs) != 1 || repairs[0].Drift != drift || repairs[0].Outcome != outcome {
		t.Fatalf("want one repair, %s and %s:\n%s", drift, outcome, result)
	}
	return repairs[0]
}

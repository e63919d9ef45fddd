// Package diagnose tests get, explain and heal against a real control plane that
// has nothing of this project installed.
package diagnose

import (
	"context"
	"flag"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

var cluster rig.Cluster

func TestMain(m *testing.M) {
	// These tests mostly wait, so by default more run at once than there are cores.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	var stopMetrics func()
	cluster.Options.Setup = func(ctx context.Context, plane *controlplane.Plane) (err error) {
		stopMetrics, err = standin.StartMetrics(ctx, plane.Client)
		return err
	}
	cluster.Main(m)
	stopMetrics()
}

func parallelNamespace(t *testing.T) *rig.Namespace {
	t.Helper()
	t.Parallel()
	return cluster.Namespace(t)
}

func items[T any](result rig.Result) []T {
	var list struct{ Items []T }
	result.Decode(&list)
	return list.Items
}

func get(u *rig.User, args ...string) []inspect.Report {
	return items[inspect.Report](u.Run(append([]string{"get", "-o", "json"}, args...)...).WantExit(0))
}

func explain(u *rig.User, args ...string) (report inspect.Report) {
	u.Run(append([]string{"explain", "-o", "json"}, args...)...).WantExit(0).Decode(&report)
	return report
}

// wantRepair checks that heal printed one repair, and returns it.
func wantRepair(t *testing.T, result rig.Result, drift inspect.Drift, outcome heal.Outcome) heal.Repair {
	t.Helper()
	repairs := items[heal.Repair](result)
	if len(repairs) != 1 || repairs[0].Drift != drift || repairs[0].Outcome != outcome {
		t.Fatalf("want one repair, %s and %s:\n%s", drift, outcome, result)
	}
	return repairs[0]
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantNoWrites(t *testing.T, proxy *faultproxy.Proxy) {
	t.Helper()
	if writes := proxy.Log(faultproxy.Writes); len(writes) > 0 {
		t.Errorf("want no write, got:\n%s", writes)
	}
}

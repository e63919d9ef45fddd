// Package safety tests that no write, report or suggestion costs a neighbour
// anything, on a real control plane with the CRD and a metric for HPAs.
package safety

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

var cluster rig.Cluster

func TestMain(m *testing.M) {
	var stopMetrics func()
	cluster.Options.Setup = func(ctx context.Context, plane *controlplane.Plane) (err error) {
		stopMetrics, err = standin.StartMetrics(ctx, plane.Client)
		if err != nil {
			return err
		}
		return errors.Join(rig.InstallCRD(ctx, plane),
			standin.InstallSchemaless(ctx, plane.Client, "keda.sh", "v1alpha1", "ScaledObject"),
			standin.InstallSchemaless(ctx, plane.Client, "example.test", "v1", "Database"),
			standin.InstallSchemaless(ctx, plane.Client, "kube-green.com", "v1alpha1", "SleepInfo"),
			standin.InstallSchemaless(ctx, plane.Client, "autoscaling.k8s.io", "v1", "VerticalPodAutoscaler"),
			standin.InstallSchemaless(ctx, plane.Client, "argoproj.io", "v1alpha1", "Application"),
			standin.InstallSchemaless(ctx, plane.Client, "kustomize.toolkit.fluxcd.io", "v1", "Kustomization"))
	}
	cluster.Main(m)
	stopMetrics()
}

const web = "deployment/web"

// adopted starts a parallel test with deployment/web ready and adopted.
func adopted(t *testing.T, replicas int32) *rig.Namespace {
	t.Helper()
	ns := cluster.Parallel(t)
	adopt(ns, replicas)
	return ns
}

func adopt(ns *rig.Namespace, replicas int32) {
	ns.Deploy("web", replicas)
	ns.Do("adopt web").WantExit(0)
}

// stateSteady stages deployment/web with a steady that is enforced.
func stateSteady(ns *rig.Namespace, replicas int32) {
	adopt(ns, replicas)
	ns.Do(fmt.Sprint("set web --intent steady --replicas ", replicas)).WantExit(0)
}

// failover returns the command line of a plan with a tier for each "selector:percent".
func failover(t *testing.T, ns *rig.Namespace, name string, tiers ...string) string {
	t.Helper()
	plan := "apiVersion: servicescale.dev/v1alpha1\nkind: FailoverPlan\nmetadata: {name: " + name + "}\nspec:\n  tiers:\n"
	for _, tier := range tiers {
		selector, percent, _ := strings.Cut(tier, ":")
		plan += fmt.Sprintf("  - {selector: %q, percent: %s}\n", selector, percent)
	}
	path := filepath.Join(t.TempDir(), "plan.yaml")
	rig.Check(t, os.WriteFile(path, []byte(plan), 0o600))
	return "failover " + path + " -n " + ns.Name
}

func failback(ns *rig.Namespace, name string) string { return "failback " + name + " -n " + ns.Name }

func startController(ns *rig.Namespace) *rig.Process {
	controller := ns.Begin("controller --lease-duration 1h -n " + ns.Name)
	controller.WaitOutput("Leading")
	return controller
}

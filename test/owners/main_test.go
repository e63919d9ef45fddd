// Package owners tests whose count it is: what stays at rest, what an intent lies over,
// and which writes are withheld. No controller of ours runs unless a test starts one.
package owners

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

var cluster = rig.Cluster{NoCRDs: true}

func TestMain(m *testing.M) {
	var stopMetrics func()
	cluster.Options.FeatureGates = "HPAScaleToZero=true"
	cluster.Options.Setup = func(ctx context.Context, plane *controlplane.Plane) (err error) {
		stopMetrics, err = standin.StartMetrics(ctx, plane.Client)
		return errors.Join(err, rig.InstallCRD(ctx, plane))
	}
	cluster.Main(m)
	stopMetrics()
}

const web = "deployment/web"

// The reasons that the tests expect. They are spelled out, since users' scripts match them.
const (
	overwriteWithheld = "OverwriteWithheld"
	dataLossWithheld  = "DataLossWithheld"
	noController      = "NoController"
)

// fixture is a namespace, with or without a controller, and the workload that its checks are about.
type fixture struct {
	*rig.Namespace
	t *testing.T
	// target is deployment/web, unless a test sets another.
	target     string
	controller *rig.Process
}

// newFixture starts a parallel test with no controller.
func newFixture(t *testing.T) *fixture {
	t.Helper()
	return &fixture{Namespace: cluster.Parallel(t), t: t, target: web}
}

// withAndWithoutController runs a test twice. Without a controller, the checks run apply in its place.
func withAndWithoutController(t *testing.T, test func(*fixture)) {
	t.Parallel()
	t.Run("commands", func(t *testing.T) { test(newFixture(t)) })
	t.Run("controller", func(t *testing.T) {
		f := newFixture(t)
		f.startController()
		test(f)
	})
}

// about returns the same fixture, with its checks on another workload.
func (f *fixture) about(target string) *fixture {
	other := *f
	other.target = target
	return &other
}

// name is that of the target, and of its ServiceScale and its HPA.
func (f *fixture) name() string {
	_, name, _ := strings.Cut(f.target, "/")
	return name
}

// must runs a command that has to succeed.
func (f *fixture) must(line string) {
	f.t.Helper()
	f.Do(line).WantExit(0)
}

func (f *fixture) startController() {
	f.t.Helper()
	f.startControllerAs(f.User)
}

func (f *fixture) startControllerAs(user *rig.User) {
	f.t.Helper()
	controller := user.Start("controller", "-n", f.Name)
	f.t.Cleanup(func() {
		if f.t.Failed() {
			f.t.Logf("the controller's log:\n%s", controller.Stderr())
		}
	})
	controller.WaitOutput("Leading")
	f.controller = controller
}

// stopController lets the controller give up its Lease.
func (f *fixture) stopController() {
	f.t.Helper()
	f.controller.Signal(syscall.SIGTERM)
	f.controller.Wait().WantExit(0)
	f.controller = nil
}

// expire ends the intents that were set --for 1h, with no wait and no edit. It replaces the
// controller with one that sees the server's clock two hours ahead, and returns that one's proxy.
func (f *fixture) expire() *faultproxy.Proxy {
	f.t.Helper()
	f.stopController()
	user, proxy := f.Proxied()
	proxy.Hook(faultproxy.Any, faultproxy.SkewDate(2*time.Hour))
	f.startControllerAs(user)
	return proxy
}

// tier is a part of a failover plan.
type tier struct {
	selector string
	percent  int
}

// plan writes a failover plan, and returns its path.
func (f *fixture) plan(name string, tiers ...tier) string {
	f.t.Helper()
	plan := fmt.Sprintf("apiVersion: servicescale.dev/v1alpha1\nkind: FailoverPlan\nmetadata: {name: %s}\nspec:\n  tiers:\n", name)
	for _, tier := range tiers {
		plan += fmt.Sprintf("  - {selector: %q, percent: %d, kinds: [Deployment, StatefulSet]}\n", tier.selector, tier.percent)
	}
	path := filepath.Join(f.t.TempDir(), "plan.yaml")
	rig.Check(f.t, os.WriteFile(path, []byte(plan), 0o600))
	return path
}

// failover returns the command that runs a plan on the namespace.
func (f *fixture) failover(name string, tiers ...tier) string {
	f.t.Helper()
	return "failover " + f.plan(name, tiers...) + " --adopt --yes -n " + f.Name
}

// failoverTo returns the command that takes the target to a percentage of its size.
func (f *fixture) failoverTo(name string, percent int) string {
	f.t.Helper()
	return f.failover(name, tier{"app=" + f.name(), percent})
}

func (f *fixture) failback(name string) string { return "failback " + name + " --yes -n " + f.Name }

// needsKubernetes skips the test on a release before 1.minor.
func needsKubernetes(t *testing.T, minor uint) {
	t.Helper()
	info, err := cluster.Client.Discovery().ServerVersion()
	rig.Check(t, err)
	if version.MustParseGeneric(info.GitVersion).LessThan(version.MajorMinor(1, minor)) {
		t.Skipf("it needs Kubernetes 1.%d", minor)
	}
}

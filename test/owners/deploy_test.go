package owners

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// deployTool writes a manifest to the cluster.
type deployTool struct {
	name   string
	deploy func(f *fixture, manifest string)
}

var (
	clientSideApply = applyingTool("kubectl apply")
	serverSideApply = applyingTool("kubectl apply server-side", "--server-side", "--force-conflicts")
	replace         = deployTool{"kubectl replace", func(f *fixture, manifest string) { f.ReplaceOrCreate(manifest) }}
	helm3           = helmTool("Helm 3", controlplane.Helm3)
	helm4           = helmTool("Helm 4", controlplane.Helm4, "--force-conflicts")
	// These stand in for the tools, by their field managers and their ways to apply.
	flux             = applyingTool("Flux", "--server-side", "--force-conflicts", "--field-manager=kustomize-controller")
	argoCD           = applyingTool("Argo CD", "--field-manager=argocd-controller")
	argoCDServerSide = applyingTool("Argo CD server-side", "--server-side", "--force-conflicts", "--field-manager=argocd-controller")

	allTools = []deployTool{clientSideApply, serverSideApply, replace, helm3, helm4, flux, argoCD, argoCDServerSide}
)

func applyingTool(name string, flags ...string) deployTool {
	return deployTool{name, func(f *fixture, manifest string) { f.Apply(manifest, flags...) }}
}

func helmTool(name, version string, flags ...string) deployTool {
	return deployTool{name, func(f *fixture, manifest string) {
		args := []string{"upgrade", "--install", "shop", f.Chart(manifest), "--disable-openapi-validation"}
		f.Helm(version, append(args, flags...)...).WantExit(0)
	}}
}

// eachTool runs a test for each tool with no controller, and for kubectl apply and Flux also with one.
// Commands and the controller tell the tools apart by the same code.
func eachTool(t *testing.T, tools []deployTool, test func(f *fixture, deploy func(manifest string))) {
	t.Parallel()
	for _, tool := range tools {
		run := func(f *fixture) {
			test(f, func(manifest string) { tool.deploy(f, manifest) })
		}
		t.Run(tool.name, func(t *testing.T) {
			if tool.name == clientSideApply.name || tool.name == flux.name {
				withAndWithoutController(t, run)
				return
			}
			run(newFixture(t))
		})
	}
}

const webWithoutCount = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "app:v1"}]}
`

func webAt(count int) string { return fmt.Sprintf("%s  replicas: %d\n", webWithoutCount, count) }

func hpaWith(minimum, maximum int) string {
	return fmt.Sprintf(`apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: %d
  maxReplicas: %d
`, minimum, maximum)
}

// serviceScaleWith returns the manifest of the ServiceScale of deployment/web.
func serviceScaleWith(intents string) string {
	return `apiVersion: servicescale.dev/v1alpha1
kind: ServiceScale
metadata: {name: web}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  intents: {` + intents + "}\n"
}

func TestDeployAtRestStays(t *testing.T) {
	eachTool(t, []deployTool{clientSideApply, helm4, flux}, func(f *fixture, deploy func(string)) {
		deploy(webAt(2))
		f.must("set web --adopt --pin 3")
		f.must("unset web --intent pin")
		f.wantAtRest(2)

		deploy(webAt(4))
		f.wantAtRest(4)
		f.wantSteady(4)

		deploy(webAt(1))
		f.wantAtRest(1)
		f.wantSteady(1)
	})
}

func TestDeployUnderAnIntentBecomesSteady(t *testing.T) {
	eachTool(t, allTools, func(f *fixture, deploy func(string)) {
		deploy(webAt(1))
		f.must("set web --adopt --intent sale --add 2")

		deploy(webAt(4))
		f.wantHeld(6)
		f.wantSteady(4)

		deploy(webAt(2))
		f.wantHeld(4)

		f.must("unset web --intent sale")
		f.wantAtRest(2)
	})
}

func TestDeployThatNoReconcileSawOutlastsTheIntent(t *testing.T) {
	eachTool(t, []deployTool{serverSideApply, replace, argoCD}, func(f *fixture, deploy func(string)) {
		deploy(webAt(1))
		f.must("set web --adopt --pin 2")
		deploy(webAt(3))
		f.must("unset web --intent pin")
		f.wantAtRest(3)
	})
}

func TestDeployDuringAStopIsKeptForItsEnd(t *testing.T) {
	eachTool(t, []deployTool{clientSideApply, flux}, func(f *fixture, deploy func(string)) {
		deploy(webAt(2))
		f.must(f.failoverTo("west", 0))
		deploy(webAt(3))
		f.wantHeld(0)
		f.must(f.failback("west"))
		f.wantAtRest(3)
	})
}

func TestStatedSteadyOverrulesADeploy(t *testing.T) {
	eachTool(t, []deployTool{clientSideApply, flux, helm3}, func(f *fixture, deploy func(string)) {
		deploy(webAt(1))
		f.must("set web --adopt --intent steady --replicas 2")
		deploy(webAt(4))
		f.wantHeld(2)
		f.wantSteady(2)
	})
}

func TestClearedCountIsNoRequest(t *testing.T) {
	eachTool(t, allTools, func(f *fixture, deploy func(string)) {
		deploy(webAt(2))
		f.must("set web --adopt --pin 3")
		deploy(webWithoutCount)
		f.wantHeld(3)
		f.must("unset web --intent pin")
		f.wantAtRest(2)
	})
}

// These tools can be told to keep the live count, and then apply it as if it were the manifest's.
func TestRepeatOfOurCountIsNoRequest(t *testing.T) {
	cluster.NeedsNoHold(t)
	eachTool(t, []deployTool{helm3, helm4, flux, argoCD, argoCDServerSide}, func(f *fixture, deploy func(string)) {
		deploy(webAt(2))
		f.must("set web --adopt --pin 3")
		deploy(webAt(3))
		f.wantHeld(3)
		f.must("unset web --intent pin")
		f.wantAtRest(2)
	})
}

func TestDeployOfTheLiveObjectIsNoRequest(t *testing.T) {
	eachTool(t, []deployTool{clientSideApply, serverSideApply, replace}, func(f *fixture, deploy func(string)) {
		deploy(webAt(2))
		f.must("set web --adopt --pin 3")
		live := f.Deployment("web")
		live.APIVersion = "apps/v1"
		live.Kind = "Deployment"
		live.ResourceVersion = ""
		live.ManagedFields = nil
		deploy(toJSON(f.t, live))
		f.wantHeld(3)
		f.must("unset web --intent pin")
		f.wantAtRest(2)
	})
}

func TestManifestChangedToOurCountIsKept(t *testing.T) {
	eachTool(t, []deployTool{clientSideApply, serverSideApply}, func(f *fixture, deploy func(string)) {
		deploy(webAt(2))
		f.must("set web --adopt --pin 3")
		deploy(webAt(3))
		f.must("unset web --intent pin")
		f.wantAtRest(3)
	})
}

func TestDeployedBoundsBecomeTheAutoscalersOwn(t *testing.T) {
	eachTool(t, allTools, func(f *fixture, deploy func(string)) {
		f.Create(rig.Deployment("web", 2))
		deploy(hpaWith(1, 5))
		f.must("set web --adopt --intent sale --at-least 3")

		deploy(hpaWith(2, 6))
		f.wantHeld(3)
		f.waitBounds(3, 6)

		f.must("unset web --intent sale")
		f.wantAtRest(3)
		f.waitBounds(2, 6)
	})
}

func TestManifestChangedToOurBoundIsKept(t *testing.T) {
	eachTool(t, []deployTool{clientSideApply, serverSideApply, replace}, func(f *fixture, deploy func(string)) {
		f.Create(rig.Deployment("web", 2))
		deploy(hpaWith(1, 5))
		f.must("set web --adopt --intent sale --at-least 3")
		deploy(hpaWith(3, 5))
		f.must("unset web --intent sale")
		f.wantAtRest(3)
		f.waitBounds(3, 5)
	})
}

func TestRepeatOfOurBoundIsNoRequest(t *testing.T) {
	cluster.NeedsNoHold(t)
	eachTool(t, []deployTool{argoCD, argoCDServerSide}, func(f *fixture, deploy func(string)) {
		f.Create(rig.Deployment("web", 2))
		deploy(hpaWith(1, 5))
		f.must("set web --adopt --intent sale --at-least 3")
		deploy(hpaWith(3, 5))
		f.must("unset web --intent sale")
		f.wantAtRest(3)
		f.waitBounds(1, 5)
	})
}

func TestDeployIsKeptWhenAPersonScalesBackToThePin(t *testing.T) {
	f := newFixture(t)
	f.Apply(webAt(1))
	f.must("set web --adopt --pin 4")
	f.Apply(webAt(3))
	f.Scale(web, 4)
	f.must("unset web --intent pin")
	f.wantAtRest(3)
}

func TestCountThatMayHideADeployIsAPersons(t *testing.T) {
	cluster.NeedsNoHold(t)
	f := newFixture(t)
	flux.deploy(f, webAt(1))
	f.must("set web --adopt --pin 4")
	// managedFields tell the order of writes to the second.
	time.Sleep(time.Second)
	flux.deploy(f, webAt(3))
	f.Scale(web, 4)
	f.must("set web --intent sale --at-least 2")
	f.wantSkipped("unset web --intent pin", overwriteWithheld, 4)
}

func TestSteadyThatHelm3ChangesBackToTheRecordedCountStaysStated(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 2))
		f.must("adopt web")
		for _, count := range []int32{3, 2} {
			patch := fmt.Sprintf(`{"spec":{"intents":{"steady":{"replicas":%d}}}}`, count)
			f.Kubectl("patch", "servicescale/web", "--type=merge", "--field-manager=helm", "-p", patch).WantExit(0)
			f.wantHeld(count)
		}
	})
}

func TestPersonsCountComesToRestOnceItIsDeployed(t *testing.T) {
	eachTool(t, []deployTool{clientSideApply, serverSideApply, flux}, func(f *fixture, deploy func(string)) {
		deploy(webAt(1))
		f.must("set web --adopt --pin 2")
		f.Scale(web, 4)
		f.wantSkipped("unset web --intent pin", overwriteWithheld, 4)
		deploy(webAt(4))
		f.wantAtRest(4)
		f.wantSteady(4)
	})
}

func TestCommittedSteadyIsStatedThoughItEqualsTheRecordedOne(t *testing.T) {
	eachTool(t, []deployTool{clientSideApply, serverSideApply, flux, argoCD}, func(f *fixture, deploy func(string)) {
		f.Create(rig.Deployment("web", 3))
		f.must("adopt web")
		deploy(serviceScaleWith("steady: {replicas: 3}"))
		f.wantHeld(3)
		f.Scale(web, 1)
		f.wantHeld(3)
		f.wantSteady(3)
	})
}

func TestDiffSeesThatAManifestChangedToOurCountMovesSteady(t *testing.T) {
	f := newFixture(t)
	f.Apply(webAt(4))
	f.must("set web --adopt --intent shed --percent 50")
	predicted := f.WithStdin(webAt(2)).Do("diff -f -").WantExit(1)
	if !strings.Contains(predicted.Stdout, "then takes it to 1") {
		t.Errorf("diff does not predict the count of 1:\n%s", predicted)
	}
	f.Apply(webAt(2))
	f.wantHeld(1)
}

func TestDiffAndExplainLeaveTheCountToItsOwnersAtRest(t *testing.T) {
	f := newFixture(t)
	f.Apply(webAt(2))
	f.must("adopt web")
	f.Scale(web, 4)
	if summary := f.Explain("web").Summary; strings.Contains(summary, "intents") {
		t.Errorf("the summary credits the intents: %s", summary)
	}
	predicted := f.WithStdin(webAt(3)).Do("diff -f -").WantExit(1)
	if !strings.Contains(predicted.Stdout, "put it in the manifest") {
		t.Errorf("diff does not advise as for a workload with no ServiceScale:\n%s", predicted)
	}
}

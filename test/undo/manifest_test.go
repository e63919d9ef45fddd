package undo

import (
	"fmt"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// deployTool writes a manifest to the cluster, and must succeed.
type deployTool func(f *fixture, manifest string)

var deployTools = map[string]deployTool{
	"kubectl apply":     func(f *fixture, manifest string) { f.Apply(manifest) },
	"server-side apply": func(f *fixture, manifest string) { f.Apply(manifest, "--server-side", "--force-conflicts") },
	"Helm 3":            helm(controlplane.Helm3),
	"Helm 4":            helm(controlplane.Helm4, "--force-conflicts"),
}

func helm(version string, flags ...string) deployTool {
	return func(f *fixture, manifest string) {
		args := append([]string{"upgrade", "--install", "shop", f.Chart(manifest), "--disable-openapi-validation"}, flags...)
		f.Helm(version, args...).WantExit(0)
	}
}

func withEachTool(t *testing.T, test func(f *fixture, deploy func(manifest string))) {
	t.Helper()
	t.Parallel()
	for name, tool := range deployTools {
		t.Run(name, func(t *testing.T) {
			withAndWithoutHold(t, func(f *fixture) {
				test(f, func(manifest string) {
					tool(f, manifest)
					f.WaitObserved("web")
				})
			})
		})
	}
}

const uncounted = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "app:v1"}]}
`

func counted(count int32) string { return uncounted + fmt.Sprintf("  replicas: %d\n", count) }

func autoscaled(maximum int32) string {
	return uncounted + fmt.Sprintf(`---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 1
  maxReplicas: %d
`, maximum)
}

func TestResetByADeployIsUndoneUntilTheManifestIsCorrected(t *testing.T) {
	withEachTool(t, func(f *fixture, deploy func(string)) {
		deploy(counted(2))
		f.scale(6)
		deploy(counted(2))
		f.WantReplicas(web, 2)

		change := f.WantChange(0, "undo web", apply.Scaled, 2, 6)
		rig.WantIn(f.t, change.Message, "from 6 to 2", "replicas: 6")
		f.WantChange(0, "undo web", apply.Unchanged, 6, 6)

		f.wantSkipped("unset web --intent undo", "OverwriteWithheld")
		deploy(counted(3))
		if f.isHeld {
			f.WantReplicas(web, 6)
		}
		f.Do("apply web").WantExit(0)
		f.WantReplicas(web, 6)
		rig.WantEqual(f.t, "whether undo is still in force", f.hasIntent("undo"), true)

		deploy(counted(6))
		f.WantChange(0, "apply web", apply.Unchanged, 6, 6)
		rig.Check(f.t, f.checkAtRest(web))
	})
}

func TestCutOfAMaximumByADeployIsUndoneUntilTheManifestIsCorrected(t *testing.T) {
	withEachTool(t, func(f *fixture, deploy func(string)) {
		deploy(autoscaled(9))
		f.scale(6)
		deploy(autoscaled(2))
		f.WaitReplicas(web, 2)
		f.WaitObserved("web")

		change := f.WantChange(0, "undo web", apply.Scaled, 2, 6)
		rig.WantIn(f.t, change.Message, "maxReplicas: 9")
		f.wantBounds(6, 9)
		f.wantSkipped("unset web --intent undo", "OverwriteWithheld")
		f.wantSkipped("release web", "OverwriteWithheld")
		f.Do("intents").WantExit(0).WantStdout("It cannot end yet")

		if f.isHeld {
			deploy(autoscaled(3))
			f.wantBounds(6, 9)
			f.Do("apply web").WantExit(0)
			rig.WantEqual(f.t, "whether undo is still in force", f.hasIntent("undo"), true)
		}

		deploy(autoscaled(9))
		f.Do("apply web").WantExit(0)
		f.wantBounds(1, 9)
		f.WantReplicas(web, 6)
		rig.Check(f.t, f.checkAtRest(web, webHPA))
	})
}

func TestUndoCanBeUnsetOnceTheChartIsCorrected(t *testing.T) {
	withAndWithoutHold(t, func(f *fixture) {
		deploy := helm(controlplane.Helm3)
		deploy(f, counted(6))
		deploy(f, counted(2))
		f.WaitObserved("web")
		f.WantChange(0, "undo web", apply.Scaled, 2, 6)
		deploy(f, counted(6))
		f.WantChange(0, "unset web --intent undo", apply.Unchanged, 6, 6)
		rig.Check(f.t, f.checkAtRest(web))
	})
}

func TestPersonMayRaiseAMaximumFurtherThanUndo(t *testing.T) {
	withAndWithoutHold(t, func(f *fixture) {
		f.Apply(autoscaled(9))
		f.scale(6)
		f.Apply(autoscaled(2))
		f.WaitReplicas(web, 2)
		f.WaitObserved("web")
		f.WantChange(0, "undo web", apply.Scaled, 2, 6)
		f.WantChange(0, "undo web", apply.Unchanged, 6, 6)

		f.PatchByHand(webHPA, `{"spec":{"maxReplicas":20}}`)
		f.Do("apply web").WantExit(0)
		f.wantBounds(6, 20)
		rig.WantEqual(f.t, "whether undo still guards against the manifest", f.hasIntent("undo"), true)
	})
}

func TestUndoOfADropKeepsALaterRaiseOfTheMaximum(t *testing.T) {
	withAndWithoutHold(t, func(f *fixture) {
		f.Apply(counted(6))
		f.Create(rig.HPA("web", 1, 9))
		f.Apply(counted(2))
		f.WaitObserved("web")
		f.PatchByHand(webHPA, `{"spec":{"maxReplicas":20}}`)

		f.WantChange(0, "undo web", apply.Scaled, 2, 6)
		f.wantBounds(6, 20)
		f.WantChange(0, "undo web", apply.Unchanged, 6, 6)
		f.wantBounds(6, 20)
	})
}

func TestHandoverSaysWhyAnUndoOfACutMaximumCannotEnd(t *testing.T) {
	withAndWithoutHold(t, func(f *fixture) {
		deploy := helm(controlplane.Helm3)
		withCount := func(maximum int32) string { return strings.Replace(autoscaled(maximum), uncounted, counted(6), 1) }
		deploy(f, withCount(9))
		deploy(f, withCount(2))
		f.WaitReplicas(web, 2)
		f.WaitObserved("web")
		f.WantChange(0, "undo web", apply.Scaled, 2, 6)
		f.Do("intents").WantExit(0).WantStdout("It cannot end yet", "correct its manifest")
	})
}

func TestClearedCountIsUndone(t *testing.T) {
	withAndWithoutHold(t, func(f *fixture) {
		f.Apply(counted(6))
		f.Apply(uncounted)
		f.WaitObserved("web")
		f.WantChange(0, "undo web", apply.Scaled, 1, 6)
		f.wantSkipped("unset web --intent undo", "OverwriteWithheld")
	})
}

func TestRaiseByADeployIsUndoneWithACap(t *testing.T) {
	withAndWithoutHold(t, func(f *fixture) {
		f.Apply(counted(2))
		f.Apply(counted(7))
		f.WaitObserved("web")
		f.WantChange(0, "undo web", apply.Scaled, 7, 2)
		f.Apply(counted(2))
		f.WantChange(0, "apply web", apply.Unchanged, 2, 2)
		rig.Check(f.t, f.checkAtRest(web))
	})
}

func TestControllerEndsUndoOnceTheManifestIsCorrected(t *testing.T) {
	withAndWithoutHold(t, func(f *fixture) {
		f.startController()
		f.Apply(counted(6))
		f.Apply(counted(2))
		f.WaitObserved("web")
		f.WantChange(0, "undo web --wait", apply.Scaled, 2, 6)
		f.Apply(counted(7))
		rig.Eventually(f.t, func() error { return f.checkAtRest(web) })
		f.WantReplicas(web, 7)
	})
}

func TestUndoOfADeployNamesTheMissingCRD(t *testing.T) {
	f := newFixture(t, &bare)
	f.Apply(counted(6))
	f.Apply(counted(2))
	f.WaitObserved("web")
	f.Do("undo web").WantExit(2).WantStderr("servicescale install")
	f.WantReplicas(web, 2)
}

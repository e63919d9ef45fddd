package autoscaled

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// The parts of the charts in docs/recipes.md.
const (
	deploymentTemplate = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "app:{{ .Values.tag }}"}]}
`
	withReplicas         = "  replicas: {{ .Values.replicas }}\n"
	serviceScaleTemplate = `---
apiVersion: servicescale.dev/v1alpha1
kind: ServiceScale
metadata: {name: web}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  intents:
    steady:
      replicas: {{ .Values.replicas }}
`
	hpaTemplate = `---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: {{ .Values.min }}
  maxReplicas: {{ .Values.max }}
`
)

// release is the Helm release "shop".
type release struct {
	*rig.Namespace
	t       *testing.T
	version string
}

func eachHelm(t *testing.T, test func(*testing.T, *release)) {
	t.Parallel()
	for _, version := range []string{controlplane.Helm3, controlplane.Helm4} {
		t.Run("Helm "+version, func(t *testing.T) { test(t, &release{cluster.Parallel(t), t, version}) })
	}
}

func (r *release) isServerSide() bool { return r.version == controlplane.Helm4 }

func (r *release) upgrade(template string, flags ...string) rig.Result {
	r.t.Helper()
	return r.Helm(r.version, append([]string{"upgrade", "--install", "shop", r.Chart(template), "--disable-openapi-validation", "--set", "replicas=2,min=2,max=30,tag=v1"}, flags...)...)
}

// takeReplicasOut is the recipe's one-time step. rest is the chart but for the Deployment.
func (r *release) takeReplicasOut(rest string) {
	r.t.Helper()
	if r.isServerSide() {
		r.Apply(fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: %d}}", r.Replicas(web)), "--server-side", "--field-manager", "handover")
	} else {
		r.Kubectl("annotate", web, "helm.sh/resource-policy=keep").WantExit(0)
		r.upgrade(rest).WantExit(0)
	}
	r.upgrade(deploymentTemplate + rest).WantExit(0)
}

// neverBelow returns a check of every count that the Deployment has from now on.
func (r *release) neverBelow(count int32) (check func()) {
	recorder := rig.Record[appsv1.Deployment](r.Namespace, web)
	return func() {
		r.t.Helper()
		for _, v := range recorder.Versions() {
			if v.Deleted || *v.Object.Spec.Replicas < count {
				r.t.Fatalf("generation %d has %d replicas, or was deleted", v.Object.Generation, *v.Object.Spec.Replicas)
			}
		}
	}
}

func TestAPlainChartThatIsAdoptedFirst(t *testing.T) {
	cluster.NeedsNoHold(t)
	eachHelm(t, func(t *testing.T, r *release) {
		r.upgrade(deploymentTemplate + withReplicas).WantExit(0)
		r.Do("adopt web").WantExit(0)
		r.Do("set web --pin 3 --dry-run").WantExit(0).WantStderr("Helm release shop", "its chart sets replicas, so a Helm upgrade or rollback")
		livesInAPlainChart(t, r)
	})
}

func TestAPlainChartThatBringsItsServiceScale(t *testing.T) {
	eachHelm(t, func(t *testing.T, r *release) {
		r.upgrade(deploymentTemplate + withReplicas).WantExit(0)
		livesInAPlainChart(t, r)
	})
}

func livesInAPlainChart(t *testing.T, r *release) {
	const chart = deploymentTemplate + serviceScaleTemplate
	neverBelow2 := r.neverBelow(2)
	r.takeReplicasOut(serviceScaleTemplate)
	r.WantChange(0, "apply web", apply.Unchanged, 2, 2)
	r.upgrade(chart, "--set", "replicas=3").WantExit(0)
	r.WantChange(0, "apply web --wait", apply.Scaled, 2, 3)

	r.Do("set web --intent steady --replicas 4 --dry-run").WantExit(0).WantStderr("intent steady comes from its chart")
	r.Do("set web --intent sale --add 1").WantExit(0).WantStderr("keeps this intent. It is lost with --force-replace")
	neverBelow4 := r.neverBelow(4)
	r.upgrade(chart, "--set", "replicas=4,tag=v2").WantExit(0)
	r.WantChange(0, "apply web", apply.Scaled, 4, 5)
	r.Helm(r.version, "rollback", "shop").WantExit(0)
	r.WantChange(0, "apply web --wait", apply.Scaled, 5, 4)
	neverBelow4()
	r.WantChange(0, "unset web --intent sale", apply.Scaled, 4, 3)

	r.Do("release web").WantExit(0).WantStderr("Take it out of the chart")
	r.upgrade(deploymentTemplate).WantExit(0)
	r.WantReplicas(web, 3)
	r.upgrade(chart, "--set", "replicas=3").WantExit(0)
	neverBelow2()
	r.Helm(r.version, "uninstall", "shop").WantExit(0)
	for _, kind := range []string{"deployment", "servicescale"} {
		rig.Eventually(t, func() error {
			if _, err := r.Resource(kind).Get(t.Context(), "web", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
				return fmt.Errorf("the %s is left: %w", kind, err)
			}
			return nil
		})
	}
}

func TestAnAutoscaledChart(t *testing.T) {
	cluster.NeedsNoHold(t)
	eachHelm(t, func(t *testing.T, r *release) {
		const chart = deploymentTemplate + hpaTemplate
		r.upgrade(deploymentTemplate + withReplicas + hpaTemplate).WantExit(0)
		neverBelow2 := r.neverBelow(2)
		r.takeReplicasOut(hpaTemplate)
		r.Do("adopt web").WantExit(0)
		r.upgrade(chart, "--set", "tag=v2").WantExit(0)

		warning := strings.Join(r.WantChange(0, "set web --intent sale --at-least 4", apply.Scaled, 2, 4).Warnings, "\n")
		var force []string
		if r.isServerSide() {
			rig.WantIn(t, warning, "a Helm upgrade or rollback now fails with a conflict")
			r.upgrade(chart, "--set", "min=3").WantExit(1).WantStderr("conflict")
			force = []string{"--force-conflicts"}
		} else {
			rig.WantIn(t, warning, "a Helm upgrade or rollback resets the bounds")
		}
		r.upgrade(chart, append(force, "--set", "min=3")...).WantExit(0)
		wantBounds(t, r.Namespace, 3, 30)
		r.WantChange(0, "apply web", apply.Unchanged, 4, 4)
		r.upgrade(chart, append(force, "--set", "min=3,tag=v2")...).WantExit(0)
		r.Do("apply web").WantExit(0)
		r.Helm(r.version, append([]string{"rollback", "shop"}, force...)...).WantExit(0)
		r.Do("apply web").WantExit(0)
		wantBounds(t, r.Namespace, 4, 30)

		r.Do("unset web --intent sale").WantExit(0)
		wantOwnBounds(t, r.Namespace, 3, 30)
		r.upgrade(chart, "--set", "min=2").WantExit(0)
		r.Helm(r.version, "rollback", "shop").WantExit(0)
		neverBelow2()
		r.Helm(r.version, "uninstall", "shop").WantExit(0)
		r.Do("release servicescale/web").WantExit(0)
	})
}

// The pin is above the chart's maximum, so the HPA cuts the count whenever it has the chart's bounds.
func TestAnUpgradeWithTheBoundsInForceKeepsItsPods(t *testing.T) {
	cluster.NeedsNoHold(t)
	eachHelm(t, func(t *testing.T, r *release) {
		const chart = deploymentTemplate + hpaTemplate
		r.upgrade(chart, "--set", "min=1,max=2").WantExit(0)
		r.Do("set web --pin 4 --adopt").WantExit(0).WantStderr("give the chart the live bounds")
		neverBelow4 := r.neverBelow(4)
		for _, tag := range []string{"v2", "v3"} {
			r.upgrade(chart, "--set", "min=4,max=4,tag="+tag).WantExit(0)
			r.WaitRollout("web")
			wantBounds(t, r.Namespace, 4, 4)
		}
		r.Helm(r.version, "rollback", "shop").WantExit(0)
		r.Do("wait web").WantExit(0)
		neverBelow4()
		r.WantChange(0, "unset web --intent pin", apply.Scaled, 4, 2)
		wantOwnBounds(t, r.Namespace, 1, 2)

		// With the chart's own bounds it dips, as the recipe says.
		r.Do("set web --pin 4").WantExit(0)
		flags := []string{"--set", "min=1,max=2"}
		if r.isServerSide() {
			flags = append(flags, "--force-conflicts")
		}
		r.upgrade(chart, flags...).WantExit(0)
		r.WaitReplicas(web, 2)
		r.WantChange(0, "apply web", apply.Scaled, 2, 4)
	})
}

// The chart gains a ServiceScale with a steady of 2, and its HPA is pointed at that, in one upgrade.
func TestAChartThatRepointsItsHPAKeepsItsPods(t *testing.T) {
	eachHelm(t, func(t *testing.T, r *release) {
		const liveCount = `  replicas: {{ dig "spec" "replicas" .Values.replicas (lookup "apps/v1" "Deployment" .Release.Namespace "web") }}` + "\n"
		repointed := strings.Replace(hpaTemplate, "apiVersion: apps/v1, kind: Deployment", "apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale", 1)
		r.upgrade(deploymentTemplate + withReplicas + hpaTemplate).WantExit(0)
		r.Scale(web, 6)
		neverBelow6 := r.neverBelow(6)
		startController(t, r.Namespace)
		r.upgrade(deploymentTemplate + liveCount + repointed + serviceScaleTemplate).WantExit(0)
		waitSucceeded(t, r.Namespace, 6)
		r.WaitReplicas("servicescale/web", 6)
		neverBelow6()
	})
}

func TestBoundsThatMakeTheNextUpgradeInvalidNeedConsent(t *testing.T) {
	cluster.NeedsNoHold(t)
	chart := deploymentTemplate + strings.Replace(hpaTemplate, "  minReplicas: {{ .Values.min }}\n", "", 1)
	eachHelm(t, func(_ *testing.T, r *release) {
		r.upgrade(chart, "--set", "max=3").WantExit(0)
		r.Do("set web --adopt --pin 3 --dry-run").WantExit(0)
		r.Do("set web --adopt --pin 5").WantExit(1).WantStdout("Skipped", "the chart has no minReplicas", "--allow-reset")

		const resources = "deployments,replicasets,servicescales,servicescales/status,horizontalpodautoscalers,events"
		onCall := r.Restricted(rig.Allow("get,list,watch,patch,update,create", resources))
		onCall.Do("set web --adopt --pin 5 --dry-run").WantExit(0).WantStderr("fails at its next upgrade if the chart has no minReplicas")

		r.Do("set web --adopt --pin 5 --allow-reset").WantExit(0).WantStderr("would stop deploying")
		flags := []string{"--set", "max=3,tag=v2"}
		if r.isServerSide() {
			flags = append(flags, "--force-conflicts")
		}
		r.upgrade(chart, flags...).WantExit(1).WantStderr("must be greater than or equal to")
	})
}

func TestAHelmReleasesRecordIsReadBeforeAWrite(t *testing.T) {
	cluster.NeedsNoHold(t)
	r := &release{cluster.Parallel(t), t, controlplane.Helm3}
	chart := deploymentTemplate + strings.Replace(hpaTemplate, "  minReplicas: {{ .Values.min }}\n", "", 1)
	r.upgrade(chart, "--set", "max=3").WantExit(0)
	r.Patch("hpa/web", fmt.Sprintf(`{"metadata":{"managedFields":[{}],`+
		`"labels":{"helm.toolkit.fluxcd.io/name":"shop","helm.toolkit.fluxcd.io/namespace":%q}}}`, r.Name))
	r.Do("set web --adopt --pin 5").WantExit(1).WantStdout("Flux HelmRelease shop would stop deploying")
}

package safety

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	source "github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const resetWithheld = "ResetWithheld"

// createCaptured creates the Application or the Kustomization of a capture. It gets the name of
// the test's namespace, and is put there, with all that it manages.
func createCaptured(t *testing.T, ns *rig.Namespace, capture string) {
	t.Helper()
	path := "../../testdata/cases/gitops/" + capture + "/objects.yaml"
	moved := strings.NewReplacer(`"shop"`, `"`+ns.Name+`"`, `"argocd"`, `"`+ns.Name+`"`, `"flux-system"`, `"`+ns.Name+`"`,
		"/shop/api", "/"+ns.Name+"/web", `"shop_api_`, `"`+ns.Name+"_web_", `"shop_`, `"`+ns.Name+"_")
	rig.Check(t, dump.Walk(t.Context(), []string{path}, nil, dump.Visitor{Object: func(found dump.Object) error {
		if found.Kind != "Application" && found.Kind != "Kustomization" {
			return nil
		}
		var object unstructured.Unstructured
		if err := object.UnmarshalJSON([]byte(moved.Replace(string(found.JSON)))); err != nil {
			return err
		}
		object.SetUID("")
		object.SetResourceVersion("")
		object.SetManagedFields(nil)
		object.SetFinalizers(nil)
		ns.Apply(toJSON(t, &object))
		return nil
	}}))
}

func toJSON[T any](t *testing.T, object *T) string {
	t.Helper()
	data, err := json.Marshal(object)
	rig.Check(t, err)
	return string(data)
}

// syncAsArgoCD applies deployment/web at 2, client-side, with Argo CD's manager and annotation.
func syncAsArgoCD(t *testing.T, ns *rig.Namespace) {
	t.Helper()
	deployment := rig.Deployment("web", 2)
	deployment.TypeMeta = metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}
	deployment.Annotations = map[string]string{"argocd.argoproj.io/tracking-id": fmt.Sprintf("%s:apps/Deployment:%[1]s/web", ns.Name)}
	ns.Apply(toJSON(t, deployment), "--field-manager=argocd-controller")
}

func fluxLabels(ns *rig.Namespace) map[string]string {
	return map[string]string{"app": "web", "kustomize.toolkit.fluxcd.io/name": ns.Name, "kustomize.toolkit.fluxcd.io/namespace": ns.Name}
}

var asFlux = []string{"--server-side", "--force-conflicts", "--field-manager=kustomize-controller"}

// applyAsFlux applies deployment/web as a Kustomization does. It leaves replicas out if that is nil.
func applyAsFlux(t *testing.T, ns *rig.Namespace, replicas *int32) {
	t.Helper()
	deployment := rig.Deployment("web", 0)
	deployment.TypeMeta = metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}
	deployment.Labels = fluxLabels(ns)
	deployment.Spec.Replicas = replicas
	ns.Apply(toJSON(t, deployment), asFlux...)
}

// hpaWithoutMinimum returns the manifest of an HPA of up to 3 that asks for one pod.
func hpaWithoutMinimum(t *testing.T, labels map[string]string) string {
	t.Helper()
	hpa := rig.LoadedHPA("web", 1, 3, 1)
	hpa.TypeMeta = metav1.TypeMeta{APIVersion: "autoscaling/v2", Kind: "HorizontalPodAutoscaler"}
	hpa.Labels = labels
	hpa.Spec.MinReplicas = nil
	return toJSON(t, hpa)
}

func TestAWriteThatSelfHealWouldUndoIsSkipped(t *testing.T) {
	cluster.NeedsNoHold(t)
	ns := cluster.Parallel(t)
	syncAsArgoCD(t, ns)
	createCaptured(t, ns, "argocd-selfheal-undid-pin")
	user, proxy := ns.Proxied()
	for _, dryRun := range []string{"", " --dry-run=client", " --dry-run=server"} {
		change := user.WantChange(1, "set web --adopt --pin 4"+dryRun, apply.Skipped, 2, 4)
		rig.WantEqual(t, "reason", change.Reason, resetWithheld)
		rig.WantIn(t, change.Message, "by selfHeal", "managedFieldsManagers: [servicescale]", "servicescale install", "--allow-reset")
		user.Do(failover(t, ns, "east", "app=web:200") + " --adopt --yes" + dryRun).WantExit(1).WantStdout("Skipped")
	}
	rig.WantNoWrites(t, proxy)

	ns.Patch("application/"+ns.Name, `{"spec":{"syncPolicy":{"syncOptions":["RespectIgnoreDifferences=true"]}}}`)
	ns.WantChange(1, "set web --adopt --pin 4", apply.Skipped, 2, 4)
	ns.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {oidc.config: secret, " +
		"resource.customizations.ignoreDifferences.all: 'managedFieldsManagers: [servicescale]'}}")
	change := ns.WantChange(0, "set web --adopt --pin 4", apply.Scaled, 2, 4)
	rig.WantEqual(t, "warnings", strings.Join(change.Warnings, "\n"), "")
	ns.AwaitFindings()

	// Someone who may not read the Application goes ahead, and is told so.
	onCall := ns.Restricted(rig.Allow("get,list,watch,patch,update,create", "deployments,replicasets,servicescales,servicescales/status,horizontalpodautoscalers,events"))
	change = onCall.WantChange(0, "set web --pin 5 --overwrite", apply.Scaled, 4, 5)
	rig.WantIn(t, strings.Join(change.Warnings, "\n"), "may hold only until the next sync")
}

func TestAKustomizationResetsOnlyACountThatGitHas(t *testing.T) {
	cluster.NeedsNoHold(t)
	ns := cluster.Parallel(t)
	applyAsFlux(t, ns, nil)
	createCaptured(t, ns, "flux-pin-will-be-reset")
	for _, pin := range []string{"3", "4"} {
		change := ns.Change(0, "set web --adopt --pin "+pin)
		rig.WantEqual(t, "warnings", strings.Join(change.Warnings, "\n"), "")
	}
	ns.AwaitFindings()

	applyAsFlux(t, ns, new(int32(2)))
	rig.WantEqual(t, "reason", ns.WantChange(1, "apply web", apply.Skipped, 2, 4).Reason, resetWithheld)
	change := ns.WantChange(0, "set web --pin 5 --allow-reset", apply.Scaled, 2, 5)
	rig.WantIn(t, strings.Join(change.Warnings, "\n"), "it will not hold", "every 10m")
	ns.AwaitFindings(inspect.CodeIntentWillBeReset)

	// Letting go leaves the count with no owner, as if Git had none.
	ns.WantChange(0, "unset web --intent pin --overwrite", apply.Scaled, 5, 2)
	ns.WantChange(1, "set web --pin 5", apply.Skipped, 2, 5)

	// The note goes with the ServiceScale, and then the cluster cannot tell.
	ns.Do("release web").WantExit(0)
	for _, pin := range []string{"4", "6"} {
		rig.WantIn(t, strings.Join(ns.Change(0, "set web --adopt --pin "+pin).Warnings, "\n"), "may hold only", "if Git has it")
	}
}

func TestAPollForgetsADeletedKustomizationButNotOneThatItFailedToRead(t *testing.T) {
	ns := cluster.Parallel(t)
	applyAsFlux(t, ns, nil)
	createCaptured(t, ns, "flux-pin-will-be-reset")
	_, proxy := ns.Proxied()
	client, err := source.New(proxy.Config(), inventory.Origin{Live: true}, nil)
	rig.Check(t, err)
	inv, err := client.ReadFamily(t.Context(), workload.Deployment.Ref(ns.Name, "web"))
	rig.Check(t, err)
	var isKnown bool
	poll := details.Poll{
		Client:  client,
		Mirror:  mirror.New(client, inv),
		Topics:  details.Sources,
		Selects: func(*inventory.Inventory, workload.Ref) bool { return true },
		Handle: func(read *inventory.Inventory) {
			kustomization := read.Get(workload.KustomizationKind.Ref(ns.Name, ns.Name))
			isKnown = kustomization != nil
			if isKnown {
				inv.Put(kustomization)
			}
		},
	}
	poll.Once(t.Context())
	stopFailing := proxy.Hook(faultproxy.On("list", "kustomizations"), faultproxy.Fail(http.StatusBadRequest))
	poll.Once(t.Context())
	rig.WantEqual(t, "known after a failure", isKnown, true)

	stopFailing()
	ns.Kubectl("delete", "kustomization", ns.Name).WantExit(0)
	poll.Once(t.Context())
	rig.WantEqual(t, "known after its deletion", isKnown, false)
}

func TestDiffReadsTheKustomizationOfAWorkloadThatMayBeReplaced(t *testing.T) {
	ns := cluster.Parallel(t)
	applyAsFlux(t, ns, new(int32(3)))
	ns.Apply(fmt.Sprintf("{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: %s}, "+
		"status: {inventory: {entries: [{id: %[1]s_web__Service}, {id: %[1]s_web_apps_Deployment}]}}}", ns.Name))
	renamed := rig.Deployment("storefront", 2)
	renamed.TypeMeta = metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}
	files := "---\n{apiVersion: v1, kind: Service, metadata: {name: web}}\n---\n" + toJSON(t, renamed)
	ns.WithStdin(files).Do("diff -f -").WantExit(1).WantStdout("3 pods become 2")
}

func TestNobodyWritesBoundsThatStopAKustomizationWithoutConsent(t *testing.T) {
	cluster.NeedsNoHold(t)
	ns := cluster.Parallel(t)
	applyAsFlux(t, ns, nil)
	ns.Apply(hpaWithoutMinimum(t, fluxLabels(ns)), asFlux...)
	createCaptured(t, ns, "flux-ignore-holds-pin")
	ns.Do("adopt web").WantExit(0)
	rig.WantIn(t, ns.WantChange(1, "set web --pin 5", apply.Skipped, 1, 5).Message, "would stop deploying", "set minReplicas in Git")

	startController(ns)
	ns.Patch("servicescale/web", `{"spec":{"intents":{"sale":{"atLeast":5}}}}`)
	waitForReason(t, ns, resetWithheld)
	rig.WantEqual(t, "maximum", rig.Get[autoscalingv2.HorizontalPodAutoscaler](ns, "hpa/web").Spec.MaxReplicas, 3)
	ns.Apply(hpaWithoutMinimum(t, fluxLabels(ns)), asFlux...)

	ns.Do("set web --intent sale --at-least 5 --allow-reset --reconcile=false").WantExit(0)
	ns.WaitReplicas(web, 5)
	ns.AwaitFindings(inspect.CodeDeployBlocked)
	dryRun := append([]string{"apply", "--validate=false", "--dry-run=server", "-f", "-"}, asFlux...)
	ns.WithStdin(hpaWithoutMinimum(t, fluxLabels(ns))).Kubectl(dryRun...).WantExit(1).WantStderr("must be greater than or equal to")
}

func TestTheControllerReadsAnApplicationBeforeItWouldStopItsSyncs(t *testing.T) {
	cluster.NeedsNoHold(t)
	ns := cluster.Parallel(t)
	ns.ApplyDeployment(nil)
	ns.Apply(fmt.Sprintf("{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web, annotations: "+
		"{argocd.argoproj.io/tracking-id: '%s:autoscaling/HorizontalPodAutoscaler:%[1]s/web'}}, "+
		"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3}}", ns.Name), "--field-manager=argocd-controller")
	ns.Apply("{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: " + ns.Name + "}, spec: {syncPolicy: {automated: {}}}}")
	ns.Do("adopt web").WantExit(0)
	startController(ns)
	ns.Patch("servicescale/web", `{"spec":{"intents":{"sale":{"atLeast":5}}}}`)
	waitForReason(t, ns, resetWithheld)
	ns.WantReplicas(web, 1)

	// No watch shows the controller that the rule has been added.
	ns.Kubectl("patch", "application", ns.Name, "--type=merge", "-p", `{"spec":{
		"syncPolicy":{"syncOptions":["RespectIgnoreDifferences=true"]},
		"ignoreDifferences":[{"group":"*","kind":"*","managedFieldsManagers":["servicescale"]}]}}`).WantExit(0)
	ns.WaitReplicas(web, 5)
}

func TestBoundsThatKubectlCouldNotApplyOverAreSkipped(t *testing.T) {
	cluster.NeedsNoHold(t)
	ns := cluster.Parallel(t)
	ns.ApplyDeployment(nil)
	hpa := hpaWithoutMinimum(t, nil)
	ns.Apply(hpa)
	ns.Do("adopt web").WantExit(0)
	rig.WantIn(t, ns.WantChange(1, "set web --pin 5", apply.Skipped, 1, 5).Message, "kubectl apply would fail", "set minReplicas")

	// Within the manifest's maximum, an apply is valid.
	ns.Do("set web --pin 3").WantExit(0)
	ns.Apply(hpa, "--dry-run=server")

	ns.Do("set web --pin 5 --allow-reset").WantExit(0)
	ns.AwaitFindings(inspect.CodeDeployBlocked)
	ns.WithStdin(hpa).Kubectl("apply", "--validate=false", "-f", "-").WantExit(1).WantStderr("must be greater than or equal to")
}

func waitForReason(t *testing.T, ns *rig.Namespace, reason string) {
	t.Helper()
	rig.Eventually(t, func() error {
		conditions := ns.ServiceScale("web").Status.Conditions
		for _, condition := range conditions {
			if condition.Reason == reason {
				return nil
			}
		}
		return fmt.Errorf("no condition has the reason %s: %+v", reason, conditions)
	})
}

func TestManyApplicationsTakeAFewRequests(t *testing.T) {
	ns := cluster.Parallel(t)
	var manifests []string
	for i := range 10 {
		name := fmt.Sprintf("%s-%d", ns.Name, i)
		deployment := rig.Deployment(fmt.Sprint("web", i), 0)
		deployment.Labels["argocd.argoproj.io/instance"] = name
		ns.Create(deployment)
		manifests = append(manifests, "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: "+name+"}, "+
			"spec: {project: "+name+", syncPolicy: {automated: {selfHeal: true}}}}")
	}
	ns.Apply("---\n" + strings.Join(manifests, "\n---\n"))
	user, proxy := ns.Proxied()
	user.Do("get").WantExit(0)
	for _, resource := range []string{"applications", "appprojects", "configmaps"} {
		rig.WantEqual(t, "lists of "+resource, len(proxy.Log(faultproxy.On("list", resource))), 1)
	}
}

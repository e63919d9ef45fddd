package safety

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func allowOnePod(t *testing.T, ns *rig.Namespace) {
	t.Helper()
	ns.Create(&corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Name: "pods"},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("1")}},
	})
	rig.Eventually(t, func() error {
		if len(rig.Get[corev1.ResourceQuota](ns, "resourcequota/pods").Status.Used) == 0 {
			return errors.New("the quota is not in force")
		}
		return nil
	})
}

// withSpec stages deployment/web, adopted at 2, with a patch of its ServiceScale's spec.
func withSpec(patch string) func(*testing.T, *rig.Namespace) {
	return func(_ *testing.T, ns *rig.Namespace) {
		adopt(ns, 2)
		ns.Patch("servicescale/web", `{"spec":`+patch+`}`)
	}
}

func serviceScale(name, deployment string) string {
	return fmt.Sprintf("{apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, metadata: {name: %s}, "+
		"spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: %s}, intents: {steady: {replicas: 2}}}}", name, deployment)
}

func TestFindings(t *testing.T) {
	type found = []inspect.Code
	// A fight's next command is watch, which does not end. TestAFightThatHasAlreadyHappened stages one.
	// ApplicationOutOfSync needs the hold, and has the command of DeployBlocked.
	// The rows of get lack DrainBlocked and WorkloadNotReady. Each has a test of its own.
	staged := []string{string(inspect.CodeDrainBlocked), string(inspect.CodeWorkloadNotReady), string(inspect.CodeWritersFighting), string(inspect.CodeApplicationOutOfSync)}
	for name, test := range map[string]struct {
		stage func(*testing.T, *rig.Namespace)
		want  found
		// says is in the first finding's message.
		says string
	}{
		"healthy under an HPA": {stage: func(_ *testing.T, ns *rig.Namespace) {
			ns.ApplyDeployment(nil)
			ns.Create(rig.LoadedHPA("web", 1, 5, 3))
			ns.WaitReady("deployment/web", 3)
		}},
		"a manifest and an HPA": {func(_ *testing.T, ns *rig.Namespace) {
			ns.ApplyDeployment(new(int32(2)))
			ns.Create(rig.LoadedHPA("web", 1, 5, 3))
			ns.WaitReady("deployment/web", 3)
		}, found{inspect.CodeManifestFightsAutoscaler}, "The next apply sets it back to 2"},
		"a server-side manifest and an HPA": {func(_ *testing.T, ns *rig.Namespace) {
			ns.ApplyDeployment(new(int32(2)), "--server-side")
			ns.Create(rig.LoadedHPA("web", 1, 5, 2))
		}, found{inspect.CodeManifestFightsAutoscaler}, "fails with a conflict"},
		"two HPAs": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Create(rig.Deployment("web", 2), rig.LoadedHPA("web", 1, 5, 2), rig.LoadedHPA("peak", 2, 9, 2))
		}, found{inspect.CodeMultipleAutoscalers}, "HPA peak (2 to 9)"},
		"an HPA at its maximum": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Create(rig.Deployment("web", 2), rig.LoadedHPA("web", 1, 2, 6))
		}, found{inspect.CodeAutoscalerAtLimit}, "maximum of 2"},
		"an HPA without metrics": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Create(rig.Deployment("web", 1), rig.HPA("web", 1, 3))
		}, found{inspect.CodeAutoscalerMetricsUnavailable}, "cannot get its metrics"},
		"an HPA that goes up and down": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Deploy("web", 2)
			ns.Create(rig.LoadedHPA("web", 1, 5, 2))
			for name, message := range map[string]string{"up": "5; reason: cpu resource above target", "down": "2; reason: All metrics below target"} {
				ns.Create(&corev1.Event{
					ObjectMeta:     metav1.ObjectMeta{Name: name},
					InvolvedObject: corev1.ObjectReference{APIVersion: "autoscaling/v2", Kind: "HorizontalPodAutoscaler", Namespace: ns.Name, Name: "web"},
					Reason:         "SuccessfulRescale", Message: "New size: " + message, Count: 4, LastTimestamp: metav1.Now(),
				})
			}
			ns.Patch("hpa/web", fmt.Sprintf(`{"status":{"lastScaleTime":%q}}`, time.Now().UTC().Format(time.RFC3339)), "status")
		}, found{inspect.CodeAutoscalerFlapping}, "about 7 times in the last hour, between 2 and 5 pods"},
		"an HPA aimed at another kind": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Create(rig.StatefulSet("web", 1), rig.HPA("web", 1, 3))
		}, found{inspect.CodeAutoscalerTargetMissing}, "correct scaleTargetRef.kind"},
		"an HPA without its target's group": {func(_ *testing.T, ns *rig.Namespace) {
			hpa := rig.HPA("web", 1, 3)
			hpa.Spec.ScaleTargetRef.APIVersion = "app/v1"
			ns.Create(rig.Deployment("web", 1), hpa)
		}, found{inspect.CodeAutoscalerTargetMissing}, "correct scaleTargetRef.apiVersion"},
		"an eviction": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Deploy("web", 2)
			ns.SetKubelet(kubelet.Policy{ReadyAfter: kubelet.Never, DeleteAfter: kubelet.Never})
			ns.Evict(ns.WaitPods("web", 2)[0]).WantExit(0)
		}, found{inspect.CodePodsDisrupted}, "evicted through the Eviction API"},
		"overlapping selectors": {func(_ *testing.T, ns *rig.Namespace) {
			worker := rig.Deployment("web", 1)
			worker.Name = "worker"
			ns.Create(rig.Deployment("web", 1), worker)
		}, found{inspect.CodeOverlappingSelector}, "deployment/worker"},
		"a quota on a Deployment": {func(t *testing.T, ns *rig.Namespace) {
			allowOnePod(t, ns)
			ns.Create(rig.Deployment("web", 3))
		}, found{inspect.CodeQuotaBlocked}, "exceeded quota: pods"},
		"a quota on a StatefulSet": {func(t *testing.T, ns *rig.Namespace) {
			allowOnePod(t, ns)
			ns.Create(rig.StatefulSet("web", 3))
		}, found{inspect.CodeQuotaBlocked}, "at 1 of 3 pods"},
		"a quota on a surge": {func(t *testing.T, ns *rig.Namespace) {
			ns.Deploy("web", 1)
			allowOnePod(t, ns)
			ns.SetImage("deployment/web", rig.NextImage)
		}, found{inspect.CodeQuotaBlocked}, "from starting the pods of its rollout"},
		"a quota while paused": {func(t *testing.T, ns *rig.Namespace) {
			ns.Deploy("web", 1)
			allowOnePod(t, ns)
			ns.Patch("deployment/web", `{"spec":{"paused":true,"replicas":2}}`)
		}, found{inspect.CodeQuotaBlocked, inspect.CodeRolloutPaused}, "at 1 of 2 pods"},
		"a refused pod": {func(_ *testing.T, ns *rig.Namespace) {
			rs := rig.ReplicaSet("web", 1)
			rs.Spec.Template.Spec.PriorityClassName = "missing"
			ns.Create(rs)
		}, found{inspect.CodePodCreationFailed}, "no PriorityClass"},
		"an operator": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Create(rig.Widget("shop", 2))
			owner := rig.Get[metav1.PartialObjectMetadata](ns, "widget/shop")
			d := rig.Deployment("web", 2)
			d.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())}
			ns.Create(d)
		}, found{inspect.CodeOwnedByOperator}, "widget/shop controls it"},
		"an owner that fails": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Apply("{apiVersion: example.test/v1, kind: Database, metadata: {name: shop}, spec: {instances: 3}, " +
				"status: {conditions: [{type: Ready, status: 'False', reason: ReconcileError, message: the volume cannot shrink}]}}")
			owner := rig.Get[metav1.PartialObjectMetadata](ns, "database/shop")
			d := rig.Deployment("web", 2)
			d.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())}
			ns.Create(d)
		}, found{inspect.CodeOwnerNotReady, inspect.CodeOwnedByOperator}, "the volume cannot shrink"},
		"an update under OnDelete": {func(_ *testing.T, ns *rig.Namespace) {
			set := rig.StatefulSet("web", 1)
			set.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
			ns.Create(set)
			ns.WaitReady("statefulset/web", 1)
			ns.SetImage("statefulset/web", rig.NextImage)
		}, found{inspect.CodeUpdateHeld}, "0 of 1 pods have the current template"},
		"a missed wake-up": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Create(rig.Deployment("web", 0))
			ns.Apply("{apiVersion: kube-green.com/v1alpha1, kind: SleepInfo, metadata: {name: nights}, " +
				"spec: {weekdays: '*', sleepAt: '20:00', wakeUpAt: '06:00'}, status: {operation: SLEEP, lastScheduleTime: '2025-01-01T20:00:00Z'}}")
		}, found{inspect.CodeWakeUpMissed}, "2025-01-02T06:00:00Z"},
		"a VPA beside an HPA": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Create(rig.Deployment("web", 1), rig.HPA("web", 1, 3))
			ns.Apply("{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: sizer}, " +
				"spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}")
		}, found{inspect.CodeAutoscalerMetricsUnavailable, inspect.CodeVerticalAutoscalerConflict}, "cannot get its metrics"},
		"pods that may not be deleted": {func(t *testing.T, ns *rig.Namespace) {
			ns.Deploy("web", 3)
			forbidDeletingPods(t, ns)
			ns.Scale(web, 2)
		}, found{inspect.CodePodDeletionFailed}, "these-pods-stay"},
		"a ReplicaSet that is refused": {func(_ *testing.T, ns *rig.Namespace) {
			rig.Admit(ns, "replicasets", func(*appsv1.ReplicaSet) *admissionv1.AdmissionResponse {
				return rig.Denied(http.StatusForbidden, "no more ReplicaSets")
			})
			ns.Create(rig.Deployment("web", 2))
		}, found{inspect.CodePodCreationFailed}, "no more ReplicaSets"},
		"a paused rollout": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Deploy("web", 1)
			ns.Patch("deployment/web", `{"spec":{"paused":true}}`)
			ns.SetImage("deployment/web", rig.NextImage)
			ns.WaitObserved("web")
		}, found{inspect.CodeRolloutPaused}, "a change waiting"},
		"a missed deadline": {func(_ *testing.T, ns *rig.Namespace) {
			d := rig.Deployment("web", 1)
			d.Spec.ProgressDeadlineSeconds = new(int32(1))
			d.Spec.Template.Spec.Containers[0].Image = rig.BadImage
			ns.Create(d)
		}, found{inspect.CodePodsNotReady, inspect.CodeProgressDeadlineExceeded}, "0 of 1 pods are ready"},
		"a pod on an outdated revision": {func(_ *testing.T, ns *rig.Namespace) {
			set := rig.StatefulSet("web", 3)
			set.Spec.Template.Spec.Containers[0].Image = rig.BadImage
			ns.Create(set)
			ns.FailPod(ns.WaitPods("web", 1)[0], "ImagePullBackOff", "no such tag")
			ns.SetImage("statefulset/web", rig.NextImage)
			ns.AwaitReport(func(report *inspect.Report) error {
				if len(report.Findings) == 0 || !strings.Contains(report.Findings[0].Fix, "delete pod web-0") {
					return fmt.Errorf("the findings are %+v", report.Findings)
				}
				return nil
			})
		}, found{inspect.CodePodsNotReady}, "outdated revision"},
		"a webhook that edits ReplicaSets": {func(_ *testing.T, ns *rig.Namespace) {
			var mu sync.Mutex
			created := map[string]bool{}
			rig.Admit(ns, "replicasets", func(rs *appsv1.ReplicaSet) *admissionv1.AdmissionResponse {
				mu.Lock()
				defer mu.Unlock()
				// Else they would come as fast as the server can store them.
				if len(created) >= 4 && !created[rs.Name] {
					return rig.Denied(http.StatusForbidden, "enough")
				}
				created[rs.Name] = true
				return rig.Replaced("/spec/template/spec/terminationGracePeriodSeconds", 7)
			})
			ns.Create(rig.Deployment("web", 0))
		}, found{inspect.CodeReplicaSetCollisions}, "keeps creating ReplicaSets"},
		"a count that admission changes": {func(_ *testing.T, ns *rig.Namespace) {
			rig.Admit(ns, "deployments", func(*appsv1.Deployment) *admissionv1.AdmissionResponse { return rig.Replaced("/spec/replicas", 1) })
			ns.ApplyDeployment(new(int32(2)))
		}, found{inspect.CodeManifestDiffers}, "a mutating webhook or policy probably changed it"},
		"scaled by hand": {func(_ *testing.T, ns *rig.Namespace) {
			ns.ApplyDeployment(new(int32(2)))
			ns.Scale(web, 1)
		}, found{inspect.CodeManifestDiffers, inspect.CodeReplicasDropped}, "The next apply sets it back to 2"},
		"Argo CD heals itself": {func(_ *testing.T, ns *rig.Namespace) {
			ns.ApplyDeployment(new(int32(2)))
			ns.Patch(web, fmt.Sprintf(`{"metadata":{"annotations":{"argocd.argoproj.io/tracking-id":"%s:apps/Deployment:%[1]s/web"}}}`, ns.Name))
			ns.Apply("{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: " + ns.Name + "}, spec: {syncPolicy: {automated: {selfHeal: true}}}}")
			ns.Scale(web, 1)
		}, found{inspect.CodeManifestDiffers, inspect.CodeReplicasDropped}, "by selfHeal"},
		"Flux will reset a steady's bounds": {func(t *testing.T, ns *rig.Namespace) {
			applyAsFlux(t, ns, nil)
			createCaptured(t, ns, "flux-pin-will-be-reset")
			ns.Apply(strings.Replace(hpaWithoutMinimum(t, fluxLabels(ns)), `"maxReplicas"`, `"minReplicas":1,"maxReplicas"`, 1), asFlux...)
			ns.Do("set web --adopt --intent steady --replicas 2 --allow-reset").WantExit(0)
		}, found{inspect.CodeIntentWillBeReset}, "resets the bounds of its autoscaler every 10m"},
		"Flux fails on the HPA": {func(t *testing.T, ns *rig.Namespace) {
			applyAsFlux(t, ns, nil)
			ns.Apply(hpaWithoutMinimum(t, fluxLabels(ns)), asFlux...)
			createCaptured(t, ns, "flux-pin-blocks-kustomization")
		}, found{inspect.CodeDeployBlocked}, "dry-run failed"},
		"a ScaledObject that is paused and not ready": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Deploy("web", 1)
			ns.Apply("{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: queue, annotations: {autoscaling.keda.sh/paused: 'true'}}, " +
				"spec: {scaleTargetRef: {name: web}}, status: {conditions: [{type: Ready, status: 'False', message: no trigger}]}}")
			ns.Run("explain", "so", "queue").WantExit(0).WantStdout("deployment/web is set to 1")
		}, found{inspect.CodeAutoscalerNotReady, inspect.CodeAutoscalerPaused}, "no trigger"},
		"latent drift":             {func(_ *testing.T, ns *rig.Namespace) { ns.Latent("web") }, found{inspect.CodeReplicaSetAnnotationDrift}, "restarts no pod"},
		"a stuck rollout":          {func(_ *testing.T, ns *rig.Namespace) { ns.Stuck("web") }, found{inspect.CodeReplicaSetAnnotationDrift}, "Healing releases"},
		"a stuck Recreate rollout": {func(_ *testing.T, ns *rig.Namespace) { ns.StuckRecreate("web") }, found{inspect.CodeReplicaSetAnnotationDrift}, "every pod stops"},
		"an HPA at 0": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Create(rig.Deployment("web", 0), rig.LoadedHPA("web", 2, 5, 3))
			ns.WaitRollout("web")
		}, found{inspect.CodeAutoscalerDisabledAtZero}, "switched off"},
		"an HPA whose intent is 0": {func(t *testing.T, ns *rig.Namespace) {
			withSpec(`{"intents":{"steady":{"recordedReplicas":null,"reason":null},"autoscaler":{"replicas":0}}}`)(t, ns)
			hpa := rig.LoadedHPA("web", 1, 5, 2)
			hpa.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.Kind, Name: "web"}
			ns.Create(hpa)
		}, found{inspect.CodeAutoscalerDisabledAtZero}, "switched off"},
		"an HPA that came after the adoption": {stage: func(_ *testing.T, ns *rig.Namespace) {
			adopt(ns, 2)
			ns.Create(rig.LoadedHPA("web", 1, 5, 2))
		}},
		"an HPA that came after a stated steady": {func(_ *testing.T, ns *rig.Namespace) {
			stateSteady(ns, 2)
			ns.Create(rig.LoadedHPA("web", 1, 5, 2))
		}, found{inspect.CodeOutOfSync}, "has the bounds 1 to 5 but its intents give 2 to 5"},
		"a halted canary": {func(t *testing.T, ns *rig.Namespace) { startUpdate(t, ns, analysed) }, found{inspect.CodeScalingHalted}, "InconclusiveAnalysisRun"},
		"an aborted canary": {func(t *testing.T, ns *rig.Namespace) {
			startUpdate(t, ns, plain)
			abort(ns)
		}, found{inspect.CodeRolloutAborted}, "abort"},
		"a deploy over a person's count": {func(_ *testing.T, ns *rig.Namespace) {
			ns.ApplyDeployment(new(int32(1)))
			ns.Scale(web, 3)
			ns.WaitReady(web, 3)
			ns.ApplyDeployment(new(int32(1)))
		}, found{inspect.CodeReplicasDropped}, "fell from 3 to 1, by kubectl apply"},
		"a manifest at rest": {stage: func(_ *testing.T, ns *rig.Namespace) {
			ns.ApplyDeployment(new(int32(2)))
			ns.Do("adopt web").WantExit(0)
		}},
		"a manifest and an intent": {func(_ *testing.T, ns *rig.Namespace) {
			ns.ApplyDeployment(new(int32(2)))
			ns.Do("set web --adopt --intent steady --replicas 2").WantExit(0)
		}, found{inspect.CodeManifestFightsServiceScale}, "sets it back to 2"},
		"out of sync":       {withSpec(`{"intents":{"steady":{"replicas":1}}}`), found{inspect.CodeOutOfSync}, "intents give 1"},
		"two baselines":     {withSpec(`{"intents":{"old":{"replicas":1}}}`), found{inspect.CodeIntentConflict}, "the larger wins"},
		"an expiry":         {withSpec(`{"intents":{"old":{"add":1,"expiresAt":"2020-01-01T00:00:00Z"}}}`), found{inspect.CodeIntentExpired}, "expired"},
		"no baseline":       {withSpec(`{"intents":{"steady":null}}`), found{inspect.CodeNoBaseline}, "nothing is written"},
		"too large a count": {withSpec(`{"intents":{"steady":{"replicas":200000}}}`), found{inspect.CodeCountRefused}, "Nothing is written"},
		"suspended":         {withSpec(`{"suspend":true,"intents":{"steady":{"replicas":0}}}`), found{inspect.CodeSuspended}, "stays at 2"},
		"a percentage of an orphaned floor": {
			withSpec(`{"intents":{"steady":null,"autoscaler":{"replicas":2},"double":{"percent":200}}}`),
			found{inspect.CodeAutoscalerIntentOrphaned, inspect.CodeIntentIgnored}, "nothing will lower",
		},
		"two ServiceScales": {func(_ *testing.T, ns *rig.Namespace) {
			adopt(ns, 2)
			ns.Apply(serviceScale("web2", "web"))
		}, found{inspect.CodeDuplicateTarget}, "targets it too"},
		"no target": {func(_ *testing.T, ns *rig.Namespace) { ns.Apply(serviceScale("web", "web")) }, found{inspect.CodeTargetMissing}, "does not exist"},
		"a rejected count": {func(_ *testing.T, ns *rig.Namespace) {
			adopt(ns, 2)
			rejectAbove(ns, 3, http.StatusForbidden)
			ns.Do("set web --pin 4").WantExit(2)
		}, found{inspect.CodeWriteRefused}, "too many replicas"},
	} {
		for _, code := range test.want {
			staged = append(staged, string(code))
		}
		t.Run(name, func(t *testing.T) {
			ns := cluster.Parallel(t)
			test.stage(t, ns)
			report := ns.AwaitFindings(test.want...)
			if len(test.want) > 0 && !strings.Contains(report.Findings[0].Message, test.says) {
				t.Errorf("%q lacks %q", report.Findings[0].Message, test.says)
			}
			// Pods may still come and go after the findings are first seen.
			rig.Eventually(t, func() error {
				rows := ns.Reports()
				row := slices.IndexFunc(rows, func(r inspect.Report) bool { return r.Target.Name == "web" })
				if got := rig.Codes(&rows[row]); !slices.Equal(got, test.want) {
					return fmt.Errorf("the findings of get are %v, want %v", got, test.want)
				}
				return nil
			})

			var fixes []string
			for _, finding := range report.Findings {
				fixes = append(fixes, finding.Fix)
			}
			pasteNowAndLater(t, ns, fixes)
		})
	}
	source, err := os.ReadFile("../../pkg/inspect/finding.go")
	rig.Check(t, err)
	for _, declared := range regexp.MustCompile(`Code = "(\w+)"`).FindAllStringSubmatch(string(source), -1) {
		if !slices.Contains(staged, declared[1]) {
			t.Errorf("no case has the finding %s, so its next command is never pasted", declared[1])
		}
	}
}

func TestTheCommandForAnHPAAtZeroActsOnlyAtZero(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 0), rig.LoadedHPA("web", 2, 5, 3))
	ns.WaitRollout("web")
	fix := ns.AwaitFindings(inspect.CodeAutoscalerDisabledAtZero).Findings[0].Fix
	ns.Paste(fix).WantExit(0)
	ns.WaitReady("deployment/web", 3)
	ns.Paste(fix).WantExit(1).WantStderr("Expected replicas to be 0")
	ns.Scale(web, 0)
	ns.Paste(fix).WantExit(1).WantStderr("Expected resource version")
}

func TestTheAdviceForAManifestKeepsTheCount(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.ApplyDeployment(new(int32(2)))
	ns.Create(rig.LoadedHPA("web", 1, 5, 3))
	ns.WaitReady("deployment/web", 3)
	versions := rig.Record[appsv1.Deployment](ns, "deployment/web")

	advice := ns.AwaitFindings(inspect.CodeManifestFightsAutoscaler).Findings[0].Message
	rig.WantIn(t, advice, "diff -f on a copy of the manifest without replicas")
	withManifest := func(replicas *int32) *rig.User {
		deployment := rig.Deployment("web", 0)
		deployment.TypeMeta = metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}
		deployment.Spec.Replicas = replicas
		return ns.WithStdin(toJSON(t, deployment))
	}
	withManifest(nil).Do("diff -f -").WantExit(1).WantStdout("--server-side --field-manager deploy", "--field-manager handover")
	// The old manifest is deployed after each step. It conflicts, or leaves the count.
	deploy := func(replicas *int32) rig.Result {
		return withManifest(replicas).Kubectl("apply", "--validate=false", "--server-side", "--field-manager=deploy", "-f", "-")
	}
	deploy(new(int32(2))).WantExit(1)
	ns.Apply("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3}}", "--server-side", "--field-manager=handover")
	deploy(new(int32(2))).WantExit(1)
	deploy(new(int32(3))).WantExit(0)
	deploy(nil).WantExit(0)
	ns.AwaitFindings()
	for _, version := range versions.Versions() {
		rig.WantEqual(t, "count", *version.Object.Spec.Replicas, 3)
	}
}

func TestLastWriter(t *testing.T) {
	ns := cluster.Parallel(t)
	want := func(basis inspect.Basis, name string) {
		t.Helper()
		ns.AwaitReport(func(report *inspect.Report) error {
			if got := report.LastWriter; got.Basis != basis || got.Name != name {
				return fmt.Errorf("the last writer is %+v, want %s %q", got, basis, name)
			}
			return nil
		})
	}
	ns.ApplyDeployment(new(int32(2)))
	want(inspect.BasisRecorded, "kubectl apply")
	ns.Kubectl("scale", "deployment/web", "--replicas=1").WantExit(0)
	want(inspect.BasisRecorded, "kubectl scale")
	ns.Create(rig.LoadedHPA("web", 1, 5, 3))
	want(inspect.BasisRecorded, "HPA web")
	ns.Scale("deployment/web", 0)
	want(inspect.BasisUnknown, "")
	// Nobody owns the field now, so neither this write nor the HPA's is recorded.
	ns.Scale("deployment/web", 1)
	want(inspect.BasisInferred, "HPA web")
}

package diagnose

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

// paste has a shell split a suggested command, and runs it through the real kubectl.
func paste(t *testing.T, u *rig.User, command string) rig.Result {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+command).Output()
	rig.Check(t, err)
	words := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	wantEqual(t, "program", words[0], "kubectl")
	return u.Kubectl(words[1:]...)
}

// loadedHPA has a metric that asks for this many pods.
func loadedHPA(name string, minReplicas, maxReplicas int32, asks int64) *autoscalingv2.HorizontalPodAutoscaler {
	hpa := rig.HPA("web", minReplicas, maxReplicas)
	hpa.Name = name
	hpa.Spec.Metrics = []autoscalingv2.MetricSpec{{Type: autoscalingv2.ExternalMetricSourceType, External: &autoscalingv2.ExternalMetricSource{
		Metric: autoscalingv2.MetricIdentifier{Name: standin.MetricName},
		Target: autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: resource.NewQuantity(standin.MetricValue/asks, resource.DecimalSI)},
	}}}
	return hpa
}

// applyDeployment leaves replicas out of the manifest if it is nil.
func applyDeployment(t *testing.T, ns *rig.Namespace, replicas *int32, flags ...string) {
	t.Helper()
	d := rig.Deployment("web", 0)
	d.APIVersion, d.Kind, d.Spec.Replicas = "apps/v1", "Deployment", replicas
	manifest, err := json.Marshal(d)
	rig.Check(t, err)
	ns.Apply(string(manifest), flags...)
}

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

func TestFindings(t *testing.T) {
	type found = []inspect.Code
	for name, test := range map[string]struct {
		stage func(*testing.T, *rig.Namespace)
		want  found
		// says is in the first finding's message.
		says string
	}{
		"healthy under an HPA": {stage: func(t *testing.T, ns *rig.Namespace) {
			applyDeployment(t, ns, nil)
			ns.Create(loadedHPA("web", 1, 5, 3))
			ns.WaitReady("deployment/web", 3)
		}},
		"a manifest and an HPA": {func(t *testing.T, ns *rig.Namespace) {
			applyDeployment(t, ns, new(int32(2)))
			ns.Create(loadedHPA("web", 1, 5, 3))
			ns.WaitReady("deployment/web", 3)
		}, found{inspect.CodeManifestFightsAutoscaler}, "the next apply sets it back to 2"},
		"a server-side manifest and an HPA": {func(t *testing.T, ns *rig.Namespace) {
			applyDeployment(t, ns, new(int32(2)), "--server-side")
			ns.Create(loadedHPA("web", 1, 5, 2))
		}, found{inspect.CodeManifestFightsAutoscaler}, "fails with a conflict"},
		"two HPAs": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Create(rig.Deployment("web", 2), loadedHPA("web", 1, 5, 2), loadedHPA("peak", 2, 9, 2))
		}, found{inspect.CodeMultipleAutoscalers}, "HPA peak (2 to 9)"},
		"an HPA at its maximum": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Create(rig.Deployment("web", 2), loadedHPA("web", 1, 2, 6))
		}, found{inspect.CodeAutoscalerAtLimit}, "maximum of 2"},
		"an HPA without metrics": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Create(rig.Deployment("web", 1), rig.HPA("web", 1, 3))
		}, found{inspect.CodeAutoscalerMetricsUnavailable}, "cannot get its metrics"},
		"an HPA aimed at another kind": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Create(rig.StatefulSet("web", 1), rig.HPA("web", 1, 3))
		}, found{inspect.CodeAutoscalerTargetMissing}, "correct scaleTargetRef.kind"},
		"an HPA without its target's group": {func(_ *testing.T, ns *rig.Namespace) {
			hpa := rig.HPA("web", 1, 3)
			hpa.Spec.ScaleTargetRef.APIVersion = "app/v1"
			ns.Create(rig.Deployment("web", 1), hpa)
		}, found{inspect.CodeAutoscalerTargetMissing}, "correct scaleTargetRef.apiVersion"},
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
			owner, d := rig.Get[metav1.PartialObjectMetadata](ns, "widget/shop"), rig.Deployment("web", 2)
			d.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())}
			ns.Create(d)
		}, found{inspect.CodeOwnedByOperator}, "widget/shop controls it"},
		"a paused rollout": {func(_ *testing.T, ns *rig.Namespace) {
			ns.Deploy("web", 1)
			ns.Patch("deployment/web", `{"spec":{"paused":true}}`)
			ns.SetImage("deployment/web", rig.NextImage)
			ns.WaitObserved("web")
		}, found{inspect.CodeRolloutPaused}, "a change waiting"},
		"a missed deadline": {func(_ *testing.T, ns *rig.Namespace) {
			d := rig.Deployment("web", 1)
			d.Spec.ProgressDeadlineSeconds, d.Spec.Template.Spec.Containers[0].Image = new(int32(1)), rig.BadImage
			ns.Create(d)
		}, found{inspect.CodeProgressDeadlineExceeded}, "0 of 1 pods ready"},
		"latent drift": {func(_ *testing.T, ns *rig.Namespace) { ns.Latent("web") }, found{inspect.CodeReplicaSetAnnotationDrift}, "restarts no pod"},
	} {
		t.Run(name, func(t *testing.T) {
			ns := parallelNamespace(t)
			test.stage(t, ns)
			report := awaitFindings(t, ns, test.want...)
			if len(test.want) > 0 && !strings.Contains(report.Findings[0].Message, test.says) {
				t.Errorf("%q lacks %q", report.Findings[0].Message, test.says)
			}
			rows := get(ns.User)
			row := slices.IndexFunc(rows, func(r inspect.Report) bool { return r.Target.Name == "web" })
			wantEqual(t, "the findings of get", codes(&rows[row]), test.want)

			user, proxy := ns.Proxied()
			user.Env = []string{"KUBE_EDITOR=/bin/true"}
			for _, finding := range report.Findings {
				paste(t, user, finding.Fix).WantExit(0)
				if finding.Code != inspect.CodeReplicaSetAnnotationDrift {
					wantNoWrites(t, proxy)
				}
			}
		})
	}
}

func TestTheCommandForAnHPAAtZeroActsOnlyAtZero(t *testing.T) {
	ns := parallelNamespace(t)
	ns.Create(rig.Deployment("web", 0), loadedHPA("web", 2, 5, 3))
	fix := awaitFindings(t, ns, inspect.CodeAutoscalerDisabledAtZero).Findings[0].Fix
	paste(t, ns.User, fix).WantExit(0)
	ns.WaitReady("deployment/web", 3)
	paste(t, ns.User, fix).WantExit(1).WantStderr("Expected replicas to be 0")
}

func TestTheAdviceForAManifestKeepsTheCount(t *testing.T) {
	ns := parallelNamespace(t)
	applyDeployment(t, ns, new(int32(2)))
	ns.Create(loadedHPA("web", 1, 5, 3))
	ns.WaitReady("deployment/web", 3)
	versions := rig.Record[appsv1.Deployment](ns, "deployment/web")

	sed, err := exec.LookPath("sed")
	rig.Check(t, err)
	ns.Env = []string{"KUBE_EDITOR=" + sed + " -i /replicas:/d"}
	paste(t, ns.User, awaitFindings(t, ns, inspect.CodeManifestFightsAutoscaler).Findings[0].Fix).WantExit(0)
	applyDeployment(t, ns, nil)
	awaitFindings(t, ns)
	for _, version := range versions.Versions() {
		wantEqual(t, "count", *version.Object.Spec.Replicas, 3)
	}
}

func TestLastWriter(t *testing.T) {
	ns := parallelNamespace(t)
	want := func(basis inspect.Basis, name string) {
		t.Helper()
		awaitReport(t, ns, func(report *inspect.Report) error {
			if got := report.LastWriter; got.Basis != basis || got.Name != name {
				return fmt.Errorf("the last writer is %+v, want %s %q", got, basis, name)
			}
			return nil
		})
	}
	applyDeployment(t, ns, new(int32(2)))
	want(inspect.BasisRecorded, "kubectl apply")
	ns.Kubectl("scale", "deployment/web", "--replicas=1").WantExit(0)
	want(inspect.BasisRecorded, "kubectl scale")
	ns.Create(loadedHPA("web", 1, 5, 3))
	want(inspect.BasisRecorded, "HPA web")
	ns.Scale("deployment/web", 0)
	want(inspect.BasisUnknown, "")
	// Nobody owns the field now, so neither this write nor the HPA's is recorded.
	ns.Scale("deployment/web", 1)
	want(inspect.BasisInferred, "HPA web")
}

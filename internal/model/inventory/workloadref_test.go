package inventory

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// rolloutOfWeb decodes a Rollout that is named after the Deployment in its workloadRef.
func rolloutOfWeb(t *testing.T, scaleDown, revision string) *workload.Workload {
	t.Helper()
	data := fmt.Appendf(nil, `{"metadata":{"namespace":"shop","name":"web","annotations":{"rollout.argoproj.io/revision":%q}},
		"spec":{"selector":{"matchLabels":{"app":"web"}},"workloadRef":{"kind":"Deployment","name":"web","scaleDown":%q}}}`, revision, scaleDown)
	object, err := workload.Decode(workload.Encoded{APIVersion: "argoproj.io/v1alpha1", Kind: "Rollout", Data: data})
	rollout, ok := object.(*workload.Workload)
	if !ok {
		t.Fatal(err)
	}
	return rollout
}

// stoppedAfterWriting is a Deployment at 0 whose last count from the reconciler was this one.
func stoppedAfterWriting(count string) *workload.Workload {
	w := deploymentAt(0)
	w.Annotations = map[string]string{v1alpha1.ReplicasAnnotation: count}
	return w
}

func TestWhetherARolloutRunsADeploymentsPods(t *testing.T) {
	running := deploymentAt(3)
	stopped := deploymentAt(0)
	stoppedByIntent := stoppedAfterWriting("0")
	stoppedByAnother := stoppedAfterWriting("3")
	serviceScale := &workload.ServiceScale{
		Meta: workload.Meta{Ref: workload.ServiceScaleKind.Ref("shop", "web")},
		Spec: v1alpha1.ServiceScaleSpec{TargetRef: running.TargetRef()},
	}
	autoscaler := func(kind *workload.Kind) *workload.Autoscaler {
		return &workload.Autoscaler{Meta: workload.Meta{Ref: kind.Ref("shop", "web")}, Target: web}
	}
	idleHPA := autoscaler(workload.HPAKind)
	idleHPA.ScaledToZero = true
	stoppedHPA := autoscaler(workload.HPAKind)
	stoppedHPA.Annotations = map[string]string{v1alpha1.BoundsAnnotation: `{"own":{"max":4},"written":{"max":4},"stoppedFrom":2}`}
	saysStopped := *serviceScale
	saysStopped.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionAutoscaled, Reason: workload.ReasonStopped}}
	for name, test := range map[string]struct {
		scaleDown, revision string
		objects             objects
		want                bool
	}{
		"never":                            {"never", "1", objects{running}, false},
		"no scaleDown":                     {"", "1", objects{running}, false},
		"onsuccess":                        {"onsuccess", "1", objects{running}, true},
		"progressively":                    {"progressively", "1", objects{running}, true},
		"before Argo has seen it":          {"onsuccess", "", objects{running}, true},
		"onsuccess, later":                 {"onsuccess", "2", objects{running}, false},
		"progressively, later":             {"progressively", "10", objects{running}, false},
		"kept at 0":                        {"never", "1", objects{stopped}, true},
		"kept at 0, with a ServiceScale":   {"", "1", objects{stopped, serviceScale}, true},
		"kept at 0, with an HPA left over": {"", "1", objects{stopped, autoscaler(workload.HPAKind)}, true},
		"left at 0 by Argo":                {"onsuccess", "2", objects{stoppedByAnother, serviceScale}, true},
		"stopped by an intent":             {"never", "1", objects{stoppedByIntent, serviceScale}, false},
		"its ServiceScale was deleted":     {"never", "1", objects{stoppedByIntent}, true},
		"stopped, as its HPA records":      {"never", "1", objects{stopped, serviceScale, stoppedHPA}, false},
		"stopped, as the status says":      {"never", "1", objects{stopped, &saysStopped}, false},
		"idle under an HPA":                {"never", "1", objects{stopped, idleHPA}, false},
		"idle under KEDA":                  {"never", "1", objects{stopped, autoscaler(workload.ScaledObjectKind)}, false},
		"the Deployment was not read":      {"never", "1", nil, true},
	} {
		inv := New(Origin{}, time.Time{})
		inv.Put(rolloutOfWeb(t, test.scaleDown, test.revision))
		inv.Put(test.objects...)
		for _, view := range []*Inventory{inv, inv.Subset(web)} {
			if got := view.RolloutUsing(web) != nil; got != test.want {
				t.Errorf("%s: got %t", name, got)
			}
		}
	}
}

func TestAManifestsScaleDownOverridesTheStoredOne(t *testing.T) {
	inv := New(Origin{}, time.Time{})
	stored := rolloutOfWeb(t, "never", "1")
	inv.Put(deploymentAt(3), stored.WithOverlay(workload.Manifest{Object: rolloutOfWeb(t, "onsuccess", "1")}))
	if inv.RolloutUsing(web) == nil {
		t.Error("Argo will scale the Deployment down, yet it counts as a workload of its own")
	}
}

func TestPodsOfADeploymentAndARolloutOfOneNameAreToldApart(t *testing.T) {
	rollout := rolloutOfWeb(t, "never", "1")
	for hashLabel, want := range map[string]workload.Ref{"pod-template-hash": web, workload.RolloutHashLabel: rollout.Ref} {
		pod := &workload.Pod{Meta: workload.Meta{
			Ref:        workload.PodKind.Ref("shop", "web-abc-1"),
			Labels:     labels.Set{"app": "web", hashLabel: "abc"},
			Controller: &workload.Owner{Ref: workload.ReplicaSet.Ref("shop", "web-abc")},
		}}
		inv := New(Origin{}, time.Time{})
		inv.Put(deploymentAt(3), rollout, pod)
		if got := inv.WorkloadBehind(pod.Ref); got != want {
			t.Errorf("a pod with %s belongs to %s, want %s", hashLabel, got, want)
		}
	}
}

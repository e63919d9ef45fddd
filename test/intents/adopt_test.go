package intents

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func wantNoStamp(t *testing.T, ns *rig.Namespace) {
	t.Helper()
	for key := range ns.Deployment("web").Annotations {
		if strings.HasPrefix(key, v1alpha1.Group) {
			t.Errorf("the annotation %s is left", key)
		}
	}
}

func hpaTarget(ns *rig.Namespace) string {
	ref := rig.Get[autoscalingv2.HorizontalPodAutoscaler](ns, "hpa/web").Spec.ScaleTargetRef
	return ref.APIVersion + " " + ref.Kind + " " + ref.Name
}

func holdLease(ns *rig.Namespace) {
	ns.Create(&coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: "servicescale-controller"}, Spec: coordinationv1.LeaseSpec{
		HolderIdentity: new("test"), LeaseDurationSeconds: new(int32(3600)), RenewTime: new(metav1.NowMicro()),
	}})
}

func TestAdoptAndReleaseTouchNoPod(t *testing.T) {
	ns := cluster.Parallel(t)
	// The hardest case: a repair or a resize would start the waiting rollout.
	ns.Stuck("web")
	before := podUIDs(ns)

	ns.WantChange(0, "adopt web", apply.Unchanged, 3, 3)
	if scale := ns.ServiceScale("web"); *scale.Spec.Intents["steady"].Replicas != 3 || len(scale.OwnerReferences)+len(scale.Finalizers) > 0 {
		t.Errorf("got %+v", scale)
	}
	user, proxy := ns.Proxied()
	user.Do("adopt web").WantExit(0).WantStdout("already")
	rig.WantNoWrites(t, proxy)
	ns.Do("apply").WantExit(0)

	ns.WantChange(0, "release web", apply.Unchanged, 3, 3)
	wantNoScales(t, ns)
	wantNoStamp(t, ns)
	ns.WaitObserved("web")
	if got := driftOf(ns, "web"); got != "Stuck" {
		t.Errorf("drift is %s, so something released the rollout", got)
	}
	if diff := cmp.Diff(before, podUIDs(ns)); diff != "" {
		t.Errorf("pods changed:\n%s", diff)
	}
}

func TestAdoptRefuses(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	second := rig.HPA("twice", 1, 3)
	second.Name = "again"
	owned := rig.StatefulSet("owned", 0)
	ns.Create(rig.Widget("widget", 1), rig.HPA("web", 1, 3), rig.Deployment("twice", 0), rig.HPA("twice", 1, 3), second,
		rig.Deployment("template", 0), rig.RolloutOf("template", "canary", 1))
	owner := rig.Get[unstructured.Unstructured](ns, "widget/widget")
	owned.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())}
	ns.Create(owned)

	for args, cause := range map[string]string{
		"rs/" + ns.ReplicaSets("web")[0].Name: "deployment/web controls",
		"owned":                               "widget/widget controls",
		"widget/widget":                       "too little about readiness",
		"template":                            "rollout/canary runs the pods",
		"twice":                               "Keep one",
		"web --autoscaler":                    "--yes",
		"twice --autoscaler --yes":            "Keep one",
		"absent":                              "absent",
	} {
		ns.Do("adopt " + args).WantExit(2).WantStderr(cause)
	}
	ns.Restricted(rig.Allow("*", "deployments,replicasets,servicescales")).Do("adopt " + web).WantExit(2).WantStderr("HPAs could not be read")
	wantNoScales(t, ns)
}

func TestAnIntentWarnsOfAManifestAndAdoptFindsAFreeName(t *testing.T) {
	cluster.NeedsNoHold(t)
	ns := cluster.Parallel(t)
	d := rig.Deployment("web", 2)
	d.APIVersion, d.Kind = "apps/v1", "Deployment"
	data, err := yaml.Marshal(d)
	rig.Check(t, err)
	ns.Apply(string(data))
	ns.Create(rig.StatefulSet("web", 1))

	rig.WantEqual(t, "the warnings at rest", ns.Do("adopt "+web).WantExit(0).Stderr, "")
	ns.Do("set "+web+" --pin 3").WantExit(0).WantStderr("replicas: 2", "For the safe steps, run kubectl servicescale diff")
	ns.Do("adopt sts/web").WantExit(0)
	if kind := ns.ServiceScale("web-statefulset").Spec.TargetRef.Kind; kind != "StatefulSet" {
		t.Errorf("the second ServiceScale targets a %s", kind)
	}
}

func TestAdoptFollowsASizeThatMoves(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	user, proxy := ns.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("create", "servicescales"), gate.HoldRequest)
	adopt := user.Begin("adopt web")
	rig.Receive(t, gate.Arrived())
	ns.Scale(web, 3)
	gate.Release()
	adopt.Wait().WantExit(0)
	ns.WantReplicas(web, 3)
	if got := *ns.ServiceScale("web").Spec.Intents["steady"].Replicas; got != 3 {
		t.Errorf("steady is %d, want 3", got)
	}
}

func TestASecondRunFinishesAdoptAndRelease(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	failing, proxy := ns.Proxied()
	proxy.Hook(faultproxy.On("patch", "deployments"), faultproxy.Fail(http.StatusBadRequest))
	proxy.Hook(faultproxy.On("patch", "servicescales/status"), faultproxy.Fail(http.StatusBadRequest))

	failing.Do("adopt web").WantExit(2)
	ns.Do("adopt web").WantExit(0)
	wantStatus(t, ns, "web", v1alpha1.WorkflowSucceeded, "Ready")

	ns.Do("set web --pin 1").WantExit(0)
	failing.Do("release --all").WantExit(2).WantStderr("again")
	ns.Do("release --all").WantExit(0)
	wantNoScales(t, ns)
	wantNoStamp(t, ns)
}

func TestAutoscalerMovesTheWorkloadThroughItsIntent(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 2)
	ns.Create(rig.HPA("web", 1, 6))
	holdLease(ns)
	hpas := rig.Record[autoscalingv2.HorizontalPodAutoscaler](ns, "hpa/web")
	ns.Do("adopt web --autoscaler").WantExit(0).WantStdout("now targets servicescale/web")
	wantIntents(t, ns, "autoscaler")
	if got := hpaTarget(ns); got != "servicescale.dev/v1alpha1 ServiceScale web" {
		t.Fatalf("the HPA targets %s", got)
	}

	kubectl(ns, "scale servicescale/web --current-replicas 2 --replicas 3").WantExit(0)
	ns.WantChange(0, "apply web", apply.Scaled, 2, 3)

	ns.Patch("hpa/web", `{"spec":{"minReplicas":4}}`)
	rig.Eventually(t, func() error {
		if n := ns.Replicas("servicescale/web"); n != 4 {
			return fmt.Errorf("the HPA has left its intent at %d", n)
		}
		return nil
	})
	ns.WantChange(0, "apply web", apply.Scaled, 3, 4)
	for _, v := range hpas.Versions() {
		for _, c := range v.Object.Status.Conditions {
			if c.Reason == "InvalidSelector" || c.Reason == "FailedGetScale" {
				t.Errorf("the HPA halted: %s", c.Message)
			}
		}
	}

	ns.Do("set web --intent failover --percent 150").WantExit(2).WantStderr("--at-least 6")
	ns.WantChange(0, "set web --intent failover --at-least 6", apply.Scaled, 4, 6)

	ns.Do("release web").WantExit(0).WantStderr("failover (at least 6)")
	ns.WantReplicas(web, 6)
	if got := hpaTarget(ns); got != "apps/v1 Deployment web" {
		t.Errorf("the HPA targets %s", got)
	}
}

func TestAdoptOnlyAdvisesKEDA(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	hpa := rig.HPA("web", 1, 3)
	hpa.Labels["scaledobject.keda.sh/name"] = "queue"
	// The garbage collector leaves alone what a kind that it does not know owns.
	hpa.OwnerReferences = []metav1.OwnerReference{{APIVersion: "keda.sh/v1alpha1", Kind: "ScaledObject", Name: "queue", UID: "1", Controller: new(true)}}
	ns.Create(hpa)
	ns.Do("adopt web --autoscaler --yes").WantExit(0).
		WantStderr("queue", "spec.scaleTargetRef to {apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, name: web}", "no live controller")
	if got := hpaTarget(ns); got != "apps/v1 Deployment web" {
		t.Errorf("KEDA's own HPA was pointed at %s", got)
	}
}

func TestDeletionsLeaveTheOtherObjectAlone(t *testing.T) {
	ns := adopted(t, 1)
	ns.Do("set web --intent more --add 1").WantExit(0)
	remove(t, ns, "servicescale/web")
	ns.Do("apply web").WantExit(2).WantStderr("adopt")
	if d := ns.Deployment("web"); *d.Spec.Replicas != 2 || len(d.OwnerReferences) > 0 {
		t.Fatalf("got %+v", d)
	}

	// A Rollout, because a server-side apply would bring that kind back.
	ns.Create(rig.Rollout("canary", 1))
	ns.Do("adopt canary").WantExit(0)
	user, proxy := ns.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("patch", "rollouts"), gate.HoldRequest)
	set := user.Begin("set canary --pin 3")
	rig.Receive(t, gate.Arrived())
	remove(t, ns, "rollout/canary")
	gate.Release()
	set.Wait().WantExit(1).WantStdout("does not exist")
	ns.Do("apply").WantExit(1)
	wantStatus(t, ns, "canary", v1alpha1.WorkflowFailed, "TargetMissing")
	if _, err := ns.Resource("rollout").Get(t.Context(), "canary", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("the Rollout is back: %v", err)
	}
	ns.Do("release servicescale/canary").WantExit(0)
	wantNoScales(t, ns)
}

func TestOnlyTheOlderOfTwoServiceScalesActs(t *testing.T) {
	ns := adopted(t, 1)
	duplicate := manifest("web-again", "intents: {steady: {replicas: 4}}")
	ns.WithStdin(duplicate).Do("apply -f -").WantExit(2).WantStderr("web already acts")
	ns.Create(decodeManifest(t, duplicate))

	ns.Do("apply").WantExit(1).WantStdout("web-again does nothing")
	ns.WantReplicas(web, 1)
	wantStatus(t, ns, "web-again", v1alpha1.WorkflowFailed, "DuplicateTarget")
	ns.WantChange(0, "set web --pin 2", apply.Scaled, 1, 2)
	ns.Do("release web").WantExit(2).WantStderr("web-again", "take over")
	wantIntents(t, ns, "pin", "steady")
}

package intents

import (
	"errors"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// "make mutants" shows that these tests fail without the code that they guard.

func wantNeverSucceeded(t *testing.T, scales *rig.Recorder[v1alpha1.ServiceScale], generation int64) {
	t.Helper()
	reported := false
	for _, v := range scales.Versions() {
		if status := v.Object.Status; status.ObservedGeneration == generation {
			reported = true
			if status.WorkflowStatus == v1alpha1.WorkflowSucceeded {
				t.Fatalf("false Succeeded for generation %d: %+v", generation, status)
			}
		}
	}
	if !reported {
		t.Fatalf("no status was written for generation %d", generation)
	}
}

func TestStaleReadsNeverGiveSucceeded(t *testing.T) {
	ns := adopted(t, 2)
	ns.WaitObserved("web")
	ns.SetKubelet(kubelet.Policy{ReadyAfter: kubelet.Never})
	scales := rig.Record[v1alpha1.ServiceScale](ns, "servicescale/web")
	user, proxy := ns.Proxied()
	stale := func(r *faultproxy.Request) bool {
		return !faultproxy.Writes(r) && (r.Resource == "deployments" || r.Resource == "replicasets")
	}
	thaw := proxy.Hook(stale, faultproxy.Replay())
	// From here on, every read shows 2 of 2 pods ready.
	user.Do("wait web").WantExit(0)

	result := user.Do("set web --intent failover --percent 200 --wait --timeout 0")
	ns.WantReplicas(web, 4)
	wantNeverSucceeded(t, scales, ns.ServiceScale("web").Generation)
	if result.ExitCode == 0 {
		t.Fatalf("false Succeeded from --wait:\n%s", result)
	}
	user.Do("wait web --timeout 0").WantExit(1)

	thaw()
	ns.SetKubelet(kubelet.Policy{})
	user.Do("apply web --wait").WantExit(0)
	wantStatus(t, ns, "web", v1alpha1.WorkflowSucceeded, "Ready")
}

func TestAReadThatIsOlderThanTheSnapshotGivesNoSucceeded(t *testing.T) {
	ns := cluster.Parallel(t)
	const db = "statefulset/db"
	ns.Create(rig.StatefulSet("db", 2))
	ns.WaitReady(db, 2)
	ns.Do("adopt db").WantExit(0)
	whileReady := rig.Get[appsv1.StatefulSet](ns, db)
	ns.SetImage(db, rig.BadImage)
	rig.Eventually(t, func() error {
		if rig.Get[appsv1.StatefulSet](ns, db).Status.ReadyReplicas == 2 {
			return errors.New("both pods are still ready")
		}
		return nil
	})
	serveOlder := faultproxy.EditReply(func(object runtime.Object) {
		set := object.(*appsv1.StatefulSet)
		set.ObjectMeta = whileReady.ObjectMeta
		set.Spec = whileReady.Spec
		set.Status = whileReady.Status
	})
	user, proxy := ns.Proxied()
	proxy.Hook(faultproxy.On("get", "statefulsets").First(2), serveOlder)
	change := user.Change(0, "apply --all --yes")
	rig.WantEqual(t, "the status", change.WorkflowStatus, v1alpha1.WorkflowProgressing)

	// With --all the snapshot comes from a list, so only the later reads are older.
	proxy.Hook(faultproxy.On("get", "statefulsets"), serveOlder)
	user.Do("wait --all --timeout 0").WantExit(2).WantStderr("shows an older version")
	user.Do("apply --all --yes").WantExit(2).WantStderr("run the command again")

	// Nor is the older read's count recorded as steady.
	ns.Do("release db").WantExit(0)
	proxy.ResetLog()
	user.Do("adopt --all --yes").WantExit(2).WantStderr("shows an older version")
	rig.WantNoWrites(t, proxy)
}

func TestAStalledRolloutScaledDownNeverGivesSucceeded(t *testing.T) {
	ns := cluster.Parallel(t)
	d := rig.Deployment("web", 10)
	d.Spec.Strategy = rig.RollingUpdate(0, 2)
	ns.Create(d)
	ns.WaitRollout("web")
	ns.Do("adopt web").WantExit(0)
	ns.SetImage(web, rig.BadImage)
	rig.Eventually(t, func() error { return wantSizes(ns, "web", map[string]int32{rig.Image: 8, rig.BadImage: 2}) })
	scales := rig.Record[v1alpha1.ServiceScale](ns, "servicescale/web")

	// The Deployment shows 8 ready only briefly. Here it does so on every read.
	user, proxy := ns.Proxied()
	proxy.Hook(faultproxy.On("get", "deployments"), faultproxy.EditReply(func(object runtime.Object) {
		if d := object.(*appsv1.Deployment); *d.Spec.Replicas == 8 {
			d.Status.Replicas = 8
			d.Status.ReadyReplicas = 8
			d.Status.AvailableReplicas = 8
		}
	}))
	result := user.Do("set web --intent steady --replicas 8 --wait --timeout 1s")
	wantNeverSucceeded(t, scales, ns.ServiceScale("web").Generation)
	result.WantExit(1)

	rig.Eventually(t, func() error { return wantSizes(ns, "web", map[string]int32{rig.Image: 6, rig.BadImage: 2}) })
	user.Do("wait web --timeout 0").WantExit(1).WantStdout("6 of 8 pods are ready")
}

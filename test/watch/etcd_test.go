package watch_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// One restore serves two cases. The controller comes back while etcd's revision is below the
// one that it had reached. The watch is held off until the revision has passed that again.
func TestTheControllerAndAWatchOutlastARestoreOfEtcd(t *testing.T) {
	t.Parallel()
	options := controlplane.Options{NoControllers: true, Setup: rig.InstallCRD}
	own := (&rig.Cluster{Options: options, NoCRDs: true}).Start(t)
	ns := own.Namespace(t)
	createIdle(ns, "web")
	createIdle(ns, "idle")
	createIdle(ns, "noise")
	ns.Do("adopt web").WantExit(0)
	controllerUser, controllerProxy := ns.Proxied()
	controller := controllerUser.Start("controller", "-n", ns.Name)
	controller.WaitOutput("Leading")
	user, proxy := ns.Proxied()
	watch := watching(user)
	rig.Check(t, own.SnapshotEtcd())

	// A restarted API server makes a few writes of its own, which must not catch up with these.
	advanceRevision(t, ns, revision(t, ns)+200)
	resize(ns, "idle", 2)
	ns.Do("set web --intent lost --at-least 3 --reconcile=false").WantExit(0)
	waitReconciled(t, ns, 3)
	watch.WaitOutput(`"to":3`)
	reached := revision(t, ns)

	// No watch sees a request fail, as behind a gateway that holds them. A server that is
	// starting may say that a CRD is not served, and the list after that would hide a fault.
	controllerGate := faultproxy.NewGate()
	controllerProxy.Hook(faultproxy.On("watch", "*"), controllerGate.HoldRequest)
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("*", "*"), gate.HoldRequest)
	proxy.Hook(func(r *faultproxy.Request) bool { return r.Path == "/livez" }, faultproxy.Fail(http.StatusNotFound))
	rig.Check(t, own.RestoreEtcd(t.Context()))
	ns.WantReplicas("deployment/web", 1)

	// A reconcile that is being retried may come upon the first of these. Only a watch brings the second.
	ns.Do("set web --intent later --at-least 6 --reconcile=false").WantExit(0)
	controllerGate.Release()
	waitReconciled(t, ns, 6)
	ns.Do("set web --intent later --at-least 7 --reconcile=false").WantExit(0)
	waitReconciled(t, ns, 7)
	if now := revision(t, ns); now >= reached {
		t.Fatalf("the revision is %d, and so no longer below %d", now, reached)
	}

	advanceRevision(t, ns, reached+1)
	gate.Release()
	watch.WaitOutput(`"to":7`)
	resize(ns, "web", 8)
	watch.WaitOutput(`"to":8`)
	out := interrupt(watch).Stdout
	got := strings.Join(writes(t, out), "\n")
	for _, write := range []string{"idle 2->1 ", "web 3->7 Inferred", "web 7->8 Recorded test"} {
		if !strings.Contains(got, write) {
			t.Errorf("no %q among:\n%s", write, got)
		}
	}
	if len(entriesOf(t, out, history.TypeGap)) == 0 {
		t.Errorf("the restore left no gap:\n%s", out)
	}
}

// waitReconciled waits for web's count, and for the status that ends a reconcile.
func waitReconciled(t *testing.T, ns *rig.Namespace, replicas int32) {
	t.Helper()
	ns.WaitReplicas("deployment/web", replicas)
	rig.Eventually(t, func() error {
		serviceScale := ns.ServiceScale("web")
		if serviceScale.Status.ObservedGeneration != serviceScale.Generation {
			return fmt.Errorf("generation %d has no status", serviceScale.Generation)
		}
		return nil
	})
}

// revision returns etcd's.
func revision(t *testing.T, ns *rig.Namespace) int {
	t.Helper()
	list, err := ns.Client.CoreV1().ConfigMaps(ns.Name).List(t.Context(), metav1.ListOptions{})
	rig.Check(t, err)
	n, err := strconv.Atoi(list.ResourceVersion)
	rig.Check(t, err)
	return n
}

// advanceRevision edits the Deployment noise until etcd's revision is at least target.
func advanceRevision(t *testing.T, ns *rig.Namespace, target int) {
	t.Helper()
	for n := revision(t, ns); n < target; n++ {
		ns.Patch("deployment/noise", fmt.Sprintf(`{"metadata":{"labels":{"revision":"%d"}}}`, n))
	}
}

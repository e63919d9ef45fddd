package intents

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestDowntimeIsWithheld(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.StuckRecreate("web")
	ns.Do("adopt web").WantExit(0)
	pods := podUIDs(ns)

	ns.Do("set web --pin 4 --dry-run").WantExit(1).WantStdout("add --allow-downtime")
	ns.Do("set web --pin 4").WantExit(1).WantStdout("app:v1 -> app:v2", "apply deployment/web", "--allow-downtime")
	ns.Do("apply web --overwrite --allow-data-loss").WantExit(1)
	ns.WantReplicas(web, 3)
	wantStatus(t, ns, "web", v1alpha1.WorkflowFailed, "DowntimeWithheld")
	if diff := cmp.Diff(pods, podUIDs(ns)); diff != "" {
		t.Fatalf("pods changed:\n%s", diff)
	}

	ns.WantChange(0, "apply web --allow-downtime --wait", apply.Scaled, 3, 4)
	ns.WaitRollout("web")
}

func TestResizeNamesTheRolloutThatItReleases(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Stuck("web")
	ns.Do("adopt web").WantExit(0)
	ns.Do("set web --pin 4 --dry-run").WantExit(0).WantStdout("would release", "app:v1 -> app:v2")
	ns.Do("set web --pin 4").WantExit(0).WantStdout("released", "app:v1 -> app:v2")
	ns.WaitRollout("web")
}

func TestShrinkingAnotherWritersCountIsWithheld(t *testing.T) {
	ns := adopted(t, 1)
	// A steady that was only recorded would follow the other writer's count.
	ns.Do("set web --intent steady --replicas 1").WantExit(0)
	kubectl(ns, "scale deployment/web --replicas 4").WantExit(0)
	ns.Do("set web --intent more --add 1").WantExit(1).WantStdout("the intent is saved", "set it to 4", "--overwrite")
	// The status that the refusal wrote must not make the next try look safe.
	ns.WantChange(1, "apply web", apply.Skipped, 4, 2)
	ns.WantReplicas(web, 4)
	wantStatus(t, ns, "web", v1alpha1.WorkflowFailed, "OverwriteWithheld")

	ns.WantChange(0, "apply web --overwrite", apply.Scaled, 4, 2)
	if len(eventMessages(t, ns, "ForeignWrite")) == 0 {
		t.Error("no Event tells the other writer")
	}
	// Growing needs no permission.
	ns.Scale(web, 1)
	ns.WantChange(0, "apply web", apply.Scaled, 1, 2)
}

func TestOverwriteDoesNotOutlastItsWrite(t *testing.T) {
	ns := adopted(t, 1)
	ns.SetKubelet(kubelet.Policy{ReadyAfter: kubelet.Never})
	user, proxy := ns.Proxied()
	set := user.Begin("set web --pin 2 --overwrite --wait")
	awaitPolling(t, ns, proxy, 2)
	ns.Scale(web, 4)
	set.Wait().WantExit(1).WantStdout("--overwrite")
	ns.WantReplicas(web, 4)
}

func TestOverwriteIsSpentBeforeTheWaitBegins(t *testing.T) {
	ns := adopted(t, 1)
	user, proxy := ns.Proxied()
	// The Event is the last request of the change itself.
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("create", "events"), gate.HoldRequest)
	set := user.Begin("set web --pin 2 --overwrite --wait")
	rig.Receive(t, gate.Arrived())
	ns.Scale(web, 4)
	gate.Release()
	set.Wait().WantExit(1).WantStdout("--overwrite")
	ns.WantReplicas(web, 4)
}

// withClaims has statefulset/db adopted at 3.
func withClaims(t *testing.T) *rig.Namespace {
	t.Helper()
	ns := cluster.Parallel(t)
	ns.Create(rig.WithClaims(rig.StatefulSet("db", 3)))
	if rig.Get[appsv1.StatefulSet](ns, "statefulset/db").Spec.PersistentVolumeClaimRetentionPolicy == nil {
		server, err := ns.Client.Discovery().ServerVersion()
		rig.Check(t, err)
		if !slices.Contains([]string{"25", "26"}, server.Minor) {
			t.Fatal("the server dropped the retention policy")
		}
		t.Skip("before 1.27 the retention policy is off by default, so no claim is ever deleted")
	}
	ns.Do("adopt db").WantExit(0)
	return ns
}

func TestAnEditThatARivalMakesAShrinkIsWithheld(t *testing.T) {
	ns := withClaims(t)
	user, proxy := ns.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("patch", "servicescales").First(1), gate.HoldRequest)
	limit := user.Begin("set db --intent budget --at-most 3 -o json")
	rig.Receive(t, gate.Arrived())
	ns.WantChange(0, "set db --intent steady --replicas 5", apply.Scaled, 3, 5)
	gate.Release()
	limit.Wait().WantExit(1).WantStdout("nothing was written", "from 5 to 3", `"from": 5`)

	// Nor may it overtake a growth that has yet to be written.
	ns.Do("set db --intent steady --replicas 6 --reconcile=false").WantExit(0)
	ns.Do("set db --intent budget --at-most 5").WantExit(1).WantStdout("nothing was written", "growing to 6")
	if _, stored := ns.ServiceScale("db").Spec.Intents["budget"]; stored {
		t.Error("the cap was stored, and a controller would delete claims")
	}

	ns.Do("apply db").WantExit(0)
	ns.Scale("statefulset/db", 4)
	ns.WantChange(0, "set db --intent steady --replicas 4", apply.Unchanged, 4, 4)
}

func TestARivalIsSeenByOneWhoCannotReadTheWorkload(t *testing.T) {
	ns := withClaims(t)
	config, err := cluster.RestrictedConfig(t.Context(), ns.Name, rig.Allow("get,list,patch", "servicescales"))
	rig.Check(t, err)
	proxy, err := faultproxy.Start(config)
	rig.Check(t, err)
	t.Cleanup(proxy.Stop)
	capBeside := func(rival string) rig.Result {
		gate := faultproxy.NewGate()
		defer proxy.Hook(faultproxy.On("patch", "servicescales").First(1), gate.HoldRequest)()
		limit := ns.As(proxy.Config()).Begin("set db --intent budget --at-most 3 --reconcile=false")
		rig.Receive(t, gate.Arrived())
		ns.Do(rival).WantExit(0)
		gate.Release()
		return limit.Wait()
	}
	capBeside("set db --intent floor --at-least 2").WantExit(0)
	ns.Do("unset db --intent budget").WantExit(0)
	capBeside("set db --intent steady --replicas 5").WantExit(1).WantStdout("nothing was written", "could not be read")
	if _, stored := ns.ServiceScale("db").Spec.Intents["budget"]; stored {
		t.Error("the cap was stored, and a controller would delete claims")
	}
}

func TestDataLossIsWithheld(t *testing.T) {
	ns := withClaims(t)

	// A controller would act on the intent, so it must not even be stored.
	user, proxy := ns.Proxied()
	user.Do("set db --pin 2").WantExit(1).WantStdout("nothing was written", "--allow-data-loss")
	user.Do("set db --pin 2 --reconcile=false").WantExit(1)
	rig.WantNoWrites(t, proxy)
	ns.Restricted(rig.Allow("get,list,patch", "servicescales")).Do("set db --pin 2").WantExit(1).WantStdout("could not be read")
	ns.WantChange(0, "set db --pin 2 --allow-data-loss", apply.Scaled, 3, 2)

	ns.Patch("servicescale/db", `{"spec":{"maxReplicas":1}}`)
	ns.Do("apply db").WantExit(1).WantStdout("--allow-data-loss")
	ns.WantReplicas("statefulset/db", 2)
	ns.WantChange(0, "apply db --allow-data-loss", apply.Scaled, 2, 1)
}

// rolledBack leaves deployment/web at 1, annotated by a generation that gave 3.
func rolledBack(t *testing.T) *rig.Namespace {
	t.Helper()
	ns := adopted(t, 3)
	ns.Do("set web --intent steady --replicas 3 --wait").WantExit(0)
	ns.SetImage(web, rig.NextImage)
	ns.WaitRollout("web")
	ns.Do("set web --intent steady --replicas 1 --wait").WantExit(0)
	kubectl(ns, "rollout undo deployment/web").WantExit(0)
	ns.WaitRollout("web")
	if got := ns.Deployment("web").Annotations[v1alpha1.ReplicasAnnotation]; got != "3" {
		t.Fatalf("the undo left the annotation at %q, so this tests nothing", got)
	}
	return ns
}

func TestAnnotationsThatRolloutUndoRestoresAreRewritten(t *testing.T) {
	ns := rolledBack(t)
	ns.Do("wait web").WantExit(0)
	ns.WantChange(0, "apply web", apply.Unchanged, 1, 1)
	scale := ns.ServiceScale("web")
	if got := ns.Deployment("web").Annotations; got[v1alpha1.GenerationAnnotation] != fmt.Sprint(scale.UID, "/", scale.Generation) {
		t.Errorf("got the annotations %v", got)
	}
}

func TestRolloutUndoDoesNotDisguiseAnEmergencyScale(t *testing.T) {
	ns := rolledBack(t)
	ns.Scale(web, 3)
	for range 2 {
		ns.WantChange(1, "apply web", apply.Skipped, 3, 1)
	}
	ns.WantReplicas(web, 3)
}

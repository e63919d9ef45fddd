package watch_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestAHealthyFleetThatRollsScalesAndStartsSlowlyRaisesNothing(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.SetKubelet(kubelet.Policy{ReadyAfter: 2 * time.Second, DeleteAfter: time.Second})
	p := watching(ns.User)
	recreated := rig.Deployment("recreated", 2)
	recreated.Spec.Strategy.Type, recreated.Spec.Strategy.RollingUpdate = "Recreate", nil
	ns.Create(rig.Deployment("rolled", 2), recreated, rig.StatefulSet("ordered", 2), rig.ReplicaSet("scaled", 1))
	settle := func(ordered, scaled int32) {
		rig.Consistently(t, 4*time.Second, func() error {
			ns.Run("get", "--exit-code").WantExit(0)
			return nil
		})
		ns.WaitRollout("rolled")
		ns.WaitRollout("recreated")
		ns.WaitReady("statefulset/ordered", ordered)
		ns.WaitReady("replicaset/scaled", scaled)
	}
	settle(2, 1)
	for _, ref := range []string{"deployment/rolled", "deployment/recreated", "statefulset/ordered"} {
		ns.SetImage(ref, rig.NextImage)
	}
	ns.Scale("replicaset/scaled", 5)
	ns.Scale("statefulset/ordered", 3)
	settle(3, 5)
	p.WaitOutput(`"to":5`)
	for _, e := range entriesOf(t, interrupt(p).Stdout, history.TypeFinding) {
		t.Errorf("a finding: %+v", e.Finding)
	}
}

func TestPodsThatFailAreMarkedListedAndCleared(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Deploy("accounts", 1)
	ns.Deploy("web", 1)
	pod := ns.WaitPods("web", 1)[0]
	lines := watching(ns.User, "pod/"+pod)
	s := open(t, ns.User)
	s.see("● LIVE", "accounts", "web")
	ns.FailPod(pod, "CrashLoopBackOff", "")
	s.see("✗ web", "PodsNotReady")
	s.press("p", "1 of 2 problems only")
	s.press(enter, "not ready: "+pod+": in CrashLoopBackOff")
	lines.WaitOutput("Appeared")
	ns.SetPod(pod, kubelet.PodState{Phase: "Running", ReadySince: time.Now()})
	lines.WaitOutput("Cleared")
	for _, e := range entriesOf(t, interrupt(lines).Stdout, history.TypeFinding) {
		rig.WantEqual(t, "finding", e.Finding.Code, inspect.CodePodsNotReady)
	}
}

func TestARecordingKeepsNoOutputOfAProbe(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Deploy("web", 1)
	pod := ns.WaitPods("web", 1)[0]
	uid := ns.Kubectl("get", "pod", pod, "-o", "jsonpath={.metadata.uid}").WantExit(0).Stdout
	ns.Create(&corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Name: "probe"},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: ns.Name, Name: pod, UID: types.UID(uid)},
		Type:           corev1.EventTypeWarning,
		Reason:         "Unhealthy",
		Message:        "Liveness probe failed: cannot connect to postgres://app:hunter2@db/shop",
	})
	ns.FailPod(pod, "CrashLoopBackOff", "")
	const killed = `{"status":{"containerStatuses":[{"name":"app","state":{"waiting":{"reason":"CrashLoopBackOff"}},"lastState":{"terminated":{"exitCode":137}}}]}}`
	ns.Patch("pod/"+pod, killed, "status")

	recording := filepath.Join(t.TempDir(), "recording")
	watching(ns.User, "--record", recording)
	recorded := awaitInFile(t, recording, "Liveness probe failed")
	if strings.Contains(recorded, "hunter2") {
		t.Errorf("the probe's output is in:\n%s", recorded)
	}
}

func TestUnreadPodsAreNoGapOnceNoneIsMissing(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.Deploy("web", 1)
	pod := ns.WaitPods("web", 1)[0]
	ns.FailPod(pod, "CrashLoopBackOff", "")
	ns.AwaitFindings(inspect.CodePodsNotReady)
	user, proxy := ns.Proxied()
	proxy.Hook(faultproxy.On("list", "pods"), faultproxy.Fail(http.StatusForbidden))
	recording := filepath.Join(t.TempDir(), "recording")
	watching(user, "--record", recording)
	awaitInFile(t, recording, `"resource":"pods"`)
	ns.SetPod(pod, kubelet.PodState{Phase: "Running", ReadySince: time.Now()})
	rig.Eventually(t, func() error {
		recorded, err := os.ReadFile(recording)
		if all := regexp.MustCompile(`.*"type":"Connection".*`).FindAll(recorded, -1); err == nil && bytes.Contains(all[len(all)-1], []byte(`"resource":"pods"`)) {
			return fmt.Errorf("still a gap: %s", all[len(all)-1])
		}
		return err
	})
}

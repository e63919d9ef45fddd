package intents

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/creack/pty"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// awaitPolling returns once a command has written the count and its status, and
// has since read the ServiceScale twice more, which only a wait does.
func awaitPolling(t *testing.T, ns *rig.Namespace, proxy *faultproxy.Proxy, count int32) {
	t.Helper()
	rig.Eventually(t, func() error {
		if status := ns.ServiceScale("web").Status; *status.DesiredReplicas != count {
			return fmt.Errorf("the status is %+v", status)
		}
		return nil
	})
	proxy.ResetLog()
	rig.Eventually(t, func() error {
		if reads := proxy.Log(faultproxy.On("get", "servicescales")); len(reads) < 3 {
			return errors.New("the command is not waiting")
		}
		return nil
	})
}

func TestWaitVerifiesTheCallersIntent(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		meanwhile []string
		exit      int
		says      string
	}{
		"removed":    {[]string{"unset web --intent mine"}, 1, "no intent mine"},
		"changed":    {[]string{"set web --intent mine --add 2"}, 1, "changed by someone else, to +2"},
		"overridden": {[]string{"set web --pin 2"}, 1, "while pin sets the baseline"},
		"limited":    {[]string{"set web --intent budget --at-most 1"}, 1, "limited to 1 by budget"},
		"replaced":   {[]string{"release web", "adopt web", "set web --intent mine --add 1"}, 1, "deleted or replaced"},
		"joined":     {[]string{"set web --intent other --add 1"}, 0, "3 pods ready"},
	} {
		t.Run(name, func(t *testing.T) {
			ns := adopted(t, 1)
			ns.SetKubelet(kubelet.Policy{ReadyAfter: kubelet.Never})
			user, proxy := ns.Proxied()
			set := user.Begin("set web --intent mine --add 1 --wait")
			awaitPolling(t, ns, proxy, 2)
			for _, line := range c.meanwhile {
				ns.Do(line).WantExit(0)
			}
			ns.SetKubelet(kubelet.Policy{})
			set.Wait().WantExit(c.exit).WantStdout(c.says)
		})
	}
}

func TestWaitLetsTheAutoscalerChangeASeededIntent(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	ns.SetKubelet(kubelet.Policy{ReadyAfter: kubelet.Never})
	waiting := ns.WithStdin(manifest("web", "intents: {autoscaler: {replicas: 2}}")).Begin("apply -f - --wait")
	rig.Eventually(t, func() error { return wantSizes(ns, "web", map[string]int32{rig.Image: 2}) })
	ns.Scale("servicescale/web", 3)
	ns.SetKubelet(kubelet.Policy{})
	waiting.Wait().WantExit(0).WantStdout("3 pods ready")
}

func TestWaitOnlyReadsAndNeedsNoAnnotations(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	user, proxy := ns.Proxied()
	user.Do("wait --all").WantExit(1)
	ns.Create(decodeManifest(t, manifest("web", "intents: {steady: {replicas: 2}}")))
	user.Do("wait web --timeout 0").WantExit(1).WantStdout("timed out", "servicescale apply")
	user.Do("wait web --intent absent").WantExit(1).WantStdout("no intent absent")

	// A server that is briefly away does not end a wait.
	proxy.Hook(faultproxy.On("get", "servicescales").After(1).First(3), faultproxy.Fail(http.StatusServiceUnavailable))
	earlierReads := len(proxy.Log(faultproxy.On("get", "servicescales")))
	waiting := user.Begin("wait web --intent steady")
	rig.Eventually(t, func() error {
		if len(proxy.Log(faultproxy.On("get", "servicescales"))) < earlierReads+4 {
			return errors.New("the wait has not met the three failures")
		}
		return nil
	})
	ns.Scale(web, 2)
	waiting.Wait().WantExit(0).WantStdout("2 pods ready")
	rig.WantNoWrites(t, proxy)
}

func TestWaitShowsProgressOnATerminal(t *testing.T) {
	ns := adopted(t, 1)
	ns.SetKubelet(kubelet.Policy{ReadyAfter: kubelet.Never})
	ns.Do("set web --pin 2").WantExit(0)
	ns.WaitObserved("web")
	if result := ns.Do("wait web --timeout 0").WantExit(1); result.Stderr != "" {
		t.Errorf("progress reached a pipe: %q", result.Stderr)
	}
	cmd := ns.Command("wait", "web", "--timeout", "0")
	terminal, err := pty.Start(cmd)
	rig.Check(t, err)
	defer terminal.Close()
	// Reading ends with an error when the command closes its side.
	screen, _ := io.ReadAll(terminal)
	if err := cmd.Wait(); err == nil || !strings.Contains(string(screen), "Waiting for deployment/web: 1 of 2 pods are ready") {
		t.Errorf("got %v and %q", err, screen)
	}
}

func TestKubectlWaitAndKstatusAgreeWithTheStatus(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	want := func(status kstatus.Status) {
		t.Helper()
		got, err := kstatus.Compute(rig.Get[unstructured.Unstructured](ns, "servicescale/web"))
		rig.Check(t, err)
		if got.Status != status {
			t.Fatalf("kstatus says %s (%s), want %s", got.Status, got.Message, status)
		}
		if result := kubectl(ns, "wait servicescale/web --for=condition=Ready --timeout=0"); (result.ExitCode == 0) != (status == kstatus.CurrentStatus) {
			t.Fatalf("kubectl wait disagrees with %s:\n%s", status, result)
		}
	}
	ns.Create(decodeManifest(t, manifest("web", "intents: {steady: {replicas: 1}}")))
	want(kstatus.InProgressStatus)
	ns.Do("apply --wait").WantExit(0)
	want(kstatus.CurrentStatus)

	ns.SetKubelet(kubelet.Policy{ReadyAfter: kubelet.Never})
	ns.Do("set web --pin 2 --reconcile=false").WantExit(0)
	want(kstatus.InProgressStatus)
	ns.Do("apply").WantExit(0)
	wantStatus(t, ns, "web", v1alpha1.WorkflowProgressing, "PodsNotReady")
	want(kstatus.InProgressStatus)
	ns.Do("suspend web").WantExit(0)
	want(kstatus.FailedStatus)

	ns.SetKubelet(kubelet.Policy{})
	ns.Do("resume web --wait").WantExit(0)
	want(kstatus.CurrentStatus)
}

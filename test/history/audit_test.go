package history_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/terminal"
)

func writerAndDoubt(e *history.Entry) string {
	if e.Possible {
		return e.Writer.Label() + " possibly"
	}
	return e.Writer.Label()
}

func TestAFreshAuditLogAtEachLevel(t *testing.T) {
	withCounts := []string{
		"Created ?->3 admin", "Scaled 3->0 admin as oncall", "Scaled 0->1 admin", "Scaled 1->2 an HPA",
		"Scaled 2->4 admin", "Scaled 4->1 probably admin", "Deleted ?->? admin",
	}
	for level, want := range map[string][]string{
		"metadata": {
			"Created ?->? admin", "Scaled ?->? admin as oncall", "Scaled ?->? admin", "Scaled ?->? an HPA",
			"Scaled ?->? admin possibly", "Scaled ?->? admin possibly", "Deleted ?->? admin possibly", "Deleted ?->? admin possibly",
		},
		"request": withCounts, "requestresponse": withCounts,
	} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			ns := plane.NamespaceNamed(t, level)
			ns.Deploy("web", 3)
			ns.Kubectl("scale", web, "--replicas=9", "--dry-run=server").WantExit(0)
			ns.Kubectl("scale", web, "--replicas=9", "--as=nobody").WantExit(1)
			ns.Kubectl("scale", web, "--replicas=0", "--current-replicas=3", "--as=oncall", "--as-group=system:masters").WantExit(0)
			resize(ns, "kubectl", 1)
			ns.Create(rig.HPA("web", 2, 6))
			ns.WaitReplicas(web, 2)
			ns.Kubectl("delete", "hpa/web").WantExit(0)
			ns.ApplyDeployment(new(int32(4)), "--server-side", "--force-conflicts")
			ns.WaitObserved("web")
			ns.ApplyDeployment(nil, "--server-side")
			ns.WaitReady(web, 1)
			writeStatusLater(t, ns)
			ns.Kubectl("delete", web, "--dry-run=server").WantExit(0)
			ns.Kubectl("delete", web).WantExit(0)

			offline := ns.WithContexts(ns.DeadContext("dead"))
			var got []string
			rig.Eventually(t, func() error {
				result := offline.Run("history", "-n", level, "--audit-log", plane.AuditLog(), "-o", "json")
				got = counts(entriesOf(t, result), writerAndDoubt)
				if len(got) < len(want) {
					return errors.New("the log has only " + strings.Join(got, ", "))
				}
				return nil
			})
			rig.WantEqual(t, "changes", got, want)

			term, err := terminal.Start(offline.Command("watch", "-n", level, "--audit-log", plane.AuditLog()), 120, 40)
			rig.Check(t, err)
			t.Cleanup(term.Close)
			rig.Eventually(t, func() error {
				if shown := term.Screen(); !strings.Contains(shown, "REPLAY") || !strings.Contains(shown, "admin as oncall") {
					return fmt.Errorf("the screen has\n%s", shown)
				}
				return nil
			})
		})
	}
}

// writeStatusLater has the controller manager write the status of web well after the last request. At the
// level Request only such a write shows the count, and one within 100 ms of a request cannot be ordered with it.
func writeStatusLater(t *testing.T, ns *rig.Namespace) {
	t.Helper()
	pod := ns.WaitPods("web", 1)[0]
	time.Sleep(300 * time.Millisecond)
	ns.SetPod(pod, kubelet.PodState{Phase: corev1.PodRunning})
	rig.Eventually(t, func() error {
		if ns.Deployment("web").Status.ReadyReplicas > 0 {
			return errors.New("the pod still counts as ready")
		}
		return nil
	})
}

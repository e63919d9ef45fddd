package autoscaled

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestSetAdoptsOrNamesAllThatIsMissing(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.CloneSet("v1alpha1", "db", 2), rig.Deployment("web", 3))
	ns.Patch("cloneset/db", `{"spec":{"volumeClaimTemplates":[{"metadata":{"name":"data"}}]}}`)

	user, proxy := ns.Proxied()
	user.Do("set db --pin 1").WantExit(2).WantStderr("again with --adopt --allow-data-loss")
	user.Do("set db --pin 1 --adopt").WantExit(1).WantStdout("--allow-data-loss")
	user.Do("set web --intent x --replicas 1 --adopt").WantExit(2).WantStderr("would tie")
	user.WantChange(0, "set web --pin 1 --adopt --dry-run", apply.Planned, 3, 1)
	rig.WantNoWrites(t, proxy)
	ns.WantChange(0, "set web --pin 1 --adopt --dry-run=server", apply.Planned, 3, 1)
	rig.WantIn(t, ns.WantChange(0, "set web --pin 1 --adopt --wait", apply.Scaled, 3, 1).Message, "adopted as ServiceScale web")
	ns.WantChange(0, "unset web --intent pin", apply.Scaled, 1, 3)
}

func TestSetWarnsOfAQuotaAndABudget(t *testing.T) {
	ns := adopted(t, 3)
	ns.WaitRollout("web")
	ns.Apply("apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: ResourceQuota, metadata: {name: pods}, spec: {hard: {pods: 4}}}\n" +
		"- {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}}")
	rig.Eventually(t, func() error {
		if used := rig.Get[corev1.ResourceQuota](ns, "resourcequota/pods").Status.Used; used.Pods().Value() != 3 {
			return errNotYet
		}
		return nil
	})
	for _, c := range []struct{ line, want string }{
		{"--pin 4 --dry-run", ""},
		{"--pin 2 --dry-run", ""},
		{"--pin 5 --dry-run", "pods would reach 5, and the limit is 4"},
		{"--pin 1 --dry-run", "wants 2 available and will have 1 pod"},
		{"--pin 5", "pods would reach 5, and the limit is 4"},
		{"--pin 1", "wants 2 available and will have 1 pod"},
	} {
		if got := strings.Join(ns.Change(0, "set web "+c.line).Warnings, "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s warns %q, want %q", c.line, got, c.want)
		}
	}
}

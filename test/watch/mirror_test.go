package watch_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestManifestsInTwoNamespacesNeedNoClusterWideRights(t *testing.T) {
	first := plane.Parallel(t)
	second := plane.Namespace(t)
	user := first.Restricted(rig.Allow("list,watch", "*"))
	bindings, err := first.Client.RbacV1().RoleBindings(first.Name).List(t.Context(), metav1.ListOptions{})
	rig.Check(t, err)
	binding := &rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Name: "same"}, RoleRef: bindings.Items[0].RoleRef, Subjects: bindings.Items[0].Subjects}
	_, err = first.Client.RbacV1().RoleBindings(second.Name).Create(t.Context(), binding, metav1.CreateOptions{})
	rig.Check(t, err)
	rig.Eventually(t, func() error {
		if result := user.Kubectl("get", "deployments", "-n", second.Name); strings.Contains(result.Stderr, "orbidden") {
			return errors.New(result.Stderr)
		}
		return nil
	})
	manifests := ""
	for _, ns := range []*rig.Namespace{first, second} {
		ns.Create(rig.Deployment("web", 0))
		manifests += fmt.Sprintf("---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {namespace: %s, name: web}\n", ns.Name)
	}

	p := user.WithStdin(manifests).Begin("watch -f -")
	p.WaitOutput("Watching ")
	first.Scale("deployment/web", 1)
	second.Scale("deployment/web", 2)
	p.WaitOutput(first.Name + " deployment/web  0 -> 1")
	p.WaitOutput(second.Name + " deployment/web  0 -> 2")
	if result := interrupt(p).WantExit(0); strings.Contains(result.Stderr, "partial") {
		t.Errorf("all that was asked for is watched:\n%s", result)
	}
}

func TestAnUndecodableWorkloadIsAGapAndTheRestOfItsKindIsRead(t *testing.T) {
	ns := plane.Parallel(t)
	const garble = `{"spec":{"paused":"perhaps"}}`
	ns.Create(rig.Rollout("garbled", 0), rig.Rollout("adopted", 0), rig.Rollout("sound", 0))
	ns.Do("adopt rollout/adopted").WantExit(0)
	ns.Patch("rollout/adopted", garble)
	ns.Patch("rollout/garbled", garble)
	gap := "partial: rollouts: cannot decode rollout/adopted in namespace " + ns.Name + " (and 1 more)"

	ns.Do("get").WantExit(0).WantStdout("sound").WantStderr(gap)
	ns.Do("explain garbled").WantExit(2).WantStderr("cannot decode rollout/garbled")
	ns.Do("explain rollout/nosuch").WantExit(2).WantStderr("not found")
	if report := ns.Explain("adopted"); len(report.Findings) > 0 {
		t.Errorf("it is not missing, yet has the findings %+v", report.Findings)
	}

	p := ns.Begin("watch")
	p.WaitOutput(gap)
	ns.Patch("rollout/sound", `{"spec":{"replicas":1}}`)
	p.WaitOutput("rollout/sound  0 -> 1")
	ns.Patch("rollout/sound", garble)
	p.WaitOutput("(and 2 more)")
	ns.Patch("rollout/sound", `{"spec":{"paused":null,"replicas":2}}`)
	p.WaitOutput("rollout/sound in namespace " + ns.Name + " could not be decoded")
	p.WaitOutput("rollout/sound  1 -> 2")
	interrupt(p).WantExit(0)
}

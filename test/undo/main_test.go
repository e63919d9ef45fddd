// Package undo tests the command undo, and the end of an intent that repaired a drop, beside the real kubectl and Helm.
package undo

import (
	"context"
	"errors"
	"fmt"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

// bare has nothing of ours installed, unheld has the CRD, and held has the hold too.
var (
	bare   rig.Cluster
	unheld rig.Cluster
	held   = rig.Cluster{Hold: true}
)

func TestMain(m *testing.M) {
	installKEDA := func(ctx context.Context, plane *controlplane.Plane) error {
		return standin.InstallSchemaless(ctx, plane.Client, "keda.sh", "v1alpha1", "ScaledObject")
	}
	installBoth := func(ctx context.Context, plane *controlplane.Plane) error {
		return errors.Join(installKEDA(ctx, plane), rig.InstallCRD(ctx, plane))
	}
	bare.Options.Setup = installKEDA
	unheld.Options.Setup = installBoth
	held.Options.Setup = installBoth
	rig.Main(m, &bare, &unheld, &held)
}

const (
	web    = "deployment/web"
	webHPA = "hpa/web"
)

// fixture is a namespace for one test.
type fixture struct {
	*rig.Namespace
	t *testing.T
	// isHeld says that the cluster has the hold.
	isHeld bool
}

func newFixture(t *testing.T, cluster *rig.Cluster) *fixture {
	t.Helper()
	return &fixture{Namespace: cluster.Parallel(t), t: t, isHeld: cluster.HasHold()}
}

// withAndWithoutHold runs a test in both clusters that have the CRD.
func withAndWithoutHold(t *testing.T, test func(f *fixture)) {
	t.Helper()
	t.Parallel()
	t.Run("no hold", func(t *testing.T) {
		unheld.NeedsNoHold(t)
		test(newFixture(t, &unheld))
	})
	t.Run("hold", func(t *testing.T) {
		held.NeedsHold(t)
		test(newFixture(t, &held))
	})
}

// scale runs the real kubectl scale, and waits for the Deployment's controller to act on it.
func (f *fixture) scale(count int32) {
	f.t.Helper()
	f.Kubectl("scale", web, fmt.Sprint("--replicas=", count)).WantExit(0)
	f.WaitObserved("web")
}

// wantSkipped runs a command that must exit 1 for a reason, and returns its change.
func (f *fixture) wantSkipped(line, reason string) apply.Change {
	f.t.Helper()
	change := f.Change(1, line)
	if change.Outcome != apply.Skipped || change.Reason != reason {
		f.t.Fatalf("%s: got %s for %q (%s), want Skipped for %s", line, change.Outcome, change.Reason, change.Message, reason)
	}
	return change
}

func (f *fixture) wantBounds(minimum, maximum int32) {
	f.t.Helper()
	spec := rig.Get[autoscalingv2.HorizontalPodAutoscaler](f.Namespace, webHPA).Spec
	rig.WantEqual(f.t, "the HPA's bounds", []int32{*spec.MinReplicas, spec.MaxReplicas}, []int32{minimum, maximum})
}

func (f *fixture) hasIntent(name string) bool {
	_, has := f.ServiceScale("web").Spec.Intents[name]
	return has
}

// checkAtRest fails unless the ServiceScale has let go, and has forgotten any repair.
func (f *fixture) checkAtRest(refs ...string) error {
	if repair := f.ServiceScale("web").Annotations[v1alpha1.RepairAnnotation]; repair != "" {
		return errors.New("the ServiceScale still notes the repair " + repair)
	}
	if f.hasIntent(v1alpha1.IntentUndo) {
		return errors.New("intent undo is still there")
	}
	for _, ref := range refs {
		object := rig.Get[metav1.PartialObjectMetadata](f.Namespace, ref)
		if marks := rig.MarksOn(&object.ObjectMeta); len(marks) > 0 {
			return fmt.Errorf("%s still has the marks %q", ref, marks)
		}
	}
	return nil
}

func (f *fixture) startController() {
	f.t.Helper()
	controller := f.Start("controller", "-n", f.Name)
	f.t.Cleanup(func() {
		if f.t.Failed() {
			f.t.Logf("the controller's log:\n%s", controller.Stderr())
		}
	})
	controller.WaitOutput("Leading")
}

// cutHPA has a person lower the maximum of an HPA from 10 to 3, under a Deployment of 8.
func (f *fixture) cutHPA() {
	f.t.Helper()
	f.Deploy("web", 8)
	f.Create(rig.HPA("web", 2, 10))
	f.PatchByHand(webHPA, `{"spec":{"maxReplicas":3}}`)
	f.WaitReplicas(web, 3)
	f.WaitObserved("web")
}

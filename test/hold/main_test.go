// Package hold tests intents under the hold, beside the real kubectl and Helm. No controller
// of ours runs unless a test starts one. test/policy tests the admission policy itself.
package hold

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

var cluster = rig.Cluster{Hold: true}

func TestMain(m *testing.M) {
	cluster.Options.Setup = func(ctx context.Context, plane *controlplane.Plane) error {
		return errors.Join(
			standin.InstallSchemaless(ctx, plane.Client, "keda.sh", "v1alpha1", "ScaledObject"),
			rig.InstallCRD(ctx, plane),
		)
	}
	cluster.Main(m)
}

const (
	web    = "deployment/web"
	api    = "deployment/api"
	apiHPA = "hpa/api"
)

// fixture is a namespace in a cluster that has the hold.
type fixture struct {
	*rig.Namespace
	t *testing.T
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	cluster.NeedsHold(t)
	return &fixture{Namespace: cluster.Parallel(t), t: t}
}

// must runs a command that has to succeed.
func (f *fixture) must(line string) rig.Result {
	f.t.Helper()
	return f.Do(line).WantExit(0)
}

// wantWithheld runs a command that must exit 1 for want of --overwrite, and returns its message.
func (f *fixture) wantWithheld(user *rig.User, line string) string {
	f.t.Helper()
	change := user.Change(1, line)
	if change.Outcome != apply.Skipped || change.Reason != "OverwriteWithheld" {
		f.t.Fatalf("%s: got %s for %q (%s), want Skipped for OverwriteWithheld", line, change.Outcome, change.Reason, change.Message)
	}
	return change.Message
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

func (f *fixture) metadata(ref string) *metav1.ObjectMeta {
	return &rig.Get[metav1.PartialObjectMetadata](f.Namespace, ref).ObjectMeta
}

func (f *fixture) isHeld(ref string) bool {
	object := f.metadata(ref)
	return object.Labels[v1alpha1.HeldLabel] == string(object.UID)
}

func (f *fixture) wantBounds(minimum, maximum int32) {
	f.t.Helper()
	spec := rig.Get[autoscalingv2.HorizontalPodAutoscaler](f.Namespace, apiHPA).Spec
	rig.WantEqual(f.t, "the HPA's bounds", []int32{*spec.MinReplicas, spec.MaxReplicas}, []int32{minimum, maximum})
}

// checkNoMarks fails for an annotation, a label or a managedFields entry of ours on any of the objects.
func (f *fixture) checkNoMarks(refs ...string) error {
	for _, ref := range refs {
		if ours := rig.MarksOn(f.metadata(ref)); len(ours) > 0 {
			return fmt.Errorf("%s still has the marks %q", ref, ours)
		}
	}
	return nil
}

func (f *fixture) wantNoMarks(refs ...string) {
	f.t.Helper()
	rig.Check(f.t, f.checkNoMarks(refs...))
}

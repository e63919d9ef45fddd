// Package autoscaled tests intents on autoscaled workloads, with the real HPA
// controller. No controller of ours runs unless a test starts one.
package autoscaled

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

var cluster rig.Cluster

func TestMain(m *testing.M) {
	var stopMetrics func()
	cluster.Options.Setup = func(ctx context.Context, plane *controlplane.Plane) (err error) {
		stopMetrics, err = standin.StartMetrics(ctx, plane.Client)
		return errors.Join(err, rig.InstallCRD(ctx, plane), standin.InstallSchemaless(ctx, plane.Client, "keda.sh", "v1alpha1", "ScaledObject"))
	}
	cluster.Main(m)
	stopMetrics()
}

const web = "deployment/web"

var errNotYet = errors.New("not yet")

// autoscaled starts a parallel test with deployment/web under an HPA of 2 to 6 that has no metrics.
func autoscaled(t *testing.T, replicas int32) *rig.Namespace {
	t.Helper()
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", replicas), rig.HPA("web", 2, 6))
	return ns
}

func adopted(t *testing.T, replicas int32) *rig.Namespace {
	t.Helper()
	ns := autoscaled(t, replicas)
	ns.Do("adopt web").WantExit(0)
	return ns
}

// setLoad makes the metric of an HPA from rig.LoadedHPA(…, 1) ask for this many pods.
func setLoad(t *testing.T, ns *rig.Namespace, pods int) {
	t.Helper()
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, standin.MetricAnnotation, strconv.Itoa(pods*standin.MetricValue))
	_, err := ns.Client.CoreV1().Namespaces().Patch(t.Context(), ns.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	rig.Check(t, err)
}

func hpaOf(ns *rig.Namespace, name string) *autoscalingv2.HorizontalPodAutoscaler {
	return rig.Get[autoscalingv2.HorizontalPodAutoscaler](ns, "hpa/"+name)
}

func checkBounds(ns *rig.Namespace, minimum, maximum int32) error {
	if spec := hpaOf(ns, "web").Spec; *spec.MinReplicas != minimum || spec.MaxReplicas != maximum {
		return fmt.Errorf("the HPA has the bounds %d to %d, want %d to %d", *spec.MinReplicas, spec.MaxReplicas, minimum, maximum)
	}
	return nil
}

func wantBounds(t *testing.T, ns *rig.Namespace, minimum, maximum int32) {
	t.Helper()
	rig.Check(t, checkBounds(ns, minimum, maximum))
}

// checkNoTrace fails if an autoscaler has an annotation or a field of ours.
func checkNoTrace(ns *rig.Namespace, ref string) error {
	object := rig.Get[metav1.PartialObjectMetadata](ns, ref)
	for _, key := range []string{v1alpha1.BoundsAnnotation, v1alpha1.GenerationAnnotation} {
		if value, ok := object.Annotations[key]; ok {
			return fmt.Errorf("%s still has %s: %s", ref, key, value)
		}
	}
	for _, entry := range object.ManagedFields {
		if entry.Manager == v1alpha1.FieldManager {
			return fmt.Errorf("the reconciler still owns %s of %s", entry.FieldsV1.GetRawBytes(), ref)
		}
	}
	return nil
}

func wantOwnBounds(t *testing.T, ns *rig.Namespace, minimum, maximum int32) {
	t.Helper()
	rig.Check(t, errors.Join(checkBounds(ns, minimum, maximum), checkNoTrace(ns, "hpa/web")))
}

func hpaManifest(name string, minimum, maximum int) string {
	return fmt.Sprintf(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: %s}, `+
		`spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}, minReplicas: %d, maxReplicas: %d}}`, name, minimum, maximum)
}

func startController(t *testing.T, ns *rig.Namespace) *rig.Process {
	t.Helper()
	controller := ns.Start("controller", "-n", ns.Name)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the controller's log:\n%s", controller.Stderr())
		}
	})
	controller.WaitOutput("Leading")
	return controller
}

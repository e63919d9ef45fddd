package owners

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func toJSON[T any](t *testing.T, value T) string {
	t.Helper()
	data, err := json.Marshal(value)
	rig.Check(t, err)
	return string(data)
}

// restorable returns the metadata that a backup tool creates an object with.
func restorable(meta *metav1.ObjectMeta) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: meta.Name, Labels: meta.Labels, Annotations: meta.Annotations}
}

// setManagedFields takes a patch of its own, since a write gives its manager every field that it changes.
func (f *fixture) setManagedFields(ref string, entries []metav1.ManagedFieldsEntry) {
	f.t.Helper()
	f.Patch(ref, `{"metadata":{"managedFields":`+toJSON(f.t, entries)+`}}`)
}

// backedUp is an object with no uid and no status.
type backedUp struct {
	ref           string
	object        runtime.Object
	managedFields []metav1.ManagedFieldsEntry
}

// backup returns the Deployment, any HPA and the ServiceScale, in that order.
func (f *fixture) backup() []backedUp {
	f.t.Helper()
	deployment := f.Deployment("web")
	bareDeployment := &appsv1.Deployment{ObjectMeta: restorable(&deployment.ObjectMeta), Spec: deployment.Spec}
	backup := []backedUp{{web, bareDeployment, deployment.ManagedFields}}

	autoscalers, err := f.Client.AutoscalingV2().HorizontalPodAutoscalers(f.Name).List(f.t.Context(), metav1.ListOptions{})
	rig.Check(f.t, err)
	for _, hpa := range autoscalers.Items {
		bareHPA := &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: restorable(&hpa.ObjectMeta), Spec: hpa.Spec}
		backup = append(backup, backedUp{"hpa/web", bareHPA, hpa.ManagedFields})
	}

	scale := f.ServiceScale("web")
	bareScale := &v1alpha1.ServiceScale{TypeMeta: scale.TypeMeta, ObjectMeta: restorable(&scale.ObjectMeta), Spec: scale.Spec}
	return append(backup, backedUp{"servicescale/web", bareScale, scale.ManagedFields})
}

// afterRestore stages a namespace, and checks a copy of it that is restored in each of several ways.
func afterRestore(t *testing.T, stage, check func(*fixture)) {
	t.Parallel()
	for _, way := range []struct {
		name                                                  string
		hasController, withManagedFields, isServiceScaleFirst bool
	}{
		{name: "commands"},
		{name: "commands, with managedFields", withManagedFields: true},
		{name: "controller", hasController: true},
		{name: "controller, ServiceScale first", hasController: true, withManagedFields: true, isServiceScaleFirst: true},
	} {
		t.Run(way.name, func(t *testing.T) {
			original := newFixture(t)
			stage(original)
			backup := original.backup()
			if way.isServiceScaleFirst {
				slices.Reverse(backup)
			}
			restored := &fixture{Namespace: cluster.Namespace(t), t: t, target: web}
			if way.hasController {
				restored.startController()
			}
			for _, item := range backup {
				restored.Create(item.object)
				if way.withManagedFields {
					restored.setManagedFields(item.ref, item.managedFields)
				}
			}
			check(restored)
		})
	}
}

func TestRestoreAtRestKeepsTheLiveCount(t *testing.T) {
	afterRestore(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 1))
		f.must("adopt web")
		f.Scale(web, 3)
	}, func(f *fixture) {
		f.must(f.failoverTo("west", 200))
		f.wantHeld(6)
		f.must(f.failback("west"))
		f.wantAtRest(3)
	})
}

func TestRestoreDuringAFailoverTakesOverwriteToShrink(t *testing.T) {
	afterRestore(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 2))
		f.must(f.failoverTo("west", 200))
	}, func(f *fixture) {
		f.wantHeld(4)
		f.wantSkipped(f.failback("west"), overwriteWithheld, 4)
		f.wantSteady(2)
		f.must(f.failback("west") + " --overwrite")
		f.wantAtRest(2)
	})
}

func TestRestoreDuringAStopFailsBack(t *testing.T) {
	afterRestore(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 2))
		f.must(f.failoverTo("west", 0))
	}, func(f *fixture) {
		f.wantHeld(0)
		f.must(f.failback("west"))
		f.wantAtRest(2)
	})
}

func TestRestoreKeepsAnAutoscalersOwnBounds(t *testing.T) {
	t.Parallel()
	for name, percent := range map[string]int{"cap": 50, "stop": 0} {
		t.Run(name, func(t *testing.T) {
			afterRestore(t, func(f *fixture) {
				f.Create(rig.Deployment("web", 2), rig.HPA("web", 2, 5))
				f.must(f.failoverTo("west", percent))
			}, func(f *fixture) {
				f.must(f.failback("west"))
				f.wantAtRest(2)
				f.waitBounds(2, 5)
			})
		})
	}
}

func (f *fixture) recreate(count int32) {
	f.t.Helper()
	f.remove(web)
	f.Create(rig.Deployment("web", count))
}

func TestRecreatedWorkloadKeepsItsCountAtRest(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 2))
		f.must("adopt web")
		for _, count := range []int32{3, 1} {
			f.recreate(count)
			f.wantAtRest(count)
		}
	})
}

func TestOldIntentsDoNotStopARecreatedWorkload(t *testing.T) {
	plainAndAutoscaled(t, func(f *fixture) {
		f.must("set web --adopt --intent retire --at-most 0")
		f.recreate(3)
		f.wantWithheld(overwriteWithheld, 3)
		f.must("apply web --overwrite")
		f.wantHeld(0)
	})
}

// A deploy would be overruled, so this shows that the count is taken for a person's whoever creates it.
func TestOldIntentsDoNotShrinkAWorkloadThatADeployRecreates(t *testing.T) {
	eachTool(t, []deployTool{clientSideApply, flux}, func(f *fixture, deploy func(string)) {
		deploy(webAt(2))
		f.must("set web --adopt --intent steady --replicas 1")
		f.remove(web)
		deploy(webAt(3))
		f.wantWithheld(overwriteWithheld, 3)
	})
}

func TestRecreatedWorkloadIsRaisedToAFloor(t *testing.T) {
	underAFloor(t, func(f *fixture, _ func()) {
		f.recreate(2)
		f.wantHeld(3)
	})
}

func TestControllerLeavesARestoredAutoscalerUntilItsServiceScaleFollows(t *testing.T) {
	original := newFixture(t)
	original.Create(rig.Deployment("web", 2), rig.HPA("web", 1, 2))
	original.must(original.failoverTo("west", 200))
	backup := original.backup()

	f := &fixture{Namespace: cluster.Namespace(t), t: t, target: web}
	for _, item := range backup[:2] {
		f.Create(item.object)
		f.setManagedFields(item.ref, item.managedFields)
	}
	// A controller that starts looks at every autoscaler. By the bounds of a true orphan, it has done so.
	f.Create(rig.Deployment("api", 1), rig.HPA("api", 1, 2))
	f.must("set api --adopt --pin 3")
	f.remove("servicescale/api")
	f.startController()
	f.about("deployment/api").waitBounds(1, 2)
	f.waitBounds(4, 4)

	f.Create(backup[2].object)
	f.wantHeld(4)
	if strings.Count(f.controller.Stderr(), "Restored the bounds") > 1 {
		t.Error("the controller restored the bounds of web too")
	}
}

// The tool that applies a backup owns the count, but its manifest is only a copy of ours.
func TestRestoreByApplyDoesNotMakeAFailoversCountSteady(t *testing.T) {
	t.Parallel()
	for _, tool := range []deployTool{clientSideApply, serverSideApply, flux} {
		t.Run(tool.name, func(t *testing.T) {
			original := newFixture(t)
			original.Create(rig.Deployment("web", 2))
			original.must(original.failoverTo("west", 200))
			backup := original.backup()
			backup[0].object.GetObjectKind().SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind("Deployment"))

			f := &fixture{Namespace: cluster.Namespace(t), t: t, target: web}
			for _, item := range backup {
				tool.deploy(f, toJSON(t, item.object))
			}
			f.wantHeld(4)
			f.wantSkipped(f.failback("west"), overwriteWithheld, 4)
			f.must("apply web --overwrite")
			f.wantAtRest(2)
		})
	}
}

func TestWorkloadRecreatedAtItsSizeHoldsUpNoLaterFailover(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 4))
		f.must("set web --adopt --intent sale --at-least 1")
		f.recreate(4)
		f.wantHeld(4)
		rig.Eventually(f.t, func() error {
			if f.ServiceScale("web").Annotations[v1alpha1.TargetUIDAnnotation] != string(f.Deployment("web").UID) {
				return errors.New("no reconcile has seen the new workload")
			}
			return nil
		})
		f.must(f.failoverTo("west", 50))
		f.wantHeld(2)
	})
}

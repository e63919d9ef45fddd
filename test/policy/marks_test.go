package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestMarksSurviveADeploy(t *testing.T) {
	o := held(t, begin(t), deployment, "3", pin(10), "10")
	annotations := map[string]string{
		v1alpha1.GenerationAnnotation: "a/1", v1alpha1.ReplicasAnnotation: "10", v1alpha1.CountAnnotation: "{}", v1alpha1.BoundsAnnotation: "{}",
	}
	labels := map[string]string{v1alpha1.GuardedLabel: string(o.stored.GetUID()), v1alpha1.ServiceScaleLabel: "front"}
	o.patch(v1alpha1.FieldManager, fmt.Sprintf(`{metadata: {labels: %s, annotations: %s}}`, o.encode(labels), o.encode(annotations)))
	marks := o.stored.GetLabels()
	wantMarks := func(others map[string]string) {
		t.Helper()
		want := maps.Clone(marks)
		maps.Copy(want, others)
		rig.WantEqual(t, "the labels", o.stored.GetLabels(), want)
		for key, value := range annotations {
			rig.WantEqual(t, key, o.stored.GetAnnotations()[key], value)
		}
	}

	// Git may have labels of its own under our prefix, but no marks.
	o.labels = map[string]string{"servicescale.dev/tier": "1", v1alpha1.AtMostLabel: "0", v1alpha1.AskedLabelPrefix + "other": "1"}
	kubectlReplace(o, "3")
	wantMarks(map[string]string{"servicescale.dev/tier": "1"})

	o.patch("helm", `{metadata: {labels: null}}`)
	o.patch("helm", `{metadata: {annotations: null}}`)
	wantMarks(nil)

	// So "kubectl rollout undo" brings back those of an old ReplicaSet.
	o.patch("", fmt.Sprintf(`{metadata: {annotations: {%s: "4"}}}`, v1alpha1.ReplicasAnnotation))
	wantMarks(nil)
}

func TestMarksFromElsewhereHoldNothing(t *testing.T) {
	ns := begin(t)
	stopped := held(t, ns, deployment, "3", stop, "0")
	marks := stopped.stored.GetLabels()

	// On a restored copy, or on the HPA that KEDA makes.
	for k, sizes := range map[*kind][2]size{&deployment: {"0", "4"}, &hpaV2: {"1 5", "2 6"}} {
		copied := create(t, ns, *k, sizes[0])
		copied.labels = maps.Clone(marks)
		copied.labels[v1alpha1.AtMostLabel] = "1"
		flux(copied, sizes[0])
		flux(copied, sizes[1])
		rig.WantEqual(t, "the size of a copy", copied.size(), sizes[1])
		rig.WantEqual(t, "its warnings", copied.warnings, nil)
	}

	// Committed to Git, and deployed once the stop has ended.
	stopped.patch(v1alpha1.FieldManager, `{metadata: {labels: null}}`)
	stopped.labels = marks
	for _, count := range []size{"4", "5"} {
		kubectlApply(stopped, count)
		stopped.want(count, "none")
		rig.WantEqual(t, "the marks", stopped.stored.GetLabels(), nil)
	}
}

func TestACopyOfTheLiveObjectAsksForNothing(t *testing.T) {
	ns := begin(t)
	for _, by := range []tool{kubectlApply, kubectlSSA, kubectlReplace} {
		o := held(t, ns, deployment, "3", pin(10), "10")
		o.labels = o.stored.GetLabels()
		by(o, "10")
		o.want("10", "3")
	}
}

func TestATakeoverOfFieldsAsksForNothing(t *testing.T) {
	o := held(t, begin(t), deployment, "3", floor(8), "8")
	flux(o, "3")
	person(o, "20")

	// Before it applies, Flux gives itself the fields of kubectl's managers.
	entries := slices.DeleteFunc(o.stored.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager != "kubectl-patch" })
	entries[0].Manager = "kustomize-controller"
	entries[0].Operation = metav1.ManagedFieldsOperationApply
	o.patch("kustomize-controller", fmt.Sprintf(`{metadata: {managedFields: %s}}`, o.encode(entries)))
	flux(o, "3")
	o.want("20", "3")
}

func TestAManagersFirstServerSideApplyCanAskForOne(t *testing.T) {
	o := held(t, begin(t), deployment, "3", pin(10), "10")
	helm3(o, "4")
	// This keeps the entry of its updates in being, when the apply takes the count from it.
	o.patch("helm", `{metadata: {labels: {chart: old}}}`)
	helm4(o, "1")
	o.want("10", "1")

	// Its entry from that apply says nothing of a later patch that drops the count.
	helm4(o, "4")
	helm3(o, "none")
	o.want("10", "4")
}

func TestALabelThatCannotBeParsedLetsADeployThrough(t *testing.T) {
	o := held(t, begin(t), deployment, "3", limits{v1alpha1.AtLeastLabel: "ten"}, "10")
	flux(o, "4")
	o.want("4", "3")
}

func TestTheReconcilerOwnsNoFieldOfAHeldSpec(t *testing.T) {
	ns := begin(t)
	ourFields := func(o *object) (fields string) {
		for _, entry := range o.stored.GetManagedFields() {
			if entry.Manager == v1alpha1.FieldManager {
				fields += entry.FieldsV1.String() + "\n"
			}
		}
		return fields
	}
	for k, sizes := range map[*kind][2]size{&deployment: {"3", "10"}, &rollout: {"3", "10"}, &hpaV2: {"1 5", "10 10"}} {
		o := create(t, ns, *k, sizes[0])
		if k.Kind != hpaV2.Kind {
			o.patch(v1alpha1.FieldManager, `{spec: {replicas: 7}}`, "scale")
		}
		o.hold(sizes[0], pin(10), sizes[1])
		o.want(sizes[1], sizes[0])
		fields := ourFields(o)
		hasOnlyMarks := strings.Count(fields, "\n") == 1 && strings.Contains(fields, v1alpha1.HeldLabel) && !strings.Contains(fields, "f:spec")
		if !hasOnlyMarks {
			t.Errorf("of the %s, the reconciler owns:\n%s", k, fields)
		}
		manifest := o.manifest(sizes[0])
		manifest.SetAnnotations(nil)
		o.keep(o.client.Apply(t.Context(), o.name, manifest, metav1.ApplyOptions{FieldManager: "unforced"}))
		o.want(sizes[1], sizes[0])

		// The write that lets go is left as it is.
		o.patch(v1alpha1.FieldManager, fmt.Sprintf(`{metadata: {labels: null}, spec: %s}`, o.specPatch(sizes[0])))
		o.want(sizes[0], "none")
		rig.WantIn(t, ourFields(o), "f:spec")
	}
}

func TestTheProbeIsAnswered(t *testing.T) {
	ns := begin(t)
	const manifest = `---
{apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, metadata: {name: web, labels: {%s: %s}},
  spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`
	user := ns.Restricted(rig.Allow("get,create,patch", "servicescales"))
	answer := func(value, manager string) string {
		return user.WithStdin(fmt.Sprintf(manifest, v1alpha1.HeldLabel, value)).Kubectl("apply", "--validate=false", "-f", "-", "--server-side",
			"--force-conflicts", "--field-manager", manager, "--dry-run=server", "-o", "jsonpath={.metadata.labels.*}").WantExit(0).Stdout
	}
	rig.WantEqual(t, "the answer to a create", answer(v1alpha1.HoldProbe, "kubectl-patch"), v1alpha1.HoldProbeAnswer)
	ns.Apply(fmt.Sprintf(manifest, "app", "web"), "--server-side", "--field-manager", v1alpha1.FieldManager)
	rig.WantEqual(t, "the answer to an update", answer(v1alpha1.HoldProbe, v1alpha1.FieldManager), v1alpha1.HoldProbeAnswer)
	rig.WantEqual(t, "another value", answer("other", v1alpha1.FieldManager), "other")
}

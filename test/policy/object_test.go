package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

// releaseAnnotation differs in each manifest, and so shows that the rest of a deploy has landed.
const releaseAnnotation = "example.test/release"

// limits are the labels of a range.
type limits map[string]string

func between(atLeast, atMost int) limits {
	return limits{v1alpha1.AtLeastLabel: strconv.Itoa(atLeast), v1alpha1.AtMostLabel: strconv.Itoa(atMost)}
}

func floor(atLeast int) limits { return limits{v1alpha1.AtLeastLabel: strconv.Itoa(atLeast)} }

func pin(count int) limits { return between(count, count) }

var (
	stop       = between(0, 0)
	autoscaled = limits{}
)

// object is a workload or an autoscaler in the cluster.
type object struct {
	kind
	t      *testing.T
	name   string
	client dynamic.ResourceInterface
	// stored is the answer to the last write, and warnings are those that came with it.
	stored   *unstructured.Unstructured
	warnings []string
	// labels are those of each manifest.
	labels  map[string]string
	release int
}

// create makes an object as a client-side apply does.
func create(t *testing.T, ns *rig.Namespace, k kind, own size) *object {
	t.Helper()
	o := &object{kind: k, t: t, name: "web-" + rand.String(8)}
	config := cluster.Config()
	config.WarningHandler = o
	o.client = dynamic.NewForConfigOrDie(config).Resource(k.resource()).Namespace(ns.Name)
	o.keep(o.client.Create(t.Context(), o.withRecord(o.manifest(own)), metav1.CreateOptions{FieldManager: clientSideManager}))
	return o
}

// held makes an object of its own size, and then holds it at another.
func held(t *testing.T, ns *rig.Namespace, k kind, own size, allowed limits, live size) *object {
	t.Helper()
	o := create(t, ns, k, own)
	o.hold(own, allowed, live)
	return o
}

// hold writes labels and a size, as the reconciler does.
func (o *object) hold(own size, allowed limits, live size) {
	o.t.Helper()
	labels := map[string]string{v1alpha1.HeldLabel: string(o.stored.GetUID()), v1alpha1.IntentLabel: "oncall"}
	maps.Copy(labels, allowed)
	for _, field := range o.fields {
		labels[v1alpha1.AskedLabelPrefix+field] = v1alpha1.AskedNone
	}
	for field, value := range o.valuesOf(own) {
		labels[v1alpha1.AskedLabelPrefix+field] = value
	}
	o.patch(v1alpha1.FieldManager, fmt.Sprintf(`{metadata: {labels: %s}, spec: %s}`, o.encode(labels), o.specPatch(live)))
}

// HandleWarningHeader makes an object its client's rest.WarningHandler.
func (o *object) HandleWarningHeader(_ int, _, text string) { o.warnings = append(o.warnings, text) }

func (o *object) keep(answer *unstructured.Unstructured, err error) {
	o.t.Helper()
	rig.Check(o.t, err)
	o.stored = answer
}

func (o *object) encode(value any) []byte {
	data, err := json.Marshal(value)
	rig.Check(o.t, err)
	return data
}

// manifest returns the next release's manifest.
func (o *object) manifest(s size) *unstructured.Unstructured {
	o.release++
	spec := o.rest
	for field, value := range o.valuesOf(s) {
		spec += fmt.Sprintf(", %s: %s", field, value)
	}
	manifest := &unstructured.Unstructured{}
	text := fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s}}`, o.APIVersion(o.version), o.Name, o.name, spec)
	rig.Check(o.t, yaml.Unmarshal([]byte(text), manifest))
	manifest.SetLabels(o.labels)
	manifest.SetAnnotations(map[string]string{releaseAnnotation: strconv.Itoa(o.release), standin.ManualAnnotation: "true"})
	return manifest
}

// withRecord adds kubectl's record of a manifest to it.
func (o *object) withRecord(manifest *unstructured.Unstructured) *unstructured.Unstructured {
	annotations := manifest.GetAnnotations()
	annotations[corev1.LastAppliedConfigAnnotation] = string(o.encode(manifest))
	manifest.SetAnnotations(annotations)
	return manifest
}

// specPatch returns a merge patch of the spec that sets the fields of a size, and removes those that it leaves out.
func (o *object) specPatch(s size) []byte {
	spec := map[string]json.RawMessage{}
	for _, field := range o.fields {
		spec[field] = nil
	}
	for field, value := range o.valuesOf(s) {
		spec[field] = json.RawMessage(value)
	}
	return o.encode(spec)
}

// patch sends a merge patch that is written in YAML.
func (o *object) patch(manager, patch string, subresource ...string) {
	o.t.Helper()
	data, err := yaml.YAMLToJSON([]byte(patch))
	rig.Check(o.t, err)
	o.warnings = nil
	options := metav1.PatchOptions{FieldManager: manager}
	o.keep(o.client.Patch(o.t.Context(), o.name, types.MergePatchType, data, options, subresource...))
	if len(subresource) > 0 {
		o.read()
	}
}

func (o *object) read() {
	o.t.Helper()
	o.keep(o.client.Get(o.t.Context(), o.name, metav1.GetOptions{}))
}

// specField returns a field of the stored spec as text, or "" if it is left out.
func (o *object) specField(path ...string) string {
	value, isSet, err := unstructured.NestedFieldNoCopy(o.stored.Object, append([]string{"spec"}, path...)...)
	rig.Check(o.t, err)
	if !isSet {
		return ""
	}
	return fmt.Sprint(value)
}

func (o *object) size() size {
	return o.sizeFrom(func(field string) string { return o.specField(field) })
}

func (o *object) notes() size {
	return o.sizeFrom(func(field string) string { return o.stored.GetLabels()[v1alpha1.AskedLabelPrefix+field] })
}

// want checks the stored size and notes.
func (o *object) want(live, notes size) {
	o.t.Helper()
	if o.size() != live || o.notes() != notes {
		o.t.Errorf("after release %d the size is %q with the notes %q, want %q with %q", o.release, o.size(), o.notes(), live, notes)
	}
}

package diff_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/diff"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

var now = time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)

// object is a Kubernetes object, whose parts are YAML in flow style. Its name is web unless it has another.
type object struct {
	name, labels               string
	apiVersion, kind, spec     string
	annotations, managedFields []string
	isStored                   bool
}

func deployment(spec string) object {
	return object{apiVersion: "apps/v1", kind: "Deployment", spec: "selector: {matchLabels: {app: web}}, " + spec}
}

func hpa(spec string) object {
	const target = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, "
	return object{apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler", spec: target + spec}
}

func hpaOfServiceScale(name, spec string) object {
	autoscaler := hpa("")
	autoscaler.spec = "scaleTargetRef: {apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, name: " + name + "}, " + spec
	return autoscaler
}

func scaledObject(spec string) object {
	return object{apiVersion: "keda.sh/v1alpha1", kind: "ScaledObject", spec: "scaleTargetRef: {name: web}, " + spec}
}

func serviceScale(spec string) object {
	const target = "targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, "
	return object{apiVersion: "servicescale.dev/v1alpha1", kind: "ServiceScale", spec: target + spec}
}

// String returns the object as a YAML document.
func (o object) String() string {
	metadata := "name: " + cmp.Or(o.name, "web") + ", namespace: shop, labels: {" + o.labels + "}, annotations: {" + strings.Join(o.annotations, ", ") + "}"
	if o.isStored {
		metadata += ", uid: u, managedFields: [" + strings.Join(o.managedFields, ", ") + "]"
	}
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {%s}, spec: {%s}}\n", o.apiVersion, o.kind, metadata, o.spec)
}

func (o object) annotated(key, value string) object {
	o.annotations = append([]string{fmt.Sprintf("%q: %q", key, value)}, o.annotations...)
	return o
}

// stored returns the object as a dump has it, with no record of its writers.
func (o object) stored() object {
	o.isStored = true
	return o
}

// writtenBy adds a managedFields entry. writer is such as "manager: helm, operation: Apply",
// and fields are paths within the spec.
func (o object) writtenBy(writer string, fields ...string) object {
	var owned []string
	for _, field := range fields {
		names := strings.Split(field, ".")
		owned = append(owned, "'f:"+strings.Join(names, "': {'f:")+"': {}"+strings.Repeat("}", len(names)-1))
	}
	entry := "{" + writer + ", fieldsV1: {'f:spec': {" + strings.Join(owned, ", ") + "}}}"
	o.managedFields = append([]string{entry}, o.managedFields...)
	return o.stored()
}

// appliedFrom returns the object as "kubectl apply" of a manifest has left its records.
func (o object) appliedFrom(manifest object) object {
	lastApplied, err := yaml.YAMLToJSON([]byte(manifest.String()))
	if err != nil {
		panic(err)
	}
	return o.annotated("kubectl.kubernetes.io/last-applied-configuration", string(lastApplied)).writtenBy(byKubectl, "selector")
}

// applied returns the object as "kubectl apply" has just created it.
func (o object) applied() object { return o.appliedFrom(o) }

func (o object) inRelease() object { return o.annotated("meta.helm.sh/release-name", "shop") }

const (
	byKubectl    = "manager: kubectl-client-side-apply, operation: Update"
	byServerSide = "manager: kubectl, operation: Apply"
	byHelm3      = "manager: helm, operation: Update"
	byHelm4      = "manager: helm, operation: Apply"
	byScale      = "manager: kubectl, operation: Update, subresource: scale"
	byPatch      = "manager: kubectl-patch, operation: Update"
)

// release is the Secret of a deployed revision of the Helm release shop.
type release struct {
	manifest string
	// template is the file that the manifest was rendered from, and helpers the chart's _helpers.tpl.
	template, helpers string
	isServerSide      bool
}

func (r release) String() string {
	method := "csa"
	if r.isServerSide {
		method = "ssa"
	}
	manifest, _ := json.Marshal(strings.ReplaceAll(r.manifest, "---\n", "---\n# Source: shop/templates/all.yaml\n"))
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := fmt.Fprintf(zipper, `{"manifest": %s, "apply_method": %q, "chart": {"metadata": {"name": "shop"}, "templates": [
		{"name": "templates/all.yaml", "data": %q}, {"name": "templates/_helpers.tpl", "data": %q}]}}`,
		manifest, method, encode(r.template), encode(r.helpers))
	if err := errors.Join(err, zipper.Close()); err != nil {
		panic(err)
	}
	return "---\n{apiVersion: v1, kind: Secret, type: helm.sh/release.v1, data: {release: " + encode(encode(zipped.String())) + "}, " +
		"metadata: {name: shop.v1, namespace: shop, labels: {owner: helm, name: shop, status: deployed, version: '1'}}}\n"
}

// documents joins objects and releases into one file.
func documents(parts ...fmt.Stringer) string {
	var file strings.Builder
	for _, part := range parts {
		file.WriteString(part.String())
	}
	return file.String()
}

// predict is "diff -f manifests --against dump".
func predict(t testing.TB, dump, manifests string, opts nextapply.Options) []diff.Diff {
	t.Helper()
	return predictRelease(t, dump, manifests, "", opts)
}

// predictRelease is predict with --release.
func predictRelease(t testing.TB, dump, manifests, release string, opts nextapply.Options) []diff.Diff {
	t.Helper()
	stdin := []string{"-"}
	live, err := snapshot.LoadFiles(t.Context(), stdin, strings.NewReader(dump), snapshot.Options{Depth: details.DepthHistory, Now: now})
	if err != nil {
		t.Fatal(err)
	}
	next, err := diff.ReadManifests(t.Context(), stdin, strings.NewReader(manifests), diff.ReadOptions{Namespace: "shop", Release: release})
	if err != nil {
		t.Fatal(err)
	}
	return diff.Predict(live, next, opts)
}

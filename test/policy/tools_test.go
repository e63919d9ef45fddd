package policy

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// These send the requests of the deploy tools, at a fraction of the cost of running them. test/hold runs the tools.

const clientSideManager = "kubectl-client-side-apply"

// tool writes a size to an object.
type tool func(*object, size)

var (
	kubectlApply   = clientSide(clientSideManager)
	kubectlSSA     = serverSide("kubectl")
	kubectlReplace = replace("kubectl-replace")
	argoCD         = clientSide("argocd-controller")
	flux           = serverSide("kustomize-controller")
	helm3          = patchAs("helm")
	helm3Force     = replace("helm")
	helm4          = serverSide("helm")
	person         = patchAs("kubectl-patch")
)

func clientSide(manager string) tool {
	return func(o *object, s size) {
		o.t.Helper()
		record := o.stored.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
		manifest := o.encode(o.withRecord(o.manifest(s)))
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch([]byte(record), manifest, o.encode(o.stored))
		rig.Check(o.t, err)
		o.patch(manager, string(patch))
		o.wantReleased()
	}
}

func serverSide(manager string) tool {
	return func(o *object, s size) {
		o.t.Helper()
		o.warnings = nil
		o.keep(o.client.Apply(o.t.Context(), o.name, o.manifest(s), metav1.ApplyOptions{FieldManager: manager, Force: true}))
		o.wantReleased()
	}
}

func replace(manager string) tool {
	return func(o *object, s size) {
		o.t.Helper()
		o.warnings = nil
		manifest := o.manifest(s)
		manifest.SetResourceVersion(o.stored.GetResourceVersion())
		o.keep(o.client.Update(o.t.Context(), manifest, metav1.UpdateOptions{FieldManager: manager}))
		o.wantReleased()
	}
}

func patchAs(manager string) tool {
	return func(o *object, s size) {
		o.t.Helper()
		o.release++
		o.patch(manager, fmt.Sprintf(`{metadata: {annotations: {%s: "%d"}}, spec: %s}`, releaseAnnotation, o.release, o.specPatch(s)))
		o.wantReleased()
	}
}

// scale is the tool of "kubectl scale" and of an HPA.
func scale(o *object, s size) {
	o.t.Helper()
	o.patch("kubectl", fmt.Sprintf(`{spec: {replicas: %s}}`, s), "scale")
}

func (o *object) wantReleased() {
	o.t.Helper()
	rig.WantEqual(o.t, "the release", o.stored.GetAnnotations()[releaseAnnotation], strconv.Itoa(o.release))
}

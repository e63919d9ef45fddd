package rig

import (
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Deploy creates Deployment(name, replicas) and waits for it to roll out.
func (ns *Namespace) Deploy(name string, replicas int32) {
	ns.t.Helper()
	ns.Create(Deployment(name, replicas))
	ns.WaitRollout(name)
}

// Scale writes a count through the scale subresource, as kubectl scale does.
func (ns *Namespace) Scale(ref string, replicas int32) {
	ns.t.Helper()
	ns.Patch(ref, fmt.Sprintf(`{"spec":{"replicas":%d}}`, replicas), "scale")
}

// SetImage changes the image of a workload's first container.
func (ns *Namespace) SetImage(ref, image string) {
	ns.t.Helper()
	client, name := ns.resolve(ref)
	patch := fmt.Appendf(nil, `[{"op":"replace","path":"/spec/template/spec/containers/0/image","value":%q}]`, image)
	_, err := client.Patch(ns.t.Context(), name, types.JSONPatchType, patch, metav1.PatchOptions{})
	Check(ns.t, err)
}

// ApplyDeployment applies deployment/web with the real kubectl. It leaves replicas
// out of the manifest if it is nil.
func (ns *Namespace) ApplyDeployment(replicas *int32, flags ...string) {
	ns.t.Helper()
	deployment := Deployment("web", 0)
	deployment.APIVersion = "apps/v1"
	deployment.Kind = "Deployment"
	deployment.Spec.Replicas = replicas
	manifest, err := json.Marshal(deployment)
	Check(ns.t, err)
	ns.Apply(string(manifest), flags...)
}

// WantReplicas ends the test unless a workload is set to this count.
func (ns *Namespace) WantReplicas(ref string, want int32) {
	ns.t.Helper()
	if got := ns.Replicas(ref); got != want {
		ns.t.Fatalf("%s is set to %d, want %d", ref, got, want)
	}
}

package rig

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

// workloadStatus is what every workload kind reports alike.
type workloadStatus struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Status   struct {
		ObservedGeneration intstr.IntOrString `json:"observedGeneration"`
		Replicas           int32              `json:"replicas"`
		ReadyReplicas      int32              `json:"readyReplicas"`
	} `json:"status"`
}

var resourcesByKind = map[string]schema.GroupVersionResource{
	"deployment":            appsv1.SchemeGroupVersion.WithResource("deployments"),
	"replicaset":            appsv1.SchemeGroupVersion.WithResource("replicasets"),
	"statefulset":           appsv1.SchemeGroupVersion.WithResource("statefulsets"),
	"replicationcontroller": corev1.SchemeGroupVersion.WithResource("replicationcontrollers"),
	"pod":                   corev1.SchemeGroupVersion.WithResource("pods"),
	"event":                 corev1.SchemeGroupVersion.WithResource("events"),
	"resourcequota":         corev1.SchemeGroupVersion.WithResource("resourcequotas"),
	"hpa":                   {Group: "autoscaling", Version: "v2", Resource: "horizontalpodautoscalers"},
	"job":                   {Group: "batch", Version: "v1", Resource: "jobs"},
	"lease":                 {Group: "coordination.k8s.io", Version: "v1", Resource: "leases"},
	"servicescale":          {Group: "servicescale.dev", Version: "v1alpha1", Resource: "servicescales"},
	"scaledobject":          {Group: "keda.sh", Version: "v1alpha1", Resource: "scaledobjects"},
	"application":           {Group: "argoproj.io", Version: "v1alpha1", Resource: "applications"},
	"kustomization":         {Group: "kustomize.toolkit.fluxcd.io", Version: "v1", Resource: "kustomizations"},
	"cloneset":              standin.CloneSets("v1alpha1"),
	"rollout":               standin.Rollouts(),
	"widget":                standin.Widgets(),
	"database":              {Group: "example.test", Version: "v1", Resource: "databases"},
}

// Resource returns a client for a kind in ns. The kind is lower case and
// singular, such as "deployment" or "servicescale"; "hpa" is also known.
func (ns *Namespace) Resource(kind string) dynamic.ResourceInterface {
	ns.t.Helper()
	resource, ok := resourcesByKind[kind]
	if !ok {
		ns.t.Fatalf("unknown kind %q; add it to resourcesByKind", kind)
	}
	return ns.cluster.Dynamic.Resource(resource).Namespace(ns.Name)
}

// resolve splits a ref such as "deployment/web" into a client for its kind, and its name.
func (ns *Namespace) resolve(ref string) (client dynamic.ResourceInterface, name string) {
	ns.t.Helper()
	kind, name, _ := strings.Cut(ref, "/")
	return ns.Resource(kind), name
}

// Create creates objects, typed or unstructured, under field manager "test".
func (ns *Namespace) Create(objects ...runtime.Object) {
	ns.t.Helper()
	for _, obj := range objects {
		kind, err := kindOf(obj)
		Check(ns.t, err)
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj.DeepCopyObject())
		Check(ns.t, err)
		generic := &unstructured.Unstructured{Object: fields}
		generic.SetGroupVersionKind(kind)
		resource := kind.GroupVersion().WithResource(strings.ToLower(kind.Kind) + "s")
		_, err = ns.cluster.Dynamic.Resource(resource).Namespace(ns.Name).Create(ns.t.Context(), generic, metav1.CreateOptions{})
		Check(ns.t, err)
	}
}

// kindOf returns the kind that an object states, or else the kind of its Go type.
func kindOf(obj runtime.Object) (schema.GroupVersionKind, error) {
	if stated := obj.GetObjectKind().GroupVersionKind(); !stated.Empty() {
		return stated, nil
	}
	kinds, _, err := scheme.Scheme.ObjectKinds(obj)
	if err != nil {
		return schema.GroupVersionKind{}, err
	}
	return kinds[0], nil
}

// Apply passes a manifest to the real kubectl apply, with any further flags.
func (ns *Namespace) Apply(manifest string, flags ...string) {
	ns.t.Helper()
	// Validation would download the whole OpenAPI document.
	args := append([]string{"apply", "--validate=false", "-f", "-"}, flags...)
	ns.WithStdin(manifest).Kubectl(args...).WantExit(0)
}

// ReplaceOrCreate deploys a manifest with kubectl replace, or with kubectl create if its objects are new.
// It tries again after a conflict, as replace has one whenever a controller writes a status meanwhile.
func (ns *Namespace) ReplaceOrCreate(manifest string) (result Result) {
	ns.t.Helper()
	Eventually(ns.t, func() error {
		result = ns.WithStdin(manifest).Kubectl("replace", "--validate=false", "-f", "-")
		if strings.Contains(result.Stderr, "NotFound") {
			result = ns.WithStdin(manifest).Kubectl("create", "--validate=false", "-f", "-")
		}
		if result.ExitCode != 0 {
			return errors.New(result.String())
		}
		return nil
	})
	return result
}

// MarksOn names the plugin's annotations, labels and managedFields entries on an object.
func MarksOn(object *metav1.ObjectMeta) []string {
	names := slices.Collect(maps.Keys(object.Annotations))
	names = slices.AppendSeq(names, maps.Keys(object.Labels))
	for _, entry := range object.ManagedFields {
		names = append(names, entry.Manager)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "servicescale") })
}

// Get reads the object that a ref such as "deployment/web" names into a T.
func Get[T any](ns *Namespace, ref string) *T {
	ns.t.Helper()
	client, name := ns.resolve(ref)
	obj, err := client.Get(ns.t.Context(), name, metav1.GetOptions{})
	Check(ns.t, err)
	typed, err := decode[T](obj)
	Check(ns.t, err)
	return typed
}

// decode converts an object to a T by way of JSON.
func decode[T any](obj runtime.Object) (*T, error) {
	data, err := json.Marshal(obj)
	if err != nil {
		return nil, err
	}
	var typed T
	return &typed, json.Unmarshal(data, &typed)
}

// Patch applies a JSON merge patch, under field manager "test".
func (ns *Namespace) Patch(ref, patch string, subresource ...string) {
	ns.t.Helper()
	client, name := ns.resolve(ref)
	_, err := client.Patch(ns.t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...)
	Check(ns.t, err)
}

// PatchByHand applies a JSON merge patch as "kubectl patch" does, which the hold takes for a person's and lets pass.
func (ns *Namespace) PatchByHand(ref, patch string) {
	ns.t.Helper()
	client, name := ns.resolve(ref)
	_, err := client.Patch(ns.t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{FieldManager: "kubectl-patch"})
	Check(ns.t, err)
}

// Replicas returns the count that a workload's spec asks for.
func (ns *Namespace) Replicas(ref string) int32 {
	ns.t.Helper()
	client, name := ns.resolve(ref)
	obj, err := client.Get(ns.t.Context(), name, metav1.GetOptions{}, "scale")
	Check(ns.t, err)
	scale, err := decode[autoscalingv1.Scale](obj)
	Check(ns.t, err)
	return scale.Spec.Replicas
}

// Deployment reads a Deployment.
func (ns *Namespace) Deployment(name string) *appsv1.Deployment {
	ns.t.Helper()
	deployment, err := ns.Client.AppsV1().Deployments(ns.Name).Get(ns.t.Context(), name, metav1.GetOptions{})
	Check(ns.t, err)
	return deployment
}

// ReplicaSets returns the ReplicaSets labelled app=name, sorted by name.
func (ns *Namespace) ReplicaSets(name string) []appsv1.ReplicaSet {
	ns.t.Helper()
	list, err := ns.Client.AppsV1().ReplicaSets(ns.Name).List(ns.t.Context(), metav1.ListOptions{LabelSelector: "app=" + name})
	Check(ns.t, err)
	return list.Items
}

// Pods returns the pods labelled app=name that are not terminating, sorted by name.
func (ns *Namespace) Pods(name string) []corev1.Pod {
	ns.t.Helper()
	list, err := ns.Client.CoreV1().Pods(ns.Name).List(ns.t.Context(), metav1.ListOptions{LabelSelector: "app=" + name})
	Check(ns.t, err)
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// ServiceScale reads a ServiceScale.
func (ns *Namespace) ServiceScale(name string) *v1alpha1.ServiceScale {
	ns.t.Helper()
	return Get[v1alpha1.ServiceScale](ns, "servicescale/"+name)
}

package soak

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/history"
)

// summarize decodes an object as etcd stores it.
func summarize(resource string, value []byte, before stored) (stored, error) {
	var object runtime.Object = &v1alpha1.ServiceScale{}
	var err error
	if resource == v1alpha1.Resource {
		err = json.Unmarshal(value, object)
	} else {
		object, _, err = scheme.Codecs.UniversalDeserializer().Decode(value, nil, nil)
	}
	if err != nil {
		return stored{}, err
	}
	meta := object.(metav1.Object)
	s := stored{managedFields: meta.GetManagedFields(), Object: history.Object{
		Name: meta.GetName(), UID: string(meta.GetUID()), Generation: meta.GetGeneration(),
		Annotations: meta.GetAnnotations(), Deleted: meta.GetDeletionTimestamp() != nil,
	}}
	if owner := metav1.GetControllerOf(meta); owner != nil {
		s.OwnerUID = string(owner.UID)
	}
	// take moves the count out of the object, which leaves it out of the digest.
	take := func(kind history.Kind, replicas *int32, template *corev1.PodTemplateSpec, observed int64) {
		s.Kind, s.Image, s.ObservedGeneration = kind, template.Spec.Containers[0].Image, observed
		s.Replicas, *replicas = *replicas, 0
	}
	switch o := object.(type) {
	case *v1alpha1.ServiceScale:
		s.Kind, s.Spec, s.Status = history.ServiceScale, o.Spec, o.Status
		return s, nil
	case *corev1.Pod:
		s.Kind = history.Pod
		s.Ready = slices.ContainsFunc(o.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		})
		return s, nil
	case *appsv1.Deployment:
		take(history.Deployment, o.Spec.Replicas, &o.Spec.Template, o.Status.ObservedGeneration)
		if s.Recreate = o.Spec.Strategy.RollingUpdate == nil; !s.Recreate {
			s.MaxSurge = o.Spec.Strategy.RollingUpdate.MaxSurge.IntVal
		}
	case *appsv1.StatefulSet:
		take(history.StatefulSet, o.Spec.Replicas, &o.Spec.Template, o.Status.ObservedGeneration)
	case *appsv1.ReplicaSet:
		take(history.ReplicaSet, o.Spec.Replicas, &o.Spec.Template, o.Status.ObservedGeneration)
	}
	meta.SetAnnotations(nil)
	meta.SetManagedFields(nil)
	meta.SetGeneration(0)
	rest, err := json.Marshal(object)
	s.Rest, s.ByProduct = fmt.Sprintf("%x", sha256.Sum256(rest)), isByProduct(before, s)
	return s, err
}

// isByProduct goes by managedFields, which name the writer even if the reply was
// lost. Their times are whole seconds, so it also looks at who owns what changed.
func isByProduct(before, after stored) bool {
	var changed []string
	if after.Replicas != before.Replicas {
		changed = append(changed, "replicas")
	}
	for key, value := range after.Annotations {
		if value != before.Annotations[key] {
			changed = append(changed, key)
		}
	}
	for _, entry := range after.managedFields {
		if entry.Manager == "test" || entry.Manager == "kube-controller-manager" {
			continue
		}
		isOld := slices.ContainsFunc(before.managedFields, func(old metav1.ManagedFieldsEntry) bool {
			return old.Manager == entry.Manager && old.Time.Equal(entry.Time)
		})
		owns := func(field string) bool { return bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+field+`"`)) }
		if !isOld || slices.ContainsFunc(changed, owns) {
			return true
		}
	}
	return false
}

package soak

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/test/internal/history"
)

// customWorkload is a CloneSet or a Rollout.
type customWorkload struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas           *int32
		Template           corev1.PodTemplateSpec
		Selector, Strategy json.RawMessage
	}
	Status struct {
		ObservedGeneration      intstr.IntOrString
		Replicas, ReadyReplicas int32
		PauseConditions         []json.RawMessage
	}
}

func decode(resource string, value []byte) (object metav1.Object, err error) {
	switch resource {
	case v1alpha1.Resource:
		object = &v1alpha1.ServiceScale{}
	case "clonesets", "rollouts":
		object = &customWorkload{}
	default:
		builtIn, _, err := scheme.Codecs.UniversalDeserializer().Decode(value, nil, nil)
		object, _ = builtIn.(metav1.Object)
		return object, err
	}
	return object, json.Unmarshal(value, object)
}

// summarize decodes an object as etcd stores it.
func summarize(resource string, value []byte, before stored) (stored, error) {
	object, err := decode(resource, value)
	if err != nil {
		return stored{}, err
	}
	s := stored{managedFields: object.GetManagedFields(), Object: history.Object{
		Name: object.GetName(), UID: string(object.GetUID()), Generation: object.GetGeneration(),
		Annotations: object.GetAnnotations(), Deleted: object.GetDeletionTimestamp() != nil,
	}}
	if owner := metav1.GetControllerOf(object); owner != nil {
		s.OwnerUID = string(owner.UID)
	}
	// take moves the count out of the object, which leaves it out of the digest.
	take := func(kind history.Kind, replicas *int32, template *corev1.PodTemplateSpec, observed int64, ready int32) {
		s.Kind = kind
		s.Image = template.Spec.Containers[0].Image
		s.ObservedGeneration = observed
		s.ReadyReplicas = ready
		s.Replicas, *replicas = *replicas, 0
	}
	switch o := object.(type) {
	case *v1alpha1.ServiceScale:
		s.Kind = history.ServiceScale
		s.Spec = o.Spec
		s.Status = o.Status
		return s, nil
	case *corev1.PersistentVolumeClaim:
		s.Kind = history.Claim
		return s, nil
	case *corev1.Pod:
		s.Kind = history.Pod
		s.Evicted = o.Status.Phase == corev1.PodFailed
		s.Ready = slices.ContainsFunc(o.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		})
		wasEverReady := before.UID == s.UID && (before.Ready || before.Failed)
		s.Failed = wasEverReady && !s.Ready
		return s, nil
	case *autoscalingv2.HorizontalPodAutoscaler:
		s.Kind = history.HPA
		s.Bounds = history.Bounds{Min: *o.Spec.MinReplicas, Max: o.Spec.MaxReplicas}
		o.Spec.MinReplicas, o.Spec.MaxReplicas = nil, 0
	case *appsv1.Deployment:
		take(history.Deployment, o.Spec.Replicas, &o.Spec.Template, o.Status.ObservedGeneration, o.Status.ReadyReplicas)
		s.Recreate = o.Spec.Strategy.RollingUpdate == nil
		if !s.Recreate {
			s.MaxSurge = o.Spec.Strategy.RollingUpdate.MaxSurge.IntVal
		}
	case *appsv1.StatefulSet:
		take(history.StatefulSet, o.Spec.Replicas, &o.Spec.Template, o.Status.ObservedGeneration, o.Status.ReadyReplicas)
		s.StatusReplicas = o.Status.Replicas
		s.DeletesClaims = len(o.Spec.VolumeClaimTemplates) > 0
	case *appsv1.ReplicaSet:
		take(history.ReplicaSet, o.Spec.Replicas, &o.Spec.Template, o.Status.ObservedGeneration, o.Status.ReadyReplicas)
		s.StatusReplicas = o.Status.Replicas
	case *customWorkload:
		take(history.Kind(o.Kind), o.Spec.Replicas, &o.Spec.Template, int64(o.Status.ObservedGeneration.IntValue()), o.Status.ReadyReplicas)
		s.StatusReplicas = o.Status.Replicas
		s.Paused = len(o.Status.PauseConditions) > 0
	}
	object.SetAnnotations(nil)
	object.SetManagedFields(nil)
	object.SetGeneration(0)
	rest, err := json.Marshal(object)
	s.Rest = fmt.Sprintf("%x", sha256.Sum256(rest))
	s.HasProductEntry = slices.ContainsFunc(s.managedFields, isProducts)
	s.ByProduct = isByProduct(before, s)
	if !s.ByProduct && before.UID == s.UID && before.Replicas != s.Replicas && s.Kind != history.ReplicaSet {
		s.Writer = writerOfCount(before, s)
	}
	return s, err
}

// otherManagers are those of everyone but the product.
var otherManagers = []string{"test", helmManager, breakGlassManager, controllerManager, "kruise-manager", "rollouts-controller"}

const controllerManager = "kube-controller-manager"

func isProducts(entry metav1.ManagedFieldsEntry) bool {
	return !slices.Contains(otherManagers, entry.Manager)
}

func owns(entry metav1.ManagedFieldsEntry, field string) bool {
	return bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+field+`"`))
}

func isDeploy(before, after stored) bool {
	return before.Annotations[history.OwnerAnnotation] != after.Annotations[history.OwnerAnnotation]
}

// writerOfCount is for a change of the count that is not the product's. A deploy says in its annotation which kind it is.
func writerOfCount(before, after stored) history.Writer {
	if isDeploy(before, after) {
		writer, _, _ := strings.Cut(after.Annotations[history.OwnerAnnotation], "/")
		return history.Writer(writer)
	}
	for _, entry := range after.managedFields {
		switch {
		case entry.Subresource == "status" || !owns(entry, "replicas"):
		case entry.Manager == controllerManager:
			return history.Autoscaler
		case entry.Manager == breakGlassManager:
			return history.BreakGlass
		}
	}
	return history.Person
}

// removesMarks reports the write that lets go, which leaves no entry to name its writer. Anyone
// else takes a mark away only with a deploy, or by taking the count from the product's entry.
func removesMarks(before, after stored) bool {
	keepsRest := before.UID == after.UID && before.Replicas == after.Replicas && !isDeploy(before, after)
	return keepsRest && after.Kind != history.ReplicaSet && len(before.Marks()) > 0 && len(after.Marks()) == 0
}

// isByProduct goes by managedFields, which name the writer even if the reply was
// lost. Their times are whole seconds, so it also looks at who owns what changed.
func isByProduct(before, after stored) bool {
	if removesMarks(before, after) {
		return true
	}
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
		if !isProducts(entry) {
			continue
		}
		isOld := slices.ContainsFunc(before.managedFields, func(old metav1.ManagedFieldsEntry) bool {
			return old.Manager == entry.Manager && old.Time.Equal(entry.Time)
		})
		ownsChange := slices.ContainsFunc(changed, func(field string) bool { return owns(entry, field) })
		if !isOld || ownsChange {
			return true
		}
	}
	return false
}

package rig

import (
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

// The images that workloads run. Every builder starts with Image, in a
// container named "app", and labels the workload and its pods app=NAME.
const (
	Image     = "app:v1"
	NextImage = "app:v2"
	BadImage  = "app:bad"
)

func appLabels(name string) map[string]string { return map[string]string{"app": name} }

func objectMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: appLabels(name)}
}

func selector(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: appLabels(name)}
}

func podTemplate(name string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: appLabels(name)},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: Image}}},
	}
}

// Deployment builds a Deployment with the strategy RollingUpdate(1, 0).
func Deployment(name string, replicas int32) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: objectMeta(name), Spec: appsv1.DeploymentSpec{
		Replicas: &replicas, Selector: selector(name), Template: podTemplate(name), Strategy: RollingUpdate(1, 0),
	}}
}

// RollingUpdate builds a Deployment's strategy.
func RollingUpdate(maxSurge, maxUnavailable int32) appsv1.DeploymentStrategy {
	return appsv1.DeploymentStrategy{
		Type: appsv1.RollingUpdateDeploymentStrategyType,
		RollingUpdate: &appsv1.RollingUpdateDeployment{
			MaxSurge: new(intstr.FromInt32(maxSurge)), MaxUnavailable: new(intstr.FromInt32(maxUnavailable)),
		},
	}
}

// StatefulSet builds a StatefulSet with no claims.
func StatefulSet(name string, replicas int32) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{ObjectMeta: objectMeta(name), Spec: appsv1.StatefulSetSpec{
		Replicas: &replicas, Selector: selector(name), Template: podTemplate(name), ServiceName: name,
	}}
}

// WithClaims gives a StatefulSet a claim for each pod, which a scale-down deletes.
func WithClaims(set *appsv1.StatefulSet) *appsv1.StatefulSet {
	set.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
		WhenScaled: appsv1.DeletePersistentVolumeClaimRetentionPolicyType,
	}
	storage := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{
		ObjectMeta: metav1.ObjectMeta{Name: "data"},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: storage},
		},
	}}
	return set
}

// ReplicaSet builds a ReplicaSet with no owner.
func ReplicaSet(name string, replicas int32) *appsv1.ReplicaSet {
	return &appsv1.ReplicaSet{ObjectMeta: objectMeta(name), Spec: appsv1.ReplicaSetSpec{
		Replicas: &replicas, Selector: selector(name), Template: podTemplate(name),
	}}
}

// ReplicationController builds a ReplicationController.
func ReplicationController(name string, replicas int32) *corev1.ReplicationController {
	return &corev1.ReplicationController{ObjectMeta: objectMeta(name), Spec: corev1.ReplicationControllerSpec{
		Replicas: &replicas, Selector: appLabels(name), Template: new(podTemplate(name)),
	}}
}

// HPA builds an autoscaler for the Deployment of the same name. There are no
// metrics, so the real controller moves the count only to keep it in bounds.
func HPA(name string, minReplicas, maxReplicas int32) *autoscalingv2.HorizontalPodAutoscaler {
	return &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: objectMeta(name), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: name},
		MinReplicas:    &minReplicas,
		MaxReplicas:    maxReplicas,
	}}
}

// LoadedHPA builds an autoscaler for deployment/web with a metric that asks for this many pods.
func LoadedHPA(name string, minReplicas, maxReplicas int32, pods int64) *autoscalingv2.HorizontalPodAutoscaler {
	perPod := resource.NewQuantity(standin.MetricValue/pods, resource.DecimalSI)
	hpa := HPA("web", minReplicas, maxReplicas)
	hpa.Name = name
	hpa.Spec.Metrics = []autoscalingv2.MetricSpec{{
		Type: autoscalingv2.ExternalMetricSourceType,
		External: &autoscalingv2.ExternalMetricSource{
			Metric: autoscalingv2.MetricIdentifier{Name: standin.MetricName},
			Target: autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: perPod},
		},
	}}
	return hpa
}

// CloneSet builds a CloneSet in version v1alpha1 or v1beta1.
func CloneSet(version, name string, replicas int32) *unstructured.Unstructured {
	return customObject(standin.CloneSets(version).GroupVersion().String(), "CloneSet", name, customSpec(name, replicas))
}

// Rollout builds an Argo Rollout with a template of its own.
func Rollout(name string, replicas int32) *unstructured.Unstructured {
	return customObject(standin.Rollouts().GroupVersion().String(), "Rollout", name, customSpec(name, replicas))
}

// RolloutOf builds an Argo Rollout that takes its template from a Deployment.
func RolloutOf(deployment, name string, replicas int32) *unstructured.Unstructured {
	return customObject(standin.Rollouts().GroupVersion().String(), "Rollout", name, map[string]any{
		"replicas":    int64(replicas),
		"workloadRef": map[string]any{"apiVersion": "apps/v1", "kind": "Deployment", "name": deployment},
	})
}

// Widget builds an object of a kind that has only a scale subresource.
func Widget(name string, size int32) *unstructured.Unstructured {
	return customObject(standin.Widgets().GroupVersion().String(), "Widget", name, map[string]any{"size": int64(size)})
}

func customObject(apiVersion, kind, name string, spec map[string]any) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind, "spec": spec}}
	obj.SetName(name)
	obj.SetLabels(appLabels(name))
	return obj
}

func customSpec(name string, replicas int32) map[string]any {
	return map[string]any{
		"replicas": int64(replicas),
		"selector": map[string]any{"matchLabels": map[string]any{"app": name}},
		"template": map[string]any{
			"metadata": map[string]any{"labels": map[string]any{"app": name}},
			"spec":     map[string]any{"containers": []any{map[string]any{"name": "app", "image": Image}}},
		},
	}
}

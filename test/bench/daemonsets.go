package main

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// daemonSetNames are the DaemonSets of a fitFleet, which run on every node.
var daemonSetNames = []string{"node-proxy", "log-shipper"}

func daemonSet(name string) *appsv1.DaemonSet {
	agent := container("agent", "images.example.com/"+name+":2.0.0", "100m", "128Mi")
	nodeName := &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "spec.nodeName"}}
	agent.Env = []corev1.EnvVar{{Name: "NODE", ValueFrom: nodeName}}
	agent.ReadinessProbe = httpProbe("/readyz")
	agent.VolumeMounts = []corev1.VolumeMount{{Name: "logs", MountPath: "/var/log"}}
	logs := corev1.Volume{Name: "logs", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/var/log"}}}
	labels := map[string]string{"app": name}
	return &appsv1.DaemonSet{
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: metav1.NamespaceSystem, Labels: labels},
		Spec: appsv1.DaemonSetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec: corev1.PodSpec{
					Containers:        []corev1.Container{agent},
					Volumes:           []corev1.Volume{logs},
					Tolerations:       []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
					PriorityClassName: "system-node-critical",
				},
			},
		},
	}
}

// seedDaemonSet creates a DaemonSet that is ready on all of the nodes, and its pod on the first.
func seedDaemonSet(ctx context.Context, client kubernetes.Interface, name string, nodes []node) (*corev1.Pod, error) {
	daemonSets := client.AppsV1().DaemonSets(metav1.NamespaceSystem)
	owner, err := daemonSets.Create(ctx, daemonSet(name), metav1.CreateOptions{FieldManager: "deployer"})
	if err != nil {
		return nil, err
	}
	all := int32(len(nodes))
	owner.Status = appsv1.DaemonSetStatus{
		ObservedGeneration: owner.Generation, DesiredNumberScheduled: all, CurrentNumberScheduled: all,
		UpdatedNumberScheduled: all, NumberReady: all, NumberAvailable: all,
	}
	if _, err := daemonSets.UpdateStatus(ctx, owner, metav1.UpdateOptions{FieldManager: controllerManager}); err != nil {
		return nil, err
	}
	pod := &corev1.Pod{ObjectMeta: owner.Spec.Template.ObjectMeta, Spec: owner.Spec.Template.Spec}
	pod.Namespace = owner.Namespace
	pod.Labels[appsv1.DefaultDaemonSetUniqueLabelKey] = service{name: name}.templateHash(1)
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind("DaemonSet"))}
	pod.Spec.Affinity = onlyOn(nodes[0])
	return createOriginal(ctx, client, pod, nodes[0])
}

// onlyOn returns the affinity by which a DaemonSet ties a pod to its node.
func onlyOn(n node) *corev1.Affinity {
	isNamed := corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{n.name}}
	selector := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{isNamed}}}}
	return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: selector}}
}

package drift

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// waitingChange describes how the Deployment's template differs from the template that
// most old pods run. It quotes no value except images, since the rest may be secret.
func (f Family) waitingChange() string {
	const unspecified = "a new pod template"
	old := f.largestOld()
	if old == nil {
		return unspecified
	}
	wanted := f.Deployment.LiveTemplate()
	from := old.Template.Decode()
	to := wanted.Decode()
	if from == nil || to == nil {
		return unspecified
	}
	changes := templateChanges(from, to)
	if unknown := old.Template.UnknownChanges(wanted); len(unknown) > 0 {
		changes = append(changes, "a change to "+text.Few(unknown)+" (unknown to this plugin)")
	}
	if len(changes) == 0 {
		return unspecified
	}
	return text.Few(changes)
}

// largestOld returns the largest active ReplicaSet other than the new one, or nil.
func (f Family) largestOld() *workload.Workload {
	newSet := f.New()
	var largest *workload.Workload
	for _, rs := range f.Active {
		if rs == newSet {
			continue
		}
		if largest == nil || rs.Replicas > largest.Replicas {
			largest = rs
		}
	}
	return largest
}

// templateChanges names the differences between two pod templates, those of containers first.
func templateChanges(from, to *corev1.PodTemplateSpec) []string {
	return slices.Concat(
		containerListChanges(from.Spec.Containers, to.Spec.Containers),
		containerListChanges(from.Spec.InitContainers, to.Spec.InitContainers),
		podChanges(from, to),
	)
}

// containerListChanges names the containers that were added or removed, and what changed in the others.
func containerListChanges(from, to []corev1.Container) []string {
	unmatched := map[string]corev1.Container{}
	for _, container := range from {
		unmatched[container.Name] = container
	}
	var changes []string
	for _, after := range to {
		before, existed := unmatched[after.Name]
		if !existed {
			changes = append(changes, "a new container "+after.Name)
			continue
		}
		delete(unmatched, after.Name)
		changes = append(changes, containerChanges(before, after)...)
	}
	for _, name := range slices.Sorted(maps.Keys(unmatched)) {
		changes = append(changes, "the removal of container "+name)
	}
	return changes
}

// containerChanges names what changed in one container.
func containerChanges(before, after corev1.Container) []string {
	var changes []string
	if before.Image != after.Image {
		changes = append(changes, imageChange(before.Image, after.Image))
	}
	if differ(before.Env, after.Env) || differ(before.EnvFrom, after.EnvFrom) {
		changes = append(changes, "the environment of "+after.Name)
	}
	if differ(before.Resources, after.Resources) {
		changes = append(changes, "the resources of "+after.Name)
	}
	if differ(otherSettings(before), otherSettings(after)) {
		changes = append(changes, "settings of "+after.Name)
	}
	return changes
}

func imageChange(from, to string) string { return fmt.Sprintf("image %s -> %s", from, to) }

// otherSettings returns a container without its image, environment and resources, whose changes are named separately.
func otherSettings(container corev1.Container) corev1.Container {
	container.Image = ""
	container.Env = nil
	container.EnvFrom = nil
	container.Resources = corev1.ResourceRequirements{}
	return container
}

// restartedAt is the annotation that "kubectl rollout restart" sets.
const restartedAt = "kubectl.kubernetes.io/restartedAt"

// podChanges names what changed in a pod template outside its containers.
func podChanges(from, to *corev1.PodTemplateSpec) []string {
	var changes []string
	if from.Annotations[restartedAt] != to.Annotations[restartedAt] {
		changes = append(changes, "a restart")
	}
	if differ(withoutRestart(from.ObjectMeta), withoutRestart(to.ObjectMeta)) {
		changes = append(changes, "pod labels or annotations")
	}
	if differ(withoutContainers(from.Spec), withoutContainers(to.Spec)) {
		changes = append(changes, "pod settings")
	}
	return changes
}

func withoutRestart(meta metav1.ObjectMeta) metav1.ObjectMeta {
	meta.Annotations = maps.Clone(meta.Annotations)
	delete(meta.Annotations, restartedAt)
	return meta
}

func withoutContainers(spec corev1.PodSpec) corev1.PodSpec {
	spec.Containers = nil
	spec.InitContainers = nil
	return spec
}

// differ compares by meaning, so that 1Gi equals 1073741824 and an empty map equals none.
func differ[T any](a, b T) bool {
	return !equality.Semantic.DeepEqual(a, b)
}

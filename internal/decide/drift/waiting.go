package drift

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// waitingChange describes how the Deployment's template differs from the one
// that most old pods run. It gives no value but images, since the rest may be secret.
func (f Family) waitingChange() string {
	const unspecified = "a new pod template"
	current := f.New()
	var serving *workload.Workload
	for _, rs := range f.Active {
		if rs != current && (serving == nil || rs.Replicas > serving.Replicas) {
			serving = rs
		}
	}
	if serving == nil {
		return unspecified
	}
	from, to := serving.Template.Decode(), f.Deployment.StoredTemplate().Decode()
	if from == nil || to == nil {
		return unspecified
	}
	changes := slices.Concat(
		containerChanges(from.Spec.Containers, to.Spec.Containers),
		containerChanges(from.Spec.InitContainers, to.Spec.InitContainers),
		podChanges(from, to))
	if unknown := serving.Template.UnknownChanges(f.Deployment.StoredTemplate()); len(unknown) > 0 {
		changes = append(changes, "a change to "+text.Few(unknown)+" (unknown to this plugin)")
	}
	if len(changes) == 0 {
		return unspecified
	}
	return text.Few(changes)
}

func containerChanges(from, to []corev1.Container) []string {
	var changes []string
	old := map[string]corev1.Container{}
	for i := range from {
		old[from[i].Name] = from[i]
	}
	for i := range to {
		after := &to[i]
		before, existed := old[after.Name]
		delete(old, after.Name)
		if !existed {
			changes = append(changes, "a new container "+after.Name)
			continue
		}
		if before.Image != after.Image {
			changes = append(changes, fmt.Sprintf("image %s -> %s", before.Image, after.Image))
		}
		if differ(before.Env, after.Env) || differ(before.EnvFrom, after.EnvFrom) {
			changes = append(changes, "the environment of "+after.Name)
		}
		if differ(before.Resources, after.Resources) {
			changes = append(changes, "the resources of "+after.Name)
		}
		before.Image, before.Env, before.EnvFrom, before.Resources = after.Image, after.Env, after.EnvFrom, after.Resources
		if differ(&before, after) {
			changes = append(changes, "settings of "+after.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(old)) {
		changes = append(changes, "the removal of container "+name)
	}
	return changes
}

// podChanges takes both templates apart as it compares them.
func podChanges(from, to *corev1.PodTemplateSpec) []string {
	const restartedAt = "kubectl.kubernetes.io/restartedAt"
	var changes []string
	if from.Annotations[restartedAt] != to.Annotations[restartedAt] {
		changes = append(changes, "a restart")
	}
	for _, template := range []*corev1.PodTemplateSpec{from, to} {
		delete(template.Annotations, restartedAt)
		template.Spec.Containers, template.Spec.InitContainers = nil, nil
	}
	if differ(from.ObjectMeta, to.ObjectMeta) {
		changes = append(changes, "pod labels or annotations")
	}
	if differ(from.Spec, to.Spec) {
		changes = append(changes, "pod settings")
	}
	return changes
}

func differ[T any](a, b T) bool {
	return !equality.Semantic.DeepEqual(a, b)
}

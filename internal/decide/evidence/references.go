package evidence

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// missingNameIn returns the Secret or ConfigMap that an object may make, and that an unready pod does not find, or "".
func (s *surroundings) missingNameIn(g *workload.Generic) string {
	for _, name := range g.Makes {
		complaint := strconv.Quote(name) + " not found"
		isInStatus := func(c workload.Container) bool { return strings.Contains(c.Message, complaint) }
		isInEvent := func(event *workload.Event) bool { return strings.Contains(event.Message, complaint) }
		for _, pod := range s.unreadyPods() {
			if slices.ContainsFunc(pod.Unready.Containers, isInStatus) || slices.ContainsFunc(s.inv.Events(&pod.Meta), isInEvent) {
				return name
			}
		}
	}
	return ""
}

// namesInTemplate returns the names by which the workload's pods may refer to other objects: the values of their labels
// and annotations, and the names of their Secrets and ConfigMaps, which an operator makes from an object of the same name.
func (s *surroundings) namesInTemplate() sets.Set[string] {
	names := sets.New[string]()
	for _, pod := range s.unreadyPods() {
		names.Insert(slices.Collect(maps.Values(pod.Labels))...)
	}
	template := s.w.Template.Decode()
	if template == nil {
		return names
	}
	names.Insert(slices.Collect(maps.Values(template.Labels))...)
	names.Insert(slices.Collect(maps.Values(template.Annotations))...)
	for _, volume := range template.Spec.Volumes {
		switch {
		case volume.Secret != nil:
			names.Insert(volume.Secret.SecretName)
		case volume.ConfigMap != nil:
			names.Insert(volume.ConfigMap.Name)
		}
	}
	for _, container := range slices.Concat(template.Spec.InitContainers, template.Spec.Containers) {
		names.Insert(secretsOf(&container)...)
	}
	return names
}

func secretsOf(container *corev1.Container) (names []string) {
	for _, source := range container.EnvFrom {
		if source.SecretRef != nil {
			names = append(names, source.SecretRef.Name)
		}
	}
	for _, variable := range container.Env {
		if variable.ValueFrom != nil && variable.ValueFrom.SecretKeyRef != nil {
			names = append(names, variable.ValueFrom.SecretKeyRef.Name)
		}
	}
	return names
}

package evidence

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/unready"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// admissionChanges says how the first unready pod differs from the template that it was made from.
// Nobody who reads the manifest can see that.
func (s *surroundings) admissionChanges() []Item {
	for _, pod := range s.unreadyPods() {
		template := s.templateOf(pod)
		if template == nil || !pod.IsActive() {
			continue
		}
		changes := slices.Concat(addedContainers(pod, &template.Spec), changedPlacement(pod, &template.Spec))
		if len(changes) > 0 {
			return []Item{{About: pod.Ref, Message: "admission has changed " + pod.Name + ": it " + text.List(changes), IsRelevant: true}}
		}
	}
	return nil
}

// templateOf returns the template that a pod was made from, or nil if that is not known.
func (s *surroundings) templateOf(pod *workload.Pod) *corev1.PodTemplateSpec {
	if pod.Controller == nil {
		return nil
	}
	controller := s.inv.Workload(pod.Controller.Ref)
	// Only a ReplicaSet has one template for all its life.
	if controller == nil || controller.Updating {
		return nil
	}
	return controller.Template.Decode()
}

// addedContainers names the pod's unready containers that the template lacks, if one of them is what the pod waits for.
func addedContainers(pod *workload.Pod, spec *corev1.PodSpec) (changes []string) {
	stated := slices.Concat(spec.InitContainers, spec.Containers)
	for _, container := range pod.Unready.Containers {
		isStated := slices.ContainsFunc(stated, func(c corev1.Container) bool { return c.Name == container.Name })
		if !isStated && len(stated) > 0 && container.Waiting != "PodInitializing" && container.Waiting != "ContainerCreating" {
			changes = append(changes, "has the container "+container.Name+", which the template lacks")
		}
	}
	return changes
}

// changedPlacement says what an unschedulable pod demands of a node beyond its template.
func changedPlacement(pod *workload.Pod, spec *corev1.PodSpec) (changes []string) {
	actual := pod.Unready.Placement
	if actual == nil {
		return nil
	}
	stated := workload.PlacementOf(spec)
	for _, name := range slices.Sorted(maps.Keys(actual.Requests)) {
		request, inTemplate := actual.Requests[name], stated.Requests[name]
		// A container that states only a limit requests as much.
		statesLimit := slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool {
			return c.Resources.Requests.Name(name, "").IsZero() && !c.Resources.Limits.Name(name, "").IsZero()
		})
		if request.Cmp(inTemplate) > 0 && !statesLimit {
			changes = append(changes, fmt.Sprintf("requests %s (the template has %s)", formatAmount(name, request), &inTemplate))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(actual.NodeSelector)) {
		if _, isStated := stated.NodeSelector[key]; !isStated {
			changes = append(changes, "has the node selector "+key+", which the template lacks")
		}
	}
	return changes
}

// missingInjection says if the template asks a webhook to add a container, and the first unready pod has none more.
func (s *surroundings) missingInjection() []Item {
	for _, pod := range s.unreadyPods() {
		template := s.templateOf(pod)
		if template == nil || pod.Deleting || !slices.Equal(pod.Unready.Images, workload.ImagesOf(&template.Spec)) {
			continue
		}
		marks := marksOf(&workload.Meta{Labels: template.Labels}, template.Annotations)
		if i := slices.IndexFunc(marks, mark.asksForInjection); i >= 0 {
			message := fmt.Sprintf("the template asks for injection with %s, but %s has the template's images unchanged. "+
				"A webhook acts only as a pod is created, so if it was missing then, delete the pod", marks[i], pod.Name)
			return []Item{{About: pod.Ref, Message: message, IsRelevant: s.hasProblem}}
		}
	}
	return nil
}

func (m mark) asksForInjection() bool {
	return strings.HasSuffix(m.key, "inject") && (m.value == "true" || m.value == "enabled")
}

// refusedContainer captures the name of a container in the API server's refusal of a pod.
var refusedContainer = regexp.MustCompile(`[cC]ontainers? ["<]([a-z0-9-]+)[">]|must specify \S+ for: ([a-z0-9-]+)`)

// injectedInRefusal says if pods are refused for a container that the template lacks.
func (s *surroundings) injectedInRefusal() []Item {
	template := s.w.Template.Decode()
	if template == nil {
		return nil
	}
	stated := slices.Concat(template.Spec.InitContainers, template.Spec.Containers)
	for _, match := range refusedContainer.FindAllStringSubmatch(string(unready.RefusalOf(s.inv, s.w)), -1) {
		name := match[1] + match[2]
		if !slices.ContainsFunc(stated, func(c corev1.Container) bool { return c.Name == name }) {
			message := "the template has no container " + name + ", so a webhook adds the container for which pods are refused"
			return []Item{{About: s.w.Ref, Message: message, IsRelevant: true}}
		}
	}
	return nil
}

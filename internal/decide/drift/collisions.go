package drift

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Collisions is ok while a Deployment keeps making ReplicaSets that it does not
// recognise. It describes how they differ from its template, if that can be seen.
func (f Family) Collisions(asOf time.Time) (difference string, ok bool) {
	const several, within = 3, 10 * time.Minute
	d := f.Deployment
	// The count alone says nothing of the present, since it is never reset.
	if d.Collisions < several-1 || d.Paused || len(f.All) < several || f.New() != nil {
		return "", false
	}
	newest := f.All[len(f.All)-several:]
	areTwins := !slices.ContainsFunc(newest, func(rs *workload.Workload) bool { return !rs.Template.Equal(&newest[0].Template) })
	if !areTwins && asOf.Sub(newest[0].Created) > within {
		return "", false
	}
	if len(f.Active) > 0 {
		wanted, made := d.StoredTemplate().Decode(), f.Active[len(f.Active)-1].Template.Decode()
		if wanted != nil && made != nil {
			changes := slices.Concat(newVariables(wanted, made), containerChanges(wanted.Spec.Containers, made.Spec.Containers),
				containerChanges(wanted.Spec.InitContainers, made.Spec.InitContainers), podChanges(wanted, made))
			difference = text.Few(changes)
		}
	}
	return difference, true
}

// newVariables names what injectors most often add, and takes it out of made.
func newVariables(wanted, made *corev1.PodTemplateSpec) (changes []string) {
	for i := range min(len(wanted.Spec.Containers), len(made.Spec.Containers)) {
		container := &made.Spec.Containers[i]
		container.Env = slices.DeleteFunc(container.Env, func(added corev1.EnvVar) bool {
			isNew := !slices.ContainsFunc(wanted.Spec.Containers[i].Env, func(own corev1.EnvVar) bool { return own.Name == added.Name })
			if change := "the variable " + added.Name; isNew && !slices.Contains(changes, change) {
				changes = append(changes, change)
			}
			return isNew
		})
	}
	return changes
}

package drift

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

const (
	// collidingReplicaSets is how many ReplicaSets in a row show a loop of collisions.
	collidingReplicaSets = 3
	// collisionWindow is how recent they must be, if their templates differ.
	collisionWindow = 10 * time.Minute
)

// Collisions reports whether a Deployment keeps making ReplicaSets that it does not recognise, as when
// a webhook changes them. difference describes how they differ from its template, if that can be seen.
func (f Family) Collisions(asOf time.Time) (difference string, isColliding bool) {
	if !f.isColliding(asOf) {
		return "", false
	}
	return f.injectedChanges(), true
}

// isColliding reports whether no ReplicaSet has the Deployment's template, and the newest few are alike or recent.
// The collision count alone says nothing of the present, since it is never reset.
func (f Family) isColliding(asOf time.Time) bool {
	// The first of the ReplicaSets is made without a collision.
	hasCollided := f.Deployment.Collisions >= collidingReplicaSets-1 && len(f.All) >= collidingReplicaSets
	if !hasCollided || f.Deployment.Paused || f.New() != nil {
		return false
	}
	newest := f.All[len(f.All)-collidingReplicaSets:]
	areRecent := asOf.Sub(newest[0].Created) <= collisionWindow
	return areRecent || haveOneTemplate(newest)
}

func haveOneTemplate(replicaSets []*workload.Workload) bool {
	for _, rs := range replicaSets {
		if !rs.Template.Equal(&replicaSets[0].Template) {
			return false
		}
	}
	return true
}

// injectedChanges describes how the newest active ReplicaSet differs from the Deployment's
// template, or is empty if that is unknown. It names variables, which injectors most often add.
func (f Family) injectedChanges() string {
	if len(f.Active) == 0 {
		return ""
	}
	wanted := f.Deployment.LiveTemplate().Decode()
	made := f.Active[len(f.Active)-1].Template.Decode()
	if wanted == nil || made == nil {
		return ""
	}
	var changes []string
	for _, name := range removeAddedVariables(made, wanted) {
		changes = append(changes, "the variable "+name)
	}
	return text.Few(append(changes, templateChanges(wanted, made)...))
}

// removeAddedVariables removes from made the environment variables that wanted lacks, and returns each name once.
func removeAddedVariables(made, wanted *corev1.PodTemplateSpec) (names []string) {
	for i := range min(len(made.Spec.Containers), len(wanted.Spec.Containers)) {
		container := &made.Spec.Containers[i]
		var remaining []corev1.EnvVar
		for _, variable := range container.Env {
			switch {
			case hasVariable(&wanted.Spec.Containers[i], variable.Name):
				remaining = append(remaining, variable)
			case !slices.Contains(names, variable.Name):
				names = append(names, variable.Name)
			}
		}
		container.Env = remaining
	}
	return names
}

func hasVariable(container *corev1.Container, name string) bool {
	return slices.ContainsFunc(container.Env, func(variable corev1.EnvVar) bool { return variable.Name == name })
}

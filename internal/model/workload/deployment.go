package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Deployment is Kubernetes' own.
var Deployment = &Kind{
	Group: "apps", Versions: []string{"v1"}, Name: "Deployment", Resource: "deployments",
	ShortNames: []string{"deploy"}, BuiltIn: true, HasReplicaSets: true, MayDrift: true, RanksPods: true, decode: decodeDeployment,
}

// deploymentSpec, like each built-in kind's, shadows the template so that it stays encoded.
type deploymentSpec struct {
	appsv1.DeploymentSpec
	Template Template `json:"template"`
}

func (s *deploymentSpec) Unmarshal(data []byte) error {
	return s.Template.cutFrom(data, s.DeploymentSpec.Unmarshal)
}

func decodeDeployment(in Encoded) (Object, error) {
	e, err := unpack[deploymentSpec, appsv1.DeploymentStatus](in)
	if err != nil {
		return nil, err
	}
	spec, status := &e.Spec, &e.Status
	w := newWorkload(in, &e.Metadata, commonSpec{spec.Replicas, spec.Selector, spec.Template}, status.ObservedGeneration)
	w.Current, w.Ready, w.Available = status.Replicas, status.ReadyReplicas, status.AvailableReplicas
	w.Paused, w.Updating = spec.Paused, status.UpdatedReplicas < status.Replicas
	w.ProgressDeadline, w.Collisions = progressDeadline(spec.ProgressDeadlineSeconds), ptr.Deref(status.CollisionCount, 0)
	for _, c := range status.Conditions {
		w.noteTime(c.LastUpdateTime.Time)
		w.noteCondition(condition{string(c.Type), c.Status, c.Reason, c.Message, lenientTime(c.LastTransitionTime)})
	}
	// The API server's defaults, for manifests that never went through it.
	quarter := intstr.FromString("25%")
	rolling := ptr.Deref(spec.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
	w.Strategy = &Strategy{
		Recreate:       spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType,
		MaxSurge:       ptr.Deref(rolling.MaxSurge, quarter),
		MaxUnavailable: ptr.Deref(rolling.MaxUnavailable, quarter),
	}
	return w, nil
}

package workload

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Deployment describes Kubernetes' kind of that name.
var Deployment = &Kind{
	Group: "apps", Versions: []string{"v1"}, Name: "Deployment", Resource: "deployments",
	ShortNames: []string{"deploy"}, BuiltIn: true, HasReplicaSets: true, MayDrift: true, RanksPods: true, decode: decodeDeployment,
}

// deploymentSpec is a Deployment's spec with the pod template left encoded: its Template
// field hides the embedded one. The other built-in kinds do the same.
type deploymentSpec struct {
	appsv1.DeploymentSpec
	Template Template `json:"template"`
}

func (s *deploymentSpec) Unmarshal(data []byte) error {
	return s.Template.unmarshalFromSpec(data, s.DeploymentSpec.Unmarshal)
}

func decodeDeployment(in Encoded) (Object, error) {
	object, err := unpack[deploymentSpec, appsv1.DeploymentStatus](in)
	if err != nil {
		return nil, err
	}
	spec, status := &object.Spec, &object.Status
	common := commonSpec{Replicas: spec.Replicas, Selector: spec.Selector, Template: spec.Template}
	w := newWorkload(in, &object.Metadata, common, status.ObservedGeneration)
	w.Current = status.Replicas
	w.Ready = status.ReadyReplicas
	w.Available = status.AvailableReplicas
	w.Paused = spec.Paused
	w.Updating = status.UpdatedReplicas < status.Replicas
	w.ProgressDeadline = progressDeadline(spec.ProgressDeadlineSeconds)
	w.MinReady = time.Duration(spec.MinReadySeconds) * time.Second
	w.Collisions = ptr.Deref(status.CollisionCount, 0)
	w.Strategy = newStrategy(&spec.Strategy)
	for _, c := range status.Conditions {
		w.noteTime(c.LastUpdateTime.Time)
		w.noteCondition(newCondition(c.Type, c.Status, c.LastTransitionTime, c.Reason, c.Message))
	}
	return w, nil
}

// newStrategy summarizes a Deployment's strategy. It fills in the API server's
// defaults, for a manifest that never went through the server.
func newStrategy(strategy *appsv1.DeploymentStrategy) *Strategy {
	byDefault := intstr.FromString("25%")
	rolling := ptr.Deref(strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
	return &Strategy{
		Recreate:       strategy.Type == appsv1.RecreateDeploymentStrategyType,
		MaxSurge:       ptr.Deref(rolling.MaxSurge, byDefault),
		MaxUnavailable: ptr.Deref(rolling.MaxUnavailable, byDefault),
	}
}

package workload

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ReplicationController describes Kubernetes' kind of that name.
var ReplicationController = &Kind{
	Versions: []string{"v1"}, Name: "ReplicationController", Resource: "replicationcontrollers",
	ShortNames: []string{"rc"}, BuiltIn: true, RanksPods: true, decode: decodeReplicationController,
}

type replicationControllerSpec struct {
	corev1.ReplicationControllerSpec
	Template Template `json:"template"`
}

func (s *replicationControllerSpec) Unmarshal(data []byte) error {
	return s.Template.unmarshalFromSpec(data, s.ReplicationControllerSpec.Unmarshal)
}

func decodeReplicationController(in Encoded) (Object, error) {
	object, err := unpack[replicationControllerSpec, corev1.ReplicationControllerStatus](in)
	if err != nil {
		return nil, err
	}
	spec, status := &object.Spec, &object.Status
	selector := &metav1.LabelSelector{MatchLabels: spec.Selector}
	common := commonSpec{Replicas: spec.Replicas, Selector: selector, Template: spec.Template}
	w := newWorkload(in, &object.Metadata, common, status.ObservedGeneration)
	w.Current = status.Replicas
	w.Ready = status.ReadyReplicas
	w.Available = status.AvailableReplicas
	for _, c := range status.Conditions {
		w.noteCondition(newCondition(c.Type, c.Status, c.LastTransitionTime, c.Reason, c.Message))
	}
	return w, nil
}

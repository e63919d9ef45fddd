package workload

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ReplicationController is Kubernetes' own.
var ReplicationController = &Kind{
	Versions: []string{"v1"}, Name: "ReplicationController", Resource: "replicationcontrollers",
	ShortNames: []string{"rc"}, BuiltIn: true, RanksPods: true, decode: decodeReplicationController,
}

type replicationControllerSpec struct {
	corev1.ReplicationControllerSpec
	Template Template `json:"template"`
}

func (s *replicationControllerSpec) Unmarshal(data []byte) error {
	return s.Template.cutFrom(data, s.ReplicationControllerSpec.Unmarshal)
}

func decodeReplicationController(in Encoded) (Object, error) {
	e, err := unpack[replicationControllerSpec, corev1.ReplicationControllerStatus](in)
	if err != nil {
		return nil, err
	}
	spec, status := &e.Spec, &e.Status
	selector := &metav1.LabelSelector{MatchLabels: spec.Selector}
	w := newWorkload(in, &e.Metadata, commonSpec{spec.Replicas, selector, spec.Template}, status.ObservedGeneration)
	w.Current, w.Ready, w.Available = status.Replicas, status.ReadyReplicas, status.AvailableReplicas
	for _, c := range status.Conditions {
		w.noteCondition(condition{string(c.Type), c.Status, c.Reason, c.Message, lenientTime(c.LastTransitionTime)})
	}
	return w, nil
}

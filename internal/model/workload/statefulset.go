package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"
)

// StatefulSet is Kubernetes' own.
var StatefulSet = &Kind{
	Group: "apps", Versions: []string{"v1"}, Name: "StatefulSet", Resource: "statefulsets",
	ShortNames: []string{"sts"}, BuiltIn: true,
	FailsInEvents: true, HoldsState: true, HasClaimTemplates: true, decode: decodeStatefulSet,
}

type statefulSetSpec struct {
	appsv1.StatefulSetSpec
	Template Template `json:"template"`
}

func (s *statefulSetSpec) Unmarshal(data []byte) error {
	return s.Template.cutFrom(data, s.StatefulSetSpec.Unmarshal)
}

func decodeStatefulSet(in Encoded) (Object, error) {
	e, err := unpack[statefulSetSpec, appsv1.StatefulSetStatus](in)
	if err != nil {
		return nil, err
	}
	spec, status := &e.Spec, &e.Status
	w := newWorkload(in, &e.Metadata, commonSpec{spec.Replicas, spec.Selector, spec.Template}, status.ObservedGeneration)
	w.Current, w.Ready, w.Available = status.Replicas, status.ReadyReplicas, status.AvailableReplicas
	w.Updating = status.UpdatedReplicas < status.Replicas
	retention := spec.PersistentVolumeClaimRetentionPolicy
	w.Ordinals = &Ordinals{
		Start:     ptr.Deref(spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start,
		Partition: ptr.Deref(ptr.Deref(spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{}).Partition, 0),
		Ordered:   spec.PodManagementPolicy != appsv1.ParallelPodManagement,
		OnDelete:  spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType, UpdateRevision: status.UpdateRevision,
	}
	w.DeletesClaims = len(spec.VolumeClaimTemplates) > 0 && retention != nil &&
		retention.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
	return w, nil
}

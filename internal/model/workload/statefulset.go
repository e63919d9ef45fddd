package workload

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// StatefulSet describes Kubernetes' kind of that name.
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
	return s.Template.unmarshalFromSpec(data, s.StatefulSetSpec.Unmarshal)
}

func decodeStatefulSet(in Encoded) (Object, error) {
	object, err := unpack[statefulSetSpec, appsv1.StatefulSetStatus](in)
	if err != nil {
		return nil, err
	}
	spec, status := &object.Spec, &object.Status
	common := commonSpec{Replicas: spec.Replicas, Selector: spec.Selector, Template: spec.Template}
	w := newWorkload(in, &object.Metadata, common, status.ObservedGeneration)
	w.Current = status.Replicas
	w.Ready = status.ReadyReplicas
	w.Available = status.AvailableReplicas
	w.Updating = status.UpdatedReplicas < status.Replicas
	w.UpdatedReplicas = status.UpdatedReplicas
	w.MinReady = time.Duration(spec.MinReadySeconds) * time.Second
	w.Ordinals = newOrdinals(spec, status)
	w.DeletesClaims = spec.deletesClaimsWhenScaled()
	return w, nil
}

func newOrdinals(spec *statefulSetSpec, status *appsv1.StatefulSetStatus) *Ordinals {
	ordinals := &Ordinals{
		Ordered:         spec.PodManagementPolicy != appsv1.ParallelPodManagement,
		OnDelete:        spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType,
		MaxUnavailable:  1,
		CurrentRevision: status.CurrentRevision,
		UpdateRevision:  status.UpdateRevision,
	}
	for i := range spec.VolumeClaimTemplates {
		ordinals.ClaimTemplates = append(ordinals.ClaimTemplates, spec.VolumeClaimTemplates[i].Name)
	}
	if spec.Ordinals != nil {
		ordinals.Start = spec.Ordinals.Start
	}
	if rolling := spec.UpdateStrategy.RollingUpdate; rolling != nil {
		ordinals.Partition = ptr.Deref(rolling.Partition, 0)
		// The error is for a value that is missing, and then the result is 0.
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, int(ptr.Deref(spec.Replicas, 1)), false)
		ordinals.MaxUnavailable = int32(max(unavailable, 1))
	}
	return ordinals
}

func (s *statefulSetSpec) deletesClaimsWhenScaled() bool {
	retention := s.PersistentVolumeClaimRetentionPolicy
	if retention == nil || len(s.VolumeClaimTemplates) == 0 {
		return false
	}
	return retention.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
}

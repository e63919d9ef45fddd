package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// The annotations that the Deployment controller keeps on its ReplicaSets.
const (
	DesiredAnnotation  = "deployment.kubernetes.io/desired-replicas"
	MaxAnnotation      = "deployment.kubernetes.io/max-replicas"
	revisionAnnotation = "deployment.kubernetes.io/revision"
)

// Each spec below is the API's own, with the template shadowed so that it stays encoded.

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
	for _, c := range status.Conditions {
		w.noteCondition(condition{string(c.Type), c.Status, c.Reason, c.Message})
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

type replicaSetSpec struct {
	appsv1.ReplicaSetSpec
	Template Template `json:"template"`
}

func (s *replicaSetSpec) Unmarshal(data []byte) error {
	return s.Template.cutFrom(data, s.ReplicaSetSpec.Unmarshal)
}

func decodeReplicaSet(in Encoded) (Object, error) {
	e, err := unpack[replicaSetSpec, appsv1.ReplicaSetStatus](in)
	if err != nil {
		return nil, err
	}
	meta, spec, status := &e.Metadata, &e.Spec, &e.Status
	notes := ReplicaSetNotes{
		Revision: meta.Annotations[revisionAnnotation],
		Desired:  meta.Annotations[DesiredAnnotation],
		Max:      meta.Annotations[MaxAnnotation],
	}
	if notes.Revision == "" {
		notes.Revision = meta.Annotations["rollout.argoproj.io/revision"]
	}
	if owner := metav1.GetControllerOfNoCopy(meta); owner != nil && (owner.Kind == Deployment.Name || owner.Kind == Rollout.Name) {
		// These are most of a cluster's objects, and most of them are history.
		meta.Annotations, meta.ManagedFields, spec.Template.Labels = nil, nil, nil
		if ptr.Deref(spec.Replicas, 1) == 0 && status.Replicas == 0 {
			meta.Labels, spec.Selector, spec.Template = nil, nil, spec.Template.digestOnly()
		}
	}
	w := newWorkload(in, meta, commonSpec{spec.Replicas, spec.Selector, spec.Template}, status.ObservedGeneration)
	w.Current, w.Ready, w.Available = status.Replicas, status.ReadyReplicas, status.AvailableReplicas
	w.Notes = notes
	for _, c := range status.Conditions {
		w.noteCondition(condition{string(c.Type), c.Status, c.Reason, c.Message})
	}
	return w, nil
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
	w.Ordinals = &Ordinals{Start: ptr.Deref(spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start}
	w.DeletesClaims = len(spec.VolumeClaimTemplates) > 0 && retention != nil &&
		retention.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
	return w, nil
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
		w.noteCondition(condition{string(c.Type), c.Status, c.Reason, c.Message})
	}
	return w, nil
}

// Annotation returns the value of DesiredAnnotation or MaxAnnotation.
func (n ReplicaSetNotes) Annotation(key string) string {
	if key == MaxAnnotation {
		return n.Max
	}
	return n.Desired
}

package workload

import (
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/protofield"
)

// ReplicaSet is a workload if it stands alone, and else a revision of its owner.
var ReplicaSet = &Kind{
	Group: "apps", Versions: []string{"v1"}, Name: "ReplicaSet", Resource: "replicasets",
	ShortNames: []string{"rs"}, BuiltIn: true, RanksPods: true, decode: decodeReplicaSet,
}

// The annotations that the Deployment controller keeps on its ReplicaSets.
const (
	DesiredAnnotation  = "deployment.kubernetes.io/desired-replicas"
	MaxAnnotation      = "deployment.kubernetes.io/max-replicas"
	revisionAnnotation = "deployment.kubernetes.io/revision"
)

type replicaSetSpec struct {
	appsv1.ReplicaSetSpec
	Template Template `json:"template"`
}

func (s *replicaSetSpec) Unmarshal(data []byte) error {
	return s.Template.cutFrom(data, s.ReplicaSetSpec.Unmarshal)
}

// replicaSetMeta steps over the managedFields of a revision, which are a third of its bytes and are not kept.
type replicaSetMeta metav1.ObjectMeta

func (m *replicaSetMeta) Unmarshal(data []byte) error {
	const managedFieldsField = 17
	meta, end := (*metav1.ObjectMeta)(m), len(data)
	err := protofield.Each(data, func(field protofield.Field) error {
		if field.Number != managedFieldsField {
			end = len(data)
		} else if end == len(data) {
			end = field.Start
		}
		return nil
	})
	if err = errors.Join(err, meta.Unmarshal(data[:end])); err != nil || isRevision(metav1.GetControllerOfNoCopy(meta)) {
		return err
	}
	return meta.Unmarshal(data[end:])
}

func isRevision(owner *metav1.OwnerReference) bool {
	return owner != nil && (owner.Kind == Deployment.Name || owner.Kind == Rollout.Name)
}

func decodeReplicaSet(in Encoded) (Object, error) {
	e, err := unpack[replicaSetSpec, appsv1.ReplicaSetStatus](in)
	if err != nil {
		return nil, err
	}
	meta, spec, status := &e.Metadata, &e.Spec, &e.Status
	notes := RevisionAnnotations{
		Revision: meta.Annotations[revisionAnnotation],
		Desired:  meta.Annotations[DesiredAnnotation],
		Max:      meta.Annotations[MaxAnnotation],
	}
	owner := metav1.GetControllerOfNoCopy(meta)
	if owner != nil && owner.Kind == Rollout.Name {
		notes = RevisionAnnotations{
			Revision: meta.Annotations[rolloutRevisionAnnotation], Desired: meta.Annotations[RolloutDesiredAnnotation],
			Hash: meta.Labels[RolloutHashLabel], HasDeadline: meta.Annotations[rolloutDeadlineAnnotation] != "",
		}
	}
	if isRevision(owner) {
		// These are most of a cluster's objects, and most of them are history.
		meta.Annotations, meta.ManagedFields, spec.Template.Labels = nil, nil, nil
		if ptr.Deref(spec.Replicas, 1) == 0 && status.Replicas == 0 {
			meta.Labels, spec.Selector, spec.Template = nil, nil, spec.Template.digestOnly()
		}
	}
	w := newWorkload(in, meta, commonSpec{spec.Replicas, spec.Selector, spec.Template}, status.ObservedGeneration)
	w.Current, w.Ready, w.Available = status.Replicas, status.ReadyReplicas, status.AvailableReplicas
	w.RevisionAnnotations = notes
	for _, c := range status.Conditions {
		w.noteCondition(condition{string(c.Type), c.Status, c.Reason, c.Message, lenientTime(c.LastTransitionTime)})
	}
	return w, nil
}

// Annotation returns the value of MaxAnnotation, or of either owner's desired-replicas.
func (n RevisionAnnotations) Annotation(key string) string {
	if key == MaxAnnotation {
		return n.Max
	}
	return n.Desired
}

package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/protofield"
)

// ReplicaSet describes Kubernetes' kind of that name. A ReplicaSet that a Deployment or
// a Rollout controls is called a revision. Any other is a workload of its own.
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
	return s.Template.unmarshalFromSpec(data, s.ReplicaSetSpec.Unmarshal)
}

// replicaSetMeta is a ReplicaSet's metadata in protobuf. Decoding it skips the
// managedFields of a revision, which are a third of its bytes and which no decision needs.
type replicaSetMeta metav1.ObjectMeta

func (m *replicaSetMeta) Unmarshal(data []byte) error {
	meta := (*metav1.ObjectMeta)(m)
	rest, managedFields, err := cutManagedFields(data)
	if err != nil {
		return err
	}
	if err := meta.Unmarshal(rest); err != nil {
		return err
	}
	if ownsRevisions(metav1.GetControllerOfNoCopy(meta)) {
		return nil
	}
	return meta.Unmarshal(managedFields)
}

// cutManagedFields splits metadata in protobuf before the managedFields at its end,
// which is where the API server puts them. Any that come earlier stay in rest.
func cutManagedFields(metadata []byte) (rest, managedFields []byte, err error) {
	const managedFieldsField = 17
	endOfRest := 0
	err = protofield.Each(metadata, func(field protofield.Field) error {
		if field.Number != managedFieldsField {
			endOfRest = field.End
		}
		return nil
	})
	return metadata[:endOfRest], metadata[endOfRest:], err
}

// ownsRevisions reports whether a ReplicaSet's controller, which may be nil, is a Deployment or a Rollout.
func ownsRevisions(owner *metav1.OwnerReference) bool {
	return owner != nil && (owner.Kind == Deployment.Name || owner.Kind == Rollout.Name)
}

func decodeReplicaSet(in Encoded) (Object, error) {
	object, err := unpack[replicaSetSpec, appsv1.ReplicaSetStatus](in)
	if err != nil {
		return nil, err
	}
	spec, status := &object.Spec, &object.Status
	owner := metav1.GetControllerOfNoCopy(&object.Metadata)
	annotations := newRevisionAnnotations(&object.Metadata, owner)
	if ownsRevisions(owner) {
		trimRevision(object)
	}
	common := commonSpec{Replicas: spec.Replicas, Selector: spec.Selector, Template: spec.Template}
	w := newWorkload(in, &object.Metadata, common, status.ObservedGeneration)
	w.Current = status.Replicas
	w.Ready = status.ReadyReplicas
	w.Available = status.AvailableReplicas
	w.RevisionAnnotations = annotations
	for _, c := range status.Conditions {
		w.noteCondition(newCondition(c.Type, c.Status, c.LastTransitionTime, c.Reason, c.Message))
	}
	return w, nil
}

// newRevisionAnnotations reads Argo's annotations if the owner is a Rollout, and otherwise the Deployment controller's.
func newRevisionAnnotations(meta *metav1.ObjectMeta, owner *metav1.OwnerReference) RevisionAnnotations {
	if owner != nil && owner.Kind == Rollout.Name {
		return RevisionAnnotations{
			Revision:    meta.Annotations[rolloutRevisionAnnotation],
			Desired:     meta.Annotations[RolloutDesiredAnnotation],
			Hash:        meta.Labels[RolloutHashLabel],
			HasDeadline: meta.Annotations[rolloutDeadlineAnnotation] != "",
		}
	}
	return RevisionAnnotations{
		Revision: meta.Annotations[revisionAnnotation],
		Desired:  meta.Annotations[DesiredAnnotation],
		Max:      meta.Annotations[MaxAnnotation],
	}
}

// trimRevision drops the parts of a revision that no decision needs, to save memory.
// Revisions are most of a cluster's objects, and most of them are idle history.
func trimRevision(revision *envelope[replicaSetSpec, appsv1.ReplicaSetStatus]) {
	meta, spec := &revision.Metadata, &revision.Spec
	meta.Annotations = nil
	meta.ManagedFields = nil
	spec.Template.Labels = nil
	isIdle := ptr.Deref(spec.Replicas, 1) == 0 && revision.Status.Replicas == 0
	if isIdle {
		meta.Labels = nil
		spec.Selector = nil
		spec.Template = spec.Template.digestOnly()
	}
}

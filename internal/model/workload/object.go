// Package workload turns Kubernetes objects into the small summaries that every
// decision is made from, and holds what is particular to each kind.
//
// A summary is never changed after it is decoded, so it can be shared freely.
package workload

import (
	"cmp"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Object is a *Workload, *ServiceScale, *Autoscaler, *Pod, *Event, *Quota, *Budget,
// *LimitRange, *Claim, *Node, *HelmRevision, *GitOps, *AppProject, *ArgoCDSettings or *Generic.
type Object interface {
	Metadata() *Meta
}

// Meta is the part of an object's metadata that decisions need.
type Meta struct {
	Ref
	APIVersion      string
	UID             types.UID
	ResourceVersion string
	Generation      int64
	Created         time.Time
	// Updated is the newest time that the object gives for any change to it.
	Updated  time.Time
	Deleting bool
	Labels   labels.Set
	// Controller is the owner that controls the object, if there is one.
	Controller *Owner
	// Owner is the Controller, or else the first other owner. Many operators do not mark themselves as the controller.
	Owner *Owner
}

// Owner is an owner reference.
type Owner struct {
	Ref
	APIVersion string
	UID        types.UID
}

// Metadata implements Object.
func (m *Meta) Metadata() *Meta { return m }

// ResourceVersionNumber returns the resourceVersion as a number, or 0 if it is not one. A later write has a higher number.
func (m *Meta) ResourceVersionNumber() uint64 {
	n, _ := strconv.ParseUint(m.ResourceVersion, 10, 64)
	return n
}

// Is reports whether the object is of the given kind.
func (m *Meta) Is(kind *Kind) bool { return kind.Matches(m.Ref) }

// TargetRef returns a reference to the object for the API.
func (m *Meta) TargetRef() v1alpha1.TargetRef {
	return v1alpha1.TargetRef{APIVersion: m.APIVersion, Kind: m.Kind, Name: m.Name}
}

// IsControlledBy reports whether owner is the object's controller. It goes by
// name alone if either uid is missing, as in a dump that was stripped of them.
func (m *Meta) IsControlledBy(owner *Meta) bool {
	controller := m.Controller
	if controller == nil || controller.Ref != owner.Ref {
		return false
	}
	return controller.UID == owner.UID || controller.UID == "" || owner.UID == ""
}

// CompareAge orders objects from oldest to newest, ties going by name.
func (m *Meta) CompareAge(other *Meta) int {
	return cmp.Or(m.Created.Compare(other.Created), cmp.Compare(m.Name, other.Name))
}

func newMeta(in Encoded, meta *metav1.ObjectMeta) Meta {
	namespace := cmp.Or(meta.Namespace, in.DefaultNamespace)
	m := Meta{
		Ref:             NewRef(in.APIVersion, in.Kind, namespace, meta.Name),
		APIVersion:      in.APIVersion,
		UID:             meta.UID,
		ResourceVersion: meta.ResourceVersion,
		Generation:      meta.Generation,
		Created:         meta.CreationTimestamp.Time,
		Deleting:        meta.DeletionTimestamp != nil,
		Labels:          meta.Labels,
	}
	m.noteTime(m.Created)
	for i := range meta.ManagedFields {
		if at := meta.ManagedFields[i].Time; at != nil {
			m.noteTime(at.Time)
		}
	}
	if owner := metav1.GetControllerOfNoCopy(meta); owner != nil {
		m.Controller = newOwner(owner, namespace)
		m.Owner = m.Controller
	} else if len(meta.OwnerReferences) > 0 {
		m.Owner = newOwner(&meta.OwnerReferences[0], namespace)
	}
	return m
}

func newOwner(owner *metav1.OwnerReference, namespace string) *Owner {
	return &Owner{Ref: NewRef(owner.APIVersion, owner.Kind, namespace, owner.Name), APIVersion: owner.APIVersion, UID: owner.UID}
}

// noteTime moves Updated forward to a time, if that is later.
func (m *Meta) noteTime(at time.Time) {
	if at.After(m.Updated) {
		m.Updated = at
	}
}

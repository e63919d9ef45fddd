// Package workload turns Kubernetes objects into the small summaries that every
// decision is made from, and holds what is particular to each kind.
//
// A summary is never changed after it is decoded, so it can be shared freely.
package workload

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Object is a *Workload, *ServiceScale, *Autoscaler, *Pod, *Event, *Quota, *Budget,
// *HelmRevision or *GitOps.
type Object interface {
	Metadata() *Meta
}

// Ref identifies an object whatever API version it was read in.
type Ref struct {
	Group, Kind, Namespace, Name string
}

// String returns TYPE/NAME as a person types it, such as "deployment/web".
func (r Ref) String() string { return strings.ToLower(r.Kind) + "/" + r.Name }

// NewRef makes a Ref from the fields of an object reference.
func NewRef(apiVersion, kind, namespace, name string) Ref {
	return Ref{Group: schema.FromAPIVersionAndKind(apiVersion, kind).Group, Kind: kind, Namespace: namespace, Name: name}
}

// Arg returns TYPE/NAME for a command line. Kinds that kubectl may know in
// several groups carry theirs.
func Arg(r Ref) string {
	if kind := KindOf(r); kind != nil && kind.BuiltIn {
		return r.String()
	}
	return QualifiedName(r)
}

// QualifiedName returns the name as "kubectl get -o name" prints it.
func QualifiedName(r Ref) string {
	return strings.TrimSuffix(strings.ToLower(r.Kind)+"."+r.Group, ".") + "/" + r.Name
}

// CompareRefs orders references by namespace, name and kind.
func CompareRefs(a, b Ref) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group))
}

// Meta is the part of an object's metadata that decisions need.
type Meta struct {
	Ref
	APIVersion      string
	UID             types.UID
	ResourceVersion string
	Generation      int64
	// Updated is the newest time that the object gives for any change to it.
	Created, Updated time.Time
	Deleting         bool
	Labels           labels.Set
	// Controller is the owner that controls the object, if there is one.
	Controller *Owner
}

// Owner is a controlling owner reference.
type Owner struct {
	Ref
	APIVersion string
	UID        types.UID
}

// Metadata implements Object.
func (m *Meta) Metadata() *Meta { return m }

// Sequence is the resourceVersion as the number that orders writes; 0 if it is not one.
func (m *Meta) Sequence() uint64 {
	n, _ := strconv.ParseUint(m.ResourceVersion, 10, 64)
	return n
}

// Is reports whether the object is of the given kind.
func (m *Meta) Is(kind *Kind) bool { return kind.Matches(m.Ref) }

// TargetRef returns a reference to the object for the API.
func (m *Meta) TargetRef() v1alpha1.TargetRef {
	return v1alpha1.TargetRef{APIVersion: m.APIVersion, Kind: m.Kind, Name: m.Name}
}

// IsControlledBy goes by name alone where a dump was stripped of its uids.
func (m *Meta) IsControlledBy(owner *Meta) bool {
	c := m.Controller
	return c != nil && c.Ref == owner.Ref && (c.UID == owner.UID || c.UID == "" || owner.UID == "")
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
		m.Controller = &Owner{
			Ref:        NewRef(owner.APIVersion, owner.Kind, namespace, owner.Name),
			APIVersion: owner.APIVersion,
			UID:        owner.UID,
		}
	}
	return m
}

func (m *Meta) noteTime(at time.Time) {
	if at.After(m.Updated) {
		m.Updated = at
	}
}

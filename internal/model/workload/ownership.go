package workload

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Ownership is what an object records about who sets its count.
type Ownership struct {
	// HasManagedFields reports whether the object came with managedFields.
	HasManagedFields bool
	// CountIsElsewhere marks a kind whose count is not at spec.replicas, so
	// that managedFields cannot be read for it.
	CountIsElsewhere bool
	// FieldOwners are the managedFields entries that own spec.replicas, and
	// OtherManagers those that own only other parts of the spec.
	FieldOwners, OtherManagers []FieldOwner
	// LastApplied is spec.replicas in kubectl's last-applied annotation.
	LastApplied    *int32
	HasLastApplied bool
	// LastAppliedIsCopy reports a manifest there that has the reconciler's annotations, and so came from the live object.
	LastAppliedIsCopy bool
	// Annotations holds those that the reconciler or another tool may have set.
	Annotations map[string]string
}

// FieldOwner is a managedFields entry.
type FieldOwner struct {
	Manager string
	// ServerSide tells a server-side apply from an update.
	ServerSide bool
	ViaScale   bool
	// IsPartial marks a server-side apply of a few fields, as in a handover, and so of no manifest.
	IsPartial bool
	// Time is when the manager last changed any of its fields; zero if unknown.
	Time time.Time
}

// HPAManager is the field manager that all HPAs share.
const HPAManager = "kube-controller-manager"

// IsByHPA reports whether the HPA controller wrote it.
func (c FieldOwner) IsByHPA() bool {
	return c.ViaScale && c.Manager == HPAManager
}

// IsReconciler reports whether a command or the controller of this plugin wrote it.
func (c FieldOwner) IsReconciler() bool { return c.Manager == v1alpha1.FieldManager }

func newFieldOwner(entry *metav1.ManagedFieldsEntry) FieldOwner {
	owner := FieldOwner{
		Manager:    entry.Manager,
		ServerSide: entry.Operation == metav1.ManagedFieldsOperationApply,
		ViaScale:   entry.Subresource == "scale",
	}
	if entry.Time != nil {
		owner.Time = entry.Time.Time
	}
	if owner.ServerSide && entry.FieldsV1 != nil {
		// Every manifest says which pods or which workload it is about.
		raw := entry.FieldsV1.GetRawBytes()
		owner.IsPartial = !slices.ContainsFunc([]string{`"f:selector"`, `"f:workloadRef"`, `"f:scaleTargetRef"`, `"f:targetRef"`}, func(field string) bool {
			return bytes.Contains(raw, []byte(field))
		})
	}
	return owner
}

// ownedSpec is the part of a managedFields entry that is of interest.
type ownedSpec struct {
	Replicas *struct{}           `json:"f:replicas"`
	Intents  map[string]struct{} `json:"f:intents"`
}

// specOwnedBy reads an entry if it mentions the key at all. An entry that
// cannot be read owns nothing.
func specOwnedBy(entry *metav1.ManagedFieldsEntry, key string) ownedSpec {
	if entry.FieldsV1 == nil || entry.Subresource == "status" {
		return ownedSpec{}
	}
	var fields struct {
		Spec ownedSpec `json:"f:spec"`
	}
	raw := entry.FieldsV1.GetRawBytes()
	if !bytes.Contains(raw, []byte(key)) || unmarshalJSON(raw, &fields) != nil {
		return ownedSpec{}
	}
	return fields.Spec
}

func newOwnership(meta *metav1.ObjectMeta) Ownership {
	a := Ownership{HasManagedFields: len(meta.ManagedFields) > 0}
	for i := range meta.ManagedFields {
		if entry := &meta.ManagedFields[i]; specOwnedBy(entry, "f:replicas").Replicas != nil {
			a.FieldOwners = append(a.FieldOwners, newFieldOwner(entry))
		} else if entry.FieldsV1 != nil && entry.Subresource == "" && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:spec"`)) {
			a.OtherManagers = append(a.OtherManagers, newFieldOwner(entry))
		}
	}
	for key, value := range meta.Annotations {
		if isKeptAnnotation(key, value) {
			if a.Annotations == nil {
				a.Annotations = map[string]string{}
			}
			a.Annotations[key] = value
		}
	}
	lastApplied := meta.Annotations[corev1.LastAppliedConfigAnnotation]
	a.LastApplied, a.HasLastApplied = lastAppliedReplicas(lastApplied), lastApplied != ""
	a.LastAppliedIsCopy = strings.Contains(lastApplied, v1alpha1.GenerationAnnotation)
	return a
}

// isKeptAnnotation leaves out Kubernetes' own, which nearly every workload has, and
// long values, which are copies of manifests. Other tools' marks are neither.
func isKeptAnnotation(key, value string) bool {
	const longest = 1024
	prefix, _, _ := strings.Cut(key, "/")
	return len(value) <= longest && !strings.HasSuffix(prefix, "kubernetes.io")
}

func lastAppliedReplicas(manifest string) *int32 {
	var applied struct {
		Spec struct {
			Replicas jsontext.Value `json:"replicas"`
		} `json:"spec"`
	}
	if manifest == "" || unmarshalJSON([]byte(manifest), &applied) != nil {
		return nil
	}
	if n, ok := ParseCount(string(applied.Spec.Replicas)); ok {
		return &n
	}
	return nil
}

// PlaceholderManager is the API server's name for owners it never knew.
const PlaceholderManager = "before-first-apply"

// LastOwner picks among the owners of spec.replicas the one that changed it. The
// others only applied the value that was there, which an update never gains by.
func (w *Workload) LastOwner() (FieldOwner, bool) {
	if len(w.FieldOwners) == 0 || w.CountIsElsewhere {
		return FieldOwner{}, false
	}
	likelihood := func(c FieldOwner) int {
		switch {
		case c.Manager == PlaceholderManager:
			return 0
		case !c.ServerSide:
			return 3
		case !c.Time.IsZero():
			return 2
		}
		return 1
	}
	return slices.MaxFunc(w.FieldOwners, func(a, b FieldOwner) int { return likelihood(a) - likelihood(b) }), true
}

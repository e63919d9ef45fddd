package workload

import (
	"slices"
	"strings"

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
	// FieldOwners are the managedFields entries that own spec.replicas.
	FieldOwners []FieldOwner
	// OtherManagers are the entries that own only other parts of the spec.
	OtherManagers []FieldOwner
	// LastApplied is spec.replicas in kubectl's last-applied annotation.
	LastApplied *int32
	// LastAppliedIsNull reports that the annotation has replicas with no value. LastApplied is then nil.
	LastAppliedIsNull bool
	// HasLastApplied reports whether the object has that annotation, with or without a count.
	HasLastApplied bool
	// LastAppliedIsCopy reports that the last-applied manifest was copied from the live
	// object, as the reconciler's annotations in it show.
	LastAppliedIsCopy bool
	// FluxPolicyIsLiveOnly reports that the object has Flux's label or annotation ssa, and that Flux did not apply it.
	FluxPolicyIsLiveOnly bool
	// Annotations holds only those that the reconciler or another tool may have set, and none of Kubernetes' own.
	Annotations map[string]string
}

func newOwnership(meta *metav1.ObjectMeta) Ownership {
	lastApplied := meta.Annotations[corev1.LastAppliedConfigAnnotation]
	replicas := lastAppliedReplicas(lastApplied)
	ownership := Ownership{
		HasManagedFields:  len(meta.ManagedFields) > 0,
		LastApplied:       parseOptionalCount(replicas),
		LastAppliedIsNull: replicas == "null",
		HasLastApplied:    lastApplied != "",
		LastAppliedIsCopy: strings.Contains(lastApplied, v1alpha1.GenerationAnnotation),
		Annotations:       toolAnnotations(meta.Annotations),
	}
	ownership.FluxPolicyIsLiveOnly = isFluxPolicyLiveOnly(meta)
	for i := range meta.ManagedFields {
		entry := &meta.ManagedFields[i]
		switch {
		case ownsReplicas(entry):
			ownership.FieldOwners = append(ownership.FieldOwners, newFieldOwner(entry))
		case entry.Subresource == "" && fieldsOf(entry).mentions("spec"):
			ownership.OtherManagers = append(ownership.OtherManagers, newFieldOwner(entry))
		}
	}
	return ownership
}

// ownsReplicas reports whether an entry owns spec.replicas.
func ownsReplicas(entry *metav1.ManagedFieldsEntry) bool {
	fields := fieldsOf(entry)
	// The search for the name saves walking the pod template of an entry that has no count.
	return mayOwnSpec(entry) && fields.mentions("replicas") && fields.has("spec", "replicas")
}

// toolAnnotations returns the annotations that may be a tool's marks, or nil if there are none. It leaves
// out Kubernetes' own, which nearly every workload has, and long values, which are copies of manifests.
func toolAnnotations(all map[string]string) map[string]string {
	const longestValue = 1024
	var ofTools map[string]string
	for key, value := range all {
		domain, _, _ := strings.Cut(key, "/")
		if len(value) > longestValue || strings.HasSuffix(domain, "kubernetes.io") {
			continue
		}
		if ofTools == nil {
			ofTools = map[string]string{}
		}
		ofTools[key] = value
	}
	return ofTools
}

// lastAppliedReplicas returns spec.replicas of a manifest as JSON text. It is empty if the manifest has no such field.
func lastAppliedReplicas(manifest string) string {
	var applied struct {
		Spec struct {
			Replicas jsontext.Value `json:"replicas"`
		} `json:"spec"`
	}
	if manifest == "" || unmarshalJSON([]byte(manifest), &applied) != nil {
		return ""
	}
	return string(applied.Spec.Replicas)
}

// LastOwner returns the owner of spec.replicas that most likely set its present value.
// It is not ok if the field has no known owner.
func (w *Workload) LastOwner() (FieldOwner, bool) {
	if w.CountIsElsewhere {
		return FieldOwner{}, false
	}
	return LikeliestWriter(w.FieldOwners)
}

// LikeliestWriter returns the owner of a field that most likely set its present value. It is not ok if there is no owner.
func LikeliestWriter(owners []FieldOwner) (FieldOwner, bool) {
	if len(owners) == 0 {
		return FieldOwner{}, false
	}
	likeliest := slices.MaxFunc(owners, func(a, b FieldOwner) int {
		return a.likelihoodOfChange() - b.likelihoodOfChange()
	})
	return likeliest, true
}

// likelihoodOfChange ranks the owners of one field by how likely each is to have changed it. An update
// gains a field only by changing it, while an apply also gains one by stating the value that is there.
func (o FieldOwner) likelihoodOfChange() int {
	switch {
	case o.Manager == PlaceholderManager:
		return 0
	case !o.ServerSide:
		return 3
	case !o.Time.IsZero():
		// An apply has a time only if it changed something.
		return 2
	default:
		// An apply that changed nothing.
		return 1
	}
}

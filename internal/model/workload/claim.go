package workload

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// ClaimKind describes Kubernetes' PersistentVolumeClaim.
var ClaimKind = &Kind{
	Versions: []string{"v1"}, Name: "PersistentVolumeClaim", Resource: "persistentvolumeclaims", BuiltIn: true, decode: decodeClaim,
}

// Claim is a PersistentVolumeClaim.
type Claim struct {
	Meta
	Phase        corev1.PersistentVolumeClaimPhase
	StorageClass string
	Volume       string
	AccessModes  []corev1.PersistentVolumeAccessMode
	// Finalizers are set only while it is being deleted.
	Finalizers []string
}

func decodeClaim(in Encoded) (Object, error) {
	object, err := unpack[corev1.PersistentVolumeClaimSpec, corev1.PersistentVolumeClaimStatus](in)
	if err != nil {
		return nil, ErrIrrelevant
	}
	return &Claim{
		Meta:         newMeta(in, &object.Metadata),
		Phase:        object.Status.Phase,
		StorageClass: ptr.Deref(object.Spec.StorageClassName, ""),
		Volume:       object.Spec.VolumeName,
		AccessModes:  object.Spec.AccessModes,
		Finalizers:   finalizersIfDeleting(&object.Metadata),
	}, nil
}

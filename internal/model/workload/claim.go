package workload

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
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
	// Request is the storage that it asks for, and Capacity what it has.
	Request, Capacity resource.Quantity
	AccessModes       []corev1.PersistentVolumeAccessMode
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
		Request:      *object.Spec.Resources.Requests.Storage(),
		Capacity:     *object.Status.Capacity.Storage(),
		AccessModes:  object.Spec.AccessModes,
		Finalizers:   finalizersIfDeleting(&object.Metadata),
	}, nil
}

// VolumeKind describes Kubernetes' PersistentVolume.
var VolumeKind = &Kind{
	Versions: []string{"v1"}, Name: "PersistentVolume", Resource: "persistentvolumes", BuiltIn: true, ClusterScoped: true,
	decode: decodeVolume,
}

// Volume is a PersistentVolume.
type Volume struct {
	Meta
	// Nodes selects those that can mount it. It is nil if all can.
	Nodes *corev1.NodeSelector
}

func decodeVolume(in Encoded) (Object, error) {
	object, err := unpack[corev1.PersistentVolumeSpec, corev1.PersistentVolumeStatus](in)
	if err != nil {
		return nil, ErrIrrelevant
	}
	in.DefaultNamespace = ""
	affinity := ptr.Deref(object.Spec.NodeAffinity, corev1.VolumeNodeAffinity{})
	return &Volume{Meta: newMeta(in, &object.Metadata), Nodes: affinity.Required}, nil
}

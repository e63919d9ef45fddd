package fit

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// newClaim builds an unbound claim for 1Gi.
func newClaim(name string) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: named(name), Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: quantity(1 << 30)}},
	}}
}

// addZonalClaim adds a claim and a volume in a zone, bound to each other as the volume controller would leave them.
func (s *stage) addZonalClaim(ns *rig.Namespace, name, zone string) {
	s.t.Helper()
	ctx := s.t.Context()
	claims := ns.Client.CoreV1().PersistentVolumeClaims(ns.Name)
	volumes := ns.Client.CoreV1().PersistentVolumes()

	claim := newClaim(name)
	claim.Annotations = map[string]string{"pv.kubernetes.io/bind-completed": "yes"}
	claim.Spec.VolumeName = ns.Name + "-" + name
	claim, err := claims.Create(ctx, claim, metav1.CreateOptions{})
	rig.Check(s.t, err)
	claim.Status.Phase = corev1.ClaimBound
	_, err = claims.UpdateStatus(ctx, claim, metav1.UpdateOptions{})
	rig.Check(s.t, err)

	volume, err := volumes.Create(ctx, newZonalVolume(claim, zone), metav1.CreateOptions{})
	rig.Check(s.t, err)
	volume.Status.Phase = corev1.VolumeBound
	_, err = volumes.UpdateStatus(ctx, volume, metav1.UpdateOptions{})
	rig.Check(s.t, err)
}

func newZonalVolume(claim *corev1.PersistentVolumeClaim, zone string) *corev1.PersistentVolume {
	inZone := []corev1.NodeSelectorTerm{nodeTerm(corev1.LabelTopologyZone, corev1.NodeSelectorOpIn, zone)}
	disk := &corev1.CSIPersistentVolumeSource{Driver: "disk.example.com", VolumeHandle: claim.Spec.VolumeName}
	return &corev1.PersistentVolume{ObjectMeta: named(claim.Spec.VolumeName), Spec: corev1.PersistentVolumeSpec{
		AccessModes:            claim.Spec.AccessModes,
		Capacity:               claim.Spec.Resources.Requests,
		ClaimRef:               &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
		PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: disk},
		NodeAffinity:           &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: inZone}},
	}}
}

package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// claimsOfUnreadyPods returns the claims that were read of the pods that are not ready.
func (s *surroundings) claimsOfUnreadyPods() (claims []*workload.Claim) {
	for _, pod := range s.unreadyPods() {
		for _, name := range pod.Unready.Claims {
			claim, wasRead := s.inv.Get(workload.ClaimKind.Ref(pod.Namespace, name)).(*workload.Claim)
			if wasRead && !slices.Contains(claims, claim) {
				claims = append(claims, claim)
			}
		}
	}
	return claims
}

func isBound(claim *workload.Claim) bool { return claim.Phase == corev1.ClaimBound && !claim.Deleting }

// claims returns an item for each claim of an unready pod. It is relevant unless the claim is bound, and the pod's own.
func (s *surroundings) claims() (items []Item) {
	const most = 2
	relevant := 0
	unschedulable := firstUnschedulable(s.pods)
	isVolumeElsewhere := unschedulable != nil && strings.Contains(strings.ToLower(unschedulable.Unready.SchedulerMessage), "volume")
	for _, claim := range s.claimsOfUnreadyPods() {
		state := "is " + cmp.Or(string(claim.Phase), "not bound")
		if claim.Deleting {
			state = describeDeletion(claim.Finalizers)
		}
		if claim.Volume != "" && !claim.Deleting {
			state += " to the volume " + claim.Volume
		}
		if claim.StorageClass != "" {
			state += ", in the storage class " + claim.StorageClass
		}
		isContended := s.isContended(claim)
		if isContended {
			state += fmt.Sprintf(". It is %s, and every pod of the template uses it", claim.AccessModes[0])
		}
		mayBeCause := !isBound(claim) || isContended || isVolumeElsewhere
		isRelevant := mayBeCause && relevant < most
		if isRelevant {
			relevant++
		}
		items = append(items, Item{About: claim.Ref, Message: "claim " + claim.Name + " " + state, IsRelevant: isRelevant})
	}
	return items
}

// isContended reports whether several of the workload's pods want a claim that only one node or one pod can mount.
func (s *surroundings) isContended(claim *workload.Claim) bool {
	isShared := slices.Contains(claim.AccessModes, corev1.ReadWriteMany) || slices.Contains(claim.AccessModes, corev1.ReadOnlyMany)
	template := s.w.Template.Decode()
	if isShared || len(claim.AccessModes) == 0 || template == nil || len(s.pods) < 2 {
		return false
	}
	return slices.ContainsFunc(template.Spec.Volumes, func(volume corev1.Volume) bool {
		return volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ClaimName == claim.Name
	})
}

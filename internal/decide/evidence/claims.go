package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// claimsOfUnreadyPods returns the claims that were read of the pods that are not ready.
func (s *surroundings) claimsOfUnreadyPods() (claims []*workload.Claim) {
	for _, pod := range s.unreadyPods() {
		for _, claim := range claimsOf(s.inv, pod) {
			if !slices.Contains(claims, claim) {
				claims = append(claims, claim)
			}
		}
	}
	return claims
}

// claimsOf returns the claims that were read of an unready pod.
func claimsOf(inv *inventory.Inventory, pod *workload.Pod) (claims []*workload.Claim) {
	for _, name := range pod.Unready.Claims {
		if claim, wasRead := inv.Get(workload.ClaimKind.Ref(pod.Namespace, name)).(*workload.Claim); wasRead {
			claims = append(claims, claim)
		}
	}
	return claims
}

func isBound(claim *workload.Claim) bool { return claim.Phase == corev1.ClaimBound && !claim.Deleting }

// ClaimsBlamedByScheduler returns the claims of a workload's first unschedulable pod, if the scheduler's message is about volumes.
func ClaimsBlamedByScheduler(inv *inventory.Inventory, w *workload.Workload) []*workload.Claim {
	pod := firstUnschedulable(inv.PodsOf(w))
	if pod == nil || !strings.Contains(strings.ToLower(pod.Unready.SchedulerMessage), "volume") {
		return nil
	}
	return claimsOf(inv, pod)
}

// claims returns an item for each claim of an unready pod. The first few that have something wrong are relevant.
func (s *surroundings) claims() (items []Item) {
	const most = 2
	relevant := 0
	for _, claim := range s.claimsOfUnreadyPods() {
		remarks := text.Sentences(s.describeContention(claim), s.describeVolume(claim), s.describeSize(claim))
		isRelevant := (!isBound(claim) || remarks != "") && relevant < most
		if isRelevant {
			relevant++
		}
		items = append(items, Item{About: claim.Ref, Message: text.Sentences(describeClaim(claim), remarks), IsRelevant: isRelevant})
	}
	return items
}

func describeClaim(claim *workload.Claim) string {
	state := "is " + cmp.Or(string(claim.Phase), "not bound")
	if claim.Deleting {
		state = describeDeletion(claim.Finalizers)
	}
	if claim.StorageClass != "" {
		state += ", in the storage class " + claim.StorageClass
	}
	return "claim " + claim.Name + " " + state
}

func (s *surroundings) describeContention(claim *workload.Claim) string {
	if !s.isContended(claim) {
		return ""
	}
	return fmt.Sprintf("it is %s, and every pod of the template uses it", claim.AccessModes[0])
}

// describeVolume says which nodes can mount the volume of a claim that the scheduler blames, or returns "".
func (s *surroundings) describeVolume(claim *workload.Claim) string {
	volume, wasRead := s.inv.Get(workload.VolumeKind.Ref("", claim.Volume)).(*workload.Volume)
	if !wasRead || volume.Nodes == nil || !slices.Contains(ClaimsBlamedByScheduler(s.inv, s.w), claim) {
		return ""
	}
	affinity := &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: volume.Nodes}
	nodes := s.nodesCountedIn(firstUnschedulable(s.pods).Unready.SchedulerMessage)
	return describeSelection("its volume", &workload.Placement{Affinity: &corev1.Affinity{NodeAffinity: affinity}}, nodes)
}

// describeSize says if a claim has less storage than it asks for, or than the operator's resource does. Otherwise it returns "".
func (s *surroundings) describeSize(claim *workload.Claim) string {
	if !isBound(claim) || claim.Capacity.IsZero() {
		return ""
	}
	if claim.Capacity.Cmp(claim.Request) < 0 {
		return fmt.Sprintf("it asks for %s, and has not grown from %s", &claim.Request, &claim.Capacity)
	}
	for _, owner := range s.inv.Owners(&claim.Meta) {
		g := s.inv.Generic(owner.Ref)
		if g == nil {
			continue
		}
		if size, err := resource.ParseQuantity(g.Setting(workload.StorageSizePath)); err == nil && claim.Request.Cmp(size) < 0 {
			return fmt.Sprintf("it still asks for %s, while %s has %s in %s",
				&claim.Request, g.KindAndName(), &size, workload.StorageSizePath)
		}
	}
	return ""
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

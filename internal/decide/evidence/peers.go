package evidence

import (
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// peersInUpdate says how far the other StatefulSets of a group have got, if the workload waits under OnDelete.
// An operator that deletes the pods itself takes such a group one StatefulSet at a time.
func (s *surroundings) peersInUpdate() []Item {
	w := s.w
	if w.Ordinals == nil || !w.Ordinals.OnDelete || !w.HasOutdatedPods() {
		return nil
	}
	var group string
	var progress []string
	for _, peer := range inventory.All[*workload.Workload](s.inv) {
		isAlike := peer.Ref != w.Ref && peer.Namespace == w.Namespace && peer.Ordinals != nil && peer.Ordinals.OnDelete
		if label := sharedGroup(w, peer); isAlike && label != "" {
			group = label
			progress = append(progress, fmt.Sprintf("%s has %d of %d pods updated", peer.Name, peer.UpdatedReplicas, peer.Replicas))
		}
	}
	if len(progress) == 0 {
		return nil
	}
	message := fmt.Sprintf("it shares the label %s with others under OnDelete, which an operator may be updating in turn: %s",
		group, text.Few(progress))
	return []Item{{About: w.Ref, Message: message, IsRelevant: true}}
}

// sharedGroup returns a label that is named for a group and that two workloads share, or "".
func sharedGroup(a, b *workload.Workload) string {
	for _, m := range marksOf(&a.Meta, nil) {
		if strings.Contains(m.key, "group") && b.Labels[m.key] == m.value {
			return m.String()
		}
	}
	return ""
}

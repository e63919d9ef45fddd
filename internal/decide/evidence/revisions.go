package evidence

import (
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// frequentRollouts says if the template keeps changing, and who writes it.
func (s *surroundings) frequentRollouts() []Item {
	const frequent = 3
	isOld := func(revision *workload.Workload) bool { return s.inv.AsOf().Sub(revision.Created) > time.Hour }
	recent := slices.DeleteFunc(s.inv.ReplicaSets(s.w), isOld)
	if len(recent) < frequent {
		return nil
	}
	message := fmt.Sprintf("it has had %d new revisions in the last hour", len(recent))
	var writers []string
	for _, entry := range slices.Concat(s.w.FieldOwners, s.w.OtherManagers) {
		if !entry.ViaScale && s.inv.AsOf().Sub(entry.Time) < time.Hour {
			writers = append(writers, tools.WriterName(s.w, entry))
		}
	}
	if len(writers) > 0 {
		message += ", in which " + text.Few(writers) + " wrote its spec"
	}
	return []Item{{About: s.w.Ref, Message: message, IsRelevant: true}}
}

// revertedTemplate says if the template was changed in the last hour, and then put back.
func (s *surroundings) revertedTemplate() []Item {
	if !s.w.Is(workload.Deployment) {
		return nil
	}
	revisions := s.inv.ReplicaSets(s.w)
	current := drift.NewFamily(s.w, revisions).New()
	if current == nil {
		return nil
	}
	youngest := revisions[len(revisions)-1]
	if !youngest.Created.After(current.Created) || s.inv.AsOf().Sub(youngest.Created) > time.Hour {
		return nil
	}
	message := fmt.Sprintf("its template was changed, as by a restart, to that of %s, and then put back to that of %s",
		youngest.Name, current.Name)
	if writer := lastWriterOfSpec(s.w); writer != "" {
		message += ". Its spec was last written by " + writer
	}
	return []Item{{About: youngest.Ref, Message: message, IsRelevant: true}}
}

// lastWriterOfSpec names the field manager that wrote a workload's spec last, or returns "".
func lastWriterOfSpec(w *workload.Workload) string {
	entries := slices.Concat(w.FieldOwners, w.OtherManagers)
	entries = slices.DeleteFunc(entries, func(entry workload.FieldOwner) bool { return entry.ViaScale })
	if len(entries) == 0 {
		return ""
	}
	return tools.WriterName(w, slices.MaxFunc(entries, func(a, b workload.FieldOwner) int { return a.Time.Compare(b.Time) }))
}

// orphans returns an item for each ReplicaSet that is named like one of the workload's, has no owner and still runs pods.
func (s *surroundings) orphans() (items []Item) {
	if !s.w.HasReplicaSets() {
		return nil
	}
	for _, other := range inventory.All[*workload.Workload](s.inv) {
		hash, isNamedAlike := strings.CutPrefix(other.Name, s.w.Name+"-")
		isOrphan := other.Is(workload.ReplicaSet) && other.Owner == nil && other.Namespace == s.w.Namespace
		wasRevision := other.Labels[appsv1.DefaultDeploymentUniqueLabelKey] == hash || other.Labels[workload.RolloutHashLabel] == hash
		if isOrphan && isNamedAlike && wasRevision && other.Current > 0 {
			message := fmt.Sprintf("%s has no owner and runs %s beside it, as happens when a selector changes. No rollout will remove it",
				other.Ref, text.Count(other.Current, "pod"))
			items = append(items, Item{About: other.Ref, Message: message, IsRelevant: true})
		}
	}
	return items
}

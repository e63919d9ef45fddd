package inventory

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// HelmRevisions returns the revisions that were read and contain a workload, newest first.
func (inv *Inventory) HelmRevisions(ref workload.Ref) []*workload.HelmRevision {
	return newestRevisionsFirst(inv.attached[ref])
}

// RevisionsOfRelease returns the revisions that were read of an object's Helm release, newest first. They need not
// contain the object, nor be readable.
func (inv *Inventory) RevisionsOfRelease(object workload.Deployable) []*workload.HelmRevision {
	if len(inv.byRelease) == 0 {
		return nil
	}
	name, namespaces := tools.HelmRelease(object)
	if name == "" {
		return nil
	}
	for _, namespace := range namespaces {
		if revisions := inv.byRelease[types.NamespacedName{Namespace: namespace, Name: name}]; len(revisions) > 0 {
			return newestRevisionsFirst(revisions)
		}
	}
	return nil
}

func newestRevisionsFirst(objects []workload.Object) []*workload.HelmRevision {
	revisions := oldestFirst[*workload.HelmRevision](objects)
	slices.SortStableFunc(revisions, func(a, b *workload.HelmRevision) int { return cmp.Compare(b.Number, a.Number) })
	return revisions
}

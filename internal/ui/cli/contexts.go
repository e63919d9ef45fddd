package cli

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// contextsOf returns the kubeconfig contexts of some sources.
func contextsOf(sources []*source) []string {
	names := make([]string, len(sources))
	for i, src := range sources {
		names[i] = cmp.Or(src.label, src.context)
	}
	return names
}

// nameContexts returns "context east" or "contexts east and west".
func nameContexts(sources []*source) string {
	if len(sources) == 1 {
		return "context " + contextsOf(sources)[0]
	}
	return "contexts " + text.Few(contextsOf(sources))
}

// differInNamespace reports whether the contexts of some sources have different namespaces, and no flag overrides them.
func differInNamespace(sources []*source) bool {
	namespaces := sets.New[string]()
	for _, src := range sources {
		if src.broken == nil {
			namespaces.Insert(src.options.Namespace)
		}
	}
	return namespaces.Len() > 1
}

// sourcesOtherThan returns the scope's sources that are not among the given ones.
func (s *scope) sourcesOtherThan(given []*source) []*source {
	return slices.DeleteFunc(slices.Clone(s.sources), func(src *source) bool { return slices.Contains(given, src) })
}

// sourcesByServer groups the sources by their API server's address. Only those of one group are known to be one cluster.
func (s *scope) sourcesByServer() [][]*source {
	groups := map[string][]*source{}
	for _, src := range s.sources {
		groups[src.server] = append(groups[src.server], src)
	}
	return slices.Collect(maps.Values(groups))
}

// coveredWorkloads has the source through which each workload is covered, so that two contexts for one cluster cover it once.
type coveredWorkloads map[workloadIdentity]*source

// workloadIdentity tells a workload from those of other clusters. Neither part would do alone: a proxy may
// have one address for many clusters, and a cluster that was restored from another's etcd has its uids.
type workloadIdentity struct {
	server string
	uid    types.UID
}

// add returns those of a source's workloads that no other source covers yet, and warns if there are others.
func (c coveredWorkloads) add(src *source, snap *inventory.Inventory, refs []workload.Ref) []workload.Ref {
	var added []workload.Ref
	for _, ref := range refs {
		w := snap.Workload(ref)
		if w == nil {
			added = append(added, ref)
			continue
		}
		identity := workloadIdentity{server: src.server, uid: w.UID}
		if first := c[identity]; first != nil && first != src {
			src.app.warn("contexts %s and %s are one cluster, so its workloads are listed under %[1]s only", first.label, src.label)
			continue
		}
		c[identity] = src
		added = append(added, ref)
	}
	return added
}

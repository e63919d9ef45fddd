package snapshot

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
)

// maxOverriddenOneByOne is the number of overridden workloads above which one list of all ReplicaSets beats a list for each.
const maxOverriddenOneByOne = 64

// requestAboutOverridden returns the follow-ups of a load with ForOverrides: what "unset" reads, and only
// for the picked workloads that have an intent other than steady.
func (l *loader) requestAboutOverridden() details.Request {
	overridden := slices.DeleteFunc(l.inv.Workloads(), func(ref workload.Ref) bool {
		serviceScale := l.inv.ServiceScale(ref)
		return serviceScale == nil || len(intent.OtherThanSteady(serviceScale.Spec)) == 0
	})
	return details.Request{
		Topics:     l.topicsOfPlan(),
		Workloads:  overridden,
		Namespaces: l.opts.namespaces(),
		With:       l.replicaSetsLeftOut(overridden),
	}
}

// replicaSetsLeftOut returns the queries for the ReplicaSets that some workloads have, or are, and that the first round left out.
func (l *loader) replicaSetsLeftOut(refs []workload.Ref) (queries []cluster.Query) {
	if !l.skipsOwnedReplicaSets() {
		return nil
	}
	if len(refs) > maxOverriddenOneByOne {
		for _, namespace := range l.opts.namespaces() {
			queries = append(queries, cluster.Query{Kind: workload.ReplicaSet, Namespace: namespace, LabelSelector: "pod-template-hash"})
		}
		return queries
	}
	for _, ref := range refs {
		w := l.inv.Workload(ref)
		switch {
		case w != nil:
			queries = append(queries, l.queriesAbout(w)...)
		case workload.ReplicaSet.Matches(ref):
			// A ReplicaSet that lost its Deployment keeps its pod-template-hash.
			queries = append(queries, cluster.Named(workload.ReplicaSet, ref.Namespace, ref.Name))
		}
	}
	return queries
}

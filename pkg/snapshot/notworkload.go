package snapshot

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// clusterScopedError explains a name of a cluster-scoped kind, and says how to find the workloads that may be meant.
func clusterScopedError(origin inventory.Origin, ref workload.Ref) error {
	next := "List the workloads with: " + origin.Command("", "servicescale", "get", "-A")
	switch {
	case workload.IsNamespace(ref):
		next = "List the workloads in it with: " + origin.Command(ref.Name, "servicescale", "get")
	case ref.Group == "" && ref.Kind == "Node":
		next = "List the pods on it with: " + origin.Command("", "get", "pods", "-A", "--field-selector", "spec.nodeName="+ref.Name)
	}
	return fmt.Errorf("%s %w: its kind is cluster-scoped. %s", ref, inventory.ErrNotWorkload, next)
}

// unscalableError explains an object that has no scale subresource, and says where to go on from it.
func unscalableError(origin inventory.Origin, ref workload.Ref) error {
	why := "it has no scale subresource"
	next := "List the workloads with: " + origin.Command(ref.Namespace, "servicescale", "get")
	describe := "See its pods with: " + origin.Command(ref.Namespace, "describe", workload.Arg(ref))
	switch {
	case workload.KindLeadingToWorkload(ref.Kind) != nil && workload.KindOf(ref) != nil:
		next = "Find its workload with: " + origin.PluginCommand("explain", ref)
	case ref.Group == "apps" && ref.Kind == "DaemonSet":
		why += ", and runs one pod on each node"
		next = describe
	case ref.Group == workload.JobKind.Group:
		next = "To keep it from running, set its spec.suspend. " + describe
	}
	return fmt.Errorf("%s %w: %s. %s", ref, inventory.ErrNotWorkload, why, next)
}

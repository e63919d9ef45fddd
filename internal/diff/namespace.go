package diff

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// populatedNamespaces returns the namespaces in which an inventory has any object.
func populatedNamespaces(inv *inventory.Inventory) sets.Set[string] {
	namespaces := sets.New[string]()
	for object := range inventory.Each[workload.Object](inv) {
		namespaces.Insert(object.Metadata().Namespace)
	}
	return namespaces
}

// readEmptyNamespaces records in the inventory whether the manifests' namespaces exist, for those in which it has nothing.
func (m *Manifests) readEmptyNamespaces(ctx context.Context, client *cluster.Client, inv *inventory.Inventory) error {
	const maxParallelGets = 16
	type reply struct {
		state inventory.NamespaceState
		err   error
	}
	names := sets.List(m.namespaces.Difference(populatedNamespaces(inv)))
	replies := parallel.Map(maxParallelGets, names, func(name string) reply {
		state, err := client.ReadNamespace(ctx, name)
		return reply{state: state, err: err}
	})
	for i, reply := range replies {
		if reply.err != nil {
			return fmt.Errorf("cannot tell whether namespace %s exists: %w", names[i], reply.err)
		}
		inv.SetNamespace(names[i], reply.state)
	}
	return nil
}

// createsNamespace reports whether the files have a Namespace of which nothing is in the cluster or the dump.
func (d *deploy) createsNamespace(name string) bool {
	state := d.inv.Namespace(name)
	mayBeMissing := state == inventory.NamespaceMissing || state == inventory.NamespaceUnknown
	return mayBeMissing && !d.populated.Has(name) && d.manifests.namespaceObjects.Has(name)
}

// whyNotInNamespace says why a workload cannot be taken as new in a namespace. It returns "" if it can.
func (d *deploy) whyNotInNamespace(name string) string {
	if d.populated.Has(name) || d.createsNamespace(name) {
		return ""
	}
	switch d.inv.Namespace(name) {
	case inventory.NamespaceActive:
		return ""
	case inventory.NamespaceMissing:
		return "namespace " + name + " does not exist; name the right one with -n, or create it first"
	case inventory.NamespaceTerminating:
		return "namespace " + name + " is being deleted, so nothing can be created in it"
	case inventory.NamespaceUnknown:
	}
	if d.inv.Origin().Live {
		return "namespace " + name + " has no workload, and may not exist; check -n, or get the right to read that Namespace"
	}
	return "the dump has nothing in namespace " + name + "; name the right one with -n, or add namespaces to the dump"
}

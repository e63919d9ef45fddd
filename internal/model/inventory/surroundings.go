package inventory

import (
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Node returns a node, or nil if it was not read.
func (inv *Inventory) Node(name string) *workload.Node {
	node, _ := inv.objects[workload.NodeKind.Ref("", name)].(*workload.Node)
	return node
}

// Budgets returns the disruption budgets of a namespace, oldest first.
func (inv *Inventory) Budgets(namespace string) []*workload.Budget {
	return oldestFirst[*workload.Budget](inv.attached[workload.NamespaceKind.Ref("", namespace)])
}

// LimitRanges returns the LimitRanges of a namespace, oldest first.
func (inv *Inventory) LimitRanges(namespace string) []*workload.LimitRange {
	return oldestFirst[*workload.LimitRange](inv.attached[workload.NamespaceKind.Ref("", namespace)])
}

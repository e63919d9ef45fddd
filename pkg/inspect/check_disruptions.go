package inspect

import (
	"github.com/servicescale/kubectl-servicescale/internal/decide/disruption"
	"github.com/servicescale/kubectl-servicescale/internal/decide/evidence"
)

// checkDisruptions reports the pods that were evicted or preempted in the last hour, and by whom.
func checkDisruptions(e *examination) {
	recent := disruption.Recent(e.inv, e.workload)
	if len(recent) == 0 {
		return
	}
	if e.options.OmitContainerOutput {
		// Any component may have written a message, and so it may hold anything.
		for i := range recent {
			recent[i].Message = ""
		}
	}
	e.add(CodePodsDisrupted, SeverityInfo, e.plugin("history"), "%s", disruption.Summarize(recent, e.workload.Replicas))
}

// checkDrain reports the first pod that is on a cordoned node, and that a disruption budget keeps there.
func checkDrain(e *examination) {
	if len(e.inv.Budgets(e.ref.Namespace)) == 0 {
		return
	}
	for _, pod := range e.inv.PodsOf(e.workload) {
		node := e.inv.Node(pod.Node)
		if node == nil || !node.Cordoned {
			continue
		}
		if budgets := evidence.BudgetsKeeping(e.inv, pod); len(budgets) > 0 {
			e.add(CodeDrainBlocked, SeverityInfo, e.kubectl("describe", "pdb", budgets[0].Name),
				"%s is on the cordoned node %s, and a drain waits for it: %s. Add a ready pod, or relax the budget",
				pod.Name, node.Name, evidence.WhyKept(budgets))
			return
		}
	}
}

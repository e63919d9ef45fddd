package inspect

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/evidence"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// checkOwnStatus reports the failure that an object of any other kind gives in its status.
func checkOwnStatus(e *examination) {
	w := e.workload
	if w.Generic == nil {
		return
	}
	// While its pods are only starting, an operator's words for that are often those of a failure.
	isStarting := e.shortfall != nil && len(e.shortfall.Groups) > 0 && !e.shortfall.IsProblem()
	if isStarting {
		return
	}
	if failure := evidence.OwnFailure(e.inv, w.Generic.Generic); failure != "" {
		e.add(CodeWorkloadNotReady, SeverityWarning, e.commandToDescribe(e.ref), "%s %s", w.Ref, e.withoutOutput(failure))
	} else if failure := evidence.FailingDependents(e.inv, w.Generic.Generic); failure != "" {
		e.add(CodeWorkloadNotReady, SeverityWarning, e.commandToDescribe(e.ref), "%s", e.withoutOutput(failure))
	}
}

// addFindingsOfOwnedWorkloads repeats the findings of the workloads through which an object of any other kind runs its pods.
func (e *examination) addFindingsOfOwnedWorkloads() {
	for _, owned := range e.ownedWorkloads() {
		for _, finding := range examine(e.inv, owned.Ref, e.options).findings() {
			isAboutSelf := finding.Code == CodeOwnerNotReady && slices.ContainsFunc(e.found, isOwnFailure)
			if finding.Code == CodeOwnedByOperator || isAboutSelf {
				continue
			}
			finding.Message = "in " + owned.String() + ", " + finding.Message
			e.found = append(e.found, finding)
		}
	}
}

func isOwnFailure(finding Finding) bool { return finding.Code == CodeWorkloadNotReady }

// ownedWorkloads returns the workloads that the examined one owns. Only an object of another kind has any.
func (e *examination) ownedWorkloads() []*workload.Workload {
	if e.workload.Generic == nil {
		return nil
	}
	return e.inv.WorkloadsOwnedBy(e.ref)
}

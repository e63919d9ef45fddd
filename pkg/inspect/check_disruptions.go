package inspect

import "github.com/servicescale/kubectl-servicescale/internal/decide/disruption"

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

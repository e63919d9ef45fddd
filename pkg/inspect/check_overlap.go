package inspect

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// maxOverlapsNamed is how many other workloads a finding names.
const maxOverlapsNamed = 3

// checkOverlap reports a selector that also matches the pods of other workloads.
func checkOverlap(e *examination) {
	// An operator selects the pods of the workloads that it runs.
	if e.workload.IsRevision() || e.workload.Generic != nil {
		return
	}
	selector := e.workload.Selector()
	others := e.overlappingWorkloads(selector)
	if len(others) == 0 {
		return
	}
	slices.Sort(others)
	if len(others) > maxOverlapsNamed {
		others = append(others[:maxOverlapsNamed], "others")
	}
	fix := e.kubectl("get", "pods", "-l", selector.String(), "--show-labels")
	if e.workload.Replicas == 0 && len(e.autoscalers) == 0 {
		e.add(CodeOverlappingSelector, SeverityInfo, fix,
			"its selector %s matches the pods of %s, which may run in its place", selector, text.List(others))
		return
	}
	e.add(CodeOverlappingSelector, SeverityWarning, fix,
		"its selector %s also matches the pods of %s. Autoscalers halt on that, and whatever uses the selector counts the wrong pods",
		selector, text.List(others))
}

// overlappingWorkloads names the other workloads whose template or pods match the workload's
// selector. It stops looking once it has more than maxOverlapsNamed.
func (e *examination) overlappingWorkloads(selector labels.Selector) []string {
	var names []string
	note := func(ref workload.Ref) {
		if !slices.Contains(names, ref.String()) && !e.sharesPodsOnPurpose(ref) {
			names = append(names, ref.String())
		}
	}
	for other := range e.inv.TemplatesMatching(e.ref.Namespace, selector) {
		// One that is at 0, and that nothing will start, has no pods to be counted.
		isStopped := other.Replicas == 0 && len(e.inv.AutoscalersOf(other.Ref)) == 0
		if !isControlledBy(other, e.ref) && !other.Deleting && !isStopped {
			note(other.Ref)
		}
		if len(names) > maxOverlapsNamed {
			return names
		}
	}
	for pod := range e.inv.PodsMatching(e.ref.Namespace, selector) {
		if owner, isKnown := e.workloadOf(pod); isKnown && pod.IsActive() {
			note(owner)
		}
		if len(names) > maxOverlapsNamed {
			return names
		}
	}
	return names
}

func isControlledBy(w *workload.Workload, owner workload.Ref) bool {
	return w.Controller != nil && w.Controller.Ref == owner
}

// sharesPodsOnPurpose reports whether another workload is meant to have pods with the same labels.
func (e *examination) sharesPodsOnPurpose(ref workload.Ref) bool {
	w := e.workload
	if ref == w.Ref || isControlledBy(w, ref) {
		return true
	}
	// A Rollout may run the template of a Deployment, and the workload may be either.
	isRef := func(rollout *workload.Workload) bool { return rollout.Ref == ref }
	if ref == w.TemplateSource() || slices.ContainsFunc(e.inv.RolloutsReferencing(w.Ref), isRef) {
		return true
	}
	other := e.inv.Workload(ref)
	return tools.SharesKruiseRelease(w, ref, other) || tools.IsArgoExperiment(w) || tools.IsArgoExperiment(other)
}

// workloadOf returns the workload that runs a pod, if it was read. Jobs and the
// like, which often borrow an application's labels, are no workload here.
func (e *examination) workloadOf(pod *workload.Pod) (workload.Ref, bool) {
	if pod.Controller == nil {
		return workload.Ref{}, false
	}
	owner := e.inv.Workload(pod.Controller.Ref)
	switch {
	case owner == nil:
		return workload.Ref{}, false
	case owner.IsRevision():
		return owner.Controller.Ref, true
	}
	// A workload of another kind may be an operator's, and run its pods through that owner.
	return owner.Ref, workload.IsKnownWorkloadKind(e.ref)
}

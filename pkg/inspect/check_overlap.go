package inspect

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

func checkOverlap(e *examination) {
	const enough = 3
	w := e.workload
	if w.IsRevision() {
		return
	}
	selector := w.Selector()
	var others []string
	note := func(ref workload.Ref) (more bool) {
		if !slices.Contains(others, ref.String()) && !e.sharesPodsOnPurpose(ref) {
			others = append(others, ref.String())
		}
		return len(others) <= enough
	}
	for other := range e.inv.TemplatesMatching(w.Namespace, selector) {
		if (other.Controller == nil || other.Controller.Ref != w.Ref) && !other.Deleting && !note(other.Ref) {
			break
		}
	}
	for pod := range e.inv.PodsMatching(w.Namespace, selector) {
		if owner, known := e.workloadOf(pod); known && pod.IsActive() && !note(owner) {
			break
		}
	}
	if len(others) == 0 {
		return
	}
	slices.Sort(others)
	if len(others) > enough {
		others = append(others[:enough], "others")
	}
	e.add(CodeOverlappingSelector, SeverityWarning, e.kubectl("get", "pods", "-l", selector.String(), "--show-labels"),
		"its selector %s also matches the pods of %s, so autoscalers halt on it and whatever selects by it counts the wrong pods",
		selector, text.List(others))
}

// sharesPodsOnPurpose is true of the workload itself, of its owner, between a
// Rollout and the Deployment whose template it uses, of Kruise Rollouts' canaries, and of Argo's experiments.
func (e *examination) sharesPodsOnPurpose(other workload.Ref) bool {
	w := e.workload
	usesItsTemplate := slices.ContainsFunc(e.inv.RolloutsReferencing(e.ref), func(rollout *workload.Workload) bool { return rollout.Ref == other })
	return other == w.Ref || w.Controller != nil && w.Controller.Ref == other || usesItsTemplate ||
		other == w.TemplateSource() || tools.SharesKruiseRelease(w, other, e.inv.Workload(other)) ||
		tools.IsArgoExperiment(w) || tools.IsArgoExperiment(e.inv.Workload(other))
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
	return owner.Ref, workload.IsListed(e.ref)
}

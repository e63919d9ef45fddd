package nextapply

import (
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// handOver is the step after which a server-side apply can leave replicas out. Until then an apply
// that changes the count conflicts, and one that repeats it is not its only owner.
const handOver = "give the count a second owner: apply only spec.replicas, at its live value, with --server-side --field-manager handover"

// adviceForKubectl has the steps by which kubectl comes to leave replicas out.
const adviceForKubectl = "Just deleting replicas drops it to 1. From now on, deploy with --server-side --field-manager deploy. " +
	"After one such deploy, " + handOver + ". Then take replicas out, and force no apply meanwhile"

// Advice says, for a finding, how to keep the manifest from setting the count. The manifest must have replicas, or be under review.
func (m *Manifest) Advice(w *workload.Workload) string {
	advice := m.predict(w).Advice()
	if advice == adviceForKubectl {
		// Those steps do not fit on the one screen of an explanation, and none of them can be left out.
		return "Just deleting replicas drops it to 1. " +
			"For the safe steps, run kubectl servicescale diff -f on a copy of the manifest without replicas"
	}
	return advice
}

// Advice says how to keep the manifest from setting the count, going by what the applier would do
// without replicas. It gives no way that a deploy between two of its steps can turn into a drop to 1.
func (p *CountPrediction) Advice() string {
	applier, w := &p.Applier, p.live
	omitted := applier.predictCount(w, workload.StatedCount{Replicas: defaultReplicas, IsOmitted: true})
	// A tool that has left no last-applied annotation may replace the whole object, which drops a count that is left out.
	mayReplace := applier.Tool != nil && applier.Tool.WritesLastApplied && !applier.ServerSide && !w.HasLastApplied
	// At the default, Kept would not show that leaving it out is safe later.
	isSafeToOmit := omitted.Result == Kept && w.Replicas != defaultReplicas && !mayReplace
	isShared := applier.ServerSide && omitted.field.OwnedByOther
	// A server-side apply leaves no record of a count that another writer has taken.
	wasOmitted := isSafeToOmit && omitted.Previous == nil && !isShared
	switch {
	case p.IsGuessed:
		return "Taking replicas out of it drops it to 1 if Helm 3 deploys it; name the applier with diff --applier to see a safe way"
	case p.isRuleAtFault:
		return "Before that commit, " + handOver
	case wasOmitted:
		return "Leave replicas out of the manifest, as the last one did, and the count stays"
	case applier.Tool.IsGitOps():
		return applier.adviceForGitOps(w)
	case applier.Tool != nil && applier.Tool.Exemption != "":
		return "Have " + applier.Tool.Name + " keep the live count, with " + applier.Tool.Exemption
	case isShared && !applier.Force:
		return "Take replicas out of the manifest now, and force no apply meanwhile: the count stays, since another writer owns it"
	case applier.isKubectl():
		return adviceForKubectl
	case applier.ServerSide:
		return "Just deleting replicas drops it to 1. First " + handOver + ". Then take replicas out, and force no apply meanwhile"
	case applier.Tool == tools.Helm:
		return "Just deleting replicas from the manifest drops it to 1: render the live count instead, with lookup"
	}
	return "Just deleting replicas from the manifest drops it to 1: render the live count instead"
}

// adviceForGitOps says how to have Argo CD or Flux keep the live count. It never says to take replicas out: the tool may
// sync between any two steps, own the count again, and then drop it to 1 with the commit.
func (a *Applier) adviceForGitOps(w *workload.Workload) string {
	if a.IsHelm() {
		return "Just deleting replicas from the chart can drop it to 1: render the live count instead, with lookup"
	}
	field := w.CountField()
	if w.AppliedAnnotations().Replicas != "" {
		field = field.AfterReconcile(nil)
	}
	return "Just deleting replicas from Git can drop it to 1; to keep the live count, " + a.ruleToKeep(field)
}

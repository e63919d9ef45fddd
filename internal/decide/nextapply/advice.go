package nextapply

import (
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// handOver is the step after which a server-side apply can leave replicas out. Until then an apply
// that changes the count conflicts, and one that repeats it is not its only owner.
const handOver = "apply only spec.replicas, at its live value, with --server-side --field-manager handover"

// afterHandOver is the step that follows handOver.
const afterHandOver = "Then take replicas out. Do not force an apply in between"

// stepsForKubectl are the steps by which kubectl comes to leave replicas out.
const stepsForKubectl = "Keep replicas for now, and switch your deploys to --server-side --field-manager deploy. " +
	"After one such deploy, " + handOver + ". " + afterHandOver

// doNotDelete warns of the obvious fix.
const doNotDelete = "Do not just delete replicas: that drops it to 1"

// Advice says, for a finding, how to keep the manifest from setting the count. The manifest must have replicas, or be under review.
func (m *Manifest) Advice(w *workload.Workload) string {
	advice := m.predict(w).Advice()
	if strings.HasSuffix(advice, stepsForKubectl) {
		// Those steps do not fit on the one screen of an explanation, and none of them can be left out.
		return doNotDelete + ". For the safe steps, run kubectl servicescale diff -f on a copy of the manifest without replicas"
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
	warning := doNotDelete
	switch {
	case p.Stated.IsOmitted:
		// The prediction itself has said so.
		warning = ""
	case applier.Tool.IsGitOps():
		warning = "Do not just delete replicas: that can drop it to 1"
	}
	switch {
	case p.IsGuessed:
		return "Taking replicas out drops it to 1 if Helm 3 deploys it. To see a safe way, run diff with --applier"
	case p.isRuleAtFault:
		return "Before that commit, " + handOver
	case wasOmitted:
		return "Leave replicas out of the manifest, as the last one did, and the count stays"
	case applier.Tool.IsGitOps():
		return text.Sentences(warning, applier.adviceForGitOps(w))
	case applier.Tool != nil && applier.Tool.Exemption != "":
		return "Have " + applier.Tool.Name + " keep the live count, with " + applier.Tool.Exemption
	case isShared && !applier.Force:
		return "Take replicas out of the manifest now, and do not force an apply before that. Another writer owns the count, so it stays"
	case applier.isKubectl():
		return text.Sentences(warning, stepsForKubectl)
	case applier.ServerSide:
		return text.Sentences(warning, "First "+handOver, afterHandOver)
	case applier.Tool == tools.Helm:
		return text.Sentences(warning, renderWithLookup)
	}
	return text.Sentences(warning, "Render the live count into the manifest")
}

// renderWithLookup is how a chart keeps a count that something else sets.
const renderWithLookup = "Have the chart render the live count, with Helm's lookup"

// adviceForGitOps says how to have Argo CD or Flux keep the live count. It never says to take replicas out: the tool may
// sync between any two steps, own the count again, and then drop it to 1 with the commit.
func (a *Applier) adviceForGitOps(w *workload.Workload) string {
	if a.IsHelm() {
		return renderWithLookup
	}
	field := w.CountField()
	if w.AppliedAnnotations().Replicas != "" {
		field = field.AfterReconcile(nil)
	}
	return "To keep the live count, " + a.ruleToKeep(field)
}

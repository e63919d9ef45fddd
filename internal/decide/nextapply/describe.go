package nextapply

import (
	"fmt"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// NullCountsAsDefault explains a count of 1 that a manifest does not seem to have.
const NullCountsAsDefault = "a replicas with no value counts as 1"

// Describe puts a Result other than Kept into words, as if there were no doubt.
func (p *CountPrediction) Describe() string {
	applier, count := &p.Applier, p.Stated.Replicas
	switch {
	case p.isRuleAtFault:
		return "the whole Kustomization fails, since spec.ignore covers a count that the manifest leaves out and that only Flux owns"
	case p.Result == Conflicted:
		return fmt.Sprintf("%s fails with a conflict: the manifest has replicas: %d, but %s owns the count. "+
			"Forcing it sets the count to %[2]d",
			applier, count, ownerName(p.live, p.otherOwner))
	case p.Result == Overwritten:
		return fmt.Sprintf("%s sets it to the manifest's replicas: %d", applier, count)
	case applier.Replaces:
		return fmt.Sprintf("the manifest leaves replicas out, and %s has Replace=true, so it drops to the default of 1", applier)
	case applier.ServerSide:
		return fmt.Sprintf("the manifest leaves replicas out, and %s is its only owner, so it drops to the default of 1", applier)
	}
	return fmt.Sprintf("the manifest leaves out the replicas that the last one had, so %s drops it to the default of 1", applier)
}

// NextApply says what the manifest's next apply does to the count. The manifest must have
// replicas, or be under review.
func (m *Manifest) NextApply(w *workload.Workload) string {
	prediction := m.predict(w)
	words := m.describeResult(prediction)
	if prediction.Stated.IsNull {
		words += " (" + NullCountsAsDefault + ")"
	}
	return words + prediction.caveat()
}

// describeResult words a prediction for this manifest, without its doubts. Where the count is Kept for now, it says
// what an apply does once the count has been changed.
func (m *Manifest) describeResult(p *CountPrediction) string {
	if m.Count == MayClear {
		return "applying " + m.OmittedBy + ", which has no replicas, may drop it to 1"
	}
	if m.OmittedBy != "" {
		return "applying " + m.OmittedBy + ", which has no replicas, drops it to 1"
	}
	next, sets := "the next apply", "sets it back to"
	if m.review != nil && m.review.isFirstWithReplicas {
		next, sets = "applying it", "sets the count to"
	} else if m.IsHelm() {
		next = "the next upgrade"
	}

	conflicts := p.Result == Conflicted
	switch {
	case conflicts && p.IsGuessed:
		return fmt.Sprintf("%s %s %d, or fails with a conflict if done server-side", next, sets, m.Replicas)
	case conflicts && m.Release != nil && m.Release.Conflict != "":
		return fmt.Sprintf("revision %d failed with a conflict with %s, and so will the next upgrade. Forcing it sets the count to %d",
			m.Release.Revision, m.Release.Conflict, m.Replicas)
	case conflicts && slices.Contains(p.possible, Overwritten):
		return fmt.Sprintf("%s %s %d, or fails with a conflict", next, sets, m.Replicas)
	case conflicts:
		return fmt.Sprintf("%s fails with a conflict. If forced, it %s %d", next, sets, m.Replicas)
	case p.Result == Kept && m.AfterOtherWrite() == Kept:
		return "an upgrade that changes that number resets the count"
	case p.Result == Kept && m.AfterOtherWrite() == Conflicted:
		return fmt.Sprintf("once it is scaled, %s fails with a conflict or forces it back to %d", next, m.Replicas)
	}
	return fmt.Sprintf("%s %s %d", next, sets, m.Replicas)
}

// caveat returns what follows a prediction to say why the count may stay after all, or "".
func (p *CountPrediction) caveat() string {
	switch {
	case p.Doubt == ChartLooksUp:
		return ", unless the chart still uses lookup for its count. That comes out empty in helm template"
	case p.Doubt == ExemptionUnread:
		return ", unless " + p.Applier.Tool.Name + " keeps the live count, with " + p.Applier.MissingExemption(p.live)
	case p.Doubt == RecordMissing && p.mayKeep():
		return ". That is not certain, since " + p.WhyUnsure
	}
	return ""
}

// Schedule says when Argo CD or Flux applies the manifest over another count; empty if that is not known.
func (m *Manifest) Schedule() string { return m.when }

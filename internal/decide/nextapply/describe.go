package nextapply

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// NullCountsAsDefault explains a count of 1 that a manifest does not seem to have.
const NullCountsAsDefault = "a replicas with no value counts as 1"

// Describe puts a Result other than Kept into words, as if there were no doubt.
func (p *CountPrediction) Describe() string {
	applier, count := &p.Applier, p.Stated.Replicas
	switch {
	case p.Result == Conflicted:
		return fmt.Sprintf("%s fails with a conflict, since the manifest has replicas: %d and %s owns the count; "+
			"if forced, it sets it to %[2]d",
			applier, count, ownerName(p.live, p.otherOwner))
	case p.Result == Overwritten:
		return fmt.Sprintf("%s sets it to the manifest's replicas: %d", applier, count)
	case applier.ServerSide:
		return fmt.Sprintf("the manifest leaves replicas out, and %s is its only owner, so it drops to the default of 1", applier)
	}
	return fmt.Sprintf("the manifest leaves out the replicas that the last one had, so %s drops it to the default of 1", applier)
}

// NextApply says what the manifest's next apply does to the count, and when, if that is known. The manifest must have
// replicas, or be under review.
func (m *Manifest) NextApply(w *workload.Workload, asOf time.Time) string {
	prediction := m.predict(w)
	words := m.describeResult(prediction, asOf) + prediction.caveat()
	if prediction.Stated.IsNull {
		words += " (" + NullCountsAsDefault + ")"
	}
	return words
}

// describeResult words a prediction for this manifest, without its doubts. Where the count is Kept for now, it says
// what an apply does once the count has been changed.
func (m *Manifest) describeResult(p *CountPrediction, asOf time.Time) string {
	if m.Count == MayClear {
		return "applying " + m.OmittedBy + ", which has no replicas, may drop it to 1"
	}
	if m.OmittedBy != "" {
		return "applying " + m.OmittedBy + ", which has none, drops it to 1"
	}
	var when string
	if schedule := m.Schedule(p.live, asOf); schedule != "" {
		when = " (" + schedule + ")"
	}
	next, sets := "the next apply", "sets it back to"
	if m.review != nil && m.review.isFirstWithReplicas {
		next, sets = "applying it", "sets the count to"
	} else if m.IsHelm() {
		next = "the next upgrade"
	}
	next += when

	conflicts := p.Result == Conflicted
	switch {
	case conflicts && p.IsGuessed:
		return fmt.Sprintf("%s %s %d, or fails with a conflict if done server-side", next, sets, m.Replicas)
	case conflicts && m.Release != nil && m.Release.Conflict != "":
		return fmt.Sprintf("revision %d failed with a conflict with %s, as the next upgrade will; forcing it sets the count to %d",
			m.Release.Revision, m.Release.Conflict, m.Replicas)
	case conflicts && slices.Contains(p.possible, Overwritten):
		return fmt.Sprintf("%s %s %d, or fails with a conflict", next, sets, m.Replicas)
	case conflicts:
		return fmt.Sprintf("%s fails with a conflict, or if forced %s %d", next, sets, m.Replicas)
	case p.Result == Kept && m.AfterOtherWrite() == Kept:
		return fmt.Sprintf("an upgrade%s that changes that number resets the count", when)
	case p.Result == Kept && m.AfterOtherWrite() == Conflicted:
		return fmt.Sprintf("once it is scaled, %s fails with a conflict or forces it back to %d", next, m.Replicas)
	}
	return fmt.Sprintf("%s %s %d", next, sets, m.Replicas)
}

// caveat returns the end of a sentence that says why the count may stay after all, or "".
func (p *CountPrediction) caveat() string {
	switch {
	case p.Doubt == ChartLooksUp:
		return ", unless the chart still gets its count with lookup, which helm template leaves empty"
	case p.Doubt == ExemptionUnread:
		return ", unless " + p.Applier.Tool.Name + " keeps the live count, with " + p.Applier.Tool.Exemption
	case p.Doubt == RecordMissing && p.mayKeep():
		return " (that is not certain, since " + p.WhyUnsure + ")"
	}
	return ""
}

// Schedule says when Argo CD or Flux applies the manifest over another count; empty if that is not known.
func (m *Manifest) Schedule(w *workload.Workload, asOf time.Time) string {
	source := m.Source
	switch {
	case source == nil:
		return ""
	case !source.Automated:
		return "only once it is synced or resumed by hand"
	case !source.CorrectsDrift:
		return "at the next commit"
	case source.Ignores(w.CountField()):
		return "at the next commit: ignoring the difference does not keep the count out of an apply"
	case source.Interval == 0:
		return "within minutes of any change, by selfHeal"
	}
	every := "every " + duration.HumanDuration(source.Interval)
	if next := source.LastRun.Add(source.Interval); next.After(asOf) {
		return every + ", due at " + next.UTC().Format(time.RFC3339)
	}
	return every
}

// Advice says how to take replicas out of a manifest without a drop to 1.
type Advice struct {
	Text string
	// Command is the first step, if a command can take it. It changes no count.
	Command string
}

// Advice says how to take replicas out of the manifest, which has replicas or is under review.
func (m *Manifest) Advice(origin inventory.Origin, w *workload.Workload) Advice {
	return m.predict(w).Advice(origin)
}

// Advice says how to take replicas out of the manifest, going by what the applier would do without it.
func (p *CountPrediction) Advice(origin inventory.Origin) Advice {
	applier, w := &p.Applier, p.live
	omitted := applier.predictCount(w, workload.StatedCount{Replicas: defaultReplicas, IsOmitted: true})
	isShared := applier.ServerSide && omitted.field.OwnedByOther
	// A tool that has left no last-applied annotation may replace the whole object, which drops a count that is left out.
	mayReplace := applier.Tool != nil && applier.Tool.WritesLastApplied && !applier.ServerSide && !w.HasLastApplied
	// At the default, Kept would not show that leaving it out is safe later.
	isSafeToOmit := omitted.Result == Kept && w.Replicas != defaultReplicas && !mayReplace
	isInAnnotation := !applier.keepsManifestElsewhere() && (applier.Tool == nil || lastAppliedCount(w) != nil)
	var exemption string
	if applier.Tool != nil && applier.Tool.Exemption != "" {
		exemption = applier.Tool.Name + " keep the live count, with " + applier.Tool.Exemption
	}

	var advice Advice
	switch {
	case p.IsGuessed:
		return Advice{Text: "Take replicas out of it; but if the last release had replicas too, Helm 3 then drops it to 1"}
	case isShared:
		advice.Text = "Take replicas out of the manifest now: the count stays, since another writer owns it"
	case isSafeToOmit && omitted.Previous == nil:
		advice.Text = "Leave replicas out of the manifest, as the last one did, and the count stays"
	case isSafeToOmit:
		advice.Text = "Take replicas out of the manifest now: the count stays, since its applier does not own it"
	case applier.ServerSide:
		advice.Text = "Delete replicas from the manifest only after another writer has changed the count; before that it drops to 1"
	case isInAnnotation:
		advice.Text = "Delete replicas from the last-applied record first and from the manifest second; the other order drops it to 1"
		advice.Command = origin.Command(w.Namespace, "apply", "edit-last-applied", workload.Arg(w.Ref))
	case exemption != "":
		return Advice{Text: "Have " + exemption}
	default:
		advice.Text = "Just deleting replicas from the manifest drops it to 1: " +
			"render the live count instead, or move to server-side apply and delete it after another writer has changed the count"
	}
	if exemption != "" {
		advice.Text += ". Or have " + exemption
	}
	return advice
}

package nextapply

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// defaultReplicas is the count of a workload whose spec.replicas is removed.
const defaultReplicas = 1

// Doubt is the reason why a predicted change of count may not happen.
type Doubt int

// The values of Doubt.
const (
	NoDoubt Doubt = iota
	// ChartLooksUp means that the release takes its count from lookup, which "helm template" leaves empty.
	ChartLooksUp
	// RecordMissing means that the applier, the previous manifest or managedFields could not be read.
	RecordMissing
	// ExemptionUnread means that the tool may have been told to keep the live count.
	ExemptionUnread
)

// CountPrediction is what applying one manifest does to a workload's count.
type CountPrediction struct {
	// Applier applies the manifest.
	Applier Applier
	// IsGuessed reports that the workload has no record of its applier, so server-side kubectl was tried as well.
	IsGuessed bool
	// Result is the worst that may happen. It is certain if there is NoDoubt.
	Result Result
	Doubt  Doubt
	// WhyUnsure names the missing record, for RecordMissing.
	WhyUnsure string
	// IsExempt reports that the count is Kept because the tool has been told to keep it.
	IsExempt bool
	// Stated is what the manifest says.
	Stated workload.StatedCount
	// Previous is the count in the previous manifest; nil if that had none, or is not known.
	Previous *int32

	live  *workload.Workload
	field Field
	// otherOwner is one of the managers, apart from the applier, that own the count.
	otherOwner workload.FieldOwner
	// possible are all the results that may happen.
	possible []Result
	// isRuleAtFault reports that the apply fails because of an ignore rule, and not of another manager.
	isRuleAtFault bool
}

// PredictCount says what applying the manifest in a workload's Overlay does to its count. w.Overlay must be set.
func PredictCount(inv *inventory.Inventory, w *workload.Workload, opts Options) *CountPrediction {
	appliers := Appliers(inv, w, w, opts)
	prediction := appliers[0].predictCount(w, w.Overlay.Count)
	for _, other := range appliers[1:] {
		alternative := other.predictCount(w, w.Overlay.Count)
		prediction.IsGuessed = true
		prediction.possible = append(prediction.possible, alternative.possible...)
		prediction.Result = max(prediction.Result, alternative.Result)
	}

	exemption := prediction.Applier.exemption(w)
	// Without managedFields, only its labels show a tool that applies server-side.
	if prediction.IsGuessed && areAllToolsExempt(inv, w) {
		exemption = exempt
	}
	switch {
	case exemption == exempt && prediction.failsOnIgnoreRule():
		prediction.Result, prediction.isRuleAtFault = Conflicted, true
	case exemption == exempt:
		prediction.Result, prediction.IsExempt = Kept, true
	case prediction.Result == Kept:
	case prediction.Applier.looksUp(w.Ref):
		prediction.Doubt = ChartLooksUp
	case !allAgree(prediction.possible):
		prediction.Doubt = RecordMissing
		prediction.WhyUnsure = whyUnsure(inv.Origin(), appliers, w)
	case exemption == mayBeExempt:
		prediction.Doubt = ExemptionUnread
	}
	return prediction
}

// predictCount merges a stated count with the live one. It leaves exemptions and doubts to its caller.
func (a *Applier) predictCount(live *workload.Workload, stated workload.StatedCount) *CountPrediction {
	hasNumber := !stated.IsOmitted && !stated.IsNull
	field := Field{InManifest: !stated.IsOmitted, IsLive: hasNumber && stated.Replicas == live.Replicas}
	isAsLastApplied := ptr.Equal(live.LastApplied, &live.Replicas)
	otherOwner := a.fillOwnership(&field, live.FieldOwners, isAsLastApplied)

	previous, isPreviousKnown := a.previousCount(live, stated, field)
	field.InPrevious = previous != nil
	field.IsAsPrevious = ptr.Equal(previous, &stated.Replicas)

	possible := a.possibleResults(field, missingRecords{previousManifest: !isPreviousKnown, managedFields: !live.HasManagedFields})
	if stated.Replicas == live.Replicas {
		// Falling back to the default changes nothing for a workload that is at the default.
		replaceResult(possible, Overwritten, Kept)
		replaceResult(possible, Removed, Kept)
	}
	return &CountPrediction{
		Applier:    *a,
		Result:     slices.Max(possible),
		Stated:     stated,
		Previous:   previous,
		live:       live,
		field:      field,
		otherOwner: otherOwner,
		possible:   possible,
	}
}

// previousCount returns the count in the manifest that the applier applied before, or nil if that manifest had none.
// isKnown is false if no record of that manifest was read.
func (a *Applier) previousCount(live *workload.Workload, stated workload.StatedCount, field Field) (count *int32, isKnown bool) {
	switch {
	case a.Revision != nil:
		rendered, wasInChart := a.Revision.Workloads[live.Ref]
		if !wasInChart && !stated.IsOmitted {
			// Helm takes an object over as if it had applied this manifest.
			return &stated.Replicas, true
		}
		return rendered.Replicas, true
	case a.IsHelm() && field.OwnedByApplier && live.Replicas != defaultReplicas:
		// Client-side Helm owns the default even when its chart has no replicas, but no other count.
		return &live.Replicas, true
	case a.keepsManifestElsewhere():
		return nil, false
	}
	return lastAppliedCount(live), true
}

// looksUp reports whether the current Helm revision takes a workload's count from the live object.
func (a *Applier) looksUp(ref workload.Ref) bool {
	return a.Revision != nil && a.Revision.Workloads[ref].LooksUp
}

// MovesManifestToLiveCount reports whether the manifest has been changed to state the count that is live.
func (p *CountPrediction) MovesManifestToLiveCount() bool {
	return p.field.IsLive && !p.field.IsAsPrevious
}

// failsOnIgnoreRule reports whether a Kustomization fails because spec.ignore has it copy
// the live count to a field that its manifest no longer has, and that it alone owns.
func (p *CountPrediction) failsOnIgnoreRule() bool {
	tool := p.Applier.Tool
	isRemoved := p.Stated.IsOmitted && slices.Min(p.possible) == Removed
	return isRemoved && tool != nil && tool.ValidatesBeforeIgnoring && !tool.Exempts(p.live)
}

// mayKeep reports whether a missing record or a lookup leaves it open that the count stays.
func (p *CountPrediction) mayKeep() bool {
	return p.Doubt == ChartLooksUp || slices.Contains(p.possible, Kept)
}

// After returns the workload as it is once the manifest's count is written. It gives client-side kubectl as the owner
// for any applier, since a ServiceScale treats all deploy tools alike.
func (p *CountPrediction) After() *workload.Workload {
	after := *p.live
	after.Overlay = nil
	after.Replicas = p.Stated.Replicas
	after.FieldOwners = []workload.FieldOwner{{Manager: tools.ClientSideApply}}
	after.LastApplied = nil
	after.LastAppliedIsNull = p.Stated.IsNull
	if !p.Stated.IsOmitted && !p.Stated.IsNull {
		after.LastApplied = &after.Replicas
	}
	return &after
}

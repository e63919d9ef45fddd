package nextapply

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// MergePrediction is what applying one manifest does to a live autoscaler or ServiceScale.
type MergePrediction struct {
	Applier Applier
	// Failure says why the apply fails, by a conflict or because the API server rejects the merged object.
	Failure string
	// Doubt says which fields cannot be predicted, and why. It is empty if there is a Failure.
	Doubt string
	// After is the object as the apply leaves it, or most likely does if there is a Doubt.
	// It is nil if the apply fails, or changes nothing that bears on a count.
	After workload.Deployable
	// Previous is the manifest that was applied before; nil if there was none, or it is not known.
	Previous workload.Object
	// Hold is the hold that the apply is subject to, or nil. HeldBounds are what it overrules; After has its values.
	Hold       *workload.Hold
	HeldBounds []HeldBound
}

// PredictMerge says what applying a manifest does to the autoscaler or the ServiceScale
// of its name, which must be in the inventory. w is the workload behind that object, and may be nil.
func PredictMerge(inv *inventory.Inventory, manifest workload.Manifest, w *workload.Workload, opts Options) MergePrediction {
	live := inv.Get(manifest.Object.Metadata().Ref).(workload.Deployable)
	appliers := Appliers(inv, live, w, opts)
	merge := newMerge(live, manifest)
	annotations := labels.Merge(live.ToolMarks().Annotations, manifest.Object.ToolMarks().Annotations)
	merge.hold = appliers[0].holdOn(inv, live, annotations)
	merge.run(appliers)

	prediction := MergePrediction{Applier: appliers[0], Hold: merge.hold}
	applier := &prediction.Applier
	prediction.Previous, _ = applier.previousManifest(live, manifest)
	if merge.conflicts != nil {
		prediction.Failure = fmt.Sprintf("%s fails on %s with a conflict over %s, which %s owns",
			applier, Title(live), text.Few(merge.conflicts), ownerName(live, merge.conflictOwner))
		return prediction
	}
	if applier.Tool != nil && applier.Tool.Exempts(live) {
		return prediction
	}
	prediction.After, prediction.Failure = merge.result(applier)
	prediction.HeldBounds = merge.heldBounds(prediction.After)
	merge.dropDoubtsOfHeldBounds(prediction.HeldBounds)
	if len(merge.unsure) > 0 {
		prediction.Failure = ""
		prediction.Doubt = fmt.Sprintf("%s of %s may change: %s",
			text.Few(merge.unsure), Title(live), whyUnsure(inv.Origin(), appliers, live))
	}
	return prediction
}

// Changed returns the objects that differ after the apply: After, if it is set, and the HPA that KEDA keeps in step
// with a ScaledObject. inv must be the inventory that PredictMerge was given.
func (p *MergePrediction) Changed(inv *inventory.Inventory) []workload.Object {
	if p.After == nil {
		return nil
	}
	changed := []workload.Object{p.After}
	after, isAutoscaler := p.After.(*workload.Autoscaler)
	if !isAutoscaler {
		return changed
	}
	live := inv.Get(after.Ref).(*workload.Autoscaler)
	for _, hpa := range inv.AutoscalersOfName(live.Target) {
		if synced, ok := tools.AfterKEDASync(hpa, after); ok {
			changed = append(changed, synced)
		}
	}
	return changed
}

// Title names an autoscaler or a ServiceScale, as in "HPA web".
func Title(object workload.Object) string {
	if autoscaler, ok := object.(*workload.Autoscaler); ok {
		return autoscaler.Title()
	}
	return "ServiceScale " + object.Metadata().Name
}

// previousManifest returns the manifest of a live object that the applier applied before, or nil if there was none.
// isKnown is false if no record of that manifest was read.
func (a *Applier) previousManifest(live workload.Object, next workload.Manifest) (previous workload.Object, isKnown bool) {
	switch {
	case a.Revision != nil:
		if released, ok := a.Revision.Related[live.Metadata().Ref]; ok {
			return released, true
		}
		// Helm takes an object over as if it had applied this manifest.
		return next.Object, true
	case a.keepsManifestElsewhere():
		return nil, false
	}
	return applyRecordOf(live).LastApplied(live.Metadata()), true
}

// merge is the apply of one manifest over a live object, field by field.
type merge struct {
	live               workload.Deployable
	manifest           workload.Manifest
	liveSpec, nextSpec flatSpec
	hasManagedFields   bool
	// hold is nil unless the API server holds the object's bounds.
	hold *workload.Hold

	// merged starts as liveSpec, and takes each field's result.
	merged flatSpec
	// conflicts are the paths on which the apply fails, and conflictOwner the owner of the last.
	conflicts     []string
	conflictOwner workload.FieldOwner
	// unsure are the paths that have several possible results.
	unsure []string
	// mayConflict reports that a conflict is among those results.
	mayConflict bool
}

func newMerge(live workload.Deployable, manifest workload.Manifest) *merge {
	return &merge{
		live:             live,
		manifest:         manifest,
		liveSpec:         flatten(live),
		nextSpec:         flatten(manifest.Object),
		hasManagedFields: live.ToolMarks().HasManagedFields,
		merged:           flatten(live),
	}
}

// run merges every field that the live object or the manifest has, under each of the possible appliers.
func (m *merge) run(appliers []Applier) {
	paths := maps.Clone(m.liveSpec)
	maps.Copy(paths, m.nextSpec)
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		var results []Result
		var otherOwner workload.FieldOwner
		for _, applier := range appliers {
			possible, owner := m.resultsAt(path, &applier)
			results = append(results, possible...)
			otherOwner = owner
		}
		m.record(path, results, otherOwner)
	}
}

// record notes the possible results of one field, and applies the certain or the likeliest result to merged.
func (m *merge) record(path string, results []Result, otherOwner workload.FieldOwner) {
	result := slices.Max(results)
	if result == Removed && isDefault(m.live.Metadata().Ref, path, m.liveSpec[path]) {
		return
	}
	if !allAgree(results) {
		m.unsure = slices.Compact(append(m.unsure, atomicPath(path)))
		m.mayConflict = m.mayConflict || result == Conflicted
		result = m.likeliestResult(path, results)
	}
	switch result {
	case Conflicted:
		m.conflicts = slices.Compact(append(m.conflicts, atomicPath(path)))
		m.conflictOwner = otherOwner
	case Overwritten:
		m.merged[path] = m.nextSpec[path]
	case Removed:
		m.merged.remove(path)
	case Kept:
	}
}

// likeliestResult picks among results that differ. It assumes that the apply succeeds, and that a field which the
// manifest lacks is removed, unless others may have set that field, as with a pause or an intent.
func (m *merge) likeliestResult(path string, results []Result) Result {
	_, isPartOfStated := m.nextSpec[atomicPath(path)]
	mayBeOthers := path == intentsPath || isOftenSetByOthers(path) && !isPartOfStated
	switch {
	case slices.Contains(results, Overwritten):
		return Overwritten
	case slices.Contains(results, Removed) && !mayBeOthers:
		return Removed
	}
	return Kept
}

// resultsAt returns what one applier may do to one field, and another manager that owns the field.
func (m *merge) resultsAt(path string, applier *Applier) (results []Result, otherOwner workload.FieldOwner) {
	// unit is what the applier compares and owns as a whole.
	unit := path
	if applier.ServerSide {
		unit = atomicPath(path)
	}
	previous, isPreviousKnown := applier.previousManifest(m.live, m.manifest)
	previousValue, inPrevious := flatten(previous)[unit]
	nextValue, inManifest := m.nextSpec[unit]
	liveValue := m.liveSpec[unit]
	// On a custom kind, what a null does depends on the previous manifest, so it is taken as left out.
	isNull := m.manifest.IsNull(unit) && isBuiltIn(m.live.Metadata().Ref)
	field := Field{
		InManifest:   inManifest || isNull,
		IsLive:       nextValue == liveValue,
		InPrevious:   inPrevious,
		IsAsPrevious: inPrevious && previousValue == nextValue,
	}
	isAsLastApplied := inPrevious && previousValue == liveValue
	otherOwner = applier.fillOwnership(&field, ownersOf(m.live, path), isAsLastApplied)
	if path == intentsPath && applier.ServerSide {
		// The map stays for as long as it has an intent.
		return []Result{Kept}, otherOwner
	}

	// An intent or a pause that the applier does not own was in none of its manifests.
	wasSetByOthers := isOftenSetByOthers(path) && !inManifest && !field.OwnedByApplier
	missing := missingRecords{previousManifest: !isPreviousKnown && !wasSetByOthers, managedFields: !m.hasManagedFields}
	results = applier.possibleResults(field, missing)
	if _, hasValue := m.nextSpec[path]; !hasValue {
		// Writing a null, or an intent without this member, removes the field.
		replaceResult(results, Overwritten, Removed)
	}
	return results, otherOwner
}

// result returns the object as the apply leaves it, with the fields that the applier is told to keep as they are
// live. It returns nil if nothing changes, or if the API server rejects the object, and then says why.
func (m *merge) result(applier *Applier) (after workload.Deployable, rejection string) {
	if applier.Tool != nil && applier.Tool.ValidatesBeforeIgnoring {
		if _, rejection := m.mergedObject(applier); rejection != "" {
			return nil, rejection
		}
	}
	for _, path := range slices.Concat(slices.Collect(maps.Keys(m.liveSpec)), slices.Collect(maps.Keys(m.nextSpec))) {
		if applier.Source == nil || !applier.Source.KeepsLive(m.fieldAt(path)) {
			continue
		}
		delete(m.merged, path)
		if value, isLive := m.liveSpec[path]; isLive {
			m.merged[path] = value
		}
		m.unsure = slices.DeleteFunc(m.unsure, func(unsure string) bool { return unsure == atomicPath(path) })
	}
	if maps.Equal(m.merged, m.liveSpec) {
		return nil, ""
	}
	return m.mergedObject(applier)
}

// fieldAt returns the field at a path as an ignore rule sees it. Argo CD's rules by manager cover only what Git has too.
func (m *merge) fieldAt(path string) workload.SpecField {
	marks := m.live.ToolMarks()
	field := workload.SpecField{Object: marks.Meta, Annotations: marks.Annotations, Path: strings.Split(path, ".")}
	isDefaulted := workload.HPAKind.Matches(marks.Ref) && path == minReplicasPath
	if _, isStated := m.nextSpec[path]; isStated || isDefaulted {
		field.Owners = ownersOf(m.live, path)
	}
	return field
}

// mergedObject returns the live object with the merged spec, or else says why the API server rejects that.
func (m *merge) mergedObject(applier *Applier) (after workload.Deployable, rejection string) {
	if live, ok := m.live.(*workload.Autoscaler); ok {
		merged := heldAutoscaler(live, m.hold, m.merged.autoscalerSpec(live, m.manifest.Object.(*workload.Autoscaler)))
		hasInvertedBounds := merged.Is(workload.HPAKind) && merged.Min > merged.Max
		mayBeSpared := applier.MayKeepBounds() && !applier.Tool.ValidatesBeforeIgnoring
		if hasInvertedBounds && !mayBeSpared {
			return nil, fmt.Sprintf("the API server rejects %s once it is merged, "+
				"since its minReplicas of %d stays and is above the maxReplicas of %d",
				live.Title(), merged.Min, merged.Max)
		}
		return merged, ""
	}

	live := m.live.(*workload.ServiceScale)
	spec, err := m.merged.serviceScaleSpec(live.Spec.TargetRef)
	if m.nextSpec[targetPath] != m.liveSpec[targetPath] {
		err = errors.New("its targetRef cannot be changed")
	}
	if err != nil {
		return nil, fmt.Sprintf("the API server rejects ServiceScale %s once it is merged: %v", live.Name, err)
	}
	return live.WithSpec(spec), ""
}

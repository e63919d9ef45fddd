package writer

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const (
	// AnswerUsually is how long an HPA takes to bring the count within new bounds. By default it syncs every 15 seconds.
	AnswerUsually = 20 * time.Second
	// AnswerAtMost allows for an HPA controller that is behind.
	AnswerAtMost = 2 * time.Minute
)

// OfMovedBounds returns who moved an autoscaler's bounds between two consecutive versions. before is nil for a new autoscaler.
func OfMovedBounds(inv *inventory.Inventory, before, after *workload.Autoscaler) Writer {
	if before == nil {
		before = &workload.Autoscaler{}
	}
	oldRecord := before.Annotations[v1alpha1.BoundsAnnotation]
	newRecord := after.Annotations[v1alpha1.BoundsAnnotation]
	// Under the hold the reconciler owns no bound, but it notes them in the same patch.
	if oldRecord != newRecord && hasWrittenBounds(after) {
		return ofBoundsOwner(after, workload.FieldOwner{Manager: v1alpha1.FieldManager})
	}
	for _, bound := range workload.BothBounds() {
		if before.ValueOf(bound) == after.ValueOf(bound) {
			continue
		}
		if movers := moversOf(bound, before, after, inv.Now()); len(movers) > 0 {
			return ofBoundsOwner(after, movers[0])
		}
	}
	wereRestored := oldRecord != "" && newRecord == ""
	if wereRestored {
		return ofBoundsOwner(after, workload.FieldOwner{Manager: v1alpha1.FieldManager})
	}
	return unknown("no manager's entry shows this write")
}

// moversOf returns the managedFields entries that show the write which changed a bound.
func moversOf(bound workload.Bound, before, after *workload.Autoscaler, now time.Time) []workload.FieldOwner {
	if owners := after.OwnersOfBound(bound); len(owners) > 0 {
		return ownersThatWrote(before.OwnersOfBound(bound), owners, now)
	}
	// A bound that was taken out has no owner.
	return changedEntries(before.ApplyRecord.OwnersOf(), after.ApplyRecord.OwnersOf())
}

// hasWrittenBounds reports whether an autoscaler has the bounds that the reconciler noted in its record.
func hasWrittenBounds(autoscaler *workload.Autoscaler) bool {
	record, _ := autoscaler.Record()
	if record == nil {
		return false
	}
	minimum, maximum := record.Written.Range(workload.KindOf(autoscaler.Ref))
	return minimum == autoscaler.Min && maximum == autoscaler.Max
}

func ofBoundsOwner(autoscaler *workload.Autoscaler, owner workload.FieldOwner) Writer {
	return Writer{Manager: owner.Manager, Basis: Recorded, Name: tools.WriterName(autoscaler, owner), Time: owner.Time}
}

// OfUnrecordedMove returns the writer of bounds that must have moved, although no record of that is left.
func OfUnrecordedMove() Writer { return unknown("nothing is left of the write that moved the bound") }

// OfLikelyMove returns the writer of a scale that came just after by wrote the autoscaler, in a source that lacks the numbers.
func OfLikelyMove(by Writer) Writer {
	by.Basis = Inferred
	by.Manager = ""
	by.Why = "it wrote the autoscaler just before"
	return by
}

// MayBeAutoscaler reports whether an autoscaler made a change of count, or may have.
func (w Writer) MayBeAutoscaler() bool {
	isLoggedAutoscaler := w.Name == anHPA || tools.IsAutoscaler(workload.FieldOwner{Manager: w.program()})
	return w.Basis == Unknown || isAutoscaler(w) || isLoggedAutoscaler
}

// Move is the last write of a bound, as far as one version of its autoscaler shows it.
type Move struct {
	// By has the time of the write.
	By Writer
	// IsCertain is false if the writer owns the whole manifest, and so may have changed only other fields then.
	IsCertain bool
}

// LastMove returns the last write of a bound. found is false if the autoscaler does not date it, and
// for a minimum that may only be the one that it was created with, or that a deploy's count fell below.
func LastMove(
	inv *inventory.Inventory, w *workload.Workload, autoscaler *workload.Autoscaler, bound workload.Bound,
) (move Move, found bool) {
	if isMovedByIntents(autoscaler, bound) {
		writtenAt, isDated := autoscaler.ManagedFields.WrittenAt()
		by := ofBoundsOwner(autoscaler, workload.FieldOwner{Manager: v1alpha1.FieldManager, Time: writtenAt})
		return Move{By: by, IsCertain: true}, isDated
	}
	owner, isOwned := workload.LikeliestWriter(autoscaler.OwnersOfBound(bound))
	if !isOwned || owner.Time.IsZero() {
		return Move{}, false
	}
	ownsManifest := slices.Contains(autoscaler.ApplyRecord.OwnersOf("scaleTargetRef"), owner)
	// An update gains a field only by changing it.
	move = Move{By: ofBoundsOwner(autoscaler, owner), IsCertain: !ownsManifest && !owner.ServerSide}
	if revision := RevisionOfBounds(inv, autoscaler, move.By, owner.Time); revision != nil {
		move.By.Revision = revision.Writer.Revision
		move.IsCertain = move.IsCertain || revision.Moved(bound)
	}
	if move.IsCertain || bound == workload.Maximum {
		return move, true
	}
	isCreation := owner.Time.Sub(autoscaler.Created) < time.Second
	return move, !isCreation && !isDeployedBelow(inv, w, autoscaler.Min)
}

// isMovedByIntents reports whether a bound has a value that the reconciler wrote in place of the autoscaler's own.
func isMovedByIntents(autoscaler *workload.Autoscaler, bound workload.Bound) bool {
	record, _ := autoscaler.Record()
	if record == nil {
		return false
	}
	valueIn := func(bounds workload.Bounds) int32 {
		minimum, maximum := bounds.Range(workload.KindOf(autoscaler.Ref))
		if bound == workload.Minimum {
			return minimum
		}
		return maximum
	}
	value := autoscaler.ValueOf(bound)
	return valueIn(record.Written) == value && valueIn(record.Own) != value
}

// isDeployedBelow reports whether a workload's manifest is known to have a count below a minimum.
func isDeployedBelow(inv *inventory.Inventory, w *workload.Workload, minimum int32) bool {
	count := w.LastApplied
	if revisions := inv.HelmRevisions(w); len(revisions) > 0 {
		count = revisions[0].Workloads[w.Ref].Replicas
	}
	return count != nil && *count < minimum
}

// BoundsObject returns the object whose spec has an autoscaler's bounds: under KEDA the ScaledObject, or nil if that was not read.
func BoundsObject(inv *inventory.Inventory, autoscaler *workload.Autoscaler) *workload.Autoscaler {
	if !autoscaler.IsRunByKEDA() {
		return autoscaler
	}
	scaledObject, _ := inv.Get(workload.ScaledObjectKind.Ref(autoscaler.Namespace, autoscaler.ScaledObject)).(*workload.Autoscaler)
	return scaledObject
}

// Credited returns who answers for a workload's current count. That is Last, unless an autoscaler wrote
// the count because its bounds had been moved past the one before. It is then whoever moved them.
// Where Last knows none, it may be the ServiceScale whose last intent left that count.
//
// It is for people to read. Whatever decides on writes or fights asks Last, since the count is still the autoscaler's.
func Credited(inv *inventory.Inventory, w *workload.Workload) Writer {
	last := Last(inv, w)
	if last.Basis == Unknown {
		if by, found := ofEndedIntent(inv, w); found {
			return by
		}
	}
	autoscalers := inv.AutoscalersOf(w.Ref)
	if len(autoscalers) != 1 {
		return last
	}
	isPassedOn := autoscalers[0].Target != w.Ref && last.IsServiceScale()
	if !isPassedOn && !last.MayBeAutoscaler() {
		return last
	}
	for _, bound := range workload.BothBounds() {
		if by, found := behindScaleTo(inv, w, autoscalers[0], bound); found {
			by.Through = autoscalers[0].Title()
			return by
		}
	}
	return last
}

// behindScaleTo returns who moved a bound, if the autoscaler's last scale answered that and the count is still at the bound.
func behindScaleTo(
	inv *inventory.Inventory, w *workload.Workload, autoscaler *workload.Autoscaler, bound workload.Bound,
) (by Writer, found bool) {
	object := BoundsObject(inv, autoscaler)
	if object == nil || object.ValueOf(bound) != w.Replicas {
		return Writer{}, false
	}
	move, found := LastMove(inv, w, object, bound)
	delay := autoscaler.LastScale.Sub(move.By.Time)
	if !found || delay < 0 || delay > AnswerAtMost {
		return Writer{}, false
	}
	if exceeded, isKnown := boundExceededAtLastScale(inv, autoscaler); isKnown {
		return move.By, exceeded == bound
	}
	likely := inferred(move.By.Name, move.By.Time, "it moved a bound to this count just before the autoscaler scaled")
	return likely, move.IsCertain && delay <= AnswerUsually
}

// boundExceededAtLastScale returns the bound that the count was beyond when an HPA last scaled, or 0 if it followed its metrics.
func boundExceededAtLastScale(inv *inventory.Inventory, hpa *workload.Autoscaler) (exceeded workload.Bound, isKnown bool) {
	for _, event := range slices.Backward(inv.Events(&hpa.Meta)) {
		rescale, isRescale := event.Scaling()
		if isRescale && rescale.To == hpa.Desired && event.Time.Sub(hpa.LastScale).Abs() <= sameTime {
			return rescale.Exceeded, true
		}
	}
	// Until the next sync, the status has the count from before the scale.
	for _, bound := range workload.BothBounds() {
		if hpa.Current > 0 && bound.Excludes(hpa.ValueOf(bound), hpa.Current) {
			return bound, true
		}
	}
	return 0, false
}

package past

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/writes"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// mergeBounds completes the moves of bounds that the old versions show, and returns the earlier ones, oldest first.
func (m *merger) mergeBounds() []*history.Entry {
	var older []*history.Entry
	for _, autoscaler := range m.inv.AutoscalersOf(m.workload.Ref) {
		object := writer.BoundsObject(m.inv, autoscaler)
		if object == nil {
			continue
		}
		m.addRevisionsToMoves(object)
		if oldest, hasVersions := m.oldestAutoscalers[object.Ref]; hasVersions {
			if oldest.Type == watch.Added {
				continue
			}
			object = oldest.Object.(*workload.Autoscaler)
		}
		recorded := m.movesInManagedFields(object, occurrencesOf(m.inv.Events(&autoscaler.Meta)))
		older = slices.Concat(older, recorded, m.movesInRevisions(object, recorded))
	}
	history.SortByTime(older)
	return older
}

// addRevisionsToMoves names the Helm revision in the writer of each move of an autoscaler that the old versions show.
func (m *merger) addRevisionsToMoves(autoscaler *workload.Autoscaler) {
	for _, e := range m.writes {
		if e.Bounds == nil || e.Autoscaler() != autoscaler.Ref {
			continue
		}
		then := *autoscaler
		then.Min = *e.Bounds.To.Min
		then.Max = *e.Bounds.To.Max
		if revision := writer.RevisionOfBounds(m.inv, &then, *e.Writer, e.Time.Time); revision != nil {
			e.Writer.Revision = revision.Writer.Revision
		}
	}
}

// movesInManagedFields returns the last move of each bound that one version of an autoscaler shows.
// A write that may have changed only other fields counts if the HPA then found the count beyond that bound.
func (m *merger) movesInManagedFields(autoscaler *workload.Autoscaler, rescales []occurrence) []*history.Entry {
	var moves []*history.Entry
	for _, bound := range workload.BothBounds() {
		move, found := writer.LastMove(m.inv, m.workload, autoscaler, bound)
		wasAnswered := slices.ContainsFunc(rescales, func(rescale occurrence) bool {
			delay := rescale.at.Sub(move.By.Time)
			return rescale.Exceeded == bound && rescale.To == autoscaler.ValueOf(bound) && 0 <= delay && delay <= writer.AnswerAtMost
		})
		if !found || !move.IsCertain && !wasAnswered {
			continue
		}
		isSameWrite := len(moves) > 0 && *moves[0].Writer == move.By
		if !isSameWrite {
			moves = append(moves, m.newMove(history.SourceManagedFields, autoscaler, move.By))
		}
		change := moves[len(moves)-1].Bounds
		change.To.Set(bound, autoscaler.ValueOf(bound))
		if revision := writer.RevisionOfBounds(m.inv, autoscaler, move.By, move.By.Time); revision != nil && revision.Moved(bound) {
			change.From = new(history.RangeOf(revision.Previous))
			change.To = history.RangeOf(revision.Rendered)
		}
	}
	return moves
}

// movesInRevisions returns the moves that Helm's revisions suggest, up to one version of an autoscaler, and that
// are not among the known ones. They are only possible, since someone may have moved the bounds there first.
func (m *merger) movesInRevisions(autoscaler *workload.Autoscaler, known []*history.Entry) []*history.Entry {
	var moves []*history.Entry
	for _, revision := range writer.RevisionsOfBounds(m.inv, autoscaler) {
		by := revision.Writer
		isKnown := slices.ContainsFunc(slices.Concat(known, m.writes), func(e *history.Entry) bool {
			return e.Type == history.TypeBounds && e.Writer.Revision == by.Revision
		})
		_, hasVersions := m.oldestAutoscalers[autoscaler.Ref]
		isInVersions := hasVersions && by.Time.Truncate(time.Second).After(autoscaler.Updated)
		if isKnown || isInVersions || !slices.ContainsFunc(workload.BothBounds(), revision.Moved) {
			continue
		}
		e := m.newMove(history.SourceHelm, autoscaler, by)
		e.Time.Time = by.Time.Truncate(time.Second)
		e.Bounds.From = new(history.RangeOf(revision.Previous))
		e.Bounds.To = history.RangeOf(revision.Rendered)
		e.Possible = true
		moves = append(moves, e)
	}
	return moves
}

func (m *merger) newMove(source history.Source, autoscaler *workload.Autoscaler, by writer.Writer) *history.Entry {
	e := history.NewEntry(history.TypeBounds, m.inv.Subject(m.workload.Ref), by.Time)
	e.Source = source
	e.Writer = &by
	e.Bounds = &history.BoundsChange{Autoscaler: autoscaler.Title()}
	return e
}

// creditMovers credits each scale that follows from moved bounds. The entries are those of one workload, oldest first.
func (m *merger) creditMovers(entries []*history.Entry) {
	var moves writes.Moves
	var previous *history.Entry
	for _, e := range entries {
		if autoscaler, exceeded := m.boundExceededBefore(e); exceeded != 0 {
			moves.AddScale(e, exceeded)
			isOnlyAutoscaler := len(m.inv.Autoscalers(m.workload.Ref)) == 1
			if e.Bounds == nil && isOnlyAutoscaler && showsUnrecordedMove(autoscaler, previous, e, exceeded) {
				creditUnknownMover(e, autoscaler, exceeded)
			}
		} else {
			moves.Add(e)
		}
		if e.IsWriteOfCount() {
			previous = e
		}
	}
}

// boundExceededBefore returns the autoscaler whose Event says that it made a scale because the count was beyond a bound, and that bound.
func (m *merger) boundExceededBefore(e *history.Entry) (*workload.Autoscaler, workload.Bound) {
	if e.Type != history.TypeScaled || e.To == nil {
		return nil, 0
	}
	for _, autoscaler := range m.inv.Autoscalers(m.workload.Ref) {
		for _, rescale := range occurrencesOf(m.inv.Events(&autoscaler.Meta)) {
			isSameScale := rescale.To == *e.To && timeApart(e, rescale.at) <= skew
			contradictsCounts := e.From != nil && !rescale.Exceeded.Excludes(*e.To, *e.From)
			if rescale.Exceeded != 0 && isSameScale && !contradictsCounts {
				return autoscaler, rescale.Exceeded
			}
		}
	}
	return nil, 0
}

// showsUnrecordedMove reports whether the count that an HPA found beyond a bound had been within its bounds. That is so if
// the HPA had set it, had left it alone for longer than it takes to answer, or allows it in its manifest while nobody has scaled.
// A new HPA that raises the count to its minimum is no move.
func showsUnrecordedMove(hpa *workload.Autoscaler, previous, scale *history.Entry, exceeded workload.Bound) bool {
	followsOn := previous != nil && previous.To != nil && scale.From != nil && *previous.To == *scale.From
	if !followsOn || !scale.Writer.MayBeAutoscaler() {
		return false
	}
	wasLeftAlone := exceeded == workload.Maximum && scale.Time.Sub(previous.Time.Time) > writer.AnswerAtMost
	manifest, _ := hpa.ApplyRecord.LastApplied(&hpa.Meta).(*workload.Autoscaler)
	isInManifest := previous.Type == history.TypeCreated && manifest != nil && !exceeded.Excludes(manifest.ValueOf(exceeded), *scale.From)
	return previous.Writer.Manager == workload.HPAManager || wasLeftAlone || isInManifest
}

func creditUnknownMover(scale *history.Entry, autoscaler *workload.Autoscaler, bound workload.Bound) {
	by := writer.OfUnrecordedMove()
	by.Through = autoscaler.Title()
	scale.Writer = &by
	scale.Bounds = &history.BoundsChange{Autoscaler: autoscaler.Title()}
	scale.Bounds.To.Set(bound, *scale.To)
}

// lastMoveOf returns the latest time at which an autoscaler may have had a bound moved since its creation, or zero.
func lastMoveOf(autoscaler *workload.Autoscaler) time.Time {
	latest, _ := autoscaler.ManagedFields.WrittenAt()
	for _, owner := range autoscaler.ApplyRecord.OwnersOf() {
		if owner.Time.After(autoscaler.Created) {
			latest = later(latest, owner.Time)
		}
	}
	return latest
}

// isMoveByHelm reports whether an entry is a move of bounds that Helm made. Its revision before has the earlier bounds.
func isMoveByHelm(e *history.Entry) bool {
	return e.Type == history.TypeBounds && tools.ByManager(e.Writer.Manager).RunsHelm()
}

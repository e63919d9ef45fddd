package writes

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Moves credits a scale to whoever moved an autoscaler's bound past the count. It takes the entries
// of one workload, oldest first. A step that the autoscaler takes within its bounds stays its own.
type Moves struct {
	// unanswered has the latest Bounds entry that moved each bound, until the count is seen within that bound.
	unanswered map[workload.Bound]*history.Entry
}

// Add takes the next entry, and credits it if it is a scale that follows from a move.
func (m *Moves) Add(e *history.Entry) {
	switch e.Type {
	case history.TypeBounds:
		m.addMove(e)
	case history.TypeScaled:
		m.AddScale(e, boundInTheWay(e))
	case history.TypeDeleted:
		clear(m.unanswered)
	default:
	}
}

func (m *Moves) addMove(move *history.Entry) {
	if m.unanswered == nil {
		m.unanswered = map[workload.Bound]*history.Entry{}
	}
	for _, bound := range workload.BothBounds() {
		if move.Bounds.Moves(bound) || move.Bounds.To.IsUnknown() {
			m.unanswered[bound] = move
		}
	}
}

// boundInTheWay returns the bound that can have forced a scale: the maximum for
// a fall, and the minimum for a rise. It returns 0 if either count is not known.
func boundInTheWay(scale *history.Entry) workload.Bound {
	switch {
	case scale.From == nil || scale.To == nil:
		return 0
	case *scale.From > *scale.To:
		return workload.Maximum
	}
	return workload.Minimum
}

// AddScale is Add for a scale of which the caller knows which bound the count was beyond. exceeded is 0 for neither.
func (m *Moves) AddScale(scale *history.Entry, exceeded workload.Bound) {
	for _, bound := range workload.BothBounds() {
		move := m.unanswered[bound]
		if move == nil {
			continue
		}
		switch {
		case !mayAnswer(scale, move):
		case bound == exceeded && isForcedBy(scale, move, bound):
			credit(scale, move, *move.Writer)
		case isLikelyForcedBy(scale, move, bound):
			credit(scale, move, writer.OfLikelyMove(*move.Writer))
		}
		if !leavesUnanswered(scale, move, bound) {
			delete(m.unanswered, bound)
		}
	}
}

// mayAnswer reports whether a scale that is not yet credited may be the autoscaler's answer to a move.
func mayAnswer(scale, move *history.Entry) bool {
	// An autoscaler that targets the ServiceScale has that write its count.
	isPassedOn := scale.Writer.IsServiceScale() && !move.Writer.IsServiceScale()
	mayBeAutoscalers := scale.Writer.MayBeAutoscaler() || isPassedOn
	return scale.Bounds == nil && mayBeAutoscalers && delayAfter(move, scale) <= writer.AnswerAtMost
}

// delayAfter returns the least time that can have passed between a move and a scale.
func delayAfter(move, scale *history.Entry) time.Duration {
	if !scale.Since.IsZero() {
		return scale.Since.Sub(move.Time.Time)
	}
	return scale.Time.Sub(move.Time.Time)
}

// isForcedBy reports whether a scale from beyond a bound ended where a move had put that bound.
func isForcedBy(scale, move *history.Entry, bound workload.Bound) bool {
	if !ptr.Equal(move.Bounds.To.Of(bound), scale.To) {
		return false
	}
	if !ptr.Equal(scale.From, new(int32(0))) {
		return true
	}
	// KEDA may idle below its minimum, and then it is work that wakes it.
	return ptr.Equal(move.Bounds.Before(workload.Minimum), scale.From)
}

// isLikelyForcedBy reports whether an audit log lacks a number to decide by, and the autoscaler scaled at its next sync after a write.
func isLikelyForcedBy(scale, move *history.Entry, bound workload.Bound) bool {
	isAutoscalers := scale.Writer.Basis == writer.Recorded && scale.Writer.MayBeAutoscaler()
	if scale.Source != history.SourceAuditLog || !isAutoscalers || delayAfter(move, scale) > writer.AnswerUsually {
		return false
	}
	value := move.Bounds.To.Of(bound)
	if value == nil || scale.To == nil {
		return true
	}
	return scale.From == nil && *value == *scale.To
}

// leavesUnanswered reports whether the count is still beyond a moved bound after a scale, and not because that scale took it there.
func leavesUnanswered(scale, move *history.Entry, bound workload.Bound) bool {
	value := move.Bounds.To.Of(bound)
	if value == nil || scale.To == nil {
		// A write that may have changed nothing, such as a deploy in a log without bodies, answers nothing.
		return scale.Possible
	}
	wasBeyond := scale.From != nil && bound.Excludes(*value, *scale.From)
	// An Event has only whole seconds, and an HPA that goes beyond a bound has not seen it yet.
	isInSameSecond := scale.Source == history.SourceEvents && scale.Time.Equal(move.Time.Time)
	mayHaveComeFirst := isInSameSecond || scale.Writer.Manager == workload.HPAManager
	return bound.Excludes(*value, *scale.To) && (wasBeyond || mayHaveComeFirst)
}

func credit(scale, move *history.Entry, by writer.Writer) {
	by.Through = move.Bounds.Autoscaler
	scale.Writer = &by
	scale.Bounds = move.Bounds
}

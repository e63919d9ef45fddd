package past

import (
	"fmt"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// resize is a change of count that a ServiceScale reported in an Event.
type resize struct {
	from, to int32
	at       time.Time
}

// eventsOfServiceScale returns the Events of a workload's ServiceScale or, if it has none, of a released one of its name.
func eventsOfServiceScale(inv *inventory.Inventory, ref workload.Ref) []*workload.Event {
	if serviceScale := inv.ServiceScale(ref); serviceScale != nil {
		return inv.Events(&serviceScale.Meta)
	}
	return inv.Events(&workload.Meta{Ref: workload.ServiceScaleKind.Ref(ref.Namespace, ref.Name)})
}

// resizesByServiceScale returns, oldest first, the resizes in the Events of a workload's ServiceScale.
func resizesByServiceScale(inv *inventory.Inventory, ref workload.Ref) (resizes []resize) {
	for _, event := range eventsOfServiceScale(inv, ref) {
		var target string
		r := resize{at: event.Time}
		if _, err := fmt.Sscanf(event.Message, workload.ScaledMessage, &target, &r.from, &r.to); err == nil {
			resizes = append(resizes, r)
		}
	}
	return resizes
}

// attributeToServiceScale attributes to a workload's ServiceScale the anonymous changes that its Events or its status report.
// A fall that a floor only stopped goes to whoever made it.
func attributeToServiceScale(inv *inventory.Inventory, w *workload.Workload, changes []*history.Entry) {
	fall := anonymousLastFall(changes)
	if fall != nil {
		if by, isOthers := writer.OfFallAboveFloor(inv, w, fall.Change()); isOthers {
			fall.Writer = &by
			fall = nil
		}
	}
	hasWriter := func(e *history.Entry) bool { return e.Writer.Basis != writer.Unknown }
	anonymous := candidates(slices.DeleteFunc(slices.Clone(changes), hasWriter))
	resizes := resizesByServiceScale(inv, w.Ref)
	for _, r := range resizes {
		if same := anonymous.takeScale(r.to, r.at); same != nil {
			same.Writer = new(writer.OfServiceScaleEvent(w))
		}
	}
	if fall != nil && !hasWriter(fall) && isByIntents(inv, w, fall, resizes) {
		fall.Writer = new(writer.OfLikelyReconcile(w))
	}
}

// anonymousLastFall returns the last of some changes if that is a fall without a writer, and else nil.
func anonymousLastFall(changes []*history.Entry) *history.Entry {
	if len(changes) == 0 {
		return nil
	}
	last := changes[len(changes)-1]
	isFall := last.From != nil && last.To != nil && *last.To < *last.From
	if !isFall || last.Writer.Basis != writer.Unknown {
		return nil
	}
	return last
}

// isByIntents reports whether a later Event or the status of a workload's ServiceScale accounts for its last fall.
// The reconciler reports a resize once it is done, and a fall that only deleted pods show may stand for several.
func isByIntents(inv *inventory.Inventory, w *workload.Workload, fall *history.Entry, resizes []resize) bool {
	for _, r := range resizes {
		switch {
		case fall.Time.Sub(r.at) > lag:
		case r.to == *fall.To:
			return !hasOtherWriter(w, fall, r.at)
		case r.from <= *fall.To && !r.at.Before(fall.Time.Time):
			// The reconciler found the count that low.
			return false
		}
	}
	restedAt, isAtRest := writer.CameToRestAt(inv.ServiceScale(w.Ref), *fall.To)
	delay := restedAt.Sub(fall.Time.Time)
	followsFall := delay >= -skew && (delay <= lag || fall.Possible)
	return isAtRest && followsFall && !hasOtherWriter(w, fall, restedAt)
}

// hasOtherWriter reports whether an owner of a workload's count may have made a fall, and has not written since the
// reconciler reported that count. The reconciler then did not write it, since it would have taken the field.
func hasOtherWriter(w *workload.Workload, fall *history.Entry, reported time.Time) bool {
	return slices.ContainsFunc(w.FieldOwners, func(owner workload.FieldOwner) bool {
		// An apply that changes nothing gains the field, and keeps its old date.
		onlyRepeatedIt := owner.ServerSide && fall.Time.Sub(owner.Time) > lag
		return !owner.IsReconciler() && !onlyRepeatedIt && owner.Time.Sub(reported) <= skew
	})
}

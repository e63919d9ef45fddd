package bounds

import (
	"fmt"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Range is from a minimum to a maximum.
type Range struct{ Min, Max int32 }

// String returns the range in words, such as "3 to 30".
func (r Range) String() string { return fmt.Sprintf("%d to %d", r.Min, r.Max) }

// rangeOf returns the range that some bounds mean to an autoscaler, whose kind has defaults for those left out.
func rangeOf(autoscaler *workload.Autoscaler, bounds workload.Bounds) Range {
	minimum, maximum := bounds.Range(workload.KindOf(autoscaler.Ref))
	return Range{Min: minimum, Max: maximum}
}

// Autoscalers returns the autoscalers that target an object. It leaves out an HPA whose
// ScaledObject targets something else, since KEDA is about to point that HPA there too.
func Autoscalers(view *inventory.Inventory, target workload.Ref) []*workload.Autoscaler {
	return slices.DeleteFunc(view.Autoscalers(target), func(autoscaler *workload.Autoscaler) bool {
		object := ObjectOf(view, autoscaler)
		return object != nil && object.Target != target
	})
}

// ObjectOf returns the object whose spec has an autoscaler's bounds: the HPA, or the
// ScaledObject that runs the HPA. It returns nil if that ScaledObject is missing or unread.
func ObjectOf(view *inventory.Inventory, autoscaler *workload.Autoscaler) *workload.Autoscaler {
	if autoscaler.ScaledObject == "" {
		return autoscaler
	}
	ref := workload.ScaledObjectKind.Ref(autoscaler.Namespace, autoscaler.ScaledObject)
	scaledObject, _ := view.Get(ref).(*workload.Autoscaler)
	return scaledObject
}

// ObjectsWithRecord returns the bounds objects of those autoscalers that have a record, and so own bounds to restore.
func ObjectsWithRecord(view *inventory.Inventory, autoscalers []*workload.Autoscaler) []*workload.Autoscaler {
	var recorded []*workload.Autoscaler
	for _, autoscaler := range autoscalers {
		if object := ObjectOf(view, autoscaler); object != nil && object.HasRecord() {
			recorded = append(recorded, object)
		}
	}
	return recorded
}

// recordOf returns the record on a bounds object. It returns nil if the object is nil, or has no readable
// record. newBoundsPlan and Restore report an unreadable record, since they would write from it.
func recordOf(object *workload.Autoscaler) *workload.BoundsRecord {
	if object == nil {
		return nil
	}
	record, _ := object.Record()
	return record
}

// isUnread reports whether the view may lack objects of a kind.
func isUnread(view *inventory.Inventory, kind *workload.Kind) bool {
	_, hasFailed := view.WhyUnread(kind)
	return hasFailed || !view.WasListed(kind)
}

package writer

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// BoundsRevision is one revision of a Helm release, as it bears on one autoscaler.
type BoundsRevision struct {
	// Writer has the revision's number and time.
	Writer   Writer
	Rendered *workload.Autoscaler
	// Previous is the autoscaler in the revision just before; nil if that was not read, or lacks it.
	Previous *workload.Autoscaler
}

// Moved reports whether the revision just before is known to have another value for a bound.
func (r *BoundsRevision) Moved(bound workload.Bound) bool {
	return r.Previous != nil && r.Previous.ValueOf(bound) != r.Rendered.ValueOf(bound)
}

// RevisionsOfBounds returns the revisions that were read of an autoscaler's release, and that have it, oldest first.
func RevisionsOfBounds(inv *inventory.Inventory, autoscaler *workload.Autoscaler) []*BoundsRevision {
	var revisions []*BoundsRevision
	byNumber := map[int32]*workload.Autoscaler{}
	for _, stored := range slices.Backward(inv.RevisionsOfRelease(autoscaler)) {
		rendered, isRendered := stored.Related[autoscaler.Ref].(*workload.Autoscaler)
		if !isRendered {
			continue
		}
		by := ofBoundsOwner(autoscaler, workload.FieldOwner{Manager: tools.Helm.Managers[0], Time: stored.Time})
		by.Revision = stored.Number
		byNumber[stored.Number] = rendered
		revisions = append(revisions, &BoundsRevision{Writer: by, Rendered: rendered, Previous: byNumber[stored.Number-1]})
	}
	return revisions
}

// RevisionOfBounds returns the revision that a writer was deploying when it gave an autoscaler its bounds.
// It returns nil if the writer does not run Helm, or if that revision was not read.
func RevisionOfBounds(inv *inventory.Inventory, autoscaler *workload.Autoscaler, by Writer, at time.Time) *BoundsRevision {
	if !tools.ByManager(by.Manager).RunsHelm() {
		return nil
	}
	var likeliest *BoundsRevision
	for _, revision := range RevisionsOfBounds(inv, autoscaler) {
		hasBounds := revision.Rendered.Min == autoscaler.Min && revision.Rendered.Max == autoscaler.Max
		// The time of a write is cut to whole seconds.
		lead := revision.Writer.Time.Truncate(time.Second).Sub(at)
		isOnlyCandidate := likeliest == nil && lead <= helmEarly
		if hasBounds && (lead <= 0 || isOnlyCandidate) {
			likeliest = revision
		}
	}
	return likeliest
}

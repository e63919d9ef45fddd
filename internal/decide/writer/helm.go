package writer

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// A revision is dated by Helm's own clock, before its hooks run. So its write
// may be dated up to helmEarly before it, or up to helmLate after it.
const (
	helmEarly = 5 * time.Second
	helmLate  = time.Minute
)

// Release is the revisions of a Helm release that may have written one workload, oldest first.
type Release []*Revision

// Revision is one revision of a Helm release, as it bears on one workload.
type Revision struct {
	Number int32
	Time   time.Time

	// replicas is nil if the manifest has no count.
	replicas *int32
	// title names the release.
	title string
	// previous and next are the nearest revisions that were read, or nil.
	previous, next *Revision
}

// ReleaseOf returns the revisions of a workload's release, but for those that a conflict kept from writing it.
func ReleaseOf(inv *inventory.Inventory, w *workload.Workload) Release {
	var release Release
	for _, stored := range slices.Backward(inv.HelmRevisions(w)) {
		rendered := stored.Workloads[w.Ref]
		if rendered.Conflict != "" {
			continue
		}
		release = release.with(&Revision{
			Number:   stored.Number,
			Time:     stored.Time,
			replicas: rendered.Replicas,
			title:    tools.Helm.Title(w),
		})
	}
	return release
}

// with appends a revision, and links it to the one before.
func (r Release) with(newest *Revision) Release {
	if len(r) > 0 {
		newest.previous = r[len(r)-1]
		newest.previous.next = newest
	}
	return append(r, newest)
}

// Attribute matches each revision with the first of a workload's changes that it made. It returns the
// changes with the revisions in their writers, and the revisions that made none of the changes.
func (r Release) Attribute(changes []Change) (attributed []Change, unmatched []*Revision) {
	attributed = slices.Clone(changes)
	for _, revision := range r {
		i := slices.IndexFunc(attributed, revision.made)
		if i < 0 {
			unmatched = append(unmatched, revision)
			continue
		}
		attributed[i].Writer = revision.addedTo(attributed[i].Writer)
	}
	return attributed, unmatched
}

// made reports whether the revision made a change. It is false for a change that already has a revision.
func (r *Revision) made(change Change) bool {
	isMatched := change.Writer.Revision > 0
	hasCount := change.To != nil && *change.To == r.Count()
	isAutoscalers := change.Writer.Through != ""
	if isMatched || !hasCount || isAutoscalers {
		return false
	}
	delay := change.Time.Sub(r.Time)
	if delay < -helmEarly || r.nextFitsBetter(change.Time) {
		return false
	}
	if tool := tools.ByManager(change.Writer.Manager); tool != nil && tool.RunsHelm() {
		// Helm is on record, so its hooks may have taken any time up to the next revision.
		return r.next == nil || change.Time.Before(r.next.Time.Add(helmEarly))
	}
	mayBeHelm := change.Writer.Basis == Unknown || change.Writer.Name == r.title
	return mayBeHelm && delay <= helmLate && r.writesCount()
}

// nextFitsBetter reports whether the next revision has the same count, and was deployed by the time of
// a change. Of two such revisions that are only seconds apart, the first made the change.
func (r *Revision) nextFitsBetter(changed time.Time) bool {
	if r.next == nil || !ptr.Equal(r.next.replicas, r.replicas) {
		return false
	}
	wasNextDeployed := !changed.Before(r.next.Time.Truncate(time.Second))
	return wasNextDeployed && changed.Sub(r.Time) > helmEarly
}

// writesCount reports whether the manifest has a count, or takes one out, which leaves the default.
func (r *Revision) writesCount() bool {
	hadCount := r.previous != nil && r.previous.replicas != nil
	return r.replicas != nil || hadCount
}

// addedTo returns the writer of a change that the revision made, given the writer that was known.
func (r *Revision) addedTo(known Writer) Writer {
	if known.Basis != Unknown {
		known.Revision = r.Number
		return known
	}
	return Writer{
		Basis:    Inferred,
		Name:     r.title,
		Revision: r.Number,
		Why:      fmt.Sprintf("revision %d was deployed then, and gives this count", r.Number),
	}
}

// Writer returns the writer of a change that is known only from the revision.
func (r *Revision) Writer() Writer {
	return Writer{Manager: tools.Helm.Managers[0], Basis: Recorded, Name: r.title, Revision: r.Number}
}

// Count returns the count in the manifest, or the default of 1.
func (r *Revision) Count() int32 { return ptr.Deref(r.replicas, 1) }

// HasNewCount reports whether the revision just before was read, and its manifest had another count.
func (r *Revision) HasNewCount() bool {
	knowsPrevious := r.previous != nil && r.previous.Number == r.Number-1
	return knowsPrevious && !ptr.Equal(r.replicas, r.previous.replicas)
}

// Created reports whether this is the install that created a workload.
func (r *Revision) Created(w *workload.Workload) bool {
	delay := w.Created.Sub(r.Time)
	return r.Number == 1 && -helmEarly <= delay && delay <= helmLate
}

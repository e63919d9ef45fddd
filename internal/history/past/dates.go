package past

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

// datedVersion is a version with the time of its write. Kubernetes does not store that time as such.
type datedVersion struct {
	mirror.Version
	// before is the object's previous version, or nil if this is the oldest that is known.
	before workload.Object
	at     time.Time
	// earliest is set if at is only the latest that the write can have been made.
	earliest time.Time
}

// dateVersions orders versions by resourceVersion, which is the order of their writes, and gives each a time. A version
// that carries none, as after a write to the scale subresource or a deletion, gets the time of the next write that does.
func dateVersions(versions []mirror.Version, now time.Time) []datedVersion {
	all := make([]datedVersion, len(versions))
	for i, version := range versions {
		all[i].Version = version
	}
	slices.SortStableFunc(all, func(a, b datedVersion) int {
		return cmp.Compare(a.Metadata().ResourceVersionNumber(), b.Metadata().ResourceVersionNumber())
	})
	linkToPrevious(all)
	dateByOwnTimes(all)
	dateByNextWrite(all, now)
	return all
}

// linkToPrevious gives each version the one before it of the same object.
func linkToPrevious(versions []datedVersion) {
	latest := map[workload.Ref]workload.Object{}
	for i := range versions {
		v := &versions[i]
		ref := v.Metadata().Ref
		v.before = latest[ref]
		if v.Type == watch.Deleted {
			delete(latest, ref)
		} else {
			latest[ref] = v.Object
		}
	}
}

// dateByOwnTimes dates each version that carries a believable time. Each of the others gets only its earliest time.
func dateByOwnTimes(versions []datedVersion) {
	// clock is the latest time of any write so far.
	var clock time.Time
	for i := range versions {
		v := &versions[i]
		own := v.ownTime()
		isOutOfOrder := v.before != nil && own.Before(clock.Add(-skew))
		if own.IsZero() || isOutOfOrder {
			v.earliest = later(clock, v.Metadata().Updated)
			continue
		}
		v.at = own
		clock = later(clock, own)
	}
}

// dateByNextWrite gives each version that has no time that of the next write, and
// makes sure that no version is dated after a later one.
func dateByNextWrite(versions []datedVersion, now time.Time) {
	nextWrite := now
	// nextObservesSpec says of each object whether its next dated version is the status that first observed its spec.
	nextObservesSpec := map[workload.Ref]bool{}
	for i := range slices.Backward(versions) {
		v := &versions[i]
		ref := v.Metadata().Ref
		if v.at.IsZero() {
			v.at = nextWrite
			// A controller observes a new spec within a second, so that status dates the write well enough.
			isCloseEnough := nextObservesSpec[ref] || nextWrite.Sub(v.earliest) <= skew
			if isCloseEnough {
				v.earliest = time.Time{}
			}
			continue
		}
		v.at = earlier(v.at, nextWrite)
		// An object's oldest version may have been written later than it shows, so it bounds no other write.
		isExact := v.before != nil || v.Type == watch.Added
		if isExact {
			nextWrite = v.at
		}
		nextObservesSpec[ref] = v.firstObservesSpec()
	}
}

// ownTime returns when the version was written, or zero if it does not show that.
func (v *datedVersion) ownTime() time.Time {
	switch {
	case v.Type == watch.Deleted:
		return time.Time{}
	case v.Type == watch.Added:
		return v.Metadata().Created
	case v.isDatedByManagedFields():
		return v.Metadata().Updated
	}
	return time.Time{}
}

// isDatedByManagedFields reports whether the newest time in the version's managedFields is that of its own write.
func (v *datedVersion) isDatedByManagedFields() bool {
	w, isWorkload := v.Object.(*workload.Workload)
	if v.before == nil {
		// In a workload that its controller has observed, the last write was a status, which has a time.
		return !isWorkload || w.Observed || hasDatedCount(w)
	}
	hasNewerTime := v.Metadata().Updated.After(v.before.Metadata().Updated)
	if hasNewerTime || v.firstObservesSpec() {
		return true
	}
	if !isWorkload {
		return v.hasDatedMove()
	}
	was, _ := v.before.(*workload.Workload)
	if was == nil || was.Replicas != w.Replicas {
		return hasDatedCount(w)
	}
	// Every status is dated, so a new status with no newer time was written in the same second.
	hasNewStatus := was.Ready != w.Ready || was.Current != w.Current
	return w.HasManagedFields && hasNewStatus
}

// hasDatedCount reports whether the newest managedFields entry owns the count, and so dates its write.
// Other entries will not do: an entry keeps its time when another manager takes the count from it.
func hasDatedCount(w *workload.Workload) bool {
	return slices.ContainsFunc(w.FieldOwners, func(owner workload.FieldOwner) bool {
		return !owner.ViaScale && owner.Time.Equal(w.Updated)
	})
}

// hasDatedMove reports whether the version moved an autoscaler's bound, and that bound's owner has the newest managedFields entry.
func (v *datedVersion) hasDatedMove() bool {
	before, _ := v.before.(*workload.Autoscaler)
	after, _ := v.Object.(*workload.Autoscaler)
	if before == nil || after == nil {
		return false
	}
	isNewest := func(owner workload.FieldOwner) bool { return owner.Time.Equal(after.Updated) }
	return slices.ContainsFunc(workload.BothBounds(), func(bound workload.Bound) bool {
		return before.ValueOf(bound) != after.ValueOf(bound) && slices.ContainsFunc(after.OwnersOfBound(bound), isNewest)
	})
}

// firstObservesSpec reports whether this version is the status in which a controller first observed the spec.
func (v *datedVersion) firstObservesSpec() bool {
	before, _ := v.before.(*workload.Workload)
	after, _ := v.Object.(*workload.Workload)
	if before == nil || after == nil {
		return false
	}
	return after.HasManagedFields && after.Observed && !before.Observed
}

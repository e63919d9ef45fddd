package history

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

// skew allows for times in whole seconds, from several API servers.
const skew = 2 * time.Second

// dated is a version with the time of its write. Kubernetes stamps no version as such.
type dated struct {
	mirror.Version
	// before is nil for the oldest version that is known of an object.
	before workload.Object
	at     time.Time
	// earliest is set if at is only the latest that the write can have been made.
	earliest time.Time
}

// date orders versions as they were written. One that carries no time, as a write to
// the scale subresource and a deletion do not, gets that of the next write which does.
func date(versions []mirror.Version, now time.Time) []dated {
	all := make([]dated, len(versions))
	for i, v := range versions {
		all[i].Version = v
	}
	slices.SortStableFunc(all, func(a, b dated) int { return cmp.Compare(a.Metadata().Sequence(), b.Metadata().Sequence()) })
	latest, clock := map[workload.Ref]workload.Object{}, time.Time{}
	for i := range all {
		v, meta := &all[i], all[i].Metadata()
		if v.before, latest[meta.Ref] = latest[meta.Ref], v.Object; v.Type == watch.Deleted {
			delete(latest, meta.Ref)
		}
		if v.at = v.ownTime(); v.at.Before(clock.Add(-skew)) && v.before != nil || v.at.IsZero() {
			v.at, v.earliest = time.Time{}, later(clock, meta.Updated)
		}
		clock = later(clock, v.at)
	}
	bound, isAnswered := now, map[workload.Ref]bool{}
	for i := range slices.Backward(all) {
		v, ref := &all[i], all[i].Metadata().Ref
		switch {
		case v.at.IsZero():
			// A controller answers within a second.
			if v.at = bound; isAnswered[ref] || bound.Sub(v.earliest) <= skew {
				v.earliest = time.Time{}
			}
			continue
		case v.at.After(bound):
			v.at = bound
		case v.before != nil || v.Type == watch.Added:
			bound = v.at
		}
		isAnswered[ref] = v.isAnswer()
	}
	return all
}

// ownTime is zero unless the version shows when it was written.
func (v *dated) ownTime() time.Time {
	meta := v.Metadata()
	w, isWorkload := v.Object.(*workload.Workload)
	was, _ := v.before.(*workload.Workload)
	switch {
	case v.Type == watch.Deleted:
		return time.Time{}
	case v.Type == watch.Added:
		return meta.Created
	case v.before == nil && (!isWorkload || w.Observed), v.before != nil && meta.Updated.After(v.before.Metadata().Updated), v.isAnswer():
		return meta.Updated
	case was != nil && isWorkload && w.HasManagedFields && was.Replicas == w.Replicas && (was.Ready != w.Ready || was.Current != w.Current):
		// Every status is dated, so one with no later time was written in the same second.
		return meta.Updated
	case isWorkload && (was == nil || was.Replicas != w.Replicas) && slices.ContainsFunc(w.FieldOwners, func(owner workload.FieldOwner) bool {
		// An entry keeps its time when another takes the count, which it then no longer owns.
		return !owner.ViaScale && owner.Time.Equal(meta.Updated)
	}):
		return meta.Updated
	}
	return time.Time{}
}

// isAnswer reports whether this is the status in which a controller first saw the spec.
func (v *dated) isAnswer() bool {
	was, _ := v.before.(*workload.Workload)
	is, _ := v.Object.(*workload.Workload)
	return was != nil && is != nil && is.HasManagedFields && is.Observed && !was.Observed
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

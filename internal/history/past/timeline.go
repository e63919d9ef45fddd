package past

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/audit"
)

// maxSkew is how far apart the clocks of API servers may be, where a UID shows that they serve one object.
const maxSkew = time.Minute

// timeline is the requests about one workload, its ServiceScale and its autoscalers, by time. An audit event
// seldom names its cluster, so they are checked before one is compared with the one before.
type timeline struct {
	key      history.Key
	requests []*audit.Request
	// breaks are the indexes of requests that may not follow from the ones before.
	breaks []int
	// warnings say why there are breaks.
	warnings []string
}

// newTimeline sorts and checks the requests of one workload. It fails if they are of several clusters, or may be.
func newTimeline(key history.Key, requests []*audit.Request) (*timeline, error) {
	slices.SortFunc(requests, func(a, b *audit.Request) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	t := &timeline{key: key, requests: requests}
	for _, check := range []func() error{t.checkUIDs, t.checkVersions, t.checkSources} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// parts returns the requests between each two breaks.
func (t *timeline) parts() [][]*audit.Request {
	var parts [][]*audit.Request
	start := 0
	for _, end := range slices.Sorted(slices.Values(t.breaks)) {
		parts = append(parts, t.requests[start:end])
		start = end
	}
	return append(parts, t.requests[start:])
}

// isNamed reports whether the log or the user says which cluster this is.
func (t *timeline) isNamed() bool { return t.key.Context != "" }

// isUnchecked reports whether requests were put together with nothing to show that they are of one cluster.
func (t *timeline) isUnchecked() bool {
	hasUID := slices.ContainsFunc(t.requests, func(r *audit.Request) bool { return r.UID != "" })
	return len(t.requests) > 1 && !hasUID && !t.isNamed()
}

// lifetime is the span of one UID: the indexes of the first and the last request that have it.
type lifetime struct {
	ref         workload.Ref
	first, last int
}

// lifetimes returns the lifetime of each UID, in the order in which they begin.
func (t *timeline) lifetimes() []*lifetime {
	var lifetimes []*lifetime
	byUID := map[string]*lifetime{}
	for i, r := range t.requests {
		if r.UID == "" {
			continue
		}
		if byUID[r.UID] == nil {
			byUID[r.UID] = &lifetime{ref: r.Ref, first: i}
			lifetimes = append(lifetimes, byUID[r.UID])
		}
		byUID[r.UID].last = i
	}
	return lifetimes
}

// checkUIDs fails if two objects of one name exist at once. It breaks
// the timeline where one follows another and the log does not show how.
func (t *timeline) checkUIDs() error {
	previous := map[workload.Ref]*lifetime{}
	for _, next := range t.lifetimes() {
		old := previous[next.ref]
		previous[next.ref] = next
		if old == nil {
			continue
		}
		lastOfOld, firstOfNext := t.requests[old.last], t.requests[next.first]
		overlap := lastOfOld.Time.Sub(firstOfNext.Time)
		if overlap <= lag && t.showsReplacement(old, next) {
			continue
		}
		if old.last > next.first {
			return fmt.Errorf("%s the logs of several clusters, since %s has two UIDs at once; %s",
				audit.FilesHold(lastOfOld.Source, firstOfNext.Source), nameOf(firstOfNext), audit.HowToSeparate)
		}
		// A request between the two may be about either.
		t.breaks = append(t.breaks, old.last+1, next.first)
		t.warn(firstOfNext, "has another UID", "it was created again, or this is another cluster's log")
	}
	return nil
}

// showsReplacement reports whether the log has the deletion of one object or the creation of the next.
func (t *timeline) showsReplacement(old, next *lifetime) bool {
	// A controller's last write may race with the deletion.
	since := t.requests[old.last].Time.Add(-lag)
	for i := next.first; i >= old.first && !t.requests[i].Time.Before(since); i-- {
		r := t.requests[i]
		createsNext := r.Effect == audit.Creates && i > old.first
		if r.Ref == next.ref && (createsNext || isDeletion(r)) {
			return true
		}
	}
	return false
}

// checkVersions looks for a resourceVersion that goes back by more than clocks can explain. In a cluster that is
// named, etcd was restored, so it breaks the timeline. Otherwise it fails, since these may as well be two clusters.
func (t *timeline) checkVersions() error {
	newest := map[workload.Ref]*audit.Request{}
	for i, r := range t.requests {
		if r.ResourceVersion == 0 {
			continue
		}
		before := newest[r.Ref]
		if before == nil || r.ResourceVersion > before.ResourceVersion {
			newest[r.Ref] = r
			continue
		}
		if r.ResourceVersion == before.ResourceVersion || mayBeSkew(before, r) {
			continue
		}
		if !t.isNamed() {
			return fmt.Errorf("%s the logs of several clusters, or of one whose etcd was restored, "+
				"since the resourceVersion of %s goes back; %s", audit.FilesHold(before.Source, r.Source), nameOf(r), audit.HowToSeparate)
		}
		clear(newest)
		newest[r.Ref] = r
		t.breaks = append(t.breaks, i)
		t.warn(r, "has a lower resourceVersion", "etcd was restored, or this is another cluster's log")
	}
	return nil
}

// mayBeSkew reports whether the request that was logged later may have been written first.
func mayBeSkew(loggedFirst, loggedNext *audit.Request) bool {
	allowed := lag
	if loggedNext.UID != "" && loggedNext.UID == loggedFirst.UID {
		allowed = maxSkew
	}
	return loggedNext.Received.Sub(loggedFirst.Time) <= allowed
}

// checkSources fails if the requests are from logs that nothing shows to be of one cluster.
func (t *timeline) checkSources() error {
	if t.isNamed() {
		return nil
	}
	for i, r := range t.requests[1:] {
		before := t.requests[i]
		carriesNothingOver := isDeletion(before) && r.Effect == audit.Creates
		if !carriesNothingOver && !r.Source.IsJoinedTo(before.Source) {
			return fmt.Errorf("cannot tell whether %s and %s are logs of one cluster, and both have %s; "+
				"if they are, give every file one name, as in --audit-log prod=FILE; if not, %s",
				before.Source, r.Source, nameOf(r), audit.HowToSeparate)
		}
	}
	return nil
}

// warn notes a break before a request: what is odd about its object, and why that may be.
func (t *timeline) warn(r *audit.Request, what, why string) {
	t.warnings = append(t.warnings, fmt.Sprintf("%s %s from %s on. Either %s. A change at that time may be missing.",
		nameOf(r), what, r.Time.UTC().Format(time.RFC3339), why))
}

func isDeletion(r *audit.Request) bool {
	return r.Effect == audit.Deletes || r.Effect == audit.MayDelete
}

func nameOf(r *audit.Request) string { return r.String() + " in namespace " + r.Namespace }

// reorderByVersion takes requests by time, and orders those of each object by resourceVersion where the
// responses have it, since requests overlap and clocks differ. It does not compare the versions of
// two objects, because a write that changes nothing returns an old one.
func reorderByVersion(requests []*audit.Request) {
	versioned := map[workload.Ref][]*audit.Request{}
	for _, r := range requests {
		if r.ResourceVersion != 0 {
			versioned[r.Ref] = append(versioned[r.Ref], r)
		}
	}
	for _, ofObject := range versioned {
		slices.SortStableFunc(ofObject, func(a, b *audit.Request) int { return cmp.Compare(a.ResourceVersion, b.ResourceVersion) })
	}
	// Each object's requests keep the places that they had among the others.
	for i, r := range requests {
		if r.ResourceVersion != 0 {
			requests[i] = versioned[r.Ref][0]
			versioned[r.Ref] = versioned[r.Ref][1:]
		}
	}
}

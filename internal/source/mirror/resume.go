package mirror

import (
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// endedOnTime reports whether a watch ended by the timeout that it requested. After any
// other end etcd may have been restored, since that takes a restart of the API servers.
// A late end is not on time either: the process may have been frozen, or the connection dead.
func endedOnTime(lasted, timeout time.Duration) bool {
	const tolerance = 5 * time.Second
	return (lasted - timeout).Abs() <= tolerance
}

// canResumeWatch reports whether a watch from a resourceVersion is sure to bring the inventory to the
// state of a new list. In doubt it returns false. That the server accepts the watch proves nothing: after
// a restore of etcd it accepts a version that it has not reached, or has reached again by other writes.
func canResumeWatch(inv *inventory.Inventory, query cluster.Query, version string, list cluster.List) bool {
	from, err := strconv.ParseUint(version, 10, 64)
	if err != nil {
		return false
	}
	newest, err := strconv.ParseUint(list.ResourceVersion, 10, 64)
	if err != nil || newest < from {
		return false
	}
	for _, object := range list.Objects {
		meta := object.Metadata()
		// The watch sends only later writes, so the inventory must already have every other object as it is.
		getsEvent := meta.ResourceVersionNumber() > from
		if !getsEvent && !inv.HasIdentical(object) {
			return false
		}
		if hasLowerGeneration(meta, inv.GetOrUndecodable(meta.Ref)) {
			return false
		}
	}
	// An object that a restore took away gets no event, so any object that is gone rules the watch out.
	return len(missingFromList(inv, query, list.Objects)) == 0
}

// hasLowerGeneration reports whether an object in a new list has a lower generation than its copy in the
// inventory, which may be nil. Only a restore of etcd takes a generation back.
func hasLowerGeneration(listed *workload.Meta, cached workload.Object) bool {
	if cached == nil {
		return false
	}
	before := cached.Metadata()
	return listed.UID == before.UID && listed.Generation < before.Generation
}

// isVersionUnavailable reports whether the server refused a resourceVersion, as too old or as one that it has not reached.
func isVersionUnavailable(err error) bool {
	isTooOld := apierrors.IsResourceExpired(err) || apierrors.IsGone(err)
	return isTooOld || apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
}

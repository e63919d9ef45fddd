package mirror

import (
	"strconv"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// endedOnTime reports whether a watch ended by the timeout that it asked for. After any
// other end etcd may have been restored, since that takes a restart of the API servers.
// A late end counts too: the process may have been frozen, or the connection dead.
func endedOnTime(lasted, timeout time.Duration) bool {
	const tolerance = 5 * time.Second
	return (lasted - timeout).Abs() <= tolerance
}

// catchesUp reports whether a watch from a resourceVersion is sure to bring the inventory
// to the state of a new list. The server cannot be asked: after a restore of etcd it
// accepts a version that it has not reached, or has reached again by other writes.
//
// An object that is gone rules it out, as one that a restore took away gets no event.
func catchesUp(inv *inventory.Inventory, q cluster.Query, version string, list cluster.List) bool {
	from, fromErr := strconv.ParseUint(version, 10, 64)
	newest, newestErr := strconv.ParseUint(list.ResourceVersion, 10, 64)
	if fromErr != nil || newestErr != nil || newest < from {
		return false
	}
	for _, object := range list.Objects {
		meta := object.Metadata()
		getsEvent := meta.Sequence() > from
		if !getsEvent && !inv.Contains(object) {
			return false
		}
		if hasLowerGeneration(meta, inv.Stored(meta.Ref)) {
			return false
		}
	}
	return len(unlisted(inv, q, list.Objects)) == 0
}

// hasLowerGeneration reports whether an object has lost writes that the stored one shows.
func hasLowerGeneration(listed *workload.Meta, stored workload.Object) bool {
	if stored == nil {
		return false
	}
	before := stored.Metadata()
	return listed.UID == before.UID && listed.Generation < before.Generation
}

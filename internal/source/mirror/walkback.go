package mirror

import (
	"context"
	"slices"
	"strconv"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// ListAt returns what a query matched at a resourceVersion, which etcd keeps for five to ten minutes.
func ListAt(ctx context.Context, client *cluster.Client, query cluster.Query, sequence uint64) ([]Version, error) {
	query.At = strconv.FormatUint(sequence, 10)
	list, err := client.List(ctx, query)
	if cannotResume(err) {
		return nil, errNotKept
	}
	versions := make([]Version, len(list.Objects))
	for i, object := range list.Objects {
		versions[i].Object = object
	}
	return versions, err
}

// WalkBack returns up to limit versions of an object from before the given one, oldest first. Each costs a
// request. It stops early at a version that isEnough accepts, or when the server has no earlier one.
// reachedCreation reports that the object did not exist before the oldest of its versions.
func WalkBack(
	ctx context.Context, client *cluster.Client, from workload.Object, limit int, isEnough func(workload.Object) bool,
) (earlier []Version, reachedCreation bool) {
	meta := from.Metadata()
	query := cluster.Named(workload.KindOf(meta.Ref), meta.Namespace, meta.Name)
	oldest := from
	for len(earlier) < limit && !isEnough(oldest) {
		sequence := oldest.Metadata().Sequence()
		if sequence <= 1 {
			break
		}
		// Just before the write that made one version, the object had its previous version.
		listed, err := ListAt(ctx, client, query, sequence-1)
		if len(listed) == 0 {
			reachedCreation = err == nil
			break
		}
		earlier = append(earlier, listed[0])
		oldest = listed[0].Object
	}
	slices.Reverse(earlier)
	return earlier, reachedCreation
}

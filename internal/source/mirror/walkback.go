package mirror

import (
	"context"
	"slices"
	"strconv"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// ListAt returns what a query matched at a resourceVersion, which etcd keeps for five to ten minutes.
// It returns errNoOldVersions if the server does not have that resourceVersion, and any other error of the list as it is.
func ListAt(ctx context.Context, client *cluster.Client, query cluster.Query, resourceVersion uint64) ([]Version, error) {
	query.At = strconv.FormatUint(resourceVersion, 10)
	list, err := client.List(ctx, query)
	if isVersionUnavailable(err) {
		return nil, errNoOldVersions
	}
	if err != nil {
		return nil, err
	}
	versions := make([]Version, len(list.Objects))
	for i, object := range list.Objects {
		versions[i].Object = object
	}
	return versions, nil
}

// WalkBack returns up to limit versions of an object from before the given one, oldest first. Each costs a
// request. It stops early at a version that isEnough accepts, or when a list fails, as it does past etcd's history.
// reachedCreation reports that the object did not exist before the oldest of its versions.
func WalkBack(
	ctx context.Context, client *cluster.Client, from workload.Object, limit int, isEnough func(workload.Object) bool,
) (earlier []Version, reachedCreation bool) {
	meta := from.Metadata()
	query := cluster.Named(workload.KindOf(meta.Ref), meta.Namespace, meta.Name)
	oldest := from
	for len(earlier) < limit && !isEnough(oldest) {
		resourceVersion := oldest.Metadata().ResourceVersionNumber()
		if resourceVersion <= 1 {
			break
		}
		// Just before the write that made one version, the object had its previous version.
		matches, err := ListAt(ctx, client, query, resourceVersion-1)
		if err != nil {
			break
		}
		if len(matches) == 0 {
			reachedCreation = true
			break
		}
		earlier = append(earlier, matches[0])
		oldest = matches[0].Object
	}
	slices.Reverse(earlier)
	return earlier, reachedCreation
}

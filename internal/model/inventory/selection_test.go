package inventory

import (
	"slices"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestTopLevel(t *testing.T) {
	deployment := deploymentAt(1)
	running := revisionOf(web, "web-1", 1)
	idle := revisionOf(web, "web-0", 0)
	standalone := &workload.Workload{Meta: metaOf(workload.ReplicaSet, "alone")}
	operated := &workload.Workload{Meta: workload.Meta{Ref: workload.Ref{Group: "example.com", Kind: "Database", Name: "db"}}}
	for name, test := range map[string]struct {
		origin            Origin
		deploymentsListed bool
		objects           objects
		want              []workload.Ref
	}{
		"a Deployment hides its revisions": {
			origin: fromCluster, deploymentsListed: true, objects: objects{deployment, running, idle},
			want: []workload.Ref{web},
		},
		"a ReplicaSet with no owner": {
			origin: fromCluster, objects: objects{standalone},
			want: []workload.Ref{standalone.Ref},
		},
		"an unknown kind": {
			origin: fromCluster, objects: objects{operated},
		},
		"a ServiceScale's target counts once, and even if it is missing": {
			origin: fromCluster, objects: objects{deployment, serviceScaleOf(web, "a"), serviceScaleOf(api, "b")},
			want: []workload.Ref{api, web},
		},
		"revisions whose owner is gone": {
			origin: fromCluster, deploymentsListed: true, objects: objects{running, idle},
		},
		"revisions whose owner could not be listed": {
			origin: fromCluster, objects: objects{running, idle},
			want: []workload.Ref{running.Ref},
		},
		"revisions in files that have other Deployments": {
			origin: fromFiles, deploymentsListed: true, objects: objects{running, idle},
			want: []workload.Ref{running.Ref},
		},
		"revisions in files that have no Deployments": {
			origin: fromFiles, objects: objects{running, idle},
			want: []workload.Ref{idle.Ref, running.Ref},
		},
	} {
		t.Run(name, func(t *testing.T) {
			inv := inventoryOf(test.origin, test.objects...)
			if test.deploymentsListed {
				inv.MarkRead(workload.Deployment)
			}
			wantEqual(t, inv.TopLevel(), test.want)
			for _, ref := range []workload.Ref{web, api, running.Ref, idle.Ref, standalone.Ref, operated.Ref} {
				if got := inv.IsTopLevel(ref); got != slices.Contains(test.want, ref) {
					t.Errorf("IsTopLevel(%s) is %t", ref, got)
				}
			}
		})
	}
}

func TestASelectionKeepsTheOrderNamed(t *testing.T) {
	inv := inventoryOf(fromCluster)
	inv.Select([]workload.Ref{web, api}, nil)
	// A caller may change its copy.
	slices.Reverse(inv.Workloads())

	wantEqual(t, inv.Workloads(), []workload.Ref{web, api})
	wantEqual(t, inv.IsSelected(api), true)
	wantEqual(t, inv.IsSelected(workload.StatefulSet.Ref("shop", "api")), false)
}

package live

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/override"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// urgentFor is how long a workload is urgent after a change. A deploy tool finishes its record after it has written.
const urgentFor = 15 * time.Second

// urgent returns the workloads whose deploy tools' records are to be read often: those that have just changed, and those
// whose manifests people are about to correct, since a deploy of the live count may write nothing.
// It changes nothing, because several polls call it at once.
func (t *tracker) urgent(now time.Time) sets.Set[workload.Ref] {
	refs := sets.New[workload.Ref]()
	for ref, at := range t.changedAt {
		if now.Sub(at) <= urgentFor {
			refs.Insert(ref)
		}
	}
	for ref, last := range t.reported {
		if slices.ContainsFunc(last.overrides, awaitsManifest) || slices.ContainsFunc(last.report.Findings, history.IsFight) {
			refs.Insert(ref)
		}
	}
	return refs
}

// awaitsManifest reports whether an override cannot end until a manifest is corrected.
func awaitsManifest(o override.Override) bool {
	return o.Name == v1alpha1.IntentUndo || o.Withheld != ""
}

// forgetOldSpecChanges forgets the changes that no longer make a workload urgent.
func (t *tracker) forgetOldSpecChanges(now time.Time) {
	maps.DeleteFunc(t.changedAt, func(_ workload.Ref, at time.Time) bool { return now.Sub(at) > urgentFor })
}

// noteSpecChange makes a workload urgent if its spec, its ServiceScale's spec or its autoscaler's bounds have changed.
// It leaves out statuses and an autoscaler's own scaling, which never cease in a large cluster.
func (t *tracker) noteSpecChange(change mirror.Change, now time.Time) {
	switch after := change.After.(type) {
	case *workload.Workload:
		before, _ := change.Before.(*workload.Workload)
		if before == nil || before.Generation != after.Generation && !wasAutoscaled(before, after) {
			t.changedAt[after.Ref] = now
		}
	case *workload.ServiceScale:
		before, _ := change.Before.(*workload.ServiceScale)
		if before == nil || before.Generation != after.Generation {
			t.changedAt[after.Target()] = now
		}
	case *workload.Autoscaler:
		before, _ := change.Before.(*workload.Autoscaler)
		if before == nil || !before.Bounds.Equal(after.Bounds) {
			t.changedAt[t.finder.TargetOf(after)] = now
		}
	}
}

func wasAutoscaled(before, after *workload.Workload) bool {
	owner, _ := after.LastOwner()
	return before.Replicas != after.Replicas && tools.IsAutoscaler(owner)
}

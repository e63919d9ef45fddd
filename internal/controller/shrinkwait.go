package controller

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

// When a failover expires, some workloads shrink and others grow back. Those that grow
// wait for the pods of those that shrink to go, since those pods hold their room.

const (
	// shrinkTimeout is the longest such wait, as it is in a failback by default.
	shrinkTimeout = time.Minute
	// shrinkCheckInterval is the time between checks of the pods.
	shrinkCheckInterval = time.Second
	// shrinkWaitMemory is how long a wait that has ended is remembered, so that it does not begin again.
	shrinkWaitMemory = time.Hour
)

// shrinkWaits holds one wait for each expired failover. It is safe for concurrent use, and reads no clock.
type shrinkWaits struct {
	mutex sync.Mutex
	all   map[plan.ExpiredFailover]*shrinkWait
}

// shrinkWait is one wait for pods to go.
type shrinkWait struct {
	began, lastCheck time.Time
	isBeingChecked   bool
	isOver           bool
}

// waitStep is what a worker is to do about a wait.
type waitStep int

const (
	keepWaiting waitStep = iota
	// checkPods means that this worker checks the pods for all that wait, and must call recordCheck.
	checkPods
	stopWaiting
)

// pollShrinkWait reports whether a workload is to grow because a failover has expired, and must still wait for
// the pods of the workloads that shrink. It starts that wait, and may list the pods. It does not block until they go.
func (t *term) pollShrinkWait(ctx context.Context, view *inventory.Inventory, serviceScale *workload.ServiceScale) (mustWait bool) {
	failover, grows := plan.ExpiredFailoverThatGrows(view, serviceScale)
	if !grows {
		return false
	}
	step := t.shrinkWaits.claimNextStep(failover, time.Now())
	if step != checkPods {
		return step == keepWaiting
	}
	shrinking := t.countShrinking(ctx, failover)
	isOver := t.shrinkWaits.recordCheck(failover, shrinking, time.Now())
	if isOver && shrinking > 0 {
		t.Log.Warn("Growing with pods still to go", "intent", failover.Intent, "workloads", shrinking)
	}
	return !isOver
}

// claimNextStep starts the wait for a failover if there is none, and returns what the caller is to do.
// Only one caller at a time gets checkPods.
func (s *shrinkWaits) claimNextStep(failover plan.ExpiredFailover, now time.Time) waitStep {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	wait := s.all[failover]
	if wait == nil {
		s.forgetOldLocked(now)
		wait = &shrinkWait{began: now}
		s.all[failover] = wait
	}
	switch {
	case wait.isOver:
		return stopWaiting
	case wait.isBeingChecked || now.Sub(wait.lastCheck) < shrinkCheckInterval:
		return keepWaiting
	}
	wait.isBeingChecked = true
	return checkPods
}

func (s *shrinkWaits) forgetOldLocked(now time.Time) {
	maps.DeleteFunc(s.all, func(_ plan.ExpiredFailover, wait *shrinkWait) bool {
		return !wait.isBeingChecked && now.Sub(wait.began) > shrinkWaitMemory
	})
}

// recordCheck ends a check of the pods. shrinking is how many workloads still have pods to lose.
// The wait is over if none has, or at the timeout.
func (s *shrinkWaits) recordCheck(failover plan.ExpiredFailover, shrinking int, now time.Time) (isOver bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	wait := s.all[failover]
	wait.isBeingChecked = false
	wait.lastCheck = now
	wait.isOver = shrinking == 0 || now.Sub(wait.began) >= shrinkTimeout
	return wait.isOver
}

// countShrinking counts the workloads that the expiry shrinks and that have pods to lose. Pods
// are costly to list, so they are left out while the statuses alone give cause to wait.
func (t *term) countShrinking(ctx context.Context, failover plan.ExpiredFailover) int {
	var sizes map[workload.Ref]int32
	var view *inventory.Inventory
	t.mirror.Read(func(inv *inventory.Inventory) {
		isOwned := func(ref workload.Ref) bool { return t.owns(inv, ref) }
		sizes = failover.Shrinks(inv, t.client.Now(), isOwned)
		view = inv.Subset(slices.Collect(maps.Keys(sizes))...)
	})
	if byStatus := countOversized(view, sizes); byStatus > 0 {
		return byStatus
	}
	if !t.readPods(ctx, view, sizes) {
		// Until the pods can be read, every workload counts as still shrinking.
		return len(sizes)
	}
	return countOversized(view, sizes)
}

// countOversized counts the workloads whose spec or pods still exceed their new size.
func countOversized(view *inventory.Inventory, sizes map[workload.Ref]int32) int {
	count := 0
	for ref, size := range sizes {
		if view.Workload(ref).Replicas > size || plan.Surplus(view, view, ref, size) > 0 {
			count++
		}
	}
	return count
}

// readPods adds the pods of the workloads' namespaces to the view. It returns false after a failure that may pass.
func (t *term) readPods(ctx context.Context, view *inventory.Inventory, workloads map[workload.Ref]int32) bool {
	namespaces := sets.New[string]()
	for ref := range workloads {
		namespaces.Insert(ref.Namespace)
	}
	// A pod that has ended holds no room on its node.
	var queries []cluster.Query
	for namespace := range namespaces {
		queries = append(queries, cluster.Query{Kind: workload.PodKind, Namespace: namespace, FieldSelector: cluster.UnfinishedPods})
	}
	pods := mirror.New(t.client, view, queries...)
	if pods.List(ctx) != nil {
		return false
	}
	// Without the right to list pods, the statuses have to do.
	err := pods.Err(workload.PodKind)
	return err == nil || apierrors.IsForbidden(err)
}

package controller

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

const (
	// shedTimeout is how long growth waits for the pods of what shrank, as it does in a failback by default.
	shedTimeout = time.Minute
	shedEvery   = time.Second
	// shedMemory is how long a wait that has ended is remembered, so that it does not begin again.
	shedMemory = time.Hour
)

// sheds orders the expiry of each failover: the workloads that it shrinks go first.
type sheds struct {
	mutex sync.Mutex
	all   map[plan.ExpiredFailover]*shed
}

// shed is one wait for pods to go. The mutex of sheds guards it.
type shed struct {
	began, lastLook time.Time
	isLooking       bool
	isOver          bool
}

// awaitsShed reports that a workload is to grow because a failover has expired, and must
// wait for the pods that hold its room. One worker looks at those for all that wait.
func (t *term) awaitsShed(ctx context.Context, view *inventory.Inventory, serviceScale *workload.ServiceScale) bool {
	failover, grows := plan.ExpiredFailoverThatGrows(view, serviceScale)
	if !grows {
		return false
	}
	isOver, mustLook := t.sheds.ask(failover, time.Now())
	if !mustLook {
		return !isOver
	}
	lagging := t.countLagging(ctx, failover)
	isOver = t.sheds.tell(failover, lagging == 0, time.Now())
	if isOver && lagging > 0 {
		t.Log.Warn("Growing with pods still to go", "intent", failover.Intent, "workloads", lagging)
	}
	return !isOver
}

// ask says whether the wait is over, and whether the caller is to look at the pods and tell.
func (s *sheds) ask(failover plan.ExpiredFailover, now time.Time) (isOver, mustLook bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	wait := s.all[failover]
	if wait == nil {
		maps.DeleteFunc(s.all, func(_ plan.ExpiredFailover, old *shed) bool { return !old.isLooking && now.Sub(old.began) > shedMemory })
		wait = &shed{began: now}
		s.all[failover] = wait
	}
	if wait.isOver || wait.isLooking || now.Sub(wait.lastLook) < shedEvery {
		return wait.isOver, false
	}
	wait.isLooking = true
	return false, true
}

func (s *sheds) tell(failover plan.ExpiredFailover, haveGone bool, now time.Time) (isOver bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	wait := s.all[failover]
	wait.isLooking = false
	wait.lastLook = now
	wait.isOver = haveGone || now.Sub(wait.began) >= shedTimeout
	return wait.isOver
}

// countLagging counts the workloads that the expiry shrinks and that have pods to lose. Pods
// are costly to list, so they are left out while the statuses alone give cause to wait.
func (t *term) countLagging(ctx context.Context, failover plan.ExpiredFailover) int {
	var sizes map[workload.Ref]int32
	var view *inventory.Inventory
	t.mirror.Read(func(inv *inventory.Inventory) {
		sizes = failover.Shrinks(inv, t.client.Now(), func(ref workload.Ref) bool { return t.owns(inv, ref) })
		view = inv.Subset(slices.Collect(maps.Keys(sizes))...)
	})
	count := func() (lagging int) {
		for ref, size := range sizes {
			if view.Workload(ref).Replicas > size || plan.Surplus(view, view, ref, size) > 0 {
				lagging++
			}
		}
		return lagging
	}
	if lagging := count(); lagging > 0 {
		return lagging
	}
	if !t.readPods(ctx, view, sizes) {
		return len(sizes)
	}
	return count()
}

// readPods puts in the view the pods of the workloads' namespaces. It is false if that is worth another try.
func (t *term) readPods(ctx context.Context, view *inventory.Inventory, workloads map[workload.Ref]int32) bool {
	namespaces := sets.New[string]()
	for ref := range workloads {
		namespaces.Insert(ref.Namespace)
	}
	// A pod that has ended holds no room on its node.
	running := fmt.Sprintf("status.phase!=%s,status.phase!=%s", corev1.PodSucceeded, corev1.PodFailed)
	var queries []cluster.Query
	for namespace := range namespaces {
		queries = append(queries, cluster.Query{Kind: workload.PodKind, Namespace: namespace, FieldSelector: running})
	}
	pods := mirror.New(t.client, view, queries...)
	if pods.List(ctx) != nil {
		return false
	}
	// Without the right to list pods, the statuses have to do.
	err := pods.Err(workload.PodKind)
	return err == nil || apierrors.IsForbidden(err)
}

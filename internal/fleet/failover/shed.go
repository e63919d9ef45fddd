package failover

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// shed follows the pods of the workloads that have shrunk.
type shed struct {
	*Run
	lagging []*Step
	// behind is how many were seen to have pods to lose at the latest look.
	behind int
	// surplus is the number of pods that each has yet to lose.
	surplus map[*Step]int32
	// podsUnread is set once pods cannot be listed.
	podsUnread bool
	// regrown reports a workload whose count was above the written one at the latest look.
	regrown bool
}

// awaitShed returns when the pods have gone or the time is up, and names what lags.
func (u *Run) awaitShed(ctx context.Context, steps []*Step) {
	steps = slices.DeleteFunc(steps, func(step *Step) bool {
		return !step.goesAhead() || step.Change.To == nil || u.latest.Workload(step.target()) == nil || action.IsHalted(u.latest, &step.Change)
	})
	if len(steps) == 0 || u.ShedTimeout == 0 {
		return
	}
	defer u.record(Shedding, time.Now())
	s := &shed{Run: u, lagging: slices.Clone(steps), behind: len(steps), surplus: map[*Step]int32{}}
	var err error
	deadline := time.Now().Add(u.ShedTimeout)
	if done, _ := cluster.Poll(ctx, u.ShedTimeout, func() (bool, error) {
		err = u.healthProbe.try(ctx, func() error { return s.look(ctx, !time.Now().Before(deadline)) })
		u.Progress(Shedding, len(steps)-s.behind, len(steps))
		// Pods that a failback has brought back would be waited for in vain.
		if s.regrown {
			u.checkWritten(ctx)
		}
		return len(s.lagging) == 0 || u.undone || u.healthProbe.lost(ctx) != nil, nil
	}); done {
		return
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		u.Warn("growing after %s without knowing whether the pods have gone: %v", u.ShedTimeout, err)
	case s.behind > 0:
		s.lagging = slices.DeleteFunc(s.lagging, func(step *Step) bool { return s.surplus[step] <= 0 })
		for _, step := range s.lagging {
			step.Change.Warnings = append(step.Change.Warnings, "it still had "+text.Count(s.surplus[step], "pod")+" to lose when growth began")
		}
		u.Warn("growing after %s, with pods still to go in %s: %s", u.ShedTimeout, text.Count(len(s.lagging), "workload"),
			few(s.lagging, func(step *Step) string { return fmt.Sprintf("%s (%d)", qualifiedName(step.target()), s.surplus[step]) }))
	}
}

// look lists each kind once, however many workloads there are. Pods are the
// costly list, so they are left out while the statuses alone give cause to wait.
func (s *shed) look(ctx context.Context, isLast bool) error {
	now := s.healthProbe.newInventory()
	kinds := slices.DeleteFunc(workload.Kinds(), func(kind *workload.Kind) bool {
		return !slices.ContainsFunc(s.lagging, func(step *Step) bool { return kind.Matches(step.target()) })
	})
	if err := s.list(ctx, now, cluster.Query{}.For(kinds...)...); err != nil {
		return err
	}
	// For a user who may not list them, a Rollout's own status has to do.
	if slices.Contains(kinds, workload.Rollout) && !slices.Contains(kinds, workload.ReplicaSet) && s.latest.WasListed(workload.ReplicaSet) {
		if err := s.list(ctx, now, cluster.Query{Kind: workload.ReplicaSet, LabelSelector: workload.RolloutHashLabel}); err != nil {
			return err
		}
	}
	for _, step := range s.lagging {
		if bad := now.Undecodable(step.target()); bad != nil {
			return fmt.Errorf("cannot decode %s: %w", qualifiedName(bad.Ref), bad.Err)
		}
	}
	if s.count(now); s.behind > 0 && !isLast {
		return nil
	}
	if !s.podsUnread {
		// A pod that has ended holds no room on its node.
		running := fmt.Sprintf("status.phase!=%s,status.phase!=%s", corev1.PodSucceeded, corev1.PodFailed)
		if err := s.list(ctx, now, cluster.Query{Kind: workload.PodKind, FieldSelector: running}); cluster.IsFatal(err) || cluster.IsTransient(err) {
			return err
		} else if err != nil {
			s.podsUnread = true
			s.Warn("pods cannot be listed, so growth does not wait for those that are terminating: %v", err)
		}
	}
	s.count(now)
	s.lagging = slices.DeleteFunc(s.lagging, func(step *Step) bool { return s.surplus[step] <= 0 })
	return nil
}

func (s *shed) count(now *inventory.Inventory) {
	s.behind, s.regrown = 0, false
	for _, step := range s.lagging {
		if w := now.Workload(step.target()); w != nil && w.Replicas > *step.Change.To {
			s.regrown = true
		}
		if s.surplus[step] = plan.Surplus(now, s.latest, step.target(), *step.Change.To); s.surplus[step] > 0 {
			s.behind++
		}
	}
}

// list reads only the namespaces that lag, once those are few.
func (s *shed) list(ctx context.Context, into *inventory.Inventory, queries ...cluster.Query) error {
	const fewNamespaces = 4
	var namespaces []string
	for _, step := range s.lagging {
		namespaces = append(namespaces, step.ref.Namespace)
	}
	slices.Sort(namespaces)
	if namespaces = slices.Compact(namespaces); len(namespaces) > fewNamespaces {
		namespaces = []string{""}
	}
	var all []cluster.Query
	for _, query := range queries {
		for _, query.Namespace = range namespaces {
			all = append(all, query)
		}
	}
	return s.healthProbe.list(ctx, into, all...)
}

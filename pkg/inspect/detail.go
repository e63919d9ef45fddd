package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/autoscaling"
	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func (e *examination) replicaSets() []ReplicaSet {
	family := drift.NewFamily(e.workload, e.inv.ReplicaSets(e.workload))
	var current *workload.Workload
	role := func(*workload.Workload) string { return "" }
	if e.workload.Rollout != nil {
		rollout := drift.NewRolloutFamily(e.workload, family.All)
		current, role = rollout.New, rollout.Role
	} else if workload.MayDrift(e.ref) {
		current = family.New()
	}
	var tree []ReplicaSet
	for _, rs := range slices.Backward(family.All) {
		tree = append(tree, ReplicaSet{
			Name: rs.Name, Revision: rs.RevisionAnnotations.Revision, Replicas: replicasOf(rs),
			New: rs == current, Role: role(rs), Images: rs.Template.Images(), Drift: e.wrongAnnotations(rs),
		})
	}
	revision := func(rs ReplicaSet) int32 {
		n, _ := workload.ParseCount(rs.Revision)
		return n
	}
	slices.SortStableFunc(tree, func(a, b ReplicaSet) int { return cmp.Compare(revision(b), revision(a)) })
	return tree
}

func (e *examination) wrongAnnotations(rs *workload.Workload) string {
	for _, patch := range e.diagnosis.Patches {
		if patch.ReplicaSet != rs {
			continue
		}
		// The first is the cause; a max-replicas beside it only follows.
		for _, key := range []string{workload.DesiredAnnotation, workload.RolloutDesiredAnnotation, workload.MaxAnnotation} {
			if want, ok := patch.Annotations[key]; ok {
				_, short, _ := strings.Cut(key, "/")
				return fmt.Sprintf("%s is %s, not %s", short, cmp.Or(rs.RevisionAnnotations.Annotation(key), "unset"), want)
			}
		}
	}
	return ""
}

func (e *examination) recentEvents() []Event {
	const shown = 5
	all := e.inv.Events(&e.workload.Meta)
	for _, a := range e.autoscalers {
		all = append(all, e.inv.Events(&a.Meta)...)
	}
	if e.serviceScale != nil {
		all = append(all, e.inv.Events(&e.serviceScale.Meta)...)
	}
	slices.SortStableFunc(all, inventory.CompareEvents)
	var recent []Event
	for _, event := range slices.Backward(all) {
		if len(recent) < shown && isAboutSize(event) {
			recent = append(recent, Event{
				Time: event.Time.UTC(), About: event.About.String(), Reason: event.Reason, Message: event.Message, Count: event.Count,
			})
		}
	}
	return recent
}

func isAboutSize(event *workload.Event) bool {
	switch event.Reason {
	case "ScalingReplicaSet", "SuccessfulRescale", "FailedRescale", "SuccessfulCreate", "SuccessfulDelete", "FailedCreate", "ForeignWrite", drift.HealedReason:
		return true
	}
	return workload.ServiceScaleKind.Matches(event.About)
}

func (e *examination) metrics() (metrics []Metric) {
	for _, a := range e.autoscalers {
		deciding, _ := autoscaling.Deciding(a)
		if autoscaling.IsHeldByFailure(a) {
			deciding = nil
		}
		for i := range a.Metrics {
			m := &a.Metrics[i]
			metric := Metric{Autoscaler: a.Title(), Name: m.Name, Current: m.Current, Target: m.Target, Decides: m == deciding, Failing: m.Failing}
			if count, ok := autoscaling.Asks(a, m); ok {
				metric.Replicas = &count
			}
			metrics = append(metrics, metric)
		}
	}
	return metrics
}

func (e *examination) unreadyPods() (groups []PodGroup) {
	const maxNames, maxGroups = 10, 20
	if e.shortfall == nil {
		return nil
	}
	for _, g := range e.shortfall.Groups[:min(len(e.shortfall.Groups), maxGroups)] {
		group := PodGroup{State: g.State, Detail: g.Quote(), Count: len(g.Pods), Problem: g.IsProblem}
		for _, pod := range g.Pods[:min(len(g.Pods), maxNames)] {
			group.Names = append(group.Names, pod.Name)
		}
		groups = append(groups, group)
	}
	return groups
}

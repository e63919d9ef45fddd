package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/autoscaling"
	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/decide/removal"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// replicaSets describes the workload's ReplicaSets, the highest revision first.
func (e *examination) replicaSets() []ReplicaSet {
	w := e.workload
	family := drift.NewFamily(w, e.inv.ReplicaSets(w))
	var current *workload.Workload
	roleOf := func(*workload.Workload) string { return "" }
	if w.Rollout != nil {
		rollout := drift.NewRolloutFamily(w, family.All)
		current, roleOf = rollout.New, rollout.Role
	} else if workload.MayDrift(e.ref) {
		current = family.New()
	}
	var described []ReplicaSet
	for _, replicaSet := range slices.Backward(family.All) {
		described = append(described, ReplicaSet{
			Name:     replicaSet.Name,
			Revision: replicaSet.RevisionAnnotations.Revision,
			Replicas: replicasOf(replicaSet),
			New:      replicaSet == current,
			Role:     roleOf(replicaSet),
			Images:   replicaSet.Template.Images(),
			Drift:    e.wrongAnnotation(replicaSet),
		})
	}
	slices.SortStableFunc(described, func(a, b ReplicaSet) int { return cmp.Compare(revisionNumber(b), revisionNumber(a)) })
	return described
}

// revisionNumber returns a ReplicaSet's revision as a number, or 0 if it is not a number.
func revisionNumber(replicaSet ReplicaSet) int32 {
	number, _ := workload.ParseCount(replicaSet.Revision)
	return number
}

// wrongAnnotation describes the annotation of a ReplicaSet that heal would correct, or returns "".
func (e *examination) wrongAnnotation(replicaSet *workload.Workload) string {
	// A wrong desired-replicas is the cause, and a wrong max-replicas beside it only follows.
	keys := []string{workload.DesiredAnnotation, workload.RolloutDesiredAnnotation, workload.MaxAnnotation}
	for _, patch := range e.diagnosis.Patches {
		if patch.ReplicaSet != replicaSet {
			continue
		}
		for _, key := range keys {
			if want, isPatched := patch.Annotations[key]; isPatched {
				_, shortKey, _ := strings.Cut(key, "/")
				return fmt.Sprintf("%s is %s, not %s", shortKey, cmp.Or(replicaSet.RevisionAnnotations.Annotation(key), "unset"), want)
			}
		}
	}
	return ""
}

// recentEvents returns the last few events about the size of the workload, newest first. They may be recorded on the
// workload, its autoscalers or its ServiceScale.
func (e *examination) recentEvents() []Event {
	const maxShown = 5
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
		if len(recent) < maxShown && isAboutSize(event) {
			recent = append(recent, Event{
				Time: event.Time.UTC(), About: event.About.String(), Reason: event.Reason, Message: event.Message, Count: event.Count,
			})
		}
	}
	return recent
}

func isAboutSize(event *workload.Event) bool {
	switch event.Reason {
	case "ScalingReplicaSet", "SuccessfulRescale", "FailedRescale", "SuccessfulCreate", "SuccessfulDelete", "FailedCreate",
		"ForeignWrite", drift.HealedReason:
		return true
	}
	return workload.ServiceScaleKind.Matches(event.About)
}

// metrics describes every metric of every autoscaler, with the count that it asks for.
func (e *examination) metrics() (metrics []Metric) {
	for _, a := range e.autoscalers {
		sum := autoscaling.Add(a, e.podsSeenBy(a))
		var deciding *workload.Metric
		if sum.Deciding != nil && !autoscaling.IsHeldByFailure(a) {
			deciding = sum.Deciding.Metric
		}
		for i := range a.Metrics {
			metric := &a.Metrics[i]
			metrics = append(metrics, Metric{
				Autoscaler: a.Title(),
				Name:       metric.Name,
				Current:    metric.Current,
				Target:     metric.Target,
				Replicas:   sum.CountAskedBy(metric),
				Decides:    metric == deciding,
				Failing:    metric.Failing,
			})
		}
	}
	return metrics
}

// unreadyPods describes the pods that are not ready, grouped by cause.
func (e *examination) unreadyPods() (groups []PodGroup) {
	const maxNames, maxGroups = 10, 20
	if e.shortfall == nil {
		return nil
	}
	for _, group := range firstOf(e.shortfall.Groups, maxGroups) {
		described := PodGroup{State: group.State, Detail: group.Quote(), Count: len(group.Pods), Problem: group.IsProblem}
		for _, pod := range firstOf(group.Pods, maxNames) {
			described.Names = append(described.Names, pod.Name)
		}
		groups = append(groups, described)
	}
	return groups
}

// firstOf returns the first n items, or all if there are fewer.
func firstOf[T any](items []T, n int) []T {
	return items[:min(len(items), n)]
}

// removals says which pods a scale-down to a count removes, and what is uncertain about that.
func (e *examination) removals(scaleTo int32) (removals []Removal, notes []string) {
	preview := removal.Predict(e.inv, e.workload, max(scaleTo, 0))
	removals = []Removal{}
	for _, removed := range preview.Removals {
		removals = append(removals, Removal{Pod: removed.Pod, Reason: removed.Reason, Tie: removed.Tie})
	}
	return removals, preview.Notes
}

package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/drift"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

func (e *examination) replicaSets() []ReplicaSet {
	family := drift.NewFamily(e.workload, e.inv.ReplicaSets(e.workload))
	var current *workload.Workload
	if workload.MayDrift(e.ref) {
		current = family.New()
	}
	var tree []ReplicaSet
	for _, rs := range slices.Backward(family.All) {
		tree = append(tree, ReplicaSet{
			Name: rs.Name, Revision: rs.RevisionAnnotations.Revision, Replicas: replicasOf(rs),
			New: rs == current, Images: rs.Template.Images(), Drift: e.wrongAnnotations(rs),
		})
	}
	revision := func(rs ReplicaSet) int32 {
		n, _ := workload.ParseCount(rs.Revision)
		return n
	}
	slices.SortStableFunc(tree, func(a, b ReplicaSet) int { return cmp.Compare(revision(b), revision(a)) })
	// A Rollout's template lacks the defaults that its ReplicaSets get, so they never match.
	if !workload.MayDrift(e.ref) && len(tree) > 0 {
		tree[0].New = true
	}
	return tree
}

func (e *examination) wrongAnnotations(rs *workload.Workload) string {
	for _, patch := range e.diagnosis.Patches {
		if patch.ReplicaSet != rs {
			continue
		}
		// The first is the cause; a max-replicas beside it only follows.
		for _, key := range []string{workload.DesiredAnnotation, workload.MaxAnnotation} {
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

package standin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes"
)

const (
	hashLabel          = "rollouts-pod-template-hash"
	argoPrefix         = "rollout.argoproj.io/"
	desiredAnnotation  = argoPrefix + "desired-replicas"
	revisionAnnotation = argoPrefix + "revision"
	historyAnnotation  = argoPrefix + "revision-history"
	inconclusive       = "InconclusiveAnalysisRun"
)

type rolloutStrategy struct {
	BlueGreen *struct{} `json:"blueGreen"`
	Canary    struct {
		TrafficRouting *struct{} `json:"trafficRouting"`
		Steps          []struct {
			SetWeight *int      `json:"setWeight"`
			Analysis  *struct{} `json:"analysis"`
		} `json:"steps"`
	} `json:"canary"`
}

type pauseCondition struct {
	Reason string `json:"reason"`
}

type blueGreenStatus struct {
	ActiveSelector string `json:"activeSelector"`
}

type canaryStatus struct {
	Weights struct {
		Canary struct {
			Weight int `json:"weight"`
		} `json:"canary"`
	} `json:"weights"`
}

// rolloutSync is one sync of a Rollout, after Argo Rollouts 1.9.1. Every analysis is
// inconclusive, and every pause lasts until a test clears status.pauseConditions.
type rolloutSync struct {
	*workload
	all            []*appsv1.ReplicaSet
	update, stable *appsv1.ReplicaSet
	next           status
}

func syncRollout(ctx context.Context, client kubernetes.Interface, w *workload) (status, error) {
	replicaSets := client.AppsV1().ReplicaSets(w.Metadata.Namespace)
	list, err := replicaSets.List(ctx, metav1.ListOptions{LabelSelector: hashLabel})
	if err != nil {
		return status{}, err
	}
	s := &rolloutSync{workload: w, next: w.Status}
	stored := map[string]*appsv1.ReplicaSet{}
	for i := range list.Items {
		if rs := &list.Items[i]; metav1.IsControlledBy(rs, &w.Metadata) {
			s.all = append(s.all, rs)
			stored[rs.Name] = rs.DeepCopy()
		}
	}
	s.findUpdate()
	s.run()
	for _, rs := range s.all {
		if before := stored[rs.Name]; before == nil {
			_, err = replicaSets.Create(ctx, rs, metav1.CreateOptions{FieldManager: rolloutsManager})
		} else if !equality.Semantic.DeepEqual(before, rs) {
			_, err = replicaSets.Update(ctx, rs, metav1.UpdateOptions{FieldManager: rolloutsManager})
		}
		if err != nil {
			return status{}, err
		}
	}
	return s.next, nil
}

func (s *rolloutSync) withHash(hash string) *appsv1.ReplicaSet {
	if i := slices.IndexFunc(s.all, func(rs *appsv1.ReplicaSet) bool { return rs.Labels[hashLabel] == hash }); i >= 0 {
		return s.all[i]
	}
	return nil
}

// findUpdate gives the template a ReplicaSet and the highest revision, even while the Rollout is stuck.
func (s *rolloutSync) findUpdate() {
	source := cmp.Or(s.referenced, s.workload)
	sum := fnv.New32a()
	_ = json.NewEncoder(sum).Encode(source.Spec.Template) // A hash takes every write.
	hash := fmt.Sprintf("%08x", sum.Sum32())
	s.update = s.withHash(hash)
	s.stable = s.withHash(s.Status.StableRS)
	if s.update == nil {
		template := *source.Spec.Template.DeepCopy()
		selector := cmp.Or(s.Spec.Selector, source.Spec.Selector).DeepCopy()
		template.Labels = labels.Merge(template.Labels, labels.Set{hashLabel: hash})
		s.update = &appsv1.ReplicaSet{
			ObjectMeta: metav1.ObjectMeta{
				Name: s.Metadata.Name + "-" + hash, Labels: template.Labels, Annotations: map[string]string{desiredAnnotation: strconv.Itoa(s.replicas())},
				OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(&s.Metadata, Rollouts().GroupVersion().WithKind("Rollout"))},
			},
			Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(0)), Selector: metav1.AddLabelToSelector(selector, hashLabel, hash), Template: template},
		}
		s.all = append(s.all, s.update)
	}
	before := maps.Clone(s.update.Annotations)
	revision := 1
	for _, rs := range s.all {
		n, _ := strconv.Atoi(rs.Annotations[revisionAnnotation])
		if rs != s.update {
			n++
		}
		revision = max(revision, n)
	}
	maps.Copy(s.update.Annotations, s.Metadata.Annotations)
	s.update.Annotations[revisionAnnotation] = strconv.Itoa(revision)
	if was := before[revisionAnnotation]; was != "" && !maps.Equal(before, s.update.Annotations) {
		s.update.Annotations[historyAnnotation] = strings.TrimPrefix(before[historyAnnotation]+","+was, ",")
	}
}

func (s *rolloutSync) run() {
	s.next.ObservedGeneration = new(intstr.FromString(strconv.FormatInt(s.Metadata.Generation, 10)))
	if s.referenced != nil {
		s.next.WorkloadObservedGeneration = strconv.FormatInt(s.referenced.Metadata.Generation, 10)
	}
	// While an annotation is stale, Argo only resizes, and most counters stay as they were.
	isScalingEvent := slices.ContainsFunc([]*appsv1.ReplicaSet{s.update, s.stable}, func(rs *appsv1.ReplicaSet) bool {
		return rs != nil && *rs.Spec.Replicas > 0 && rs.Annotations[desiredAnnotation] != strconv.Itoa(s.replicas())
	})
	if !isScalingEvent {
		s.progress()
	}
	if !s.isHalted() {
		s.resize()
	}
	s.count(isScalingEvent)
}

func (s *rolloutSync) isHalted() bool {
	return s.Spec.Strategy.BlueGreen == nil && (s.Spec.Paused || slices.Contains(s.next.PauseConditions, pauseCondition{inconclusive}))
}

// progress takes up a new template, an abort or a promotion, and takes one step.
func (s *rolloutSync) progress() {
	next := &s.next
	hash := s.update.Labels[hashLabel]
	steps := s.Spec.Strategy.Canary.Steps
	if next.CurrentPodHash != hash {
		next.CurrentPodHash, next.Abort = hash, false
		next.CurrentStepIndex = 0
		next.PauseConditions = nil
		next.ControllerPause = false
	}
	pause := func(reason string) (isOver bool) {
		isOver = next.ControllerPause
		if !isOver {
			next.PauseConditions = []pauseCondition{{reason}}
		}
		next.ControllerPause = !isOver
		return isOver
	}
	isReady := int(s.update.Status.AvailableReplicas) >= s.sizeOf(s.update)
	next.Conditions, next.Phase = nil, "Progressing"
	switch {
	case s.stable == s.update:
		next.Phase = "Healthy"
	case next.Abort:
		next.CurrentStepIndex = 0
		next.PauseConditions = nil
		next.ControllerPause = false
		next.Phase = "Degraded"
		message := "Rollout aborted update to revision " + s.update.Annotations[revisionAnnotation]
		next.Conditions = []condition{{Type: "Progressing", Status: "False", Reason: "RolloutAborted", Message: message}}
	case len(next.PauseConditions) > 0 || s.isHalted():
		next.Phase = "Paused"
	case !isReady:
	case s.stable != nil && s.Spec.Strategy.BlueGreen != nil && !pause("BlueGreenPause"):
	case s.stable == nil || next.CurrentStepIndex >= len(steps):
		next.StableRS, s.stable = hash, s.update
	case steps[next.CurrentStepIndex].SetWeight != nil, pause(map[bool]string{true: inconclusive, false: "CanaryPauseStep"}[steps[next.CurrentStepIndex].Analysis != nil]):
		next.CurrentStepIndex++
	}
	if s.Spec.Strategy.Canary.TrafficRouting != nil && (isReady || next.Abort) {
		next.Canary = &canaryStatus{}
		if s.stable != s.update {
			next.Canary.Weights.Canary.Weight = s.weight()
		}
	}
}

func (s *rolloutSync) weight() (weight int) {
	steps := s.Spec.Strategy.Canary.Steps
	switch {
	case s.stable == nil || s.stable == s.update:
		return 100
	case s.next.Abort:
		return 0
	case s.next.CurrentStepIndex >= len(steps):
		return 100
	}
	for _, step := range steps[:s.next.CurrentStepIndex+1] {
		if step.SetWeight != nil {
			weight = *step.SetWeight
		}
	}
	return weight
}

func (s *rolloutSync) sizeOf(rs *appsv1.ReplicaSet) int {
	share := func(percent int) int { return (s.replicas()*percent + 99) / 100 }
	switch {
	case rs == s.update:
		return share(s.weight())
	case rs != s.stable:
		return 0
	case s.Spec.Strategy.BlueGreen != nil || s.Spec.Strategy.Canary.TrafficRouting != nil:
		return s.replicas()
	}
	// Stable gives way only to canary pods that are available.
	return max(share(100-s.weight()), s.replicas()-int(s.update.Status.AvailableReplicas))
}

func (s *rolloutSync) resize() {
	for _, rs := range s.all {
		if size := int32(s.sizeOf(rs)); rs == s.update || rs == s.stable || *rs.Spec.Replicas != size {
			rs.Spec.Replicas = &size
			rs.Annotations[desiredAnnotation] = strconv.Itoa(s.replicas())
		}
	}
}

func (s *rolloutSync) count(isFrozen bool) {
	next, serving := &s.next, s.all
	selector := cmp.Or(s.Spec.Selector, cmp.Or(s.referenced, s.workload).Spec.Selector)
	if s.Spec.Strategy.BlueGreen != nil && s.stable != nil {
		next.BlueGreen = &blueGreenStatus{next.StableRS}
		serving = []*appsv1.ReplicaSet{s.stable}
		selector = s.stable.Spec.Selector
	}
	sum := func(all []*appsv1.ReplicaSet, of func(*appsv1.ReplicaSetStatus) int32) (n int) {
		for _, rs := range all {
			n += int(of(&rs.Status))
		}
		return n
	}
	pods := func(status *appsv1.ReplicaSetStatus) int32 { return status.Replicas }
	next.HPAReplicas = sum(serving, pods)
	next.AvailableReplicas = sum(serving, func(status *appsv1.ReplicaSetStatus) int32 { return status.AvailableReplicas })
	if !isFrozen {
		next.Replicas = sum(s.all, pods)
		next.UpdatedReplicas = int(s.update.Status.Replicas)
		next.Selector = metav1.FormatLabelSelector(selector)
		next.ReadyReplicas = sum(serving, func(status *appsv1.ReplicaSetStatus) int32 { return status.ReadyReplicas })
	}
}

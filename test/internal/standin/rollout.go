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
	reasonInconclusive = "InconclusiveAnalysisRun"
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
	replicaSets []*appsv1.ReplicaSet
	// update is the ReplicaSet of the current template. stable is the last one that was promoted, or nil.
	update, stable *appsv1.ReplicaSet
	next           status
}

// syncRollout creates and resizes a Rollout's ReplicaSets, and returns its next status.
func syncRollout(ctx context.Context, client kubernetes.Interface, rollout *workload) (status, error) {
	replicaSets := client.AppsV1().ReplicaSets(rollout.Metadata.Namespace)
	list, err := replicaSets.List(ctx, metav1.ListOptions{LabelSelector: hashLabel})
	if err != nil {
		return status{}, err
	}
	s := &rolloutSync{workload: rollout, next: rollout.Status}
	stored := map[string]*appsv1.ReplicaSet{}
	for _, rs := range list.Items {
		if metav1.IsControlledBy(&rs, &rollout.Metadata) {
			s.replicaSets = append(s.replicaSets, rs.DeepCopy())
			stored[rs.Name] = &rs
		}
	}
	s.run()
	for _, rs := range s.replicaSets {
		before := stored[rs.Name]
		if before == nil {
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

// run works out the ReplicaSets and the status that this sync is to write.
func (s *rolloutSync) run() {
	// Even a Rollout that is stuck gives its template a ReplicaSet and the highest revision.
	s.findStableAndUpdate()
	s.annotateUpdate()

	s.next.ObservedGeneration = new(intstr.FromString(strconv.FormatInt(s.Metadata.Generation, 10)))
	if s.referenced != nil {
		s.next.WorkloadObservedGeneration = strconv.FormatInt(s.referenced.Metadata.Generation, 10)
	}
	// While an annotation is stale, Argo only resizes, and most counters stay as they were.
	isScalingEvent := s.hasStaleAnnotation(s.update) || s.hasStaleAnnotation(s.stable)
	if !isScalingEvent {
		s.progress()
	}
	if !s.isHalted() {
		s.resize()
	}
	s.countServingPods()
	if !isScalingEvent {
		s.countRolloutPods()
	}
}

// templateSource returns the object that holds the pod template: the referenced Deployment, or the Rollout itself.
func (s *rolloutSync) templateSource() *workload { return cmp.Or(s.referenced, s.workload) }

func (s *rolloutSync) selector() *metav1.LabelSelector {
	return cmp.Or(s.Spec.Selector, s.templateSource().Spec.Selector)
}

func (s *rolloutSync) isBlueGreen() bool { return s.Spec.Strategy.BlueGreen != nil }

// isHalted reports a canary that Argo does not even resize: it is paused by its spec, or by an analysis.
func (s *rolloutSync) isHalted() bool {
	isInconclusive := slices.Contains(s.next.PauseConditions, pauseCondition{Reason: reasonInconclusive})
	return !s.isBlueGreen() && (s.Spec.Paused || isInconclusive)
}

// hasStaleAnnotation reports an active ReplicaSet that was last sized for another count. rs may be nil.
func (s *rolloutSync) hasStaleAnnotation(rs *appsv1.ReplicaSet) bool {
	isActive := rs != nil && *rs.Spec.Replicas > 0
	return isActive && rs.Annotations[desiredAnnotation] != strconv.Itoa(s.replicas())
}

// findStableAndUpdate sets stable and update, and adds a ReplicaSet if the template has none.
func (s *rolloutSync) findStableAndUpdate() {
	sum := fnv.New32a()
	_ = json.NewEncoder(sum).Encode(s.templateSource().Spec.Template) // Writing to a hash cannot fail.
	hash := fmt.Sprintf("%08x", sum.Sum32())
	s.stable = s.replicaSetWithHash(s.Status.StableRS)
	s.update = s.replicaSetWithHash(hash)
	if s.update == nil {
		s.update = s.newReplicaSet(hash)
		s.replicaSets = append(s.replicaSets, s.update)
	}
}

func (s *rolloutSync) replicaSetWithHash(hash string) *appsv1.ReplicaSet {
	for _, rs := range s.replicaSets {
		if rs.Labels[hashLabel] == hash {
			return rs
		}
	}
	return nil
}

// newReplicaSet builds an empty ReplicaSet for the current template.
func (s *rolloutSync) newReplicaSet(hash string) *appsv1.ReplicaSet {
	template := *s.templateSource().Spec.Template.DeepCopy()
	template.Labels = labels.Merge(template.Labels, labels.Set{hashLabel: hash})
	owner := metav1.NewControllerRef(&s.Metadata, Rollouts().GroupVersion().WithKind("Rollout"))
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Name:            s.Metadata.Name + "-" + hash,
			Labels:          template.Labels,
			Annotations:     map[string]string{desiredAnnotation: strconv.Itoa(s.replicas())},
			OwnerReferences: []metav1.OwnerReference{*owner},
		},
		Spec: appsv1.ReplicaSetSpec{
			Replicas: new(int32(0)),
			Selector: metav1.AddLabelToSelector(s.selector().DeepCopy(), hashLabel, hash),
			Template: template,
		},
	}
}

// annotateUpdate gives the update the Rollout's annotations and the highest revision.
// If that changes anything, its earlier revision is added to its history.
func (s *rolloutSync) annotateUpdate() {
	before := maps.Clone(s.update.Annotations)
	revision := s.revisionForUpdate()
	maps.Copy(s.update.Annotations, s.Metadata.Annotations)
	s.update.Annotations[revisionAnnotation] = strconv.Itoa(revision)
	earlier := before[revisionAnnotation]
	if earlier != "" && !maps.Equal(before, s.update.Annotations) {
		s.update.Annotations[historyAnnotation] = strings.TrimPrefix(before[historyAnnotation]+","+earlier, ",")
	}
}

// revisionForUpdate returns the update's own revision, or one more than any other's if that is higher.
func (s *rolloutSync) revisionForUpdate() int {
	highest := 1
	for _, rs := range s.replicaSets {
		revision, _ := strconv.Atoi(rs.Annotations[revisionAnnotation])
		if rs != s.update {
			revision++
		}
		highest = max(highest, revision)
	}
	return highest
}

// progress takes up a new template, an abort or a promotion, and takes one step.
func (s *rolloutSync) progress() {
	next := &s.next
	if hash := s.update.Labels[hashLabel]; next.CurrentPodHash != hash {
		next.CurrentPodHash = hash
		next.Abort = false
		s.resetSteps()
	}
	isUpdateReady := int(s.update.Status.AvailableReplicas) >= s.sizeOf(s.update)
	next.Conditions = nil
	next.Phase = "Progressing"
	switch {
	case s.stable == s.update:
		next.Phase = "Healthy"
	case next.Abort:
		s.resetSteps()
		next.Phase = "Degraded"
		message := "Rollout aborted update to revision " + s.update.Annotations[revisionAnnotation]
		next.Conditions = []condition{{Type: "Progressing", Status: "False", Reason: "RolloutAborted", Message: message}}
	case len(next.PauseConditions) > 0 || s.isHalted():
		next.Phase = "Paused"
	case isUpdateReady:
		s.takeStep()
	}
	if s.Spec.Strategy.Canary.TrafficRouting != nil && (isUpdateReady || next.Abort) {
		s.routeTraffic()
	}
}

func (s *rolloutSync) resetSteps() {
	s.next.CurrentStepIndex = 0
	s.next.PauseConditions = nil
	s.next.ControllerPause = false
}

// takeStep moves on an update that is ready: it pauses, goes to the next step, or makes the update stable.
func (s *rolloutSync) takeStep() {
	if s.stable != nil && s.isBlueGreen() {
		if isOver := s.pauseOnce("BlueGreenPause"); !isOver {
			return
		}
	}
	steps := s.Spec.Strategy.Canary.Steps
	if s.stable == nil || s.next.CurrentStepIndex >= len(steps) {
		s.next.StableRS = s.update.Labels[hashLabel]
		s.stable = s.update
		return
	}
	step := steps[s.next.CurrentStepIndex]
	if step.SetWeight == nil {
		reason := "CanaryPauseStep"
		if step.Analysis != nil {
			reason = reasonInconclusive
		}
		if isOver := s.pauseOnce(reason); !isOver {
			return
		}
	}
	s.next.CurrentStepIndex++
}

// pauseOnce starts a pause, or ends the pause whose conditions someone has cleared.
func (s *rolloutSync) pauseOnce(reason string) (isOver bool) {
	if s.next.ControllerPause {
		s.next.ControllerPause = false
		return true
	}
	s.next.ControllerPause = true
	s.next.PauseConditions = []pauseCondition{{Reason: reason}}
	return false
}

// routeTraffic reports the canary's weight in the status. It is 0 once the update is stable.
func (s *rolloutSync) routeTraffic() {
	s.next.Canary = &canaryStatus{}
	if s.stable != s.update {
		s.next.Canary.Weights.Canary.Weight = s.updateWeight()
	}
}

// updateWeight returns the percentage that the update is to have at the current step.
func (s *rolloutSync) updateWeight() (weight int) {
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

// sizeOf returns the number of pods that a ReplicaSet is to have at the current step.
func (s *rolloutSync) sizeOf(rs *appsv1.ReplicaSet) int {
	share := func(percent int) int { return (s.replicas()*percent + 99) / 100 }
	switch {
	case rs == s.update:
		return share(s.updateWeight())
	case rs != s.stable:
		return 0
	case s.isBlueGreen() || s.Spec.Strategy.Canary.TrafficRouting != nil:
		return s.replicas()
	}
	// Stable gives way only to canary pods that are available.
	return max(share(100-s.updateWeight()), s.replicas()-int(s.update.Status.AvailableReplicas))
}

// resize sizes and annotates the update and the stable ReplicaSet, and any other that has the wrong size.
func (s *rolloutSync) resize() {
	for _, rs := range s.replicaSets {
		size := int32(s.sizeOf(rs))
		isInUse := rs == s.update || rs == s.stable
		if isInUse || *rs.Spec.Replicas != size {
			rs.Spec.Replicas = &size
			rs.Annotations[desiredAnnotation] = strconv.Itoa(s.replicas())
		}
	}
}

// servesOnlyStable reports a blue-green Rollout, whose status counts only the pods behind the active Service.
func (s *rolloutSync) servesOnlyStable() bool { return s.isBlueGreen() && s.stable != nil }

func (s *rolloutSync) servingReplicaSets() []*appsv1.ReplicaSet {
	if s.servesOnlyStable() {
		return []*appsv1.ReplicaSet{s.stable}
	}
	return s.replicaSets
}

// countServingPods sets the parts of the status that Argo updates in every sync.
func (s *rolloutSync) countServingPods() {
	if s.servesOnlyStable() {
		s.next.BlueGreen = &blueGreenStatus{ActiveSelector: s.next.StableRS}
	}
	serving := sumStatuses(s.servingReplicaSets())
	s.next.HPAReplicas = int(serving.Replicas)
	s.next.AvailableReplicas = int(serving.AvailableReplicas)
}

// countRolloutPods sets the parts of the status that Argo leaves as they were during a scaling event.
func (s *rolloutSync) countRolloutPods() {
	s.next.Replicas = int(sumStatuses(s.replicaSets).Replicas)
	s.next.UpdatedReplicas = int(s.update.Status.Replicas)
	s.next.ReadyReplicas = int(sumStatuses(s.servingReplicaSets()).ReadyReplicas)
	selector := s.selector()
	if s.servesOnlyStable() {
		selector = s.stable.Spec.Selector
	}
	s.next.Selector = metav1.FormatLabelSelector(selector)
}

func sumStatuses(replicaSets []*appsv1.ReplicaSet) (total appsv1.ReplicaSetStatus) {
	for _, rs := range replicaSets {
		total.Replicas += rs.Status.Replicas
		total.ReadyReplicas += rs.Status.ReadyReplicas
		total.AvailableReplicas += rs.Status.AvailableReplicas
	}
	return total
}

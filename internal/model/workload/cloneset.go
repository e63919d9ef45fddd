package workload

import (
	"fmt"
	"maps"
	"slices"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// CloneSet describes OpenKruise's kind of that name.
var CloneSet = &Kind{
	Group: "apps.kruise.io", Versions: []string{"v1alpha1", "v1beta1"}, Name: "CloneSet", Resource: "clonesets",
	ShortNames: []string{"clone"}, HasClaimTemplates: true, decode: decodeCloneSet,
}

// cloneSetFailedScale is the type of the condition that other kinds call ReplicaFailure.
const cloneSetFailedScale = "FailedScale"

// A pod whose deletion a preDelete hook is holding up has the label HeldPodLabel, with the value HeldPodState.
const (
	HeldPodLabel = "lifecycle.apps.kruise.io/state"
	HeldPodState = "PreparingDelete"
)

// CloneSetState is what only a CloneSet says.
type CloneSetState struct {
	// GrowsBy is scaleStrategy.maxUnavailable while that limit delays the creation of pods, and otherwise empty.
	GrowsBy string
	// HeldBy names the labels and finalizers of the preDelete hook while there are surplus pods, and is otherwise nil.
	HeldBy []string
	// Partitioned counts the pods that its partition keeps on an old revision.
	Partitioned int32

	// failedSince is when FailedScale was first set. Kruise 1.9 never clears it.
	failedSince time.Time
}

// WhyPaced explains why a CloneSet is deliberately slow to reach its count.
// It is empty if the CloneSet is not, and for any other kind.
func (w *Workload) WhyPaced() string {
	state := w.CloneSet
	switch {
	case state == nil:
		return ""
	case state.GrowsBy != "":
		return fmt.Sprintf("only %d of %d pods exist, because scaleStrategy.maxUnavailable is %s; it goes on as they become available",
			w.Current, w.Replicas, state.GrowsBy)
	case state.HeldBy != nil:
		return fmt.Sprintf("its preDelete hook holds a pod that is to go in %s, until something removes %s from it",
			HeldPodState, text.List(state.HeldBy))
	default:
		return ""
	}
}

// StandingCreateFailure returns CreateFailure, unless that may be out of date. Kruise never clears
// a CloneSet's failure, so an old one is ignored while a new scale-up may only just be starting.
func (w *Workload) StandingCreateFailure(now time.Time) string {
	if w.CloneSet == nil {
		return w.CreateFailure
	}
	const timeToStart = 5 * time.Second
	changedSinceFailure := w.Updated.Sub(w.CloneSet.failedSince) > timeToStart
	mayBeStarting := !w.Observed || now.Sub(w.Updated) < timeToStart
	if changedSinceFailure && mayBeStarting {
		return ""
	}
	return w.CreateFailure
}

type cloneSetSpec struct {
	commonSpec
	ScaleStrategy struct {
		MaxUnavailable *intstr.IntOrString `json:"maxUnavailable"`
	} `json:"scaleStrategy"`
	Lifecycle struct {
		PreDelete struct {
			Labels     map[string]string `json:"labelsHandler"`
			Finalizers []string          `json:"finalizersHandler"`
		} `json:"preDelete"`
	} `json:"lifecycle"`
	UpdateStrategy struct {
		// v1alpha1 has paused here, v1beta1 under rollingUpdate.
		Paused        bool `json:"paused"`
		RollingUpdate struct {
			Paused bool `json:"paused"`
		} `json:"rollingUpdate"`
	} `json:"updateStrategy"`
	ProgressDeadlineSeconds *int32     `json:"progressDeadlineSeconds"`
	VolumeClaimTemplates    []struct{} `json:"volumeClaimTemplates"`
}

type cloneSetStatus struct {
	customStatus
	ExpectedUpdatedReplicas *int32 `json:"expectedUpdatedReplicas"`
	LabelSelector           string `json:"labelSelector"`
}

func decodeCloneSet(in Encoded) (Object, error) {
	object, err := unpack[cloneSetSpec, cloneSetStatus](in)
	if err != nil {
		return nil, err
	}
	spec, status := &object.Spec, &object.Status
	w := newCustomWorkload(in, &object.Metadata, spec.commonSpec, &status.customStatus)
	w.Paused = spec.UpdateStrategy.Paused || spec.UpdateStrategy.RollingUpdate.Paused
	w.ProgressDeadline = progressDeadline(spec.ProgressDeadlineSeconds)
	// Kruise has no retention policy: a pod that a scale-down removes takes its claims along.
	w.DeletesClaims = len(spec.VolumeClaimTemplates) > 0
	if status.LabelSelector != "" {
		w.Scale = &autoscalingv1.ScaleStatus{Replicas: w.Current, Selector: status.LabelSelector}
	}
	// A partition holds pods on the old template on purpose.
	if expected := status.ExpectedUpdatedReplicas; expected != nil {
		w.Updating = status.UpdatedReplicas < *expected
	}
	w.CloneSet = &CloneSetState{
		GrowsBy:     spec.limitOnGrowth(w),
		HeldBy:      spec.preDeleteHandlers(w),
		Partitioned: status.partitionedPods(w),
		failedSince: status.failedSince(),
	}
	// Kruise never clears the failure, so it counts only while nothing else explains missing pods.
	if w.Current >= w.Replicas || w.CloneSet.GrowsBy != "" {
		w.CreateFailure = ""
	}
	return w, nil
}

// limitOnGrowth returns scaleStrategy.maxUnavailable if that limit delays the missing pods, and otherwise "".
func (s *cloneSetSpec) limitOnGrowth(w *Workload) string {
	limit := s.ScaleStrategy.MaxUnavailable
	if limit == nil || w.Current >= w.Replicas {
		return ""
	}
	const roundUp = true
	maxUnavailable, err := intstr.GetScaledValueFromIntOrPercent(limit, int(w.Replicas), roundUp)
	unavailable := int(w.Current - w.Available)
	if err != nil || unavailable < maxUnavailable {
		return ""
	}
	return limit.String()
}

// preDeleteHandlers names each label and finalizer of the preDelete hook. It returns nil unless there are surplus pods.
func (s *cloneSetSpec) preDeleteHandlers(w *Workload) []string {
	// The surge pods of an update are not a surplus.
	hasSurplus := w.Current > w.Replicas && !w.Updating
	if !hasSurplus {
		return nil
	}
	hook := s.Lifecycle.PreDelete
	var holds []string
	for _, key := range slices.Sorted(maps.Keys(hook.Labels)) {
		holds = append(holds, "the label "+key+"="+hook.Labels[key])
	}
	for _, finalizer := range hook.Finalizers {
		holds = append(holds, "the finalizer "+finalizer)
	}
	return holds
}

// partitionedPods counts the pods that the partition keeps on an old revision.
func (s *cloneSetStatus) partitionedPods(w *Workload) int32 {
	if s.ExpectedUpdatedReplicas == nil {
		return 0
	}
	meantToStayOld := w.Replicas - *s.ExpectedUpdatedReplicas
	old := w.Current - s.UpdatedReplicas
	return max(min(meantToStayOld, old), 0)
}

// failedSince returns when the condition FailedScale was set, or the zero time.
func (s *cloneSetStatus) failedSince() time.Time {
	var since time.Time
	for _, c := range s.Conditions {
		if c.Type == cloneSetFailedScale {
			since = c.Since.Time
		}
	}
	return since
}

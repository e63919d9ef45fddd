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

// CloneSet is OpenKruise's.
var CloneSet = &Kind{
	Group: "apps.kruise.io", Versions: []string{"v1alpha1", "v1beta1"}, Name: "CloneSet", Resource: "clonesets",
	ShortNames: []string{"clone"}, HasClaimTemplates: true, decode: decodeCloneSet,
}

// HeldPodLabel is the label, with its value, of a pod that a preDelete hook keeps from going.
const (
	HeldPodLabel = "lifecycle.apps.kruise.io/state"
	HeldPodState = "PreparingDelete"
)

// CloneSetState is what only a CloneSet says.
type CloneSetState struct {
	// GrowsBy is scaleStrategy.maxUnavailable, while that keeps pods from being created.
	GrowsBy string
	// HeldBy names the labels and finalizers of its preDelete hook, while it has pods to lose.
	HeldBy []string
	// Partitioned counts the pods that its partition keeps on an old revision.
	Partitioned int32

	// failedSince is when FailedScale was first set. Kruise 1.9 never clears it.
	failedSince time.Time
}

// WhyPaced says why a CloneSet has fewer or more pods than its count for now; empty for any other cause.
func (w *Workload) WhyPaced() string {
	switch c := w.CloneSet; {
	case c == nil:
		return ""
	case c.GrowsBy != "":
		return fmt.Sprintf("only %d of %d pods exist, because scaleStrategy.maxUnavailable is %s; it goes on as they become available", w.Current, w.Replicas, c.GrowsBy)
	case c.HeldBy != nil:
		return fmt.Sprintf("its preDelete hook holds a pod that is to go in %s, until something removes %s from it", HeldPodState, text.List(c.HeldBy))
	}
	return ""
}

// StandingCreateFailure leaves out a CloneSet's old failure while a new growth may only be starting.
func (w *Workload) StandingCreateFailure(now time.Time) string {
	const starting = 5 * time.Second
	if c := w.CloneSet; c != nil && w.Updated.Sub(c.failedSince) > starting && (!w.Observed || now.Sub(w.Updated) < starting) {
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
	e, err := unpack[cloneSetSpec, cloneSetStatus](in)
	if err != nil {
		return nil, err
	}
	w := newCustomWorkload(in, &e.Metadata, e.Spec.commonSpec, &e.Status.customStatus)
	w.Paused = e.Spec.UpdateStrategy.Paused || e.Spec.UpdateStrategy.RollingUpdate.Paused
	w.ProgressDeadline = progressDeadline(e.Spec.ProgressDeadlineSeconds)
	// Kruise has no retention policy: a pod that a scale-down removes takes its claims along.
	w.DeletesClaims = len(e.Spec.VolumeClaimTemplates) > 0
	if e.Status.LabelSelector != "" {
		w.Scale = &autoscalingv1.ScaleStatus{Replicas: w.Current, Selector: e.Status.LabelSelector}
	}
	// A partition holds pods on the old template on purpose.
	if expected := e.Status.ExpectedUpdatedReplicas; expected != nil {
		w.Updating = e.Status.UpdatedReplicas < *expected
	}
	if w.CloneSet = newCloneSetState(w, &e.Spec, &e.Status); w.Current >= w.Replicas || w.CloneSet.GrowsBy != "" {
		w.CreateFailure = ""
	}
	return w, nil
}

func newCloneSetState(w *Workload, spec *cloneSetSpec, status *cloneSetStatus) *CloneSetState {
	c := &CloneSetState{}
	if limit := spec.ScaleStrategy.MaxUnavailable; limit != nil && w.Current < w.Replicas {
		if n, err := intstr.GetScaledValueFromIntOrPercent(limit, int(w.Replicas), true); err == nil && int(w.Current-w.Available) >= n {
			c.GrowsBy = limit.String()
		}
	}
	// A surge pod of an update is no surplus.
	if hook := spec.Lifecycle.PreDelete; w.Current > w.Replicas && !w.Updating {
		for _, key := range slices.Sorted(maps.Keys(hook.Labels)) {
			c.HeldBy = append(c.HeldBy, "the label "+key+"="+hook.Labels[key])
		}
		for _, finalizer := range hook.Finalizers {
			c.HeldBy = append(c.HeldBy, "the finalizer "+finalizer)
		}
	}
	if expected := status.ExpectedUpdatedReplicas; expected != nil {
		c.Partitioned = max(min(w.Replicas-*expected, w.Current-status.UpdatedReplicas), 0)
	}
	for _, condition := range status.Conditions {
		if condition.Type == "FailedScale" {
			c.failedSince = condition.Since.Time
		}
	}
	return c
}

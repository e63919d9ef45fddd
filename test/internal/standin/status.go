package standin

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// workload holds what the controllers read, from any of the kinds.
type workload struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Replicas       *int                   `json:"replicas"`
		Size           int                    `json:"size"`
		Selector       *metav1.LabelSelector  `json:"selector"`
		Template       corev1.PodTemplateSpec `json:"template"`
		UpdateStrategy struct {
			Partition     *intstr.IntOrString `json:"partition"`
			RollingUpdate struct {
				Partition *intstr.IntOrString `json:"partition"`
			} `json:"rollingUpdate"`
		} `json:"updateStrategy"`
		WorkloadRef *struct {
			Name string `json:"name"`
		} `json:"workloadRef"`
	} `json:"spec"`

	// referenced is the Deployment that WorkloadRef names.
	referenced *workload
}

// status holds what the controllers write, for any of the kinds.
type status struct {
	// ObservedGeneration is a number in a CloneSet and a string in a Rollout.
	ObservedGeneration         *intstr.IntOrString `json:"observedGeneration,omitempty"`
	WorkloadObservedGeneration string              `json:"workloadObservedGeneration,omitempty"`
	Replicas                   int                 `json:"replicas,omitempty"`
	HPAReplicas                int                 `json:"HPAReplicas,omitempty"`
	Size                       int                 `json:"size,omitempty"`
	ReadyReplicas              int                 `json:"readyReplicas,omitempty"`
	AvailableReplicas          int                 `json:"availableReplicas,omitempty"`
	UpdatedReplicas            int                 `json:"updatedReplicas,omitempty"`
	UpdatedReadyReplicas       int                 `json:"updatedReadyReplicas,omitempty"`
	UpdatedAvailableReplicas   int                 `json:"updatedAvailableReplicas,omitempty"`
	ExpectedUpdatedReplicas    int                 `json:"expectedUpdatedReplicas,omitempty"`
	LabelSelector              string              `json:"labelSelector,omitempty"`
	Selector                   string              `json:"selector,omitempty"`
	Phase                      string              `json:"phase,omitempty"`
}

func (w *workload) replicas() int { return *cmp.Or(w.Spec.Replicas, new(1)) }

// ready is how many of n pods made from the current template become ready.
func (w *workload) ready(n int) int {
	if slices.ContainsFunc(w.Spec.Template.Spec.Containers, func(c corev1.Container) bool {
		return strings.Contains(c.Image, "bad")
	}) {
		return 0
	}
	return n
}

// cloneSetStatus treats the pods behind a partition as an older, ready revision.
func cloneSetStatus(w *workload) status {
	replicas := w.replicas()
	strategy := w.Spec.UpdateStrategy
	partition := cmp.Or(strategy.Partition, strategy.RollingUpdate.Partition, &intstr.IntOrString{})
	old, _ := intstr.GetScaledValueFromIntOrPercent(partition, replicas, true) // 0 if malformed
	old = min(old, replicas)
	updated := replicas - old
	updatedReady := w.ready(updated)
	return status{
		ObservedGeneration:       new(intstr.FromInt(int(w.Metadata.Generation))),
		Replicas:                 replicas,
		ReadyReplicas:            old + updatedReady,
		AvailableReplicas:        old + updatedReady,
		UpdatedReplicas:          updated,
		UpdatedReadyReplicas:     updatedReady,
		UpdatedAvailableReplicas: updatedReady,
		ExpectedUpdatedReplicas:  updated,
		LabelSelector:            metav1.FormatLabelSelector(w.Spec.Selector),
	}
}

func rolloutStatus(w *workload) status {
	replicas := w.replicas()
	source := cmp.Or(w.referenced, w)
	ready := source.ready(replicas)
	s := status{
		ObservedGeneration: new(intstr.FromString(strconv.FormatInt(w.Metadata.Generation, 10))),
		Replicas:           replicas,
		HPAReplicas:        replicas,
		UpdatedReplicas:    replicas,
		ReadyReplicas:      ready,
		AvailableReplicas:  ready,
		Selector:           metav1.FormatLabelSelector(cmp.Or(w.Spec.Selector, source.Spec.Selector)),
		Phase:              "Healthy",
	}
	if ready < replicas {
		s.Phase = "Progressing"
	}
	if w.referenced != nil {
		s.WorkloadObservedGeneration = strconv.FormatInt(w.referenced.Metadata.Generation, 10)
	}
	return s
}

func widgetStatus(w *workload) status {
	return status{Size: w.Spec.Size, Selector: "app=" + w.Metadata.Name}
}

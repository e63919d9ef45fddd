package standin

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes"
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
		Paused        bool            `json:"paused"`
		Strategy      rolloutStrategy `json:"strategy"`
		ScaleStrategy struct {
			MaxUnavailable *intstr.IntOrString `json:"maxUnavailable"`
		} `json:"scaleStrategy"`
		Lifecycle struct {
			PreDelete *struct{} `json:"preDelete"`
		} `json:"lifecycle"`
		WorkloadRef *struct {
			Name string `json:"name"`
		} `json:"workloadRef"`
	} `json:"spec"`
	Status status `json:"status"`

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
	Conditions                 []condition         `json:"conditions,omitempty"`

	StableRS         string           `json:"stableRS,omitempty"`
	CurrentPodHash   string           `json:"currentPodHash,omitempty"`
	CurrentStepIndex int              `json:"currentStepIndex,omitempty"`
	Abort            bool             `json:"abort,omitempty"`
	ControllerPause  bool             `json:"controllerPause,omitempty"`
	PauseConditions  []pauseCondition `json:"pauseConditions,omitempty"`
	BlueGreen        *blueGreenStatus `json:"blueGreen,omitempty"`
	Canary           *canaryStatus    `json:"canary,omitempty"`
}

type condition struct {
	Type               string       `json:"type"`
	Status             string       `json:"status"`
	Reason             string       `json:"reason,omitempty"`
	Message            string       `json:"message"`
	LastTransitionTime *metav1.Time `json:"lastTransitionTime,omitempty"`
}

// replicas returns spec.replicas, which defaults to 1.
func (w *workload) replicas() int { return *cmp.Or(w.Spec.Replicas, new(1)) }

func syncWidget(_ context.Context, _ kubernetes.Interface, w *workload) (status, error) {
	return status{Size: w.Spec.Size, Selector: "app=" + w.Metadata.Name}, nil
}

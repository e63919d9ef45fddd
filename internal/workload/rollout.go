package workload

import autoscalingv1 "k8s.io/api/autoscaling/v1"

// Rollout is Argo Rollouts'.
var Rollout = &Kind{
	Group: "argoproj.io", Versions: []string{"v1alpha1"}, Name: "Rollout", Resource: "rollouts",
	ShortNames: []string{"ro"}, HasReplicaSets: true, RanksPods: true, decode: decodeRollout,
}

// Argo's counterparts of pod-template-hash and of the Deployment controller's revision.
const (
	rolloutHashLabel          = "rollouts-pod-template-hash"
	rolloutRevisionAnnotation = "rollout.argoproj.io/revision"
)

type rolloutSpec struct {
	commonSpec
	Paused                  bool   `json:"paused"`
	ProgressDeadlineSeconds *int32 `json:"progressDeadlineSeconds"`
	WorkloadRef             struct {
		Kind string `json:"kind"`
		Name string `json:"name"`
	} `json:"workloadRef"`
}

type rolloutStatus struct {
	customStatus
	Selector    string `json:"selector"`
	HPAReplicas int32  `json:"HPAReplicas"`
}

func decodeRollout(in Encoded) (Object, error) {
	e, err := unpack[rolloutSpec, rolloutStatus](in)
	if err != nil {
		return nil, err
	}
	w := newCustomWorkload(in, &e.Metadata, e.Spec.commonSpec, &e.Status.customStatus)
	w.Paused, w.ProgressDeadline = e.Spec.Paused, progressDeadline(e.Spec.ProgressDeadlineSeconds)
	if e.Spec.WorkloadRef.Kind == Deployment.Name {
		w.TemplateFrom = e.Spec.WorkloadRef.Name
	}
	if e.Status.Selector != "" {
		w.Scale = &autoscalingv1.ScaleStatus{Replicas: e.Status.HPAReplicas, Selector: e.Status.Selector}
	}
	if w.PodSelector == nil {
		// A blue-green Rollout's status selects its active ReplicaSet only.
		if w.PodSelector = parseSelector(e.Status.Selector); w.PodSelector != nil {
			delete(w.PodSelector.MatchLabels, rolloutHashLabel)
		}
	}
	return w, nil
}

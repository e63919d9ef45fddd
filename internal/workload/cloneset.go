package workload

import autoscalingv1 "k8s.io/api/autoscaling/v1"

// CloneSet is OpenKruise's.
var CloneSet = &Kind{
	Group: "apps.kruise.io", Versions: []string{"v1alpha1", "v1beta1"}, Name: "CloneSet", Resource: "clonesets",
	ShortNames: []string{"clone"}, HasClaimTemplates: true, decode: decodeCloneSet,
}

type cloneSetSpec struct {
	commonSpec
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
	return w, nil
}

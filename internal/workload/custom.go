package workload

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// customStatus is what CloneSets and Rollouts both report.
type customStatus struct {
	// A number for CloneSets, a string holding one for Rollouts.
	ObservedGeneration jsontext.Value `json:"observedGeneration"`
	Replicas           int32          `json:"replicas"`
	ReadyReplicas      int32          `json:"readyReplicas"`
	AvailableReplicas  int32          `json:"availableReplicas"`
	UpdatedReplicas    int32          `json:"updatedReplicas"`
	Conditions         []condition    `json:"conditions"`
}

func newCustomWorkload(in Encoded, meta *metav1.ObjectMeta, spec commonSpec, status *customStatus) *Workload {
	// What does not parse is 0, and so not observed.
	observed, _ := strconv.ParseInt(strings.Trim(string(status.ObservedGeneration), `"`), 10, 64)
	w := newWorkload(in, meta, spec, observed)
	w.Current, w.Ready, w.Available = status.Replicas, status.ReadyReplicas, status.AvailableReplicas
	w.Updating = status.UpdatedReplicas < status.Replicas
	for _, c := range status.Conditions {
		w.noteCondition(c)
	}
	return w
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
	VolumeClaimTemplates []struct{} `json:"volumeClaimTemplates"`
}

type cloneSetStatus struct {
	customStatus
	ExpectedUpdatedReplicas *int32 `json:"expectedUpdatedReplicas"`
}

func decodeCloneSet(in Encoded) (Object, error) {
	e, err := unpack[cloneSetSpec, cloneSetStatus](in)
	if err != nil {
		return nil, err
	}
	w := newCustomWorkload(in, &e.Metadata, e.Spec.commonSpec, &e.Status.customStatus)
	w.Paused = e.Spec.UpdateStrategy.Paused || e.Spec.UpdateStrategy.RollingUpdate.Paused
	// Kruise has no retention policy: a pod that a scale-down removes takes its claims along.
	w.DeletesClaims = len(e.Spec.VolumeClaimTemplates) > 0
	// A partition holds pods on the old template on purpose.
	if expected := e.Status.ExpectedUpdatedReplicas; expected != nil {
		w.Updating = e.Status.UpdatedReplicas < *expected
	}
	return w, nil
}

type rolloutSpec struct {
	commonSpec
	Paused      bool `json:"paused"`
	WorkloadRef struct {
		Kind string `json:"kind"`
		Name string `json:"name"`
	} `json:"workloadRef"`
}

type rolloutStatus struct {
	customStatus
	Selector string `json:"selector"`
}

func decodeRollout(in Encoded) (Object, error) {
	e, err := unpack[rolloutSpec, rolloutStatus](in)
	if err != nil {
		return nil, err
	}
	w := newCustomWorkload(in, &e.Metadata, e.Spec.commonSpec, &e.Status.customStatus)
	w.Paused = e.Spec.Paused
	if e.Spec.WorkloadRef.Kind == Deployment.Name {
		w.TemplateFrom = e.Spec.WorkloadRef.Name
	}
	if w.PodSelector == nil {
		// A blue-green Rollout's status selects its active ReplicaSet only.
		if w.PodSelector = parseSelector(e.Status.Selector); w.PodSelector != nil {
			delete(w.PodSelector.MatchLabels, rolloutHashLabel)
		}
	}
	return w, nil
}

func parseSelector(selector string) *metav1.LabelSelector {
	parsed, err := metav1.ParseToLabelSelector(selector)
	if err != nil {
		return nil
	}
	return parsed
}

// otherFields holds the conventional fields of a kind whose schema is unknown,
// so any of them may be of another type.
type otherFields struct {
	Replicas      jsontext.Value `json:"replicas"`
	ReadyReplicas jsontext.Value `json:"readyReplicas"`
}

// decodeOtherKind reads an operator's resource, or any other with spec.replicas.
func decodeOtherKind(in Encoded) (Object, error) {
	w, hasCount := decodeLoosely(in)
	if !hasCount || w.Name == "" {
		return nil, ErrIrrelevant
	}
	return w, nil
}

func decodeLoosely(in Encoded) (w *Workload, hasCount bool) {
	e, err := unpack[otherFields, otherFields](in)
	if err != nil {
		return nil, false
	}
	w = &Workload{Meta: newMeta(in, &e.Metadata), Observed: true, Authorship: newAuthorship(&e.Metadata)}
	var hasReady bool
	w.Replicas, hasCount = ParseCount(string(e.Spec.Replicas))
	w.Current, _ = ParseCount(string(e.Status.Replicas))
	w.Ready, hasReady = ParseCount(string(e.Status.ReadyReplicas))
	w.ReadinessUnknown = !hasReady
	return w, hasCount
}

// DecodeScalable summarizes an object of any kind with the help of its scale
// subresource, which knows where the kind keeps its count.
func DecodeScalable(in Encoded, scale *autoscalingv1.Scale) (*Workload, error) {
	w, atSpecReplicas := decodeLoosely(in)
	if w == nil {
		return nil, ErrIrrelevant
	}
	if !atSpecReplicas {
		w.CountIsElsewhere = true
	}
	w.Replicas, w.Current = scale.Spec.Replicas, scale.Status.Replicas
	w.PodSelector = parseSelector(scale.Status.Selector)
	return w, nil
}

// ParseCount reads a count as the Deployment controller reads its annotations:
// digits only, up to 2147483647.
func ParseCount(s string) (int32, bool) {
	n, err := strconv.ParseUint(s, 10, 31)
	if err != nil {
		return 0, false
	}
	return int32(n), true
}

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
	w = &Workload{Meta: newMeta(in, &e.Metadata), Observed: true, WasObserved: true, Ownership: newOwnership(&e.Metadata)}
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

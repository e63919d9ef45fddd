package workload

import (
	"slices"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Rollout describes Argo Rollouts' kind of that name.
var Rollout = &Kind{
	Group: "argoproj.io", Versions: []string{"v1alpha1"}, Name: "Rollout", Resource: "rollouts",
	ShortNames: []string{"ro"}, HasReplicaSets: true, MayDrift: true, RanksPods: true, decode: decodeRollout,
}

// Argo's counterparts of pod-template-hash and of the Deployment controller's annotations.
const (
	RolloutHashLabel          = "rollouts-pod-template-hash"
	RolloutDesiredAnnotation  = "rollout.argoproj.io/desired-replicas"
	rolloutRevisionAnnotation = "rollout.argoproj.io/revision"
	rolloutDeadlineAnnotation = "scale-down-deadline"
)

// PauseInconclusive is the one reason in pauseConditions that halts a canary.
const PauseInconclusive = "InconclusiveAnalysisRun"

// RolloutState is what only a Rollout says.
type RolloutState struct {
	// BlueGreen is true for that strategy, and false for a canary.
	BlueGreen bool
	// PreviewReplicas is a blue-green Rollout's previewReplicaCount.
	PreviewReplicas *int32
	// Routed marks a canary that has trafficRouting.
	Routed bool
	// DynamicStableScale and DelaysAbortScaleDown are settings of a routed canary.
	DynamicStableScale, DelaysAbortScaleDown bool
	// MaxSurge and MaxUnavailable are a canary's.
	MaxSurge, MaxUnavailable intstr.IntOrString
	// MinPods is a routed canary's minPodsPerReplicaSet.
	MinPods int32
	// CanaryScale is the setCanaryScale step that applies to a routed canary; zero if none does.
	CanaryScale CanaryScale
	// Stable, Current and Active are pod template hashes. Current lags while the Rollout is stuck.
	Stable, Current, Active string
	// CanaryWeight is a routed canary's share of the traffic, in percent and rounded up.
	CanaryWeight int32
	PauseReasons []string
	// Aborted reports a request to abort. AbortMessage is set once Argo has acted on it.
	Aborted      bool
	AbortMessage string
	// PromoteFull reports a request to skip the remaining steps.
	PromoteFull bool
	// RestartAt is spec.restartAt until Argo has finished that restart, and then zero.
	RestartAt time.Time
	// InvalidSpec is the message of the condition InvalidSpec, while that is true.
	InvalidSpec string
}

// CanaryScale sizes a canary apart from its traffic. Weight is in percent, rounded up.
type CanaryScale struct {
	Replicas *int32 `json:"replicas"`
	Weight   *int32 `json:"weight"`
}

// IsInconclusive reports a canary that an analysis has halted.
func (r *RolloutState) IsInconclusive() bool {
	return !r.BlueGreen && slices.Contains(r.PauseReasons, PauseInconclusive)
}

// WhyHalted explains why Argo Rollouts will not scale a Rollout, and what ends that.
// It is empty if Argo will, and for any other kind.
func (w *Workload) WhyHalted() string {
	const notWhileInconclusive = "Argo Rollouts does not scale a canary under " + PauseInconclusive
	state := w.Rollout
	switch {
	case state == nil:
		return ""
	case state.InvalidSpec != "":
		return "Argo Rollouts scales nothing until its InvalidSpec is corrected: " + state.InvalidSpec
	case state.IsInconclusive() && w.Paused:
		return notWhileInconclusive + " or while it is paused, until it is resumed, and promoted or aborted"
	case state.IsInconclusive():
		return notWhileInconclusive + ", until it is promoted, aborted or given a new template"
	case w.Paused && !state.BlueGreen:
		return "Argo Rollouts does not scale a canary that is paused, until spec.paused is cleared"
	default:
		return ""
	}
}

// ScalesTemplateSource reports whether Argo Rollouts writes the count of the Deployment in a
// Rollout's workloadRef. It does so only if scaleDown is enabled, and only in revision 1.
func (w *Workload) ScalesTemplateSource() bool {
	isEnabled := w.ScaleDown == "onsuccess" || w.ScaleDown == "progressively"
	// A Rollout that Argo has not seen yet has no revision, and will get the first.
	revision := w.Annotations[rolloutRevisionAnnotation]
	return isEnabled && (revision == "" || revision == "1")
}

type rolloutSpec struct {
	commonSpec
	Paused                  bool        `json:"paused"`
	RestartAt               lenientTime `json:"restartAt"`
	ProgressDeadlineSeconds *int32      `json:"progressDeadlineSeconds"`
	WorkloadRef             struct {
		Kind      string `json:"kind"`
		Name      string `json:"name"`
		ScaleDown string `json:"scaleDown"`
	} `json:"workloadRef"`
	Strategy struct {
		BlueGreen *blueGreenStrategy `json:"blueGreen"`
		Canary    canaryStrategy     `json:"canary"`
	} `json:"strategy"`
}

type blueGreenStrategy struct {
	PreviewReplicaCount *int32 `json:"previewReplicaCount"`
}

type canaryStrategy struct {
	TrafficRouting             *trafficRouting     `json:"trafficRouting"`
	DynamicStableScale         bool                `json:"dynamicStableScale"`
	AbortScaleDownDelaySeconds *int32              `json:"abortScaleDownDelaySeconds"`
	MaxSurge                   *intstr.IntOrString `json:"maxSurge"`
	MaxUnavailable             *intstr.IntOrString `json:"maxUnavailable"`
	MinPodsPerReplicaSet       int32               `json:"minPodsPerReplicaSet"`
	Steps                      []struct {
		SetCanaryScale *struct {
			CanaryScale
			MatchTrafficWeight bool `json:"matchTrafficWeight"`
		} `json:"setCanaryScale"`
	} `json:"steps"`
}

// scaleAt returns the setCanaryScale that applies at a step: the latest one up to that step.
// It returns the zero value before the first, after a matchTrafficWeight, and once all steps are done.
func (c *canaryStrategy) scaleAt(stepIndex int) CanaryScale {
	if stepIndex >= len(c.Steps) {
		return CanaryScale{}
	}
	for i := stepIndex; i >= 0; i-- {
		scale := c.Steps[i].SetCanaryScale
		if scale == nil {
			continue
		}
		if scale.MatchTrafficWeight {
			return CanaryScale{}
		}
		return scale.CanaryScale
	}
	return CanaryScale{}
}

type trafficRouting struct {
	// MaxTrafficWeight is the weight that stands for all traffic. The default is 100.
	MaxTrafficWeight *int32 `json:"maxTrafficWeight"`
}

// percent converts a weight to a percentage of all traffic, rounded up and at most 100.
func (t *trafficRouting) percent(weight int32) int32 {
	whole := int64(max(ptr.Deref(t.MaxTrafficWeight, 100), 1))
	roundedUp := (100*int64(weight) + whole - 1) / whole
	return int32(min(roundedUp, 100))
}

type rolloutStatus struct {
	customStatus
	Selector         string      `json:"selector"`
	HPAReplicas      int32       `json:"HPAReplicas"`
	StableRS         string      `json:"stableRS"`
	CurrentPodHash   string      `json:"currentPodHash"`
	CurrentStepIndex int         `json:"currentStepIndex"`
	Abort            bool        `json:"abort"`
	PromoteFull      bool        `json:"promoteFull"`
	RestartedAt      lenientTime `json:"restartedAt"`
	PauseConditions  []struct {
		Reason string `json:"reason"`
	} `json:"pauseConditions"`
	BlueGreen struct {
		ActiveSelector string `json:"activeSelector"`
	} `json:"blueGreen"`
	Canary struct {
		Weights struct {
			Canary struct {
				Weight int32 `json:"weight"`
			} `json:"canary"`
		} `json:"weights"`
	} `json:"canary"`
}

func decodeRollout(in Encoded) (Object, error) {
	object, err := unpack[rolloutSpec, rolloutStatus](in)
	if err != nil {
		return nil, err
	}
	spec, status := &object.Spec, &object.Status
	w := newCustomWorkload(in, &object.Metadata, spec.commonSpec, &status.customStatus)
	w.Paused = spec.Paused
	w.ProgressDeadline = progressDeadline(spec.ProgressDeadlineSeconds)
	w.Rollout = newRolloutState(spec, status)
	if spec.WorkloadRef.Kind == Deployment.Name {
		w.TemplateFrom = spec.WorkloadRef.Name
		w.ScaleDown = spec.WorkloadRef.ScaleDown
	}
	if status.Selector != "" {
		w.Scale = &autoscalingv1.ScaleStatus{Replicas: status.HPAReplicas, Selector: status.Selector}
	}
	if w.PodSelector == nil {
		w.PodSelector = status.selectorOfAllPods()
	}
	return w, nil
}

// selectorOfAllPods returns the status's selector less the pod template hash, or nil if it is not valid.
// With the hash, the selector of a blue-green Rollout matches only the active ReplicaSet.
func (s *rolloutStatus) selectorOfAllPods() *metav1.LabelSelector {
	selector := parseSelector(s.Selector)
	if selector != nil {
		delete(selector.MatchLabels, RolloutHashLabel)
	}
	return selector
}

func newRolloutState(spec *rolloutSpec, status *rolloutStatus) *RolloutState {
	canary := &spec.Strategy.Canary
	state := &RolloutState{
		BlueGreen:      spec.Strategy.BlueGreen != nil,
		MaxSurge:       ptr.Deref(canary.MaxSurge, intstr.FromString("25%")),
		MaxUnavailable: ptr.Deref(canary.MaxUnavailable, intstr.FromString("25%")),
		Stable:         status.StableRS,
		Current:        status.CurrentPodHash,
		Active:         status.BlueGreen.ActiveSelector,
		Aborted:        status.Abort,
		PromoteFull:    status.PromoteFull,
	}
	if state.BlueGreen {
		state.PreviewReplicas = spec.Strategy.BlueGreen.PreviewReplicaCount
	}
	hasRestarted := spec.RestartAt.Equal(status.RestartedAt.Time)
	if !hasRestarted {
		state.RestartAt = spec.RestartAt.Time
	}
	if canary.TrafficRouting != nil {
		state.noteRouting(canary, status)
	}
	for _, pause := range status.PauseConditions {
		state.PauseReasons = append(state.PauseReasons, pause.Reason)
	}
	for _, c := range status.Conditions {
		switch {
		case c.Type == "InvalidSpec" && c.isTrue():
			state.InvalidSpec = c.Message
		case c.Type == "Progressing" && c.Reason == "RolloutAborted":
			state.AbortMessage = c.Message
		}
	}
	return state
}

// noteRouting fills in the fields that only a canary with trafficRouting has.
func (r *RolloutState) noteRouting(canary *canaryStrategy, status *rolloutStatus) {
	routing := canary.TrafficRouting
	r.Routed = true
	r.DynamicStableScale = canary.DynamicStableScale
	r.DelaysAbortScaleDown = ptr.Deref(canary.AbortScaleDownDelaySeconds, 0) > 0
	r.MinPods = canary.MinPodsPerReplicaSet
	r.CanaryWeight = routing.percent(status.Canary.Weights.Canary.Weight)
	r.CanaryScale = canary.scaleAt(status.CurrentStepIndex)
	if weight := r.CanaryScale.Weight; weight != nil {
		r.CanaryScale.Weight = new(routing.percent(*weight))
	}
}

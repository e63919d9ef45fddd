package workload

import (
	"slices"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Rollout is Argo Rollouts'.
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
	// BlueGreen is false for a canary, and Routed marks one with trafficRouting.
	BlueGreen, Routed bool
	// DynamicStableScale and DelaysAbortScaleDown are settings of a routed canary.
	DynamicStableScale, DelaysAbortScaleDown bool
	MaxSurge                                 intstr.IntOrString
	// MinPods is a routed canary's minPodsPerReplicaSet, and CanaryScale its setCanaryScale in force.
	MinPods     int32
	CanaryScale CanaryScale
	// These are pod template hashes. Current lags while the Rollout is stuck.
	Stable, Current, Active string
	// CanaryWeight is the canary's share of a routed one's traffic, in percent and rounded up.
	CanaryWeight int32
	PauseReasons []string
	// Aborted reports a request to abort. AbortMessage is set once Argo has acted on it.
	Aborted      bool
	AbortMessage string
	// PromoteFull reports a request to skip the remaining steps.
	PromoteFull bool
	// RestartAt is spec.restartAt until Argo has finished that restart, and then zero.
	RestartAt time.Time
	// InvalidSpec is the message of that condition.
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

// WhyHalted says why the workload's own controller will not scale it, and what ends
// that. It is empty if it will.
func (w *Workload) WhyHalted() string {
	switch r := w.Rollout; {
	case r == nil:
		return ""
	case r.InvalidSpec != "":
		return "Argo Rollouts scales nothing until its InvalidSpec is corrected: " + r.InvalidSpec
	case r.IsInconclusive() && w.Paused:
		return "Argo Rollouts does not scale a canary under " + PauseInconclusive + " or while it is paused, until it is resumed, and promoted or aborted"
	case r.IsInconclusive():
		return "Argo Rollouts does not scale a canary under " + PauseInconclusive + ", until it is promoted, aborted or given a new template"
	case w.Paused && !r.BlueGreen:
		return "Argo Rollouts does not scale a canary that is paused, until spec.paused is cleared"
	}
	return ""
}

// ScalesTemplateSource reports whether Argo Rollouts writes the count of the Deployment in a
// Rollout's workloadRef. It does so only if scaleDown asks for it, and only in revision 1.
func (w *Workload) ScalesTemplateSource() bool {
	asksForIt := w.ScaleDown == "onsuccess" || w.ScaleDown == "progressively"
	// A Rollout that Argo has not seen yet has no revision, and will get the first.
	revision := w.Annotations[rolloutRevisionAnnotation]
	return asksForIt && (revision == "" || revision == "1")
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
		BlueGreen *struct{} `json:"blueGreen"`
		Canary    struct {
			TrafficRouting *struct {
				MaxTrafficWeight *int32 `json:"maxTrafficWeight"`
			} `json:"trafficRouting"`
			DynamicStableScale         bool                `json:"dynamicStableScale"`
			AbortScaleDownDelaySeconds *int32              `json:"abortScaleDownDelaySeconds"`
			MaxSurge                   *intstr.IntOrString `json:"maxSurge"`
			MinPodsPerReplicaSet       int32               `json:"minPodsPerReplicaSet"`
			Steps                      []struct {
				SetCanaryScale *struct {
					CanaryScale
					MatchTrafficWeight bool `json:"matchTrafficWeight"`
				} `json:"setCanaryScale"`
			} `json:"steps"`
		} `json:"canary"`
	} `json:"strategy"`
}

// canaryScaleAt returns the latest setCanaryScale up to a step. None holds after the last step.
func (s *rolloutSpec) canaryScaleAt(index int) CanaryScale {
	steps := s.Strategy.Canary.Steps
	for ; index >= 0 && index < len(steps); index-- {
		if scale := steps[index].SetCanaryScale; scale != nil && scale.MatchTrafficWeight {
			break
		} else if scale != nil {
			return scale.CanaryScale
		}
	}
	return CanaryScale{}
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
	e, err := unpack[rolloutSpec, rolloutStatus](in)
	if err != nil {
		return nil, err
	}
	w := newCustomWorkload(in, &e.Metadata, e.Spec.commonSpec, &e.Status.customStatus)
	w.Paused, w.ProgressDeadline = e.Spec.Paused, progressDeadline(e.Spec.ProgressDeadlineSeconds)
	w.Rollout = newRolloutState(&e.Spec, &e.Status)
	if e.Spec.WorkloadRef.Kind == Deployment.Name {
		w.TemplateFrom = e.Spec.WorkloadRef.Name
		w.ScaleDown = e.Spec.WorkloadRef.ScaleDown
	}
	if e.Status.Selector != "" {
		w.Scale = &autoscalingv1.ScaleStatus{Replicas: e.Status.HPAReplicas, Selector: e.Status.Selector}
	}
	if w.PodSelector == nil {
		// A blue-green Rollout's status selects its active ReplicaSet only.
		if w.PodSelector = parseSelector(e.Status.Selector); w.PodSelector != nil {
			delete(w.PodSelector.MatchLabels, RolloutHashLabel)
		}
	}
	return w, nil
}

func newRolloutState(spec *rolloutSpec, status *rolloutStatus) *RolloutState {
	canary := &spec.Strategy.Canary
	r := &RolloutState{
		BlueGreen: spec.Strategy.BlueGreen != nil, MaxSurge: ptr.Deref(canary.MaxSurge, intstr.FromString("25%")),
		Stable: status.StableRS, Current: status.CurrentPodHash, Active: status.BlueGreen.ActiveSelector, Aborted: status.Abort, PromoteFull: status.PromoteFull,
	}
	if !spec.RestartAt.Equal(status.RestartedAt.Time) {
		r.RestartAt = spec.RestartAt.Time
	}
	if routing := canary.TrafficRouting; routing != nil {
		r.Routed, r.DynamicStableScale, r.DelaysAbortScaleDown = true, canary.DynamicStableScale, ptr.Deref(canary.AbortScaleDownDelaySeconds, 0) > 0
		whole := int64(max(ptr.Deref(routing.MaxTrafficWeight, 100), 1))
		percent := func(weight int32) int32 { return int32(min((100*int64(weight)+whole-1)/whole, 100)) }
		r.CanaryWeight, r.MinPods, r.CanaryScale = percent(status.Canary.Weights.Canary.Weight), canary.MinPodsPerReplicaSet, spec.canaryScaleAt(status.CurrentStepIndex)
		if weight := r.CanaryScale.Weight; weight != nil {
			r.CanaryScale.Weight = new(percent(*weight))
		}
	}
	for _, pause := range status.PauseConditions {
		r.PauseReasons = append(r.PauseReasons, pause.Reason)
	}
	for _, c := range status.Conditions {
		switch {
		case c.Type == "InvalidSpec" && c.isTrue():
			r.InvalidSpec = c.Message
		case c.Type == "Progressing" && c.Reason == "RolloutAborted":
			r.AbortMessage = c.Message
		}
	}
	return r
}

package workload

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// ScaledObjectKind describes KEDA's autoscaler.
var ScaledObjectKind = &Kind{
	Group: "keda.sh", Versions: []string{"v1alpha1"}, Name: "ScaledObject", Resource: "scaledobjects",
	ShortNames: []string{"so"}, decode: decodeScaledObject,
}

// The annotations that pause a ScaledObject.
const (
	PausedAnnotation         = "autoscaling.keda.sh/paused"
	PausedReplicasAnnotation = PausedAnnotation + "-replicas"
	pausedScaleInAnnotation  = PausedAnnotation + "-scale-in"
	pausedScaleOutAnnotation = PausedAnnotation + "-scale-out"
)

// ScaledObjectLabel names the ScaledObject on the HPA that KEDA makes for it.
const ScaledObjectLabel = "scaledobject.keda.sh/name"

// kedaDefaultMax is the maxReplicaCount of a ScaledObject that states none.
const kedaDefaultMax = 100

// KEDA is what only a ScaledObject says.
type KEDA struct {
	// PausedAt is the count in PausedReplicasAnnotation, or nil.
	PausedAt *int32
	// Paused reports a pause by PausedAnnotation, which keeps whatever count there is.
	Paused bool
	// ScaleInPaused and ScaleOutPaused each stop one direction.
	ScaleInPaused, ScaleOutPaused bool
	// IdleAt is idleReplicaCount.
	IdleAt *int32
	// Active reports whether any trigger is active. It is nil until KEDA has polled the triggers.
	Active *bool
	// NotReady is the message of a false Ready condition.
	NotReady        string
	FailingTriggers []string
	// SomeTriggersFail reports a failure that names no trigger. KEDA says no more than
	// this while another trigger is active and there is no fallback.
	SomeTriggersFail bool
	// Fallback is fallback.replicas while KEDA is falling back to that count, and otherwise nil.
	Fallback *int32
	// FallbackBehavior is fallback.behavior, which may set Fallback aside.
	FallbackBehavior string
	// IsReady reports a true Ready condition, and ReportsPause a true Paused.
	IsReady, ReportsPause bool
	// IsStillPaused reports a true Paused condition that no annotation asks for.
	IsStillPaused bool
	// FalsePause names an annotation for a pause that is present, with the value false.
	FalsePause string
	// NamesHPA reports that the status has an hpaName, which a pause clears.
	NamesHPA bool
	// Obstacle is a false condition that no other field stands for, such as HPAActive.
	Obstacle Obstacle
	// Polling is nil for a ScaledObject with no triggers.
	Polling *Polling
}

// The values of fallback.behavior, besides the default, "static".
const (
	FallbackToCurrent  = "currentReplicas"
	FallbackIfHigher   = "currentReplicasIfHigher"
	FallbackIfLower    = "currentReplicasIfLower"
	FallbackByModifier = "scalingModifiers"
)

type scaledObjectSpec struct {
	ScaleTargetRef   v1alpha1.TargetRef `json:"scaleTargetRef"`
	MinReplicaCount  *int32             `json:"minReplicaCount"`
	MaxReplicaCount  *int32             `json:"maxReplicaCount"`
	IdleReplicaCount *int32             `json:"idleReplicaCount"`
	Fallback         struct {
		Replicas int32  `json:"replicas"`
		Behavior string `json:"behavior"`
	} `json:"fallback"`
	pollingSpec
}

type scaledObjectStatus struct {
	Conditions []condition `json:"conditions"`
	LastActive lenientTime `json:"lastActiveTime"`
	HPAName    string      `json:"hpaName"`
	Health     map[string]struct {
		Status string `json:"status"`
	} `json:"health"`
}

func decodeScaledObject(in Encoded) (Object, error) {
	object, err := unpack[scaledObjectSpec, scaledObjectStatus](in)
	if err != nil {
		return nil, err
	}
	spec := &object.Spec
	a := newAutoscaler(in, &object.Metadata)
	a.Target = scaleTarget(KEDATarget(spec.ScaleTargetRef), a.Namespace)
	a.Bounds = Bounds{Min: spec.MinReplicaCount, Max: spec.MaxReplicaCount, Idle: spec.IdleReplicaCount}
	a.Min = ptr.Deref(spec.MinReplicaCount, 0)
	a.Max = ptr.Deref(spec.MaxReplicaCount, kedaDefaultMax)
	a.ScaledObject = a.Name
	a.KEDA = newKEDA(object.Metadata.Annotations, spec, &object.Status)
	a.KEDA.Polling = newPolling(&object.Metadata, &spec.pollingSpec, object.Status.LastActive.Time)
	a.IsUnobserved = !a.Created.IsZero() && !a.KEDA.hasReported()
	return a, nil
}

// KEDATarget fills in the defaults of a ScaledObject's scaleTargetRef, which means a Deployment unless it says otherwise.
func KEDATarget(stated v1alpha1.TargetRef) v1alpha1.TargetRef {
	return v1alpha1.TargetRef{
		APIVersion: cmp.Or(stated.APIVersion, "apps/v1"),
		Kind:       cmp.Or(stated.Kind, Deployment.Name),
		Name:       stated.Name,
	}
}

func newKEDA(annotations map[string]string, spec *scaledObjectSpec, status *scaledObjectStatus) KEDA {
	keda := KEDA{
		PausedAt:         parseOptionalCount(annotations[PausedReplicasAnnotation]),
		Paused:           isPauseOn(annotations, PausedAnnotation),
		ScaleInPaused:    isPauseOn(annotations, pausedScaleInAnnotation),
		ScaleOutPaused:   isPauseOn(annotations, pausedScaleOutAnnotation),
		IdleAt:           spec.IdleReplicaCount,
		FailingTriggers:  status.failingTriggers(),
		FallbackBehavior: spec.Fallback.Behavior,
		FalsePause:       falsePause(annotations),
		NamesHPA:         status.HPAName != "",
	}
	for _, c := range status.Conditions {
		isKnown := c.isTrue() || c.isFalse()
		switch {
		case c.Type == "Ready" && c.isFalse():
			keda.NotReady = cmp.Or(c.Message, c.Reason, "it gives no reason")
		case c.Type == "Ready" && c.Reason == "PartialTriggerError":
			keda.SomeTriggersFail = true
		case c.Type == "Ready":
			keda.IsReady = c.isTrue()
		case c.Type == "Paused":
			keda.ReportsPause = c.isTrue()
		case c.Type == "Active" && isKnown:
			keda.Active = new(c.isTrue())
		case c.Type == "Fallback" && c.isTrue():
			keda.Fallback = new(spec.Fallback.Replicas)
		case c.isFalse() && isGoodWhenTrue(c.Type):
			keda.Obstacle = c.asObstacle()
		}
	}
	_, statesPausedCount := annotations[PausedReplicasAnnotation]
	asksForPause := statesPausedCount || keda.Paused || keda.ScaleInPaused || keda.ScaleOutPaused
	keda.IsStillPaused = keda.ReportsPause && !asksForPause
	return keda
}

// isGoodWhenTrue reports whether the type of a condition, such as HPAActive, names something that ought to hold.
func isGoodWhenTrue(conditionType string) bool {
	return slices.ContainsFunc([]string{"Active", "Ready", "Available", "Healthy", "Valid"}, func(suffix string) bool {
		return strings.HasSuffix(conditionType, suffix)
	})
}

// hasReported reports whether KEDA's operator has given any verdict on the ScaledObject.
func (k *KEDA) hasReported() bool {
	return k.IsReady || k.ReportsPause || k.Active != nil || k.IsFailing()
}

// isPauseOn reads one of the annotations that pause a ScaledObject, as KEDA does:
// a value that is not a boolean counts as true.
func isPauseOn(annotations map[string]string, key string) bool {
	value, isPresent := annotations[key]
	if !isPresent {
		return false
	}
	isOn, err := strconv.ParseBool(value)
	return isOn || err != nil
}

// falsePause returns the first annotation for a pause that is present and off, or "".
func falsePause(annotations map[string]string) string {
	for _, key := range []string{PausedAnnotation, pausedScaleInAnnotation, pausedScaleOutAnnotation} {
		if _, isPresent := annotations[key]; isPresent && !isPauseOn(annotations, key) {
			return key
		}
	}
	return ""
}

// failingTriggers returns the names of the triggers that fail, sorted.
func (s *scaledObjectStatus) failingTriggers() []string {
	var failing []string
	for _, name := range slices.Sorted(maps.Keys(s.Health)) {
		if s.Health[name].Status == "Failing" {
			failing = append(failing, name)
		}
	}
	return failing
}

// scaledObjectBehind names the ScaledObject that runs an HPA, if one does.
func scaledObjectBehind(hpa *Meta) string {
	if hpa.Controller != nil && ScaledObjectKind.Matches(hpa.Controller.Ref) {
		return hpa.Controller.Name
	}
	return hpa.Labels[ScaledObjectLabel]
}

// IsPaused reports a pause in both directions.
func (k *KEDA) IsPaused() bool { return k.Paused || k.PausedAt != nil }

// IsFailing reports that KEDA cannot see all of the load.
func (k *KEDA) IsFailing() bool {
	return k.NotReady != "" || len(k.FailingTriggers) > 0 || k.SomeTriggersFail || k.Fallback != nil
}

package workload

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// ScaledObjectKind is KEDA's autoscaler.
var ScaledObjectKind = &Kind{
	Group: "keda.sh", Versions: []string{"v1alpha1"}, Name: "ScaledObject", Resource: "scaledobjects",
	ShortNames: []string{"so"}, decode: decodeScaledObject,
}

// The annotations that pause a ScaledObject.
const (
	PausedAnnotation         = "autoscaling.keda.sh/paused"
	PausedReplicasAnnotation = PausedAnnotation + "-replicas"
)

// ScaledObjectLabel names the ScaledObject on the HPA that KEDA makes for it.
const ScaledObjectLabel = "scaledobject.keda.sh/name"

const kedaDefaultMax = 100

// KEDA is what only a ScaledObject says.
type KEDA struct {
	// PausedAt is the count that it is paused at, and Paused a pause at any count.
	PausedAt *int32
	Paused   bool
	// ScaleInPaused and ScaleOutPaused each stop one direction.
	ScaleInPaused, ScaleOutPaused bool
	// IdleAt is idleReplicaCount.
	IdleAt *int32
	// Active is nil until KEDA has polled the triggers.
	Active *bool
	// NotReady is the message of a false Ready condition.
	NotReady        string
	FailingTriggers []string
	// SomeTriggersFail is all that is known of a failure while another trigger is active, with no fallback.
	SomeTriggersFail bool
	// Fallback is set while it is falling back, to the count that it is then to have.
	Fallback *int32
}

type scaledObjectSpec struct {
	ScaleTargetRef   v1alpha1.TargetRef `json:"scaleTargetRef"`
	MinReplicaCount  *int32             `json:"minReplicaCount"`
	MaxReplicaCount  *int32             `json:"maxReplicaCount"`
	IdleReplicaCount *int32             `json:"idleReplicaCount"`
	Fallback         struct {
		Replicas int32 `json:"replicas"`
	} `json:"fallback"`
}

type scaledObjectStatus struct {
	Conditions []condition `json:"conditions"`
	Health     map[string]struct {
		Status string `json:"status"`
	} `json:"health"`
}

func decodeScaledObject(in Encoded) (Object, error) {
	e, err := unpack[scaledObjectSpec, scaledObjectStatus](in)
	if err != nil {
		return nil, err
	}
	a := &Autoscaler{
		Meta: newMeta(in, &e.Metadata), Min: ptr.Deref(e.Spec.MinReplicaCount, 0), Max: ptr.Deref(e.Spec.MaxReplicaCount, kedaDefaultMax),
		ScaledObject: e.Metadata.Name, KEDA: newKEDA(e.Metadata.Annotations, &e.Spec, &e.Status),
		Bounds:        Bounds{Min: e.Spec.MinReplicaCount, Max: e.Spec.MaxReplicaCount, Idle: e.Spec.IdleReplicaCount},
		ManagedFields: keptManagedFields(&e.Metadata), Ownership: newOwnership(&e.Metadata), ApplyRecord: newApplied(&e.Metadata),
	}
	target := e.Spec.ScaleTargetRef
	target.APIVersion, target.Kind = cmp.Or(target.APIVersion, "apps/v1"), cmp.Or(target.Kind, Deployment.Name)
	a.Target = scaleTarget(target, a.Namespace)
	return a, nil
}

func newKEDA(annotations map[string]string, spec *scaledObjectSpec, status *scaledObjectStatus) KEDA {
	// KEDA takes a value that is no boolean for true.
	isSet := func(suffix string) bool {
		value, present := annotations[PausedAnnotation+suffix]
		on, err := strconv.ParseBool(value)
		return present && (on || err != nil)
	}
	k := KEDA{Paused: isSet(""), ScaleInPaused: isSet("-scale-in"), ScaleOutPaused: isSet("-scale-out"), IdleAt: spec.IdleReplicaCount}
	if n, ok := ParseCount(annotations[PausedReplicasAnnotation]); ok {
		k.PausedAt = &n
	}
	for _, c := range status.Conditions {
		switch {
		case c.Type == "Ready" && c.isFalse():
			k.NotReady = cmp.Or(c.Message, c.Reason, "it gives no reason")
		case c.Type == "Ready" && c.Reason == "PartialTriggerError":
			k.SomeTriggersFail = true
		case c.Type == "Active" && (c.isTrue() || c.isFalse()):
			k.Active = new(c.isTrue())
		case c.Type == "Fallback" && c.isTrue():
			k.Fallback = &spec.Fallback.Replicas
		}
	}
	for _, name := range slices.Sorted(maps.Keys(status.Health)) {
		if status.Health[name].Status == "Failing" {
			k.FailingTriggers = append(k.FailingTriggers, name)
		}
	}
	return k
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

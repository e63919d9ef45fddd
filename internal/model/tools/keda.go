package tools

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// KEDA sizes a workload through an HPA of its own, and itself to and from 0.
var keda = &Tool{Name: "KEDA", Managers: []string{"keda", "keda-operator"}}

// MergeKEDA makes one autoscaler of a ScaledObject and its HPA: the HPA, with the
// ScaledObject's minimum and status.
func MergeKEDA(all []*workload.Autoscaler) (merged []*workload.Autoscaler) {
	for _, a := range all {
		twin := slices.IndexFunc(all, func(other *workload.Autoscaler) bool {
			return a.ScaledObject != "" && other.ScaledObject == a.ScaledObject && other.Kind != a.Kind
		})
		switch {
		case twin < 0:
			merged = append(merged, a)
		case a.Is(workload.HPAKind):
			both := *a
			both.Min, both.KEDA = all[twin].Min, all[twin].KEDA
			merged = append(merged, &both)
		}
	}
	return merged
}

// AfterKEDASync returns the HPA that KEDA makes of one of its own when a ScaledObject changes.
func AfterKEDASync(hpa, scaledObject *workload.Autoscaler) (*workload.Autoscaler, bool) {
	if !hpa.Is(workload.HPAKind) || !scaledObject.Is(workload.ScaledObjectKind) || hpa.ScaledObject != scaledObject.Name {
		return nil, false
	}
	synced := &workload.Autoscaler{Target: scaledObject.Target, Min: max(scaledObject.Min, 1), Max: scaledObject.Max}
	synced.Bounds = workload.Bounds{Min: &synced.Min, Max: &synced.Max}
	return hpa.WithManifest(synced), true
}

// WakesFromZero is true of KEDA. A plain HPA is switched off while its target is at 0.
func WakesFromZero(a *workload.Autoscaler) bool { return a.ScaledObject != "" }

// CanRepoint is false for KEDA, which would revert a change to its own HPA.
func CanRepoint(a *workload.Autoscaler) bool { return a.ScaledObject == "" }

// IsIdle reports whether KEDA holds a count for want of work, and will raise it when there is some.
func IsIdle(a *workload.Autoscaler, count int32) bool {
	k := &a.KEDA
	idlesHere := k.IdleAt != nil && *k.IdleAt == count || a.Min == 0 && count == 0
	return idlesHere && k.Active != nil && !*k.Active && !k.IsPaused() && !k.ScaleOutPaused && !k.IsFailing()
}

// WhyUnableToScale is empty unless an autoscaler says that it cannot read its target's scale.
func WhyUnableToScale(a *workload.Autoscaler) string {
	switch {
	case a.LacksSelector:
		return a.MetricsFailure
	case a.Is(workload.ScaledObjectKind):
		// Unmerged, it has no HPA.
		return a.KEDA.NotReady
	}
	return a.TargetFailure
}

// IsAutoscaler reports whether the HPA controller or KEDA wrote an entry.
func IsAutoscaler(owner workload.FieldOwner) bool {
	return owner.IsByHPA() || ByManager(owner.Manager) == keda
}

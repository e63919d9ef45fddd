package tools

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// keda sizes a workload through an HPA of its own, and itself scales it to and from 0.
var keda = &Tool{Name: "KEDA", Managers: []string{"keda", "keda-operator"}}

// MergeKEDA makes one autoscaler of a ScaledObject and its HPA: the HPA, with the
// ScaledObject's minimum and status. Other autoscalers stay as they are.
func MergeKEDA(all []*workload.Autoscaler) []*workload.Autoscaler {
	var merged []*workload.Autoscaler
	for _, autoscaler := range all {
		twin := kedaTwin(all, autoscaler)
		switch {
		case twin == nil:
			merged = append(merged, autoscaler)
		case autoscaler.Is(workload.HPAKind):
			both := *autoscaler
			both.Min = twin.Min
			both.KEDA = twin.KEDA
			both.IsUnapplied = autoscaler.IsUnapplied || twin.IsUnapplied
			if twin.SpecWritten.After(both.SpecWritten) {
				both.SpecWritten = twin.SpecWritten
			}
			merged = append(merged, &both)
		default:
			// The ScaledObject of a pair is left out, since its HPA stands for both.
		}
	}
	return merged
}

// kedaTwin returns the HPA of a ScaledObject, the ScaledObject of an HPA, or nil.
func kedaTwin(all []*workload.Autoscaler, of *workload.Autoscaler) *workload.Autoscaler {
	if of.ScaledObject == "" {
		return nil
	}
	i := slices.IndexFunc(all, func(other *workload.Autoscaler) bool {
		return other.ScaledObject == of.ScaledObject && other.Kind != of.Kind
	})
	if i < 0 {
		return nil
	}
	return all[i]
}

// AfterKEDASync returns an HPA as KEDA leaves it once a ScaledObject has changed. ok is false unless the HPA belongs
// to that ScaledObject.
func AfterKEDASync(hpa, scaledObject *workload.Autoscaler) (synced *workload.Autoscaler, ok bool) {
	if !hpa.Is(workload.HPAKind) || !scaledObject.Is(workload.ScaledObjectKind) || hpa.ScaledObject != scaledObject.Name {
		return nil, false
	}
	bounds := workload.Bounds{Min: new(max(scaledObject.Min, 1)), Max: new(scaledObject.Max)}
	return hpa.WithSpec(workload.AutoscalerSpec{Target: scaledObject.Target, Bounds: bounds}), true
}

// WakesFromZero reports whether an autoscaler raises a count of 0, as KEDA does. A plain
// HPA is switched off while its target is at 0.
func WakesFromZero(a *workload.Autoscaler) bool { return a.ScaledObject != "" }

// CanRepoint reports whether an autoscaler can be given another target. KEDA would revert a change to its own HPA.
func CanRepoint(a *workload.Autoscaler) bool { return a.ScaledObject == "" }

// IsIdle reports whether KEDA holds a count for want of work, and will raise it when there is some.
func IsIdle(a *workload.Autoscaler, count int32) bool {
	state := &a.KEDA
	isAtIdleCount := state.IdleAt != nil && *state.IdleAt == count
	isAtMinimumOfZero := a.Min == 0 && count == 0
	if !isAtIdleCount && !isAtMinimumOfZero {
		return false
	}
	hasNoWork := state.Active != nil && !*state.Active
	canWake := !state.IsPaused() && !state.ScaleOutPaused && !state.IsFailing()
	return hasNoWork && canWake
}

// WhyUnableToScale returns an autoscaler's own words on why it cannot read its target's scale, or "".
func WhyUnableToScale(a *workload.Autoscaler) string {
	switch {
	case a.LacksSelector:
		return a.MetricsFailure
	case a.Is(workload.ScaledObjectKind):
		// A ScaledObject that has an HPA is merged into it, so this ScaledObject has none.
		return a.KEDA.NotReady
	}
	return a.TargetFailure
}

// IsAutoscaler reports whether the HPA controller or KEDA wrote an entry.
func IsAutoscaler(owner workload.FieldOwner) bool {
	return owner.IsByHPA() || ByManager(owner.Manager) == keda
}

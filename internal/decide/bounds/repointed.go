package bounds

import (
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// decideRepointed decides for a workload whose autoscalers all target the ServiceScale.
func (s *subject) decideRepointed(autoscalers []*workload.Autoscaler) Decision {
	d := Decision{Repointed: autoscalers}
	if s.target != nil {
		d.InitialAutoscalerCount = s.initialAutoscalerCount(autoscalers[0])
		d.Assessment = owners.Assess(s.view, s.serviceScale, s.target, s.now)
		if d.InitialAutoscalerCount == nil && d.SetBy == owners.Reconciler {
			d.InitialAutoscalerCount = s.autoscalerCountAfterStop(autoscalers[0])
		}
		// The count is the autoscaler's to ask for, so it is never left to other owners.
		d.AtRest = false
		d.Steady = nil
	}
	if d.InitialAutoscalerCount != nil {
		d.Resolution = intent.ResolveUnderAutoscaler(s.serviceScale.Spec, s.now, *d.InitialAutoscalerCount)
	} else {
		d.Resolution = intent.ResolveRepointed(s.serviceScale.Spec, s.now)
	}
	return d
}

// initialAutoscalerCount returns the count to store as the autoscaler intent, or nil if the stored intent will do.
// It starts from the live count, so that repointing an autoscaler does not resize its workload.
func (s *subject) initialAutoscalerCount(autoscaler *workload.Autoscaler) *int32 {
	if s.serviceScale.Spec.Suspend {
		return nil
	}
	count := s.target.Replicas
	if record := recordOf(ObjectOf(s.view, autoscaler)); count == 0 && hasStopOnRecord(s.serviceScale, record) {
		// An intent of 0 would keep the autoscaler off after the stop has ended.
		before := s.serviceScale.Status.StoppedFrom
		if record != nil {
			before = record.StoppedFrom
		}
		count = restartAt(ptr.Deref(before, 0), Range{Min: autoscaler.Min, Max: autoscaler.Max})
	}
	stored := s.serviceScale.Spec.Intents[v1alpha1.IntentAutoscaler].Replicas
	if stored == nil {
		return &count
	}
	// While the autoscaler targeted the workload itself, it did not write its intent.
	// That old number must not shrink the workload.
	// The condition Autoscaled is set only under a direct autoscaler, and stays until the intent is stored.
	wasDirect := s.serviceScale.Autoscaled() != nil
	if wasDirect && *stored < count {
		return &count
	}
	return nil
}

// autoscalerCountAfterStop returns the count from before a stop that now ends, if the autoscaler has lowered
// its intent meanwhile for want of load. Otherwise it returns nil.
func (s *subject) autoscalerCountAfterStop(autoscaler *workload.Autoscaler) *int32 {
	spec := s.serviceScale.Spec
	before := s.serviceScale.Status.StoppedFrom
	if before == nil || s.target.Replicas > 0 || spec.Suspend {
		return nil
	}
	count := restartAt(*before, Range{Min: autoscaler.Min, Max: autoscaler.Max})
	wasLowered := ptr.Deref(spec.Intents[v1alpha1.IntentAutoscaler].Replicas, 0) < count
	if !wasLowered || intent.ResolveUnderAutoscaler(spec, s.now, count).Count == 0 {
		return nil
	}
	return &count
}

package bounds

import (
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
	if count == 0 && hasStopOnRecord(s.serviceScale, recordOf(ObjectOf(s.view, autoscaler))) {
		// An intent of 0 would keep the autoscaler off after the stop has ended.
		count = max(autoscaler.Min, 1)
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

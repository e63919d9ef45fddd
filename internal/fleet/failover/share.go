package failover

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// shareIntent returns the intent by which a workload takes over some pods. It adds them to the count. An autoscaled
// workload gets a floor instead, so many pods above the count that it had before. Its intent records that count.
func shareIntent(view *inventory.Inventory, serviceScale *workload.ServiceScale, name string, share int32) v1alpha1.Intent {
	added := v1alpha1.Intent{Add: &share, Reason: "takes over " + text.Count(share, "pod")}
	decision := bounds.Decide(view, serviceScale, view.Now())
	if !isAutoscaled(serviceScale, &decision, view.Now()) {
		return added
	}

	withoutIntent := serviceScale.WithSpec(intent.Unset(name).Apply(serviceScale.Spec))
	before := bounds.Decide(view, withoutIntent, view.Now()).Resolution
	base := before.Count
	if stored, isStored := unexpiredIntent(serviceScale, name, view.Now()); isStored && stored.Failover != nil {
		// The autoscaler has followed the first run, so its count would take the share twice.
		base = stored.Failover.Base
	} else if before.Err != nil {
		// Setting the intent meets the same error, and reports it.
		return added
	}
	floor := intent.AsLimit(added, base)
	floor.Reason = fmt.Sprintf("%s on top of %d", added.Reason, base)
	floor.Failover = &v1alpha1.FailoverLimit{Percent: unchangedPercent, Base: base}
	return floor
}

// storedShare returns the pods that an earlier run has given a workload. serviceScale may be nil.
func (s *Schedule) storedShare(serviceScale *workload.ServiceScale) int32 {
	if serviceScale == nil {
		return 0
	}
	in, isStored := unexpiredIntent(serviceScale, s.intentName, s.snap.Now())
	switch {
	case !isStored:
		return 0
	case in.Add != nil:
		return max(*in.Add, 0)
	case in.AtLeast != nil && in.Failover != nil && in.Failover.Percent == unchangedPercent:
		return max(*in.AtLeast-in.Failover.Base, 0)
	}
	return 0
}

package failover

import (
	"fmt"
	"maps"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// limitReason is the reason of a fixed floor or cap. It is read back, so its
// wording is a stored format.
const limitReason = "%d%% of %d at failover"

// intentFor returns what a tier writes. For an autoscaled workload that is a floor
// or cap, from the count in force before the failover first touched it: by a second
// run the autoscaler has followed the first, and its number would compound.
func intentFor(scale *workload.ServiceScale, name string, percent int32, now time.Time) (in v1alpha1.Intent, warning string) {
	in = v1alpha1.Intent{Percent: &percent}
	if scale == nil {
		return in, ""
	}
	spec := scale.Spec
	if autoscaler, ok := spec.Intents[v1alpha1.IntentAutoscaler]; !ok || intent.HasExpired(autoscaler, now) {
		return in, ""
	}
	stored, isStored := spec.Intents[name]
	if isStored && !intent.HasExpired(stored, now) {
		var was, base int32
		_, err := fmt.Sscanf(stored.Reason, limitReason, &was, &base)
		switch isLimit := stored.AtLeast != nil || stored.AtMost != nil; {
		case isLimit && err == nil && was == percent:
			return stored, ""
		case isLimit && err == nil && base >= 0:
			return limitFor(percent, base), ""
		case isLimit:
			return stored, fmt.Sprintf("intent %s (%s) does not record the count that it came from, so it is kept; unset it to have it worked out again",
				name, intent.Describe(stored))
		case stored.Percent != nil && intent.Resolve(spec, now).Baseline != "":
			// The autoscaler came after the failover, and started from its count.
			return in, ""
		}
	}
	spec.Intents = maps.Clone(spec.Intents)
	delete(spec.Intents, name)
	before := intent.Resolve(spec, now)
	if before.Err != nil {
		// Setting the percentage meets the same error, and reports it.
		return in, ""
	}
	return limitFor(percent, before.Count), ""
}

func limitFor(percent, count int32) v1alpha1.Intent {
	return intent.AsLimit(v1alpha1.Intent{Percent: &percent, Reason: fmt.Sprintf(limitReason, percent, count)}, count)
}

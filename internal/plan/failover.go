package plan

import (
	"maps"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// WithFailovers completes an edit that begins or ends a failover. What it adds
// rests on the other intents, so the edit becomes conditional.
func WithFailovers(serviceScale *workload.ServiceScale, edit intent.Edit, now time.Time) intent.Edit {
	for _, name := range edit.Unset {
		if _, held := serviceScale.Spec.Intents[name]; held && strings.HasPrefix(name, intent.FailoverPrefix) {
			edit.IfUnchanged, edit.Annotations = true, serviceScale.AnnotationsAfterRemoving(name)
		}
	}
	written := intent.FailoverLimits(edit.Set, now)
	if len(written) == 0 && !edit.IfUnchanged {
		return edit
	}
	edit.IfUnchanged = true
	others := intent.FailoverLimits(serviceScale.Spec.Intents, now)
	maps.DeleteFunc(others, func(name string, _ v1alpha1.Intent) bool { _, set := edit.Set[name]; return set })
	if base, overlaps := intent.FailoverBase(others); overlaps {
		combined := intent.CombineFailovers(intent.FailoverLimits(edit.Apply(serviceScale.Spec).Intents, now), base)
		edit.Set = maps.Collect(maps.All(edit.Set))
		maps.Copy(edit.Set, combined)
	}
	return edit
}

// Capacity is what one tier of a failover, or a whole cluster, frees and needs.
type Capacity struct {
	// Tier is the selector; empty for a whole cluster.
	Context, Tier         string
	Percent               int32
	Workloads             int
	PodsBefore, PodsAfter int64
	Freed, Needed         Requests
}

// Requests are in millicores and bytes. Floats cannot wrap, and are only ever shown rounded.
type Requests struct{ MilliCPU, Memory float64 }

// Balance is what is freed less what is needed.
func (c *Capacity) Balance() Requests {
	return Requests{MilliCPU: c.Freed.MilliCPU - c.Needed.MilliCPU, Memory: c.Freed.Memory - c.Needed.Memory}
}

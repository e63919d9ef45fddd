package plan

import (
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// accountForFailovers completes an edit that begins or ends a failover. What it adds
// rests on the other intents, so the edit becomes conditional.
func (e *Edit) accountForFailovers(before *workload.ServiceScale) {
	for _, name := range e.Unset {
		if _, held := before.Spec.Intents[name]; held && strings.HasPrefix(name, intent.FailoverPrefix) {
			e.Annotations = before.AnnotationsAfterRemoving(name)
		}
	}
	for name, in := range e.Set {
		if !intent.IsFailoverLimit(in) {
			continue
		}
		// Overlapping failovers multiply only if they start from one count.
		e.IfUnchanged = true
		others := intent.Unset(name).Apply(before.Spec).Intents
		if base, overlaps := intent.FailoverBase(others, e.view.Now()); overlaps {
			e.Set[name] = intent.Rebased(in, base)
		}
	}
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

package controller

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// gauges is the state of the cluster in numbers.
type gauges struct {
	// drift covers every Deployment and Rollout that is followed; the rest only what is owned.
	drift    map[driftKey]int
	statuses map[string]int
	// intents counts those in force, by name.
	intents              map[string]int
	desired, spec, ready int64
	outOfSync            int
}

type driftKey struct {
	verdict drift.Verdict
	adopted bool
}

// The statuses that a ServiceScale does not report itself.
const (
	statusUnobserved = "Unobserved"
	statusSuspended  = "Suspended"
)

// newGauges has a zero for each status and verdict, so that their series always exist.
func newGauges() *gauges {
	zeros := &gauges{
		drift:   map[driftKey]int{},
		intents: map[string]int{},
		statuses: map[string]int{
			string(v1alpha1.WorkflowSucceeded):   0,
			string(v1alpha1.WorkflowProgressing): 0,
			string(v1alpha1.WorkflowFailed):      0,
			statusUnobserved:                     0,
			statusSuspended:                      0,
		},
	}
	for _, verdict := range []drift.Verdict{drift.Clean, drift.Transient, drift.Latent, drift.Stuck, drift.Unknown} {
		zeros.drift[driftKey{verdict: verdict, adopted: false}] = 0
		zeros.drift[driftKey{verdict: verdict, adopted: true}] = 0
	}
	return zeros
}

// countGauges counts the drift of every workload, and the state of the ServiceScales that the controller owns.
func (o *Options) countGauges(inv *inventory.Inventory, now time.Time) *gauges {
	counted := newGauges()
	for w := range inventory.Each[*workload.Workload](inv) {
		if workload.MayDrift(w.Ref) {
			key := driftKey{verdict: drift.Diagnose(inv, w).Verdict, adopted: inv.ServiceScale(w.Ref) != nil}
			counted.drift[key]++
		}
	}
	for serviceScale := range inventory.Each[*workload.ServiceScale](inv) {
		if !o.owns(inv, serviceScale.Target()) {
			continue
		}
		counted.statuses[statusLabel(serviceScale)]++
		isDuplicate := inv.ServiceScale(serviceScale.Target()) != serviceScale
		if !serviceScale.Spec.Suspend && !isDuplicate {
			counted.addIntentsAndReplicas(inv, serviceScale, now)
		}
	}
	counted.intents = commonest(counted.intents)
	return counted
}

// statusLabel returns the status under which a ServiceScale is counted.
func statusLabel(serviceScale *workload.ServiceScale) string {
	if serviceScale.Spec.Suspend {
		return statusSuspended
	}
	if serviceScale.Status.ObservedGeneration != serviceScale.Generation {
		return statusUnobserved
	}
	switch status := serviceScale.Status.WorkflowStatus; status {
	case v1alpha1.WorkflowSucceeded, v1alpha1.WorkflowProgressing, v1alpha1.WorkflowFailed:
		return string(status)
	default:
		return statusUnobserved
	}
}

// addIntentsAndReplicas counts a ServiceScale's intents in force and, if they give a count, its workload's replicas.
func (g *gauges) addIntentsAndReplicas(inv *inventory.Inventory, serviceScale *workload.ServiceScale, now time.Time) {
	decision := bounds.Decide(inv, serviceScale, now)
	for _, step := range decision.Resolution.Steps {
		if step.State == intent.Active || step.State == intent.Limited {
			g.intents[step.Name]++
		}
	}
	w := inv.Workload(serviceScale.Target())
	if w == nil || decision.Resolution.Err != nil {
		return
	}
	g.desired += int64(decision.Resolution.Count)
	g.spec += int64(w.Replicas)
	g.ready += int64(drift.WithReplicaSetCounts(inv, w).Ready)
	if decision.IsOutOfSync(w) {
		g.outOfSync++
	}
}

// commonest keeps the largest counts, and adds up the rest under otherLabel.
func commonest(counts map[string]int) map[string]int {
	largestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) }
	kept := map[string]int{}
	for rank, name := range slices.SortedFunc(maps.Keys(counts), largestFirst) {
		if rank < maxLabelValues {
			kept[name] = counts[name]
		} else {
			kept[otherLabel] += counts[name]
		}
	}
	return kept
}

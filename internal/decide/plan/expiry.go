package plan

import (
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// When a failover expires, the workloads that it had grown shrink first. The workloads that it
// had shed grow only after that, since they need the room which those pods hold.

// ExpiredFailover is one run of a failover that has expired.
type ExpiredFailover struct {
	Intent string
	// At is the time of the expiry, in seconds since the epoch.
	At int64
}

// ExpiredFailoverThatGrows returns the failover whose expiry is about to give the workload more pods. It is not
// ok if there is none. Such growth waits until the workloads that the same expiry Shrinks have lost their pods.
func ExpiredFailoverThatGrows(view *inventory.Inventory, serviceScale *workload.ServiceScale) (ExpiredFailover, bool) {
	w := view.Workload(serviceScale.Target())
	current := bounds.Decide(view, serviceScale, view.Now())
	if !current.IsOutOfSync(w) {
		return ExpiredFailover{}, false
	}
	for _, step := range current.Resolution.Steps {
		if step.State != intent.Expired || !strings.HasPrefix(step.Name, intent.FailoverPrefix) {
			continue
		}
		beforeExpiry := bounds.Decide(view, serviceScale, step.ExpiresAt.Add(-time.Nanosecond))
		isAsFailoverLeftIt := beforeExpiry.Resolution.Err == nil && !beforeExpiry.IsOutOfSync(w)
		if isAsFailoverLeftIt && mostPods(&current) > mostPods(&beforeExpiry) {
			return ExpiredFailover{Intent: step.Name, At: step.ExpiresAt.Unix()}, true
		}
	}
	return ExpiredFailover{}, false
}

// mostPods returns the decision's count, or its maximum where an autoscaler chooses the count.
func mostPods(d *bounds.Decision) int32 {
	if d.BoundsPlan != nil {
		return d.BoundsPlan.Wanted.Max
	}
	return d.Resolution.Count
}

// Shrinks returns the new size of each workload that the expiry takes pods from, or has taken them from.
// It leaves out the workloads whose write is withheld, and those for which owns is false.
func (f ExpiredFailover) Shrinks(inv *inventory.Inventory, now time.Time, owns func(workload.Ref) bool) map[workload.Ref]int32 {
	sizes := map[workload.Ref]int32{}
	for serviceScale := range inventory.Each[*workload.ServiceScale](inv) {
		in, hasIntent := serviceScale.Spec.Intents[f.Intent]
		hasExpiredGrowth := hasIntent && intent.HasExpired(in, now) && asksForGrowth(in)
		if !hasExpiredGrowth || !owns(serviceScale.Target()) {
			continue
		}
		view := inv.Subset(serviceScale.Target())
		view.SetNow(now)
		p := New(view, serviceScale, Options{})
		if p.Blocker == nil && p.Target != nil && p.Resolution.Err == nil {
			sizes[p.Target.Ref] = p.Count()
		}
	}
	return sizes
}

// asksForGrowth reports whether a failover's intent is a floor, or a percentage above 100.
func asksForGrowth(in v1alpha1.Intent) bool {
	isAbove100Percent := in.Percent != nil && *in.Percent > 100
	return in.AtLeast != nil || isAbove100Percent
}

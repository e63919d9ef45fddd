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

// ExpiredFailover is one run of a failover that has expired.
type ExpiredFailover struct {
	Intent string
	// At is the time of the expiry, in seconds since the epoch.
	At int64
}

// ExpiredFailoverThatGrows returns the failover whose expiry is about to give the workload
// more pods, if there is one. That waits for the pods of those that it shrinks.
func ExpiredFailoverThatGrows(view *inventory.Inventory, serviceScale *workload.ServiceScale) (ExpiredFailover, bool) {
	w := view.Workload(serviceScale.Target())
	now := bounds.Decide(view, serviceScale, view.Now())
	if !now.IsOutOfSync(w) {
		return ExpiredFailover{}, false
	}
	for _, step := range now.Resolution.Steps {
		if step.State != intent.Expired || !strings.HasPrefix(step.Name, intent.FailoverPrefix) {
			continue
		}
		before := bounds.Decide(view, serviceScale, step.ExpiresAt.Add(-time.Nanosecond))
		isAsFailoverLeftIt := before.Resolution.Err == nil && !before.IsOutOfSync(w)
		if isAsFailoverLeftIt && mostPods(&now) > mostPods(&before) {
			return ExpiredFailover{Intent: step.Name, At: step.ExpiresAt.Unix()}, true
		}
	}
	return ExpiredFailover{}, false
}

// mostPods is the count, or the maximum where an autoscaler chooses that.
func mostPods(d *bounds.Decision) int32 {
	if d.BoundsPlan != nil {
		return d.BoundsPlan.Wanted.Max
	}
	return d.Resolution.Count
}

// Shrinks returns the size of each workload that the expiry takes pods from, or has taken them from.
// It leaves out those whose write is withheld, and those that owns rejects.
func (f ExpiredFailover) Shrinks(inv *inventory.Inventory, now time.Time, owns func(workload.Ref) bool) map[workload.Ref]int32 {
	sizes := map[workload.Ref]int32{}
	for serviceScale := range inventory.Each[*workload.ServiceScale](inv) {
		in, isHeld := serviceScale.Spec.Intents[f.Intent]
		if !isHeld || !intent.HasExpired(in, now) || !hadGrown(in) || !owns(serviceScale.Target()) {
			continue
		}
		view := inv.Subset(serviceScale.Target())
		view.SetNow(now)
		if p := New(view, serviceScale, Options{}); p.Blocker == nil && p.Target != nil && p.Resolution.Err == nil {
			sizes[p.Target.Ref] = p.Count()
		}
	}
	return sizes
}

func hadGrown(in v1alpha1.Intent) bool {
	return in.AtLeast != nil || in.Percent != nil && *in.Percent > 100
}

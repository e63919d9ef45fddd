package controller

import (
	"context"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/decide/unready"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
)

// podsInterval is the time between reads of pods, about a scrape's interval. Only workloads that lack pods have theirs read.
const podsInterval = 15 * time.Second

// shortWorkloads counts the workloads that lack pods and are not merely starting.
type shortWorkloads struct{ someReady, noneReady int64 }

// pollShortWorkloads keeps the term's count of short workloads current, until ctx ends.
func (t *term) pollShortWorkloads(ctx context.Context) {
	poll := &details.Poll{
		Client:     t.client,
		Mirror:     t.mirror,
		Topics:     details.Pods,
		Namespaces: []string{t.Namespace},
		Selects:    t.owns,
		Every:      podsInterval,
		Handle:     func(inv *inventory.Inventory) { t.short.Store(countShortWorkloads(inv)) },
	}
	poll.Run(ctx)
}

func countShortWorkloads(inv *inventory.Inventory) *shortWorkloads {
	var counted shortWorkloads
	for _, ref := range inv.Workloads() {
		w := drift.WithReplicaSetCounts(inv, inv.Workload(ref))
		shortfall := unready.Diagnose(inv, w)
		hasFailingPods := shortfall != nil && shortfall.IsProblem()
		if !hasFailingPods && unready.RefusalOf(inv, w) == "" {
			continue
		}
		if w.Ready == 0 {
			counted.noneReady++
		} else {
			counted.someReady++
		}
	}
	return &counted
}

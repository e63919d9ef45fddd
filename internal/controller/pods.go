package controller

import (
	"context"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/drift"
	"github.com/servicescale/kubectl-servicescale/internal/evidence"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/shortfall"
)

// podsEvery is about a scrape's interval. Pods are read only for workloads that are short of them.
const podsEvery = 15 * time.Second

// shortWorkloads counts those that lack pods and are not merely starting.
type shortWorkloads struct{ someReady, noneReady int64 }

func (t *term) countShortWorkloads(ctx context.Context) {
	poll := &evidence.Poll{
		Client: t.client, Mirror: t.mirror, Topics: evidence.Pods, Namespaces: []string{t.Namespace}, Selects: t.owns, Every: podsEvery,
		Handle: func(inv *inventory.Inventory) {
			var counted shortWorkloads
			for _, ref := range inv.Selected() {
				w := drift.Counted(inv, inv.Workload(ref))
				s := shortfall.Diagnose(inv, w)
				switch isProblem := s != nil && s.IsProblem() || shortfall.RefusalOf(inv, w) != ""; {
				case isProblem && w.Ready == 0:
					counted.noneReady++
				case isProblem:
					counted.someReady++
				}
			}
			t.short.Store(&counted)
		},
	}
	poll.Run(ctx)
}

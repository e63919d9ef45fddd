package controller

import (
	"context"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/decide/unready"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
)

// podsEvery is about a scrape's interval. Pods are read only for workloads that are short of them.
const podsEvery = 15 * time.Second

// shortWorkloads counts those that lack pods and are not merely starting.
type shortWorkloads struct{ someReady, noneReady int64 }

func (t *term) countShortWorkloads(ctx context.Context) {
	poll := &details.Poll{
		Client: t.client, Mirror: t.mirror, Topics: details.Pods, Namespaces: []string{t.Namespace}, Selects: t.owns, Every: podsEvery,
		Handle: func(inv *inventory.Inventory) {
			var counted shortWorkloads
			for _, ref := range inv.Workloads() {
				w := drift.Counted(inv, inv.Workload(ref))
				s := unready.Diagnose(inv, w)
				switch isProblem := s != nil && s.IsProblem() || unready.RefusalOf(inv, w) != ""; {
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

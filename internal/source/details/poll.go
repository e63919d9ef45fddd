package details

import (
	"context"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

// Poll reads a topic again and again beside a mirror, for what is too large to watch.
type Poll struct {
	Client *cluster.Client
	Mirror *mirror.Mirror
	// Topics is Pods or Sources.
	Topics     Topic
	Namespaces []string
	// Selects picks workloads, with the mirror locked.
	Selects func(*inventory.Inventory, workload.Ref) bool
	// Every is the least time between reads. The server gets ten times what a read took, if that is longer.
	Every time.Duration
	// Handle is given the workloads that were asked about, with all that was read. The mirror is not locked.
	Handle func(*inventory.Inventory)

	hasRead bool
}

// Run reads at once unless Once has, and returns when ctx ends.
func (p *Poll) Run(ctx context.Context) {
	const rest = 10
	if !p.hasRead {
		p.Once(ctx)
	}
	for took := time.Duration(0); cluster.Sleep(ctx, max(p.Every, rest*took)); {
		began := time.Now()
		p.Once(ctx)
		took = time.Since(began)
	}
}

// Once does nothing while the cluster is lost.
func (p *Poll) Once(ctx context.Context) {
	var part *inventory.Inventory
	p.Mirror.Read(func(inv *inventory.Inventory) {
		if p.Mirror.Lost() != nil {
			return
		}
		var refs []workload.Ref
		for w := range inventory.Each[*workload.Workload](inv) {
			if (p.Topics != Pods || w.IsShort()) && inv.IsTopLevel(w.Ref) && p.Selects(inv, w.Ref) {
				refs = append(refs, w.Ref)
			}
		}
		slices.SortFunc(refs, workload.CompareRefs)
		part = inv.Subset(refs...)
	})
	if part == nil {
		return
	}
	part.SetNow(p.Client.Now())
	// An earlier failure says nothing of this read.
	part.MarkRead(workload.PodKind)
	if Read(ctx, p.Client, part, Request{Topics: p.Topics, Workloads: part.Workloads(), Namespaces: p.Namespaces}) == nil {
		p.hasRead = true
		p.Handle(part)
	}
}

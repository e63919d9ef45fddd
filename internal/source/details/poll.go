package details

import (
	"context"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

// Poll reads a topic again and again beside a mirror, for what is too large to watch.
type Poll struct {
	Client *cluster.Client
	Mirror *mirror.Mirror
	// Topics is Pods, Sources or Releases.
	Topics     Topic
	Namespaces []string
	// Selects picks workloads, with the mirror locked.
	Selects func(*inventory.Inventory, workload.Ref) bool
	// Every is the least time between reads. After a slow read, the pause is ten times as long as that read instead.
	Every time.Duration
	// Handle is given the selected workloads, with all that was read. The mirror is not locked.
	Handle func(*inventory.Inventory)

	// hasRead is true once a read has succeeded.
	hasRead bool
}

// Run reads again and again until ctx ends. It starts with a read, unless Once has already succeeded.
func (p *Poll) Run(ctx context.Context) {
	const restFactor = 10
	if !p.hasRead {
		p.Once(ctx)
	}
	pause := p.Every
	for cluster.Sleep(ctx, pause) {
		began := time.Now()
		p.Once(ctx)
		pause = max(p.Every, restFactor*time.Since(began))
	}
}

// Once reads the topic and calls Handle. It does nothing while the mirror has lost the cluster.
func (p *Poll) Once(ctx context.Context) {
	var part *inventory.Inventory
	p.Mirror.Read(func(inv *inventory.Inventory) {
		if p.Mirror.Lost() == nil {
			part = inv.Subset(p.selectWorkloads(inv)...)
		}
	})
	if part == nil {
		// The cluster is lost.
		return
	}
	part.SetNow(p.Client.Now())
	// Clear the gap that an earlier poll may have left, since it says nothing of this read.
	part.MarkRead(workload.PodKind)
	// Helm's records from an earlier poll would pass for ones that were read now.
	for _, revision := range slices.Collect(inventory.Each[*workload.HelmRevision](part)) {
		part.Delete(revision.Ref)
	}
	request := Request{Topics: p.Topics, Workloads: part.Workloads(), Namespaces: p.Namespaces}
	earlier := takeOutSources(part)
	r := newReader(part, request)
	if err := r.read(ctx, p.Client); err != nil {
		return
	}
	// Without what a list has failed to bring, findings would seem to have cleared.
	for _, source := range earlier {
		if ref := source.Metadata().Ref; part.Get(ref) == nil && r.mayHaveMissed(ref) {
			part.Put(source)
		}
	}
	p.hasRead = true
	p.Handle(part)
}

// TopicOf returns the topic of the poll that keeps an object up to date, or 0 if the mirror's watches do.
func TopicOf(object workload.Object) Topic {
	switch object := object.(type) {
	case *workload.Pod, *workload.Quota:
		return Pods
	case *workload.GitOps, *workload.AppProject, *workload.ArgoCDSettings:
		return Sources
	case *workload.HelmRevision:
		return Releases
	case *workload.Event:
		if workload.PodKind.Matches(object.About) {
			return Pods
		}
	}
	return 0
}

// takeOutSources removes and returns the objects of Argo CD and Flux, so that one which was deleted is not taken for read.
func takeOutSources(inv *inventory.Inventory) (sources []workload.Object) {
	for object := range inventory.Each[workload.Object](inv) {
		if TopicOf(object) == Sources {
			sources = append(sources, object)
		}
	}
	for _, source := range sources {
		inv.Delete(source.Metadata().Ref)
	}
	return sources
}

// selectWorkloads returns, sorted, the top-level workloads that Selects picks and that the topic bears on.
func (p *Poll) selectWorkloads(inv *inventory.Inventory) (refs []workload.Ref) {
	for w := range inventory.Each[*workload.Workload](inv) {
		if p.bearsOn(inv, w) && inv.IsTopLevel(w.Ref) && p.Selects(inv, w.Ref) {
			refs = append(refs, w.Ref)
		}
	}
	slices.SortFunc(refs, workload.CompareRefs)
	return refs
}

func (p *Poll) bearsOn(inv *inventory.Inventory, w *workload.Workload) bool {
	switch p.Topics {
	case Pods:
		return w.IsShort()
	case Releases:
		return nextapply.DependsOnRelease(inv, w) || len(releasedAutoscalers(inv, w)) > 0
	default:
		return true
	}
}

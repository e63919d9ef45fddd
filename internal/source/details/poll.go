package details

import (
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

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

	// Urgent, if set, returns the workloads that cannot wait for Every. It is called with the mirror locked for reading only.
	Urgent func() sets.Set[workload.Ref]
	// HandleUrgent is as Handle, for a read of only some of the urgent workloads.
	HandleUrgent func(*inventory.Inventory)

	// hasRead is true once a read has succeeded.
	hasRead bool
	// turns are the urgent workloads, in the order in which they are next read.
	turns []workload.Ref
}

// urgentEvery is the least time between reads of urgent workloads.
const urgentEvery = 3 * time.Second

// Run reads again and again until ctx ends. It starts with a read, unless Once has already succeeded.
func (p *Poll) Run(ctx context.Context) {
	if !p.hasRead {
		p.Once(ctx)
	}
	pause := p.Every
	for p.readUrgentUntil(ctx, time.Now().Add(pause)) {
		began := time.Now()
		p.Once(ctx)
		pause = pauseAfterRead(began, p.Every)
	}
}

// pauseAfterRead returns how long to pause after a read that has just ended.
func pauseAfterRead(began time.Time, least time.Duration) time.Duration {
	const restFactor = 10
	return max(least, restFactor*time.Since(began))
}

// readUrgentUntil reads only urgent workloads until a time. It returns false if ctx ends first.
func (p *Poll) readUrgentUntil(ctx context.Context, end time.Time) bool {
	pause := urgentEvery
	for p.Urgent != nil && pause < time.Until(end) {
		if !cluster.Sleep(ctx, pause) {
			return false
		}
		began := time.Now()
		if part := p.read(ctx, p.selectUrgent); part != nil {
			p.HandleUrgent(part)
		}
		pause = pauseAfterRead(began, urgentEvery)
	}
	return cluster.Sleep(ctx, time.Until(end))
}

// Once reads the topic and calls Handle. It does nothing while the mirror has lost the cluster.
func (p *Poll) Once(ctx context.Context) {
	if part := p.read(ctx, p.selectWorkloads); part != nil {
		p.hasRead = true
		p.Handle(part)
	}
}

// read returns some workloads with all that was read about them, or nil if the cluster is lost or the read fails.
func (p *Poll) read(ctx context.Context, selectRefs func(*inventory.Inventory) []workload.Ref) *inventory.Inventory {
	var part *inventory.Inventory
	p.Mirror.Read(func(inv *inventory.Inventory) {
		if p.Mirror.Lost() == nil {
			part = inv.Subset(selectRefs(inv)...)
		}
	})
	if part == nil {
		return nil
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
		return nil
	}
	// Without what a list has failed to bring, findings would seem to have cleared.
	for _, source := range earlier {
		if ref := source.Metadata().Ref; part.Get(ref) == nil && r.mayHaveMissed(ref) {
			part.Put(source)
		}
	}
	return part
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

// selectWorkloads returns, sorted, all the workloads that the poll covers.
func (p *Poll) selectWorkloads(inv *inventory.Inventory) (refs []workload.Ref) {
	for w := range inventory.Each[*workload.Workload](inv) {
		if p.covers(inv, w) {
			refs = append(refs, w.Ref)
		}
	}
	slices.SortFunc(refs, workload.CompareRefs)
	return refs
}

// selectUrgent returns the urgent workloads whose turn it is.
func (p *Poll) selectUrgent(inv *inventory.Inventory) []workload.Ref {
	urgent := sets.New[workload.Ref]()
	for ref := range p.Urgent() {
		if w := inv.Workload(ref); w != nil && p.covers(inv, w) {
			urgent.Insert(ref)
		}
	}
	return p.takeTurns(urgent)
}

// takeTurns returns a few of some workloads: those that are new, and then those that were read longest ago.
// A failover gives thousands an override, and a read must cost no more for that.
func (p *Poll) takeTurns(urgent sets.Set[workload.Ref]) []workload.Ref {
	known := slices.DeleteFunc(p.turns, func(ref workload.Ref) bool { return !urgent.Has(ref) })
	fresh := slices.SortedFunc(maps.Keys(urgent.Difference(sets.New(known...))), workload.CompareRefs)
	queue := slices.Concat(fresh, known)
	count := min(len(queue), maxNarrowLists)
	p.turns = slices.Concat(queue[count:], queue[:count])
	return queue[:count]
}

// covers reports whether a workload is top-level, Selects picks it and the topic bears on it.
func (p *Poll) covers(inv *inventory.Inventory, w *workload.Workload) bool {
	return p.bearsOn(inv, w) && inv.IsTopLevel(w.Ref) && p.Selects(inv, w.Ref)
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

package live

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
)

// Pods, Helm's records and the objects of Argo CD and Flux are polled, because they are too many and too busy to watch.
const (
	podsEvery    = 3 * time.Second
	sourcesEvery = time.Minute
)

// selectsFunc reports whether a workload of an inventory is in scope.
type selectsFunc = func(*inventory.Inventory, workload.Ref) bool

func (f *follower) newPolls(selects selectsFunc) []*details.Poll {
	return []*details.Poll{
		f.newPoll(details.Pods, podsEvery, selects),
		f.newPoll(details.Sources, sourcesEvery, selects),
		f.newPoll(details.Releases, sourcesEvery, selects),
	}
}

// newPoll returns a poll that puts what it reads in the mirror, and marks those workloads to be examined.
func (f *follower) newPoll(topic details.Topic, every time.Duration, selects selectsFunc) *details.Poll {
	stored := polled{}
	handle := func(read *inventory.Inventory) {
		f.mirror.Write(func(inv *inventory.Inventory) {
			stored.replace(inv, read, topic)
			// The first poll comes before there is a tracker.
			if f.tracker != nil {
				f.tracker.notePoll(read.Workloads())
			}
		})
	}
	poll := &details.Poll{
		Client:     f.client,
		Mirror:     f.mirror,
		Topics:     topic,
		Namespaces: f.namespaces,
		Selects:    selects,
		Every:      every,
		Handle:     handle,
	}
	if topic == details.Pods {
		return poll
	}
	poll.Urgent = func() sets.Set[workload.Ref] { return f.tracker.urgent(time.Now()) }
	poll.HandleUrgent = func(read *inventory.Inventory) {
		f.mirror.Write(func(inv *inventory.Inventory) {
			stored.refresh(inv, read, topic)
			f.tracker.notePoll(read.Workloads())
		})
	}
	return poll
}

// polled is the set of objects that one poll has put in the inventory.
type polled map[workload.Ref]bool

// replace puts in inv what the poll has just read, in place of what it read before.
func (p polled) replace(inv, read *inventory.Inventory, topic details.Topic) {
	p.put(inv, read, topic)
	var kept sets.Set[workload.Ref]
	if topic == details.Pods {
		if why, isUnread := read.WhyUnread(workload.PodKind); isUnread {
			inv.MarkUnread(workload.PodKind, why)
			kept = podsToKeep(inv, read)
		} else {
			inv.MarkRead(workload.PodKind)
		}
	}
	if topic == details.Releases {
		kept = revisionsToKeep(inv, read)
	}
	for ref := range p {
		if read.Get(ref) == nil && !kept.Has(ref) {
			inv.Delete(ref)
			delete(p, ref)
		}
	}
}

// refresh puts in inv what the poll has just read about some workloads, and keeps what it has about the others.
func (p polled) refresh(inv, read *inventory.Inventory, topic details.Topic) {
	if topic == details.Releases {
		for ref := range replacedRevisions(inv, read) {
			inv.Delete(ref)
			delete(p, ref)
		}
	}
	p.put(inv, read, topic)
}

// replacedRevisions returns the earlier revisions of the releases of which a poll got some.
func replacedRevisions(inv, read *inventory.Inventory) sets.Set[workload.Ref] {
	refs := sets.New[workload.Ref]()
	for object := range inventory.Each[workload.Deployable](read) {
		for _, revision := range inv.RevisionsOfRelease(object) {
			refs.Insert(revision.Ref)
		}
	}
	return refs.Difference(revisionsToKeep(inv, read))
}

// put adds to inv the objects of a topic that were just read, and notes each in the set.
func (p polled) put(inv, read *inventory.Inventory, topic details.Topic) {
	for object := range inventory.Each[workload.Object](read) {
		if details.TopicOf(object) != topic {
			continue
		}
		p[object.Metadata().Ref] = true
		if !inv.HasIdentical(object) {
			inv.Put(object)
		}
	}
}

// podsToKeep returns the earlier pods, with their Events, of the workloads for which a failed
// poll got none. Without those pods, the workloads' findings would seem to have cleared.
func podsToKeep(inv, read *inventory.Inventory) sets.Set[workload.Ref] {
	refs := sets.New[workload.Ref]()
	for _, ref := range read.Workloads() {
		w := read.Workload(ref)
		podsRead := slices.Collect(read.PodsMatching(w.Namespace, w.Selector()))
		if len(podsRead) > 0 {
			continue
		}
		for pod := range inv.PodsMatching(w.Namespace, w.Selector()) {
			refs.Insert(pod.Ref)
			for _, event := range inv.Events(&pod.Meta) {
				refs.Insert(event.Ref)
			}
		}
	}
	return refs
}

// revisionsToKeep returns the earlier revisions of the releases of which a poll got none, as when it failed.
// Without them, the workloads' findings would seem to have cleared.
func revisionsToKeep(inv, read *inventory.Inventory) sets.Set[workload.Ref] {
	refs := sets.New[workload.Ref]()
	for object := range inventory.Each[workload.Deployable](read) {
		if len(read.RevisionsOfRelease(object)) > 0 {
			continue
		}
		for _, revision := range inv.RevisionsOfRelease(object) {
			refs.Insert(revision.Ref)
		}
	}
	return refs
}

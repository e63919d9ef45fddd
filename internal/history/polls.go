package history

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
)

// Pods and the objects of Argo CD and Flux are too many and too busy to watch.
const podsEvery, sourcesEvery = 3 * time.Second, time.Minute

// firstPollTime is as long as the first screen waits for them.
const firstPollTime = 3 * time.Second

func (f *follower) polls(selects func(*inventory.Inventory, workload.Ref) bool) []*details.Poll {
	poll := func(topic details.Topic, every time.Duration) *details.Poll {
		last := polled{}
		return &details.Poll{
			Client: f.client, Mirror: f.mirror, Topics: topic, Namespaces: f.namespaces, Selects: selects, Every: every,
			Handle: func(read *inventory.Inventory) {
				f.mirror.Write(func(inv *inventory.Inventory) {
					if last.replace(inv, read, topic); f.tracker != nil {
						f.tracker.touch(read.Workloads())
					}
				})
			},
		}
	}
	return []*details.Poll{poll(details.Pods, podsEvery), poll(details.Sources, sourcesEvery)}
}

// polled is what one poll has put in the inventory.
type polled map[workload.Ref]bool

func (p polled) replace(inv, read *inventory.Inventory, topic details.Topic) {
	for object := range inventory.Each[workload.Object](read) {
		if !isPolled(object) {
			continue
		}
		p[object.Metadata().Ref] = true
		if !inv.Contains(object) {
			inv.Put(object)
		}
	}
	var kept sets.Set[workload.Ref]
	if why, unread := read.WhyUnread(workload.PodKind); topic == details.Pods && unread {
		inv.MarkUnread(workload.PodKind, why)
		kept = notReadAgain(inv, read)
	} else if topic == details.Pods {
		inv.MarkRead(workload.PodKind)
	}
	for ref := range p {
		if read.Get(ref) == nil && !kept.Has(ref) {
			inv.Delete(ref)
			delete(p, ref)
		}
	}
}

// notReadAgain returns the earlier pods, with their events, of the workloads for which
// a poll got none. Without them, their findings would seem to have cleared.
func notReadAgain(inv, read *inventory.Inventory) sets.Set[workload.Ref] {
	refs := sets.New[workload.Ref]()
	for _, ref := range read.Workloads() {
		w := read.Workload(ref)
		if len(slices.Collect(read.PodsMatching(w.Namespace, w.Selector()))) > 0 {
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

func isPolled(object workload.Object) bool {
	switch o := object.(type) {
	case *workload.Pod, *workload.Quota, *workload.GitOps:
		return true
	case *workload.Event:
		return workload.PodKind.Matches(o.About)
	}
	return false
}

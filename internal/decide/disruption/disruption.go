// Package disruption finds the pods that were taken from a workload by anything but its own controller, and by whom.
//
// Tools share no reason for that, so wording.go goes by what an Event says, whoever reported it.
// pods.go reads a pod that is still there, and distinct.go counts each pod once.
package disruption

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// window is how long a disruption counts as recent, and as long as a cluster keeps Events.
const window = time.Hour

// Action is what was done to a pod.
type Action string

// The values of Action.
const (
	Evicted   Action = "Evicted"
	Preempted Action = "Preempted"
	// Deleted is any other way to end a pod.
	Deleted Action = "Deleted"
)

// Disruption is one pod that was taken away.
type Disruption struct {
	Time   time.Time
	Action Action
	// Pod is empty if an Event about the workload does not name it.
	Pod    string
	PodUID types.UID
	// Node is known only while the pod is there.
	Node string
	// By is the component that did it. It is empty if that is not recorded, as for a call of the Eviction API.
	By string
	// Reason and Message are those of the Event, or of the pod's status.
	Reason, Message string
	// IsFromEvent is false if only the pod's status shows it.
	IsFromEvent bool
}

// Of returns, oldest first, all the disruptions of a workload's pods that an inventory shows.
func Of(inv *inventory.Inventory, w *workload.Workload) []Disruption {
	var all []Disruption
	all = append(all, inEventsOfPods(inv, w)...)
	all = append(all, inEventsOfControllers(inv, w)...)
	all = append(all, inPods(inv, w)...)
	return eachPodOnce(all)
}

// Recent returns those of the last window.
func Recent(inv *inventory.Inventory, w *workload.Workload) []Disruption {
	all := Of(inv, w)
	for i, d := range all {
		if inv.AsOf().Sub(d.Time) <= window {
			return all[i:]
		}
	}
	return nil
}

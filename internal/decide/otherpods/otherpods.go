// Package otherpods says which pods still run in a namespace once some of its workloads are stopped.
// Whoever stops a service for a database migration must know of a CronJob that uses the same database.
package otherpods

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// A Summary lists at most maxOwners owners, with at most maxNames pods of each.
const maxOwners, maxNames = 50, 3

// Summary is the pods of a namespace that have not finished, and that a stop does not control.
type Summary struct {
	// Count is the number of such pods, listed or not.
	Count int `json:"count"`
	// Owners has CronJobs, Jobs, bare pods and the like before workloads, since those are the ones that get forgotten.
	Owners []Owner `json:"owners"`

	// ownerCount is the number of owners, listed or not.
	ownerCount int
}

// Owner is what runs some pods. A bare pod is its own Owner.
type Owner struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Count int    `json:"count"`
	// Pods has the first few names.
	Pods []string `json:"pods"`

	isWorkload bool
}

// Summarize groups a namespace's pods by owner, and leaves out those of the stopped workloads.
// cronJobs has the controller of each Job that is known to have one.
func Summarize(view *inventory.Inventory, pods []*workload.Pod, cronJobs map[workload.Ref]workload.Ref, stopped []workload.Ref) *Summary {
	summary := &Summary{Owners: []Owner{}}
	names := map[workload.Ref][]string{}
	for _, pod := range pods {
		owner := pod.Ref
		if pod.Controller != nil {
			owner = cmp.Or(cronJobs[pod.Controller.Ref], view.WorkloadRunning(pod))
		}
		if !pod.HasFinished() && !slices.Contains(stopped, owner) {
			names[owner] = append(names[owner], pod.Name)
			summary.Count++
		}
	}
	summary.ownerCount = len(names)
	for _, owner := range firstOf(slices.SortedFunc(maps.Keys(names), workloadsLast), maxOwners) {
		sorted := slices.Sorted(slices.Values(names[owner]))
		listed := Owner{Kind: owner.Kind, Name: owner.Name, Count: len(sorted), Pods: firstOf(sorted, maxNames)}
		listed.isWorkload = workload.IsKnownWorkloadKind(owner)
		summary.Owners = append(summary.Owners, listed)
	}
	return summary
}

func workloadsLast(a, b workload.Ref) int {
	isWorkload := workload.IsKnownWorkloadKind(a)
	switch {
	case isWorkload == workload.IsKnownWorkloadKind(b):
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), workload.CompareRefs(a, b))
	case isWorkload:
		return 1
	}
	return -1
}

func firstOf[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// Warning names the first owners, and says what to do. It is empty if there are no pods.
func (s *Summary) Warning(namespace string) string {
	const shown = 8
	if s.Count == 0 {
		return ""
	}
	var owners []string
	for _, owner := range firstOf(s.Owners, shown) {
		owners = append(owners, owner.describe())
	}
	if s.ownerCount > shown {
		owners = append(owners, fmt.Sprintf("%d more", s.ownerCount-shown))
	}
	return fmt.Sprintf("namespace %s still runs %s: %s. Stop any that use the same data",
		namespace, text.Count(s.Count, "other pod"), text.List(owners))
}

// describe returns "pod/debug", "deployment/api" or, for an owner that is easily forgotten, "cronjob/report (report-1-x)".
func (o *Owner) describe() string {
	name := workload.Ref{Kind: o.Kind, Name: o.Name}.String()
	switch {
	case o.Kind == workload.PodKind.Name, o.isWorkload:
		return name
	case o.Count <= 2:
		return fmt.Sprintf("%s (%s)", name, text.List(o.Pods))
	}
	return fmt.Sprintf("%s (%s and %d more)", name, o.Pods[0], o.Count-1)
}

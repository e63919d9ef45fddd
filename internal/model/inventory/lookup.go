package inventory

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Get returns an object of any kind, or nil.
func (inv *Inventory) Get(ref workload.Ref) workload.Object {
	return inv.objects[ref]
}

// Workload returns a workload, or nil.
func (inv *Inventory) Workload(ref workload.Ref) *workload.Workload {
	w, _ := inv.objects[ref].(*workload.Workload)
	return w
}

// All returns the objects of one type, sorted by reference.
func All[T workload.Object](inv *Inventory) []T {
	return slices.SortedFunc(Each[T](inv), func(a, b T) int { return workload.CompareRefs(a.Metadata().Ref, b.Metadata().Ref) })
}

// oldestFirst returns the objects of one type in a list.
func oldestFirst[T workload.Object](objects []workload.Object) []T {
	var matches []T
	for _, object := range objects {
		if typed, ok := object.(T); ok {
			matches = append(matches, typed)
		}
	}
	slices.SortFunc(matches, func(a, b T) int { return a.Metadata().CompareAge(b.Metadata()) })
	return matches
}

// ReplicaSets returns the ReplicaSets that a workload controls, oldest first.
func (inv *Inventory) ReplicaSets(owner *workload.Workload) []*workload.Workload {
	return slices.DeleteFunc(oldestFirst[*workload.Workload](inv.attached[owner.Ref]), func(rs *workload.Workload) bool {
		return !rs.IsRevision() || !rs.IsControlledBy(&owner.Meta)
	})
}

// ServiceScales returns those that target a workload. The first is the one that acts.
func (inv *Inventory) ServiceScales(target workload.Ref) []*workload.ServiceScale {
	serviceScales := oldestFirst[*workload.ServiceScale](inv.attached[target])
	// One from a manifest has no age yet, and would be the youngest.
	stored := slices.DeleteFunc(slices.Clone(serviceScales), func(s *workload.ServiceScale) bool { return s.Created.IsZero() })
	return append(stored, serviceScales[:len(serviceScales)-len(stored)]...)
}

// ServiceScale returns the ServiceScale that a reference names, or else the one
// that acts on the workload that it names, or nil.
func (inv *Inventory) ServiceScale(ref workload.Ref) *workload.ServiceScale {
	if serviceScale, ok := inv.objects[ref].(*workload.ServiceScale); ok {
		return serviceScale
	}
	if serviceScales := inv.ServiceScales(ref); len(serviceScales) > 0 {
		return serviceScales[0]
	}
	return nil
}

// Autoscalers returns those that target an object. A ScaledObject and its HPA count as one.
func (inv *Inventory) Autoscalers(target workload.Ref) []*workload.Autoscaler {
	return tools.MergeKEDA(oldestFirst[*workload.Autoscaler](inv.attached[target]))
}

// AutoscalersOfName returns those whose target has the same name, of any kind.
func (inv *Inventory) AutoscalersOfName(ref workload.Ref) []*workload.Autoscaler {
	return oldestFirst[*workload.Autoscaler](inv.aimedAtName[nameOnly(ref)])
}

// Events returns the events about an object, earliest first. Those of an
// earlier object with the same name are left out.
func (inv *Inventory) Events(about *workload.Meta) []*workload.Event {
	events := slices.DeleteFunc(oldestFirst[*workload.Event](inv.attached[about.Ref]), func(e *workload.Event) bool {
		return e.AboutUID != about.UID && e.AboutUID != "" && about.UID != ""
	})
	slices.SortStableFunc(events, CompareEvents)
	return events
}

// CompareEvents orders events by time.
func CompareEvents(a, b *workload.Event) int {
	return cmp.Or(a.Time.Compare(b.Time), CompareEventNames(a, b))
}

// CompareEventNames orders the events of one second. A name ends in the time of
// its first occurrence: nanoseconds, in hex.
func CompareEventNames(a, b *workload.Event) int {
	const suffixLength = 16
	suffix := func(name string) string { return name[max(0, len(name)-suffixLength):] }
	return cmp.Compare(suffix(a.Name), suffix(b.Name))
}

// Subset returns a small inventory of its own with some workloads and all that
// is attached to them. It is how a live inventory hands a view to another goroutine.
func (inv *Inventory) Subset(targets ...workload.Ref) *Inventory {
	part := New(inv.origin, inv.now)
	part.coverage = inv.coverageOf(targets)
	part.newest, part.selected = inv.newest, targets
	for _, target := range targets {
		if object := inv.objects[target]; object != nil {
			part.Put(object)
		}
		part.Put(inv.attached[target]...)
		for _, serviceScale := range inv.ServiceScales(target) {
			part.Put(inv.attached[serviceScale.Ref]...)
		}
	}
	return part
}

// AutoscalersOf returns those that size a workload, directly or through its ServiceScale.
func (inv *Inventory) AutoscalersOf(target workload.Ref) []*workload.Autoscaler {
	autoscalers := inv.Autoscalers(target)
	if serviceScale := inv.ServiceScale(target); serviceScale != nil {
		autoscalers = append(autoscalers, inv.Autoscalers(serviceScale.Ref)...)
	}
	return autoscalers
}

// Each yields the objects of one type, in no order.
func Each[T workload.Object](inv *Inventory) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, object := range inv.objects {
			if typed, ok := object.(T); ok && !yield(typed) {
				return
			}
		}
	}
}

// HelmRevisions returns those that were read and have the workload, newest first.
func (inv *Inventory) HelmRevisions(ref workload.Ref) []*workload.HelmRevision {
	revisions := oldestFirst[*workload.HelmRevision](inv.attached[ref])
	slices.SortStableFunc(revisions, func(a, b *workload.HelmRevision) int { return cmp.Compare(b.Number, a.Number) })
	return revisions
}

// GitOps returns the object that a reference names, in any namespace if it names none.
// One that says that it manages other workloads than this is not it.
func (inv *Inventory) GitOps(ref, manages workload.Ref) *workload.GitOps {
	for _, g := range oldestFirst[*workload.GitOps](inv.attached[workload.Ref{Group: ref.Group, Kind: ref.Kind, Name: ref.Name}]) {
		if (ref.Namespace == "" || ref.Namespace == g.Namespace) && (g.Workloads == nil || slices.Contains(g.Workloads, manages)) {
			return g
		}
	}
	return nil
}

// Owns rules out the pods of another workload with the same labels. That of a
// ReplicaSet which was not read gets the benefit of the doubt.
func (inv *Inventory) Owns(w *workload.Workload, pod *workload.Pod) bool {
	// An operator may run its pods through workloads of its own.
	if workload.KindOf(w.Ref) == nil {
		return true
	}
	if !w.HasReplicaSets() || pod.Controller == nil || !workload.ReplicaSet.Matches(pod.Controller.Ref) {
		return pod.IsControlledBy(&w.Meta)
	}
	replicaSet := inv.Workload(pod.Controller.Ref)
	return replicaSet == nil || replicaSet.IsControlledBy(&w.Meta)
}

// WorkloadBehind returns what an autoscaler targets, or what runs a pod or a revision.
// That may not have been read. Anything else stands for itself.
func (inv *Inventory) WorkloadBehind(ref workload.Ref) workload.Ref {
	switch object := inv.objects[ref].(type) {
	case *workload.Autoscaler:
		if serviceScale, ok := inv.objects[object.Target].(*workload.ServiceScale); ok {
			return serviceScale.Target()
		}
		return object.Target
	case *workload.Pod:
		if object.Controller != nil {
			return inv.runnerOf(object)
		}
	case *workload.Workload:
		if object.IsRevision() && inv.Workload(object.Controller.Ref) != nil {
			return object.Controller.Ref
		}
	}
	return ref
}

// mayRun reports whether a pod can be a workload's. A Rollout often has the name and
// the selector of the Deployment in its workloadRef, so only Argo's label tells their pods apart.
func (inv *Inventory) mayRun(w *workload.Workload, pod *workload.Pod) bool {
	belongsToRollout := len(inv.RolloutsReferencing(w.Ref)) > 0 && pod.Labels.Has(workload.RolloutHashLabel)
	return !belongsToRollout && w.Selector().Matches(pod.Labels)
}

// runnerOf goes by name and selector where the pod's ReplicaSet was not read.
func (inv *Inventory) runnerOf(pod *workload.Pod) workload.Ref {
	owner := pod.Controller.Ref
	if hash := strings.LastIndex(owner.Name, "-"); hash > 0 && workload.ReplicaSet.Matches(owner) && inv.objects[owner] == nil {
		for _, kind := range workload.Kinds() {
			w := inv.Workload(kind.Ref(owner.Namespace, owner.Name[:hash]))
			if w != nil && kind.HasReplicaSets && inv.mayRun(w, pod) {
				return w.Ref
			}
		}
	}
	if inv.Workload(owner) == nil {
		return owner
	}
	return inv.WorkloadBehind(owner)
}

package inventory

import (
	"cmp"
	"iter"
	"reflect"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Get returns an object of any kind, or nil if the inventory lacks it or could not decode it.
func (inv *Inventory) Get(ref workload.Ref) workload.Object {
	return inv.objects[ref]
}

// Workload returns a workload, or nil.
func (inv *Inventory) Workload(ref workload.Ref) *workload.Workload {
	w, _ := inv.objects[ref].(*workload.Workload)
	return w
}

// Undecodable returns the placeholder of an object that exists and could not be decoded, or nil.
func (inv *Inventory) Undecodable(ref workload.Ref) *Undecodable { return inv.undecodable[ref] }

// GetOrUndecodable returns an object, or an *Undecodable if it could not be decoded, or nil if the inventory lacks it.
func (inv *Inventory) GetOrUndecodable(ref workload.Ref) workload.Object {
	if undecodable := inv.undecodable[ref]; undecodable != nil {
		return undecodable
	}
	return inv.objects[ref]
}

// HasIdentical reports whether the inventory has an object that is deeply equal to this one. Equal
// resourceVersions would not prove that, because a restored etcd gives them out a second time.
func (inv *Inventory) HasIdentical(object workload.Object) bool {
	return reflect.DeepEqual(inv.GetOrUndecodable(object.Metadata().Ref), object)
}

// Refs returns, sorted, the references that include accepts, undecodable objects included.
func (inv *Inventory) Refs(include func(workload.Ref) bool) []workload.Ref {
	var refs []workload.Ref
	for ref := range inv.objects {
		if include(ref) {
			refs = append(refs, ref)
		}
	}
	for ref := range inv.undecodable {
		if include(ref) {
			refs = append(refs, ref)
		}
	}
	slices.SortFunc(refs, workload.CompareRefs)
	return refs
}

// Each yields the objects of one type, in no order.
func Each[T workload.Object](inv *Inventory) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, object := range inv.objects {
			typed, ok := object.(T)
			if !ok {
				continue
			}
			if !yield(typed) {
				return
			}
		}
	}
}

// All returns the objects of one type, sorted by reference.
func All[T workload.Object](inv *Inventory) []T {
	return slices.SortedFunc(Each[T](inv), func(a, b T) int {
		return workload.CompareRefs(a.Metadata().Ref, b.Metadata().Ref)
	})
}

// oldestFirst returns a new list of those objects that have the type T, sorted by age.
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
	attached := oldestFirst[*workload.Workload](inv.attached[owner.Ref])
	return slices.DeleteFunc(attached, func(w *workload.Workload) bool {
		isOwnRevision := w.IsRevision() && w.IsControlledBy(&owner.Meta)
		return !isOwnRevision
	})
}

// ServiceScales returns the ServiceScales that target a workload, oldest first. Only the first acts.
func (inv *Inventory) ServiceScales(target workload.Ref) []*workload.ServiceScale {
	var live, manifests []*workload.ServiceScale
	for _, serviceScale := range oldestFirst[*workload.ServiceScale](inv.attached[target]) {
		if serviceScale.Created.IsZero() {
			manifests = append(manifests, serviceScale)
		} else {
			live = append(live, serviceScale)
		}
	}
	// A manifest has no creation time yet. Once applied, it would be the youngest.
	return append(live, manifests...)
}

// ServiceScale returns the ServiceScale for a reference to either a ServiceScale or a workload.
// Of several that target a workload it returns the oldest. It returns nil if there is none.
func (inv *Inventory) ServiceScale(ref workload.Ref) *workload.ServiceScale {
	if serviceScale, ok := inv.objects[ref].(*workload.ServiceScale); ok {
		return serviceScale
	}
	if serviceScales := inv.ServiceScales(ref); len(serviceScales) > 0 {
		return serviceScales[0]
	}
	return nil
}

// Autoscalers returns the autoscalers that target an object directly. A ScaledObject and its HPA count as one.
func (inv *Inventory) Autoscalers(target workload.Ref) []*workload.Autoscaler {
	return tools.MergeKEDA(oldestFirst[*workload.Autoscaler](inv.attached[target]))
}

// AutoscalersOf returns the autoscalers that size a workload, directly or through its ServiceScale.
func (inv *Inventory) AutoscalersOf(target workload.Ref) []*workload.Autoscaler {
	autoscalers := inv.Autoscalers(target)
	if serviceScale := inv.ServiceScale(target); serviceScale != nil {
		autoscalers = append(autoscalers, inv.Autoscalers(serviceScale.Ref)...)
	}
	return autoscalers
}

// AutoscalersOfName returns the autoscalers whose target has the namespace and name of a reference, whatever its kind.
func (inv *Inventory) AutoscalersOfName(ref workload.Ref) []*workload.Autoscaler {
	return oldestFirst[*workload.Autoscaler](inv.byTargetName[withoutKind(ref)])
}

// Events returns the events about an object, earliest first. Those of an
// earlier object with the same name are left out.
func (inv *Inventory) Events(about *workload.Meta) []*workload.Event {
	isAboutNamesake := func(event *workload.Event) bool {
		hasBothUIDs := event.AboutUID != "" && about.UID != ""
		return hasBothUIDs && event.AboutUID != about.UID
	}
	events := oldestFirst[*workload.Event](inv.attached[about.Ref])
	events = slices.DeleteFunc(events, isAboutNamesake)
	slices.SortStableFunc(events, CompareEvents)
	return events
}

// CompareEvents orders events by time.
func CompareEvents(a, b *workload.Event) int {
	return cmp.Or(a.Time.Compare(b.Time), CompareEventNames(a, b))
}

// CompareEventNames orders the events of one second. It can, because an event's
// name ends in the time of its first occurrence, as nanoseconds in hex.
func CompareEventNames(a, b *workload.Event) int {
	const suffixLength = 16
	suffix := func(name string) string { return name[max(0, len(name)-suffixLength):] }
	return cmp.Compare(suffix(a.Name), suffix(b.Name))
}

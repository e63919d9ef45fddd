package inventory

import (
	"iter"

	"k8s.io/apimachinery/pkg/labels"
	labelop "k8s.io/apimachinery/pkg/selection"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// podLabel is an index key. Without a value it stands for every object that has
// the key, and without a key for the whole namespace.
type podLabel struct {
	namespace, key, value string
	hasValue, ofPods      bool
}

func labelsOfPods(object workload.Object) (set labels.Set, isPod bool) {
	switch o := object.(type) {
	case *workload.Pod:
		return o.Labels, true
	case *workload.Workload:
		if !o.IsRevision() {
			return o.Template.Labels, false
		}
	}
	return nil, false
}

func podLabelsOf(object workload.Object) []podLabel {
	set, isPod := labelsOfPods(object)
	if len(set) == 0 {
		return nil
	}
	namespace := object.Metadata().Namespace
	keys := append(make([]podLabel, 0, 1+2*len(set)), podLabel{namespace: namespace, ofPods: isPod})
	for key, value := range set {
		keys = append(keys, podLabel{namespace, key, "", false, isPod}, podLabel{namespace, key, value, true, isPod})
	}
	return keys
}

// TemplatesMatching yields the workloads whose pods a selector would match.
func (inv *Inventory) TemplatesMatching(namespace string, selector labels.Selector) iter.Seq[*workload.Workload] {
	return matching[*workload.Workload](inv, podLabel{namespace: namespace}, selector)
}

// PodsMatching yields the pods that a selector matches.
func (inv *Inventory) PodsMatching(namespace string, selector labels.Selector) iter.Seq[*workload.Pod] {
	return matching[*workload.Pod](inv, podLabel{namespace: namespace, ofPods: true}, selector)
}

// matching looks only at the objects that meet the selector's rarest
// requirement, which keeps a check of every workload from being quadratic.
func matching[T workload.Object](inv *Inventory, everything podLabel, selector labels.Selector) iter.Seq[T] {
	return func(yield func(T) bool) {
		requirements, selectable := selector.Requirements()
		if !selectable {
			return
		}
		rarest := []podLabel{everything}
		for i := range requirements {
			if keys := keysMeeting(&requirements[i], everything); keys != nil && inv.countUnder(keys) < inv.countUnder(rarest) {
				rarest = keys
			}
		}
		for _, key := range rarest {
			for _, object := range inv.byPodLabel[key] {
				set, _ := labelsOfPods(object)
				if typed, ok := object.(T); ok && selector.Matches(set) && !yield(typed) {
					return
				}
			}
		}
	}
}

// keysMeeting returns nil for a requirement that the index cannot answer.
func keysMeeting(requirement *labels.Requirement, key podLabel) []podLabel {
	key.key = requirement.Key()
	switch requirement.Operator() {
	case labelop.Exists:
		return []podLabel{key}
	case labelop.Equals, labelop.DoubleEquals, labelop.In:
		var keys []podLabel
		for _, value := range requirement.Values().List() {
			key.value, key.hasValue = value, true
			keys = append(keys, key)
		}
		return keys
	default:
		return nil
	}
}

func (inv *Inventory) countUnder(keys []podLabel) int {
	total := 0
	for _, key := range keys {
		total += len(inv.byPodLabel[key])
	}
	return total
}

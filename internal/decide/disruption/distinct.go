package disruption

import (
	"cmp"
	"regexp"
	"slices"
	"time"
)

// sameOccasion is how far apart two reports of one disruption may be, where nothing else shows that they are of one pod.
const sameOccasion = time.Minute

// endsInOrdinal matches the name of a pod whose successor has the same name.
var endsInOrdinal = regexp.MustCompile(`-\d{1,4}$`)

// eachPodOnce returns one disruption for each pod, oldest first, with all that the reports of it say.
func eachPodOnce(reports []Disruption) []Disruption {
	slices.SortFunc(reports, compare)
	var distinct, unnamed []Disruption
	// lastOf has the index of the latest disruption of each name.
	lastOf := map[string]int{}
	for _, report := range reports {
		last, isSeen := lastOf[report.Pod]
		switch {
		case report.Pod == "":
			unnamed = append(unnamed, report)
		case isSeen && IsSamePod(distinct[last], report):
			distinct[last] = combine(distinct[last], report)
		default:
			lastOf[report.Pod] = len(distinct)
			distinct = append(distinct, report)
		}
	}
	distinct = withUnnamed(distinct, unnamed)
	slices.SortFunc(distinct, compare)
	return distinct
}

func compare(a, b Disruption) int {
	return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Pod, b.Pod), cmp.Compare(a.Reason, b.Reason))
}

// IsSamePod reports whether two reports with one name are of one pod, and not of a pod and its successor.
func IsSamePod(a, b Disruption) bool {
	if a.PodUID != "" && b.PodUID != "" {
		return a.PodUID == b.PodUID
	}
	return !endsInOrdinal.MatchString(a.Pod) || isSameOccasion(a, b)
}

func isSameOccasion(a, b Disruption) bool { return a.Time.Sub(b.Time).Abs() <= sameOccasion }

// withUnnamed adds the reports that name no pod. One that may be of a pod which is known already is not counted again.
func withUnnamed(named, unnamed []Disruption) []Disruption {
	var others []Disruption
	for _, report := range unnamed {
		i := slices.IndexFunc(named, func(d Disruption) bool {
			mayBeSameActor := d.By == "" || d.By == report.By
			return mayBeSameActor && isSameOccasion(d, report)
		})
		if i < 0 {
			others = append(others, report)
		} else {
			named[i] = combine(named[i], report)
		}
	}
	return append(named, others...)
}

// combine returns the more telling of two reports of one pod, or else the first, with what only the other knows.
func combine(first, second Disruption) Disruption {
	kept, other := first, second
	if detail(second) > detail(first) {
		kept, other = second, first
	}
	kept.Pod = cmp.Or(kept.Pod, other.Pod)
	kept.PodUID = cmp.Or(kept.PodUID, other.PodUID)
	kept.Node = cmp.Or(kept.Node, other.Node)
	return kept
}

// detail ranks a report by how well it says who acted. An Event is in that component's own words.
func detail(d Disruption) int {
	switch {
	case d.By != "" && d.IsFromEvent:
		return 3
	case d.By != "":
		return 2
	case d.IsFromEvent:
		return 1
	}
	return 0
}

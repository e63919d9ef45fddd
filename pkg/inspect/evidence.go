package inspect

import (
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/evidence"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// maxEvidence bounds a report's Evidence.
const maxEvidence = 50

// evidence returns what the objects around the workload say, the relevant first.
// What the rest of a report has quoted already is not relevant again.
func (e *examination) evidence(report *Report) []Evidence {
	var items []evidence.Item
	for _, w := range append([]*workload.Workload{e.workload}, e.ownedWorkloads()...) {
		items = append(items, evidence.Gather(e.inv, w, report.HasProblem())...)
	}
	var relevant, others []Evidence
	for i, item := range items {
		isRepeat := slices.ContainsFunc(items[:i], func(earlier evidence.Item) bool { return earlier.Message == item.Message })
		described := Evidence{About: item.About.String(), Message: item.Message, Time: item.Time.UTC()}
		switch {
		case isRepeat:
		case item.IsRelevant && !report.quotes(item.Quote):
			described.Relevant = true
			relevant = append(relevant, described)
		default:
			others = append(others, described)
		}
	}
	return firstOf(slices.Concat(relevant, others), maxEvidence)
}

// quotes reports whether a finding or an unready pod's detail has some words of the cluster's, or their gist.
func (r *Report) quotes(words string) bool {
	// A controller puts this before the API server's refusal in an Event, and not in a condition.
	gist := strings.TrimSpace(text.Gist(strings.TrimSuffix(strings.TrimPrefix(words, "Error creating: "), "…")))
	if gist == "" {
		gist = words
	}
	has := func(message string) bool {
		return words != "" && (strings.Contains(message, words) || strings.Contains(text.Gist(message), gist))
	}
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return has(f.Message) }) ||
		slices.ContainsFunc(r.UnreadyPods, func(g PodGroup) bool { return has(g.Detail) })
}
